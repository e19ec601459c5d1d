"""Moving items from the overlay into the tree, and back."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable

import apsw

from waypost.base import git
from waypost.base.drawer import Drawer
from waypost.base.errors import Refused
from waypost.base.files import remove
from waypost.base.project import Project
from waypost.code.sources import read_source
from waypost.memory.cache import take_over
from waypost.memory.synced import commits
from waypost.memory.synced.editing import write_into_tree
from waypost.memory.synced.item import Item, digest_of
from waypost.memory.synced.overlay import parsed, readable_digests
from waypost.memory.synced.replica import Held, Replica
from waypost.team.sync.copies import Copy


def adopt(
    replica: Replica, cache: apsw.Connection, keys: Iterable[str], copies: dict[str, Copy]
) -> tuple[list[str], list[str]]:
    """The keys that were written, and a warning for each of the others."""
    readable, adopted, warnings, as_cached = readable_digests(cache), [], [], []
    with replica.db:
        for key, item in sorted(replica.items(keys).items()):
            is_cached, copy = readable.get(key) == item.digest, copies.get(key)
            try:
                if not is_cached and item.content is not None and isinstance(fault := parsed(item), Refused):
                    raise fault
                _write(replica, item, copy)
            except Refused as error:
                warnings.append(str(error))
            else:
                adopted.append(key)
                as_cached += [item.file] * (is_cached and not copy)
    take_over(replica.project, cache, as_cached)
    return adopted, warnings


def stow(replica: Replica, settled: list[Copy]) -> list[str]:
    """Put uncommitted files that the team has back as git has them, so that they cannot block a pull."""
    project = replica.project
    states, staged = git.ask_uncommitted(project)(), commits.uncommitted(project, "--cached")
    loose = [copy for copy in settled if states.get(copy.path) in ("new", "modified") and copy.file not in staged]
    # Without a file that was renamed here, git's old one would count as deleted.
    loose = [copy for copy in loose if states[copy.path] == "modified" or not any(copy.committed[-1:])]
    items = replica.items(copy.key for copy in loose)
    for copy in loose:
        _release(project, copy, is_kept_elsewhere=items[copy.key].digest == copy.digest)
    if modified := "".join(f"{copy.path}\0" for copy in loose if states[copy.path] == "modified"):
        from_stdin = ("--pathspec-from-file=-", "--pathspec-file-nul")
        git.demand(project, "restore", *from_stdin, stdin=modified, variables={"GIT_LITERAL_PATHSPECS": "1"})
    for copy in loose:
        if states[copy.path] == "new":
            remove(os.path.join(project.root, copy.path))
    return sorted(copy.key for copy in loose)


def _write(replica: Replica, item: Item, copy: Copy | None) -> None:
    project, old_file = replica.project, copy.path if copy and copy.content is not None else ""
    if copy and old_file:
        _release(project, copy, is_kept_elsewhere=copy.is_committed)
    if item.content is not None:
        write_into_tree(project, item, old_file)
    elif old_file:
        remove(os.path.join(project.root, old_file))
    replica.settle(item.key, copy.meant if copy else "")
    replica.hold(item.key, Held(item.content))


def _release(project: Project, copy: Copy, *, is_kept_elsewhere: bool) -> None:
    """Before a file is replaced or removed. The only copy of a version goes to the private trash."""
    if digest_of(read_source(project.root, copy.path, with_secrets=True).text) != copy.digest:
        raise Refused(f"{copy.path} changed during the sync. Run it again.")
    if not is_kept_elsewhere:
        Drawer(project, "trash").put(f"{time.time_ns()}-{os.path.basename(copy.path)}", (copy.content or "").encode())
