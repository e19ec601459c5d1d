"""Merging a shared patch with whatever this checkout holds."""

from __future__ import annotations

import stat
from collections.abc import Collection

from waypost.base import git
from waypost.base.budget import first_few
from waypost.base.errors import Refused
from waypost.base.files import as_text
from waypost.base.project import Project
from waypost.edit.entries import ABSENT, FOLDER, Entry, read_entries
from waypost.edit.outcome import Edited
from waypost.edit.places import check_confined, parents_of
from waypost.edit.transaction import Transaction
from waypost.team.handoffs.closed import NOT_PLAIN, PLAIN_MODES, closed_among
from waypost.team.handoffs.ledger import note_versions
from waypost.team.handoffs.parcel import FilePatch, Handoff, Patch
from waypost.team.handoffs.standing import AHEAD, BEHIND, DIVERGED, LACKING, SAME, standing
from waypost.team.handoffs.workbench import Workbench, workbench

_EXECUTABLE = 0o111


def apply_patch(transaction: Transaction, handoff: Handoff, patch: Patch) -> Edited:
    project, paths = transaction.project, [file.path for file in patch.files]
    _check_open(project, paths)
    transaction.warnings += _check_history(project, handoff, patch)
    before = read_entries(project, paths)
    with workbench(project) as bench:
        bench.git("read-tree", bench.tree_of(git.head(project)))
        bench.take_from_disk(paths)
        here = bench.staged()
        _merge(bench, handoff, patch, here)
        merged = bench.staged()
        changed = sorted(path for path in here.keys() | merged.keys() if here.get(path) != merged.get(path))
        for path in changed:
            if path not in before:
                raise Refused(f"the patch changes {path}, which it does not list. Have it shared again.")
            if before[path].kind == stat.S_IFLNK or (path in merged and merged[path][0] not in PLAIN_MODES):
                raise _closed(path, NOT_PLAIN)
        present = [path for path in changed if path in merged]
        folders = parents_of(present)
        after = {path: FOLDER if path in folders else ABSENT for path in changed}
        after |= read_entries(bench.check_out(present), present)
    after = {path: _with_permissions(entry, before[path]) for path, entry in after.items()}
    edited = transaction.commit(f"handoff {handoff.id}", before, after, readable=paths)
    if not edited.preview:
        note_versions(project, handoff.task, patch)
    return edited


def _check_open(project: Project, paths: Collection[str]) -> None:
    check_confined(project, paths)
    for path, reason in closed_among(project, paths).items():
        raise _closed(path, reason)


def _closed(path: str, reason: str) -> Refused:
    return Refused(f"the patch touches {path!r} ({reason}), so none of it was applied. Have it shared without that.")


def _check_history(project: Project, handoff: Handoff, patch: Patch) -> list[str]:
    """On older code, a patch may well apply and still be wrong."""
    relation, base = standing(project, patch.base), f"{patch.base[:10]}{f' of {handoff.branch}' * bool(handoff.branch)}"
    is_shallow = git.git(project, "rev-parse", "--is-shallow-repository").strip() == "true"
    if relation == BEHIND or (relation == LACKING and not is_shallow):
        raise Refused(f"the patch builds on commit {base}, which is not checked out here. Pull it, then try again.")
    return [f"the patch builds on commit {base}, which is not in this history."] * (relation in (DIVERGED, LACKING))


def _merge(bench: Workbench, handoff: Handoff, patch: Patch, here: dict[str, tuple[str, str]]) -> None:
    has_commits = standing(bench.project, handoff.head) in (SAME, AHEAD)
    start = bench.tree_of(handoff.head if has_commits else patch.base)
    version = {file.path: here.get(file.path, ("", ""))[1] for file in patch.files}
    # A change of mode alone leaves the content as it is, and is safe to repeat.
    due = [
        file
        for file in patch.files
        if version[file.path] != file.result or b"\nnew mode " in file.committed + file.uncommitted
    ]
    if superseded := [file.path for file in due if version[file.path] in file.earlier]:
        bench.git(
            "reset", "--quiet", start, "--pathspec-from-file=-", "--pathspec-file-nul", stdin="\0".join(superseded)
        )
    tree = bench.git("write-tree").strip()
    if _applies(bench, due, has_commits):
        return
    clashing = []
    for file in due:
        bench.git("read-tree", tree)
        clashing += [file.path] * (not _applies(bench, [file], has_commits))
    paths = first_few(sorted(clashing or [file.path for file in due]))
    raise Refused(
        f"the patch conflicts with what is here in {paths}, so none of it was applied. "
        f"Set your changes aside with `git stash -u`, or check out commit {patch.base[:10]}."
    )


def _applies(bench: Workbench, files: list[FilePatch], has_commits: bool) -> bool:
    layers = [b"".join(file.committed for file in files) * (not has_commits), b"".join(f.uncommitted for f in files)]
    try:
        for layer in filter(None, layers):
            bench.git("apply", "--cached", "--3way", "--whitespace=nowarn", stdin=as_text(layer))
    except Refused:
        return False
    return True


def _with_permissions(entry: Entry, before: Entry) -> Entry:
    """Git knows only whether a file is executable, so one that was private stays so."""
    if not (entry.is_file and before.is_file):
        return entry
    if (entry.mode ^ before.mode) & stat.S_IXUSR:
        return entry._replace(mode=before.mode & ~_EXECUTABLE | entry.mode & _EXECUTABLE)
    return entry._replace(mode=before.mode)
