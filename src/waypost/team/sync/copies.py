"""What this worktree has of each memory and page, and what it had before."""

from __future__ import annotations

import os
from functools import cache, cached_property
from itertools import groupby

import apsw

from waypost.base.project import FOLDER, Project
from waypost.base.record import Record
from waypost.code.sources import read_source
from waypost.guard.diffs import blobs
from waypost.memory.synced import commits
from waypost.memory.synced.commits import Revision
from waypost.memory.synced.item import DELETED, digest_of, is_same, key_of
from waypost.memory.synced.overlay import below_folder, files_in_tree
from waypost.memory.synced.replica import Held, Replica


class Copy(Record):
    key: str
    file: str
    """Below `.waypost/`."""
    content: str | None
    """None if it was deleted here. An item that this branch has never had has no copy."""
    committed: list[str | None] = []
    """Its versions in this branch's commits, up to HEAD's."""
    last_commit: Revision | None = None
    held: list[Held] = []
    meant: str = ""
    """The digest that a Waypost command has left it with since the last sync."""

    @property
    def path(self) -> str:
        return f"{FOLDER}/{self.file}"

    @cached_property
    def digest(self) -> str:
        return digest_of(self.content)

    @property
    def is_meant(self) -> bool:
        return bool(self.meant) and self.meant == self.digest

    @property
    def is_committed(self) -> bool:
        return bool(self.committed) and is_same(self.committed[-1], self.content)

    @property
    def lineage(self) -> list[str | None]:
        """Its versions, ending in the present one."""
        return [next(same) for _, same in groupby([*self.committed, self.content], digest_of)]


def copies_in(project: Project, memory: apsw.Connection, replica: Replica) -> tuple[dict[str, Copy], list[str]]:
    """By key, and a warning for each that has to be left out."""
    keys = {below_folder(path): key for path, key in files_in_tree(memory).items()}
    copies, warnings = _present(project, keys)
    at_head, changed, meant = commits.blobs_at_head(project), commits.uncommitted(project), replica.meant()
    revisions = commits.revisions(project)
    absent = {each.file for each in revisions} - keys.keys()
    in_tree = set(keys.values())
    keys = {file: key_of(file) for file in absent} | replica.keys_of(absent) | keys
    # A file that is broken, or that a sparse checkout leaves out, has not been deleted.
    in_tree |= {
        keys[file]
        for file in absent
        if os.path.lexists(os.path.join(project.folder, file)) or (file in at_head and file not in changed)
    }
    forgotten = replica.items(key for key, digest in meant.items() if digest == DELETED).values()
    for key, file in [*((item.key, item.file) for item in forgotten), *((keys[file], file) for file in sorted(absent))]:
        if key not in in_tree:
            copies[key] = Copy(key, file, None)
    unchanged = {at_head[c.file]: c.content for c in copies.values() if c.file in at_head and c.file not in changed}
    _add_commits(project, copies, keys, revisions, at_head, unchanged)
    held = replica.held()
    for key, copy in copies.items():
        copy.held, copy.meant = held.get(key, []), meant.get(key, "")
    return copies, warnings


def _present(project: Project, keys: dict[str, str]) -> tuple[dict[str, Copy], list[str]]:
    """A link is left out, since it could lead to any private file."""
    is_real = cache(lambda folder: project.relative(folder) == folder)
    copies: dict[str, Copy] = {}
    unfit = {}
    for file, key in sorted(keys.items()):
        path = f"{FOLDER}/{file}"
        text = read_source(project.root, path, with_secrets=True).text if is_real(os.path.dirname(path)) else ""
        if key in copies:
            unfit[key] = f"{path} and {copies[key].path} have the same id, so neither is synced. Change it in one."
        elif not text:
            unfit[key] = f"{path} is a link, or is empty, so it is not synced."
        copies[key] = Copy(key, file, text)
    return {key: copy for key, copy in copies.items() if key not in unfit}, list(unfit.values())


def _add_commits(
    project: Project,
    copies: dict[str, Copy],
    keys: dict[str, str],
    revisions: list[Revision],
    at_head: dict[str, str],
    texts: dict[str, str | None],
) -> None:
    by_commit: dict[str, dict[str, Revision]] = {}
    for revision in revisions:
        changes = by_commit.setdefault(keys[revision.file], {})
        if revision.blob or revision.commit not in changes:  # a rename is a deletion and an addition
            changes[revision.commit] = revision
    # A merge can keep one side's version without showing as a change, so HEAD's is looked up.
    now = {keys[file]: blob for file, blob in at_head.items() if file in keys}
    chains = {
        key: [*(each.blob for each in changes.values()), now.get(key, "")]
        for key, changes in by_commit.items()
        if key in copies
    }
    texts = texts | blobs(project, [blob for chain in chains.values() for blob in chain if blob not in texts])
    for key, chain in chains.items():
        copies[key].committed = [texts.get(blob) for blob, _ in groupby(chain) if not blob or blob in texts]
        copies[key].last_commit = list(by_commit[key].values())[-1]
