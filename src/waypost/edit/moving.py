"""Moving and removing files and folders."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator, Sequence
from itertools import islice

from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.edit.entries import ABSENT, FOLDER, MOST_FILES, Entries, read_entries
from waypost.edit.outcome import Edited
from waypost.edit.places import check_confined, existing, intended, shown_among
from waypost.edit.transaction import Transaction


def move(transaction: Transaction, cwd: str, source: str, destination: str) -> Edited:
    project = transaction.project
    old = existing(project, cwd, source)
    # Both paths count from one folder: this one, or the root if the source was only found from there.
    start = cwd if os.path.lexists(os.path.join(cwd, source)) else project.root
    if destination.endswith("/") or os.path.isdir(os.path.join(start, destination)):
        destination = posixpath.join(destination, posixpath.basename(old))
    new = intended(project, start, destination)
    before = _all_under(project, [old])
    if os.path.lexists(f"{project.root}/{new}"):
        raise Refused(f"{new} already exists. Remove it first, or choose another name.")
    if new.startswith(f"{old}/"):
        raise Refused(f"{old} cannot move into itself. Choose another place.")
    readable = shown_among(project, before)
    if not readable and any(entry.is_file for entry in before.values()):
        raise Refused(f"{old} is ignored or may hold secrets, and a new name could expose it. Move it yourself.")
    moves = {new + path.removeprefix(old): path for path in before}
    after = dict.fromkeys(before, ABSENT) | {path: before[origin] for path, origin in moves.items()}
    before |= dict.fromkeys(moves, ABSENT)
    return transaction.commit(f"mv {old} {new}", before, after, moves=moves, readable=readable)


def remove(transaction: Transaction, cwd: str, paths: Sequence[str]) -> Edited:
    if not paths:
        raise Refused("name a file or a folder to remove.")
    tops = [existing(transaction.project, cwd, path) for path in paths]
    before = _all_under(transaction.project, tops)
    return transaction.commit(f"rm {tops[0]}{' and others' * (len(tops) > 1)}", before, dict.fromkeys(before, ABSENT))


def moves_between(before: Entries, after: Entries) -> dict[str, str]:
    """For each file that appears, one that goes away with the same bytes."""
    gone: dict[object, list[str]] = {}
    for path in sorted(before, reverse=True):
        if after[path] == ABSENT and before[path].kind not in (ABSENT.kind, FOLDER.kind):
            gone.setdefault(before[path], []).append(path)
    appearing = (path for path in sorted(after) if before[path] == ABSENT)
    return {path: gone[after[path]].pop() for path in appearing if gone.get(after[path])}


def _all_under(project: Project, tops: list[str]) -> Entries:
    check_confined(project, tops)
    paths = list(islice((path for top in tops for path in _walk(project, top)), MOST_FILES + 1))
    check_confined(project, paths)
    return read_entries(project, paths)


def _walk(project: Project, top: str) -> Iterator[str]:
    waiting = [top]
    while waiting:
        yield (path := waiting.pop())
        full = f"{project.root}/{path}"
        if os.path.isdir(full) and not os.path.islink(full):
            waiting += [f"{path}/{name}" for name in os.listdir(full)]
