"""Changes as git has them: staged, uncommitted, or since a base."""

from __future__ import annotations

import os

from waypost.base.errors import Refused
from waypost.base.files import as_bytes
from waypost.base.git import git, head
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.code.sources import LARGEST_FILE, as_source, read_source
from waypost.guard.change import Change
from waypost.memory.tree import STAGED

_FILE_MODES = ("100644", "100755")


class Diff(Record):
    changes: list[Change]
    old: str
    """A commit, or nothing before the first one."""
    new: str
    """A revision as `Tree` takes it."""
    unread: list[str] = []
    """Files too large to look into."""


def diff_of(
    project: Project, base: str, *, uncommitted: bool, with_merged: bool = False, tracked_only: bool = False
) -> Diff:
    """By default what is staged. With a base, what the branch has committed. `uncommitted` takes the working tree."""
    if not project.git_dir:
        raise Refused("this needs git, and the project is not in a repository.")
    old = _merge_base(project, base) if base else head(project)
    new = "" if uncommitted else "HEAD" if base else STAGED
    start = old or git(project, "hash-object", "-t", "tree", "--stdin").strip()
    sides = {"": [start], "HEAD": [start, "HEAD"], STAGED: ["--cached", start]}[new]
    entries = _entries(git(project, "diff", "--raw", "-z", "-M", "--no-abbrev", "--no-relative", *sides, "--"))
    if not (base or with_merged) and os.path.exists(os.path.join(project.git_dir, "MERGE_HEAD")):
        # What the other branch brings was judged there.
        ours = set(git(project, "diff", "--name-only", "-z", *sides[:-1], "MERGE_HEAD", "--").split("\0"))
        entries = [each for each in entries if each[3] in ours]
    texts = blobs(project, [blob for each in entries for blob in each[:2] if blob])
    changes, unread = [], []
    for before, after, old_path, path in entries:
        text = None if after is None else _on_disk(project, path) if uncommitted else texts.get(after, "")
        changes.append(
            Change(path, None if before is None else texts.get(before, ""), text, old_path * (old_path != path))
        )
        unread += [path] * bool(after and not uncommitted and after not in texts)
    listing = ("ls-files", "-z", "--others", "--exclude-standard")
    untracked = git(project, *listing).split("\0")[:-1] if uncommitted and not tracked_only else []
    return Diff(changes + [Change(path, None, _on_disk(project, path)) for path in untracked], old, new, unread)


def blobs(project: Project, names: list[str]) -> dict[str, str]:
    """Their texts, with one call for all. One that is missing or too large is left out."""
    wanted = [name for name in dict.fromkeys(names) if name.strip("0") and "\n" not in name]
    sizes = (
        git(project, "cat-file", "--batch-check=%(objectsize)", stdin="\n".join([*wanted, ""])).split("\n")
        if wanted
        else []
    )
    small = [name for name, size in zip(wanted, sizes, strict=False) if size.isdecimal() and int(size) <= LARGEST_FILE]
    packed = (
        as_bytes(git(project, "cat-file", "--batch=%(objectsize)", stdin="\n".join([*small, ""]))) if small else b""
    )
    texts, at = {}, 0
    for name in small:
        start = packed.index(b"\n", at) + 1
        end = start + int(packed[at:start])
        texts[name], at = as_source("", packed[start:end]).text, end + 1
    return texts


def _entries(raw: str) -> list[tuple[str | None, str | None, str, str]]:
    """Each side's blob and path. A side that is absent has None, and a link or a submodule has an empty name."""
    fields, entries = iter(raw.split("\0")[:-1]), []
    for header in fields:
        old_mode, new_mode, old_blob, new_blob, status = header[1:].split(" ")
        old_path = next(fields)
        path = next(fields) if status[0] in "RC" else old_path
        if status == "U":
            raise Refused(f"{path} has a merge conflict. Resolve it first.")
        before, after = (
            None if mode == "000000" else blob * (mode in _FILE_MODES)
            for mode, blob in ((old_mode, old_blob), (new_mode, new_blob))
        )
        entries.append((before, after, old_path, path))
    return entries


def commit_of(project: Project, base: str) -> str:
    commit = git(project, "rev-parse", "-q", "--verify", "--end-of-options", f"{base}^{{commit}}").strip()
    if not commit:
        raise Refused(f"{base[:80]!r} is not a commit here. Fetch it; in GitHub Actions, set fetch-depth: 0.")
    return commit


def _merge_base(project: Project, base: str) -> str:
    if not (shared := git(project, "merge-base", commit_of(project, base), "HEAD").strip()):
        raise Refused(f"HEAD shares no commit with {base}. In a shallow clone, run `git fetch --unshallow`.")
    return shared


def _on_disk(project: Project, path: str) -> str:
    return read_source(project.root, path, with_secrets=True).text
