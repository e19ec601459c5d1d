"""Making the patch: all that no remote has yet, without the files that must stay behind."""

from __future__ import annotations

import os
import re
import stat

from waypost.base import git
from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE, as_bytes
from waypost.base.project import FOLDER, Project
from waypost.base.record import Record
from waypost.base.redact import environment_secrets
from waypost.guard.secrets import first_secret
from waypost.team.handoffs.closed import NOT_PLAIN, PLAIN_MODES, closed_among
from waypost.team.handoffs.ledger import versions_seen
from waypost.team.handoffs.parcel import LARGEST_PATCH, MOST_FILES, FilePatch, Patch
from waypost.team.handoffs.workbench import Workbench, workbench

_LARGEST_FILE = 2 * MEGABYTE
_NO_FILE = "000000"


class _Diff(Record):
    modes: list[str] = []
    objects: list[str] = []
    text: str = ""


def pack(project: Project, task: str) -> tuple[Patch, dict[str, str]]:
    """Also the reason for each file that is left out."""
    with workbench(project) as bench:
        head, dirty = git.head(project), git.ask_uncommitted(project)()
        base = _last_pushed(project, head)
        trees = [bench.tree_of(base), bench.tree_of(head)]
        unpushed = bench.git("diff-tree", "-r", "-z", "--name-only", *trees).split("\0")[:-1]
        seen = versions_seen(project, task, base)
        # Waypost's own files are named as one, since there may be thousands.
        paths = sorted({FOLDER if path.startswith(f"{FOLDER}/") else path for path in (*dirty, *unpushed, *seen)})
        if len(paths) > MOST_FILES:
            raise Refused(f"over {MOST_FILES:,} files have changed. Commit and push, or ignore what is generated.")
        left_out = {path: why for path in paths if (why := _why_unfit(project, path, dirty.get(path)))}
        left_out |= closed_among(project, [path for path in paths if path not in left_out])
        bench.git("read-tree", trees[1])
        bench.take_from_disk((dirty.keys() & paths) - left_out.keys())
        trees.append(bench.git("write-tree").strip())
        committed, uncommitted, staged = _diffs(bench, *trees[:2]), _diffs(bench, *trees[1:]), bench.staged()
        files = []
        for path in (each for each in paths if each not in left_out):
            diffs = [committed.get(path, _Diff()), uncommitted.get(path, _Diff())]
            if why := _why_withheld(bench, path, diffs):
                left_out[path] = why
            elif path in seen or any(each.text for each in diffs):
                first, second = (as_bytes(each.text) for each in diffs)
                result, earlier = staged.get(path, ("", ""))[1], seen.get(path, [])
                files.append(FilePatch(path=path, committed=first, uncommitted=second, result=result, earlier=earlier))
    return _within_limit(Patch(base=base, files=files)), left_out


def _last_pushed(project: Project, head: str) -> str:
    """Where no remote has any of the history, the other machine must have come by HEAD in another way."""
    asking = ("rev-list", "--first-parent", "--parents", head, "--not", "--remotes")
    unpushed = git.git(project, *asking).splitlines() if head else []
    parents = unpushed[-1].split()[1:] if unpushed else []
    return parents[0] if parents else head


def _why_unfit(project: Project, path: str, state: str | None) -> str:
    if state == "conflicted":
        return "has a merge conflict"
    if not os.path.lexists(full := os.path.join(project.root, path)):
        return ""
    status = os.lstat(full)
    if stat.S_ISDIR(status.st_mode) and not os.path.lexists(os.path.join(full, ".git")):
        return ""  # the file is gone, and a folder has its name
    if not stat.S_ISREG(status.st_mode) or project.relative(path) != path:
        return NOT_PLAIN
    return f"over {_LARGEST_FILE // MEGABYTE} MB" * (status.st_size > _LARGEST_FILE)


def _diffs(bench: Workbench, old: str, new: str) -> dict[str, _Diff]:
    """Git lists the files, and then gives their diffs in the same order."""
    options = ("-r", "-z", "--patch-with-raw", "--binary", "--full-index", "--no-renames", "--no-ext-diff")
    listing, _, text = bench.git("diff-tree", *options, old, new).partition("\0\0")
    fields, texts = listing.split("\0"), iter(re.split(r"(?<=\n)(?=diff --git )", text))
    found = {}
    for raw, path in zip(fields[::2], fields[1::2], strict=False):
        *sides, change = raw.removeprefix(":").split()
        # A change of type, as from a file to a link, is written as a deletion and a creation.
        found[path] = _Diff(sides[:2], sides[2:], next(texts) + (next(texts) if change == "T" else ""))
    return found


def _why_withheld(bench: Workbench, path: str, diffs: list[_Diff]) -> str:
    if any(mode not in (*PLAIN_MODES, _NO_FILE) for each in diffs for mode in each.modes):
        return NOT_PLAIN
    text = "\n".join(_carried_by(bench, each) for each in diffs)
    return "holds a secret" * bool(any(each in text for each in environment_secrets()) or first_secret(path, text))


def _carried_by(bench: Workbench, diff: _Diff) -> str:
    """The lines that go and the lines around count too. A binary diff may carry both versions whole."""
    if "\nGIT binary patch\n" not in diff.text:
        return "\n".join(line[1:] for line in diff.text.partition("\n@@")[2].split("\n"))
    versions = "\n".join(bench.git("cat-file", "blob", each) for each in diff.objects if each.strip("0"))
    return versions.replace("\0", "\n") + versions.replace("\0", "")  # the second reads UTF-16


def _within_limit(patch: Patch) -> Patch:
    if len(patch.model_dump_json()) > LARGEST_PATCH:
        largest = max(patch.files, key=lambda each: len(each.committed) + len(each.uncommitted))
        raise Refused(
            f"the patch is over {LARGEST_PATCH // MEGABYTE} MB, with {largest.path} its largest file. "
            "Commit and push the large files, or ignore them."
        )
    return patch
