"""Which of the team's items a worktree sees, beside or in place of its own files."""

from __future__ import annotations

import marshal

import apsw

from waypost.base import db
from waypost.base.errors import Refused
from waypost.base.project import FOLDER, Project
from waypost.base.record import Record
from waypost.code.sources import read_source
from waypost.memory import cache_rows
from waypost.memory.cache_rows import IS_SYNCED, SYNCED
from waypost.memory.claim import Claim, parse_claim
from waypost.memory.pages import Page, parse_page
from waypost.memory.synced.commits import ever_deleted
from waypost.memory.synced.item import DELETED, Item, digest_of, key_of
from waypost.memory.synced.replica import Replica

_KEY = "iif(type = 'page', 'page/', 'memory/') || id"


class Overlay(Record):
    """As it was last laid over a cache."""

    shown: dict[str, tuple[str, str]] = {}
    """By key, the name of its row and its digest."""
    covered: dict[str, str] = {}
    """The tree's outdated files, which are left out of the cache, with their keys."""
    deleted: list[str] = []
    """The files that this checkout has deleted."""

    @classmethod
    def on(cls, cache: apsw.Connection) -> Overlay:
        kept = db.value(cache, "SELECT value FROM marks WHERE name = 'overlay'")
        return cls(**marshal.loads(kept)) if kept else cls()


def files_in_tree(cache: apsw.Connection) -> dict[str, str]:
    """Each readable file's key."""
    query = f"SELECT file, {_KEY} FROM files WHERE type != 'broken' AND NOT {IS_SYNCED}"
    return Overlay.on(cache).covered | dict(db.rows(cache, query))


def lay_over(project: Project, cache: apsw.Connection, *, ask_git: bool) -> None:
    """Bring the cache's synced rows up to date, inside its transaction and after the tree's files."""
    replica, old = Replica(project), Overlay.on(cache)
    _uncover(project, cache, old)
    tree = files_in_tree(cache)
    new = Overlay(covered=_outdated(project, cache, tree, replica.outdated()))
    taken = {key for file, key in tree.items() if file not in new.covered}
    taken |= {key for key, digest in replica.meant().items() if digest == DELETED}
    others = [each for each in replica.standing() if each[0] not in taken]
    new.deleted = sorted(ever_deleted(project)) if others and ask_git else old.deleted
    gone = {*new.deleted, *map(key_of, new.deleted)}
    covered = set(new.covered.values())
    for key, file, digest, was_revived in others:
        if was_revived or key in covered or gone.isdisjoint((key, file)):
            new.shown[key] = (SYNCED + file, digest)
    for file in (*new.covered, *(name for key, (name, _) in old.shown.items() if new.shown.get(key) != old.shown[key])):
        cache_rows.drop(cache, file)
    for item in replica.items(key for key in new.shown if new.shown[key] != old.shown.get(key)).values():
        cache_rows.drop(cache, SYNCED + item.file)  # two items may claim one file
        cache_rows.add(cache, SYNCED + item.file, parsed(item))
    cache.execute("INSERT INTO marks VALUES ('overlay', ?)", (marshal.dumps(vars(new)),))


def lift(project: Project, cache: apsw.Connection) -> None:
    """Leave only the tree's own files in a copy of the cache."""
    _uncover(project, cache, Overlay.on(cache))
    for table, row in (("scopes", "row"), ("words", "rowid"), ("files", "row")):
        cache.execute(f"DELETE FROM {table} WHERE {row} IN (SELECT row FROM files WHERE {IS_SYNCED})")


def _uncover(project: Project, cache: apsw.Connection, overlay: Overlay) -> None:
    for file in overlay.covered:
        cache_rows.drop(cache, file)
        if read_source(project.root, file, with_secrets=True).text:
            cache_rows.add(cache, file, cache_rows.read(project, file))
    cache.execute("DELETE FROM marks WHERE name = 'overlay'")


def readable_digests(cache: apsw.Connection) -> dict[str, str]:
    """By key, for the items that the overlay has parsed without fault."""
    broken = {file for (file,) in db.rows(cache, "SELECT file FROM files WHERE type = 'broken'")}
    return {key: digest for key, (name, digest) in Overlay.on(cache).shown.items() if name not in broken}


def parsed(item: Item) -> Claim | Page | Refused:
    name = SYNCED + item.file
    try:
        found = (parse_page if item.key.startswith("page/") else parse_claim)(item.content or "", name)
    except Refused as error:
        return error
    if isinstance(found, Claim) and item.key != f"memory/{found.id}":
        return Refused(f"{name}: it holds another memory than {item.key}, so it is not used.")
    return found


def _outdated(project: Project, cache: apsw.Connection, tree: dict[str, str], known: dict[str, str]) -> dict[str, str]:
    """A file that git or a person has changed since the sync wins. So does any guardrail: sync cannot lift one."""
    guardrails = (
        {file for (file,) in db.rows(cache, "SELECT file FROM files WHERE kind = 'guardrail'")} if known else ()
    )
    return {
        file: key
        for file, key in tree.items()
        if key in known
        and file not in guardrails
        and digest_of(read_source(project.root, file, with_secrets=True).text) == known[key]
    }


def below_folder(path: str) -> str:
    return path.removeprefix(f"{FOLDER}/")
