"""A searchable copy of the memory and page files. The files are the truth, so each opening checks them all."""

from __future__ import annotations

import json
import marshal
import os

import apsw

from waypost.base import db
from waypost.base.files import names_in, version_at, version_of
from waypost.base.project import FOLDER, Project
from waypost.memory import cache_rows, scope_table
from waypost.memory.cache_rows import IS_SYNCED, SYNCED
from waypost.memory.claim import Claim

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_NAME = "memory-2.db"
_SCHEMA = (
    """
    CREATE TABLE files (
        row INTEGER PRIMARY KEY, file TEXT NOT NULL UNIQUE, type TEXT NOT NULL,
        id TEXT, kind TEXT, gist TEXT, scoped INTEGER, supersedes TEXT, digest INTEGER, content TEXT NOT NULL
    );
    CREATE INDEX files_by_type ON files (type, kind, scoped);
    CREATE INDEX files_by_id ON files (id);
    CREATE INDEX files_by_gist ON files (gist);
    CREATE TABLE scopes (is_glob INTEGER, scope TEXT, row INTEGER, PRIMARY KEY (is_glob, scope, row)) WITHOUT ROWID;
    CREATE INDEX scopes_by_row ON scopes (row);
    CREATE VIRTUAL TABLE words USING fts5(text, paths, content='', contentless_delete=1, tokenize='porter unicode61');
    CREATE TABLE folders (folder TEXT PRIMARY KEY, listing BLOB NOT NULL);
    CREATE INDEX successors ON files (supersedes) WHERE supersedes != '';
    CREATE TABLE marks (name TEXT PRIMARY KEY, value NOT NULL);
    CREATE TABLE verdicts (key TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE vectors (model TEXT, digest INTEGER, vector BLOB NOT NULL, UNIQUE (model, digest));
    CREATE TABLE clauses (model TEXT, digest INTEGER, vectors BLOB NOT NULL, UNIQUE (model, digest));
    CREATE TABLE uses (id TEXT PRIMARY KEY, count INTEGER NOT NULL);
    CREATE TABLE misses (query TEXT PRIMARY KEY, count INTEGER NOT NULL, at REAL NOT NULL);
    """,
)
_PATIENCE = 10.0
_OVERLAY = "overlay"
"""Among the folders, with its edition as its listing."""
CLAIMS_AND_VECTORS = "FROM files LEFT JOIN vectors ON model = ?1 AND vectors.digest = files.digest WHERE type = 'claim'"


def open_cache(project: Project, *, thorough: bool) -> apsw.Connection:
    """Unless `thorough`, only the folders' times are checked, which miss a file that was edited in place."""
    if not os.path.isdir(project.folder):
        return db.scratch_copy("", _SCHEMA)
    try:
        path = os.path.join(project.cache, _NAME)
        try:
            cache = db.connect(path, _SCHEMA, patience=_PATIENCE)
            is_filled = db.value(cache, "SELECT 1 FROM folders")
            if not thorough and is_filled and scope_table.is_current(project, scope_table.folders_stamp(project)):
                return cache
            return refresh(project, cache)
        except db.DAMAGED:
            db.discard(path)
            return refresh(project, db.connect(path, _SCHEMA, patience=_PATIENCE))
    except db.UNWRITABLE:
        return refresh(project, db.scratch_copy("", _SCHEMA))


def discard_if_damaged(project: Project) -> bool:
    """For damage that opening the cache does not meet."""
    path = os.path.join(project.cache, _NAME)
    try:
        if db.value(apsw.Connection(path), "PRAGMA quick_check(1)") == "ok":
            return False
    except db.DAMAGED:
        pass
    db.discard(path)
    return True


def tree_alone(project: Project) -> apsw.Connection:
    """A cache without the overlay, for what has to be the same in every clone."""
    cache = open_cache(project, thorough=True)
    if not scope_table.synced_edition(project):
        return cache
    from waypost.memory.synced.overlay import lift

    with (copy := db.scratch_copy(cache.filename, _SCHEMA) if cache.filename else cache):
        lift(project, copy)
        _hide_superseded(copy)
    return copy


def refresh(project: Project, cache: apsw.Connection) -> apsw.Connection:
    """Take in every file that changed, and the overlay."""
    known = _known(cache)
    stamp, listings = _survey(project)
    if listings == known and (not cache.filename or scope_table.is_current(project, stamp)):
        return cache
    with cache:
        if known != (known := _known(cache)):  # another process got in first, and may have seen newer files
            stamp, listings = _survey(project)
        any_went = _take_in_files(project, cache, known, listings)
        if _OVERLAY in listings or _OVERLAY in known:
            from waypost.memory.synced.overlay import lay_over

            lay_over(project, cache, ask_git=any_went or listings.get(_OVERLAY) != known.get(_OVERLAY))
        _store(project, cache, stamp, listings)
    return cache


def _take_in_files(project: Project, cache: apsw.Connection, known: dict[str, bytes], now: dict[str, bytes]) -> bool:
    """It says whether any is gone."""
    any_went = False
    for folder in (now.keys() | known.keys()) - {_OVERLAY}:
        if now.get(folder) != known.get(folder):
            old, new = _unpacked(known.get(folder)), _unpacked(now.get(folder))
            any_went = any_went or bool(old.keys() - new.keys())
            for name in {name for name, _ in old.items() ^ new.items()}:
                file = f"{FOLDER}/{folder}/{name}"
                cache_rows.drop(cache, file)
                if name in new:
                    cache_rows.add(cache, file, cache_rows.read(project, file))
    return any_went


def take_in(project: Project, cache: apsw.Connection, claims: list[Claim]) -> None:
    """Add claims that this process just wrote, inside its transaction, without parsing them or listing the rest."""
    listings = _known(cache)
    grown = {kind: _unpacked(listings.get(f"memory/{kind}")) for kind in {claim.kind for claim in claims}}
    for claim in claims:
        file = claim.file
        grown[claim.kind][os.path.basename(file)] = version_of(os.stat(f"{project.folder}/{file}"))
        cache_rows.add(cache, f"{FOLDER}/{file}", claim)
    listings |= {f"memory/{kind}": marshal.dumps(listing, 2) for kind, listing in grown.items()}
    _store(project, cache, scope_table.folders_stamp(project), listings)


def take_over(project: Project, cache: apsw.Connection, files: list[str]) -> None:
    """Give the overlay's rows to the memory files that were just written from them, so that none is parsed again."""
    renaming = "UPDATE OR IGNORE files SET file = ? WHERE file = ? AND type IN ('claim', 'superseded') RETURNING row"
    with cache:
        listings = {folder: _unpacked(listing) for folder, listing in _known(cache).items() if folder != _OVERLAY}
        for file in files:
            if db.rows(cache, renaming, f"{FOLDER}/{file}", SYNCED + file):
                folder, _, name = file.rpartition("/")
                listings.setdefault(folder, {})[name] = version_at(f"{project.folder}/{file}")
        packed = [(folder, marshal.dumps(listing, 2)) for folder, listing in listings.items()]
        cache.executemany("REPLACE INTO folders VALUES (?, ?)", packed)


def _store(project: Project, cache: apsw.Connection, stamp: str, listings: dict[str, bytes]) -> None:
    _hide_superseded(cache)
    cache.execute("REPLACE INTO marks VALUES ('edition', random()); DELETE FROM folders")
    cache.executemany("INSERT INTO folders VALUES (?, ?)", list(listings.items()))
    _write_scopes(project, cache, stamp)


def _write_scopes(project: Project, cache: apsw.Connection, stamp: str) -> None:
    if cache.filename:
        named = db.rows(cache, "SELECT DISTINCT is_glob, scope FROM scopes")
        scope_table.write_table(project, stamp, (scope for _, scope in named))


def _hide_superseded(cache: apsw.Connection) -> None:
    """A memory's file stays as it is when another replaces it, so that branches merge."""
    named = "SELECT supersedes FROM files WHERE supersedes != '' AND supersedes != id"
    # What sync brings cannot lift a guardrail that is in the tree.
    replaced = f"(id IN ({named}) AND (+kind != 'guardrail' OR {IS_SYNCED} OR id IN ({named} AND NOT {IS_SYNCED})))"
    for (row,) in db.rows(
        cache, f"UPDATE files SET type = 'superseded' WHERE {replaced} AND +type = 'claim' RETURNING row"
    ):
        cache.execute("DELETE FROM words WHERE rowid = ?", (row,))
    restored = f"UPDATE files SET type = 'claim' WHERE type = 'superseded' AND NOT {replaced} RETURNING row, content"
    for row, content in db.rows(cache, restored):
        cache_rows.add_words(cache, row, Claim(**json.loads(content)))


def _known(cache: apsw.Connection) -> dict[str, bytes]:
    return dict(db.rows(cache, "SELECT folder, listing FROM folders"))


def _unpacked(listing: bytes | None) -> dict[str, int]:
    return marshal.loads(listing) if listing else {}


def _survey(project: Project) -> tuple[str, dict[str, bytes]]:
    """Each folder's files and their versions, packed so that an unchanged folder is one comparison."""
    stamp = scope_table.folders_stamp(project)
    kinds = names_in(os.path.join(project.folder, "memory"))
    folders = ["pages", "memory", *(f"memory/{kind}" for kind in kinds if kind.isprintable())]
    paths = {folder: os.path.join(project.folder, folder) for folder in folders}
    listings = {folder: marshal.dumps(_list(path), 2) for folder, path in paths.items() if os.path.isdir(path)}
    edition = scope_table.synced_edition(project)
    return stamp, listings | ({_OVERLAY: edition.encode()} if edition else {})


def _list(folder: str) -> dict[str, int]:
    # Through an open folder, the system looks up one name for each file and not its whole path.
    handle = os.open(folder, os.O_RDONLY) if os.stat in os.supports_dir_fd else None
    prefix = "" if handle is not None else os.path.join(folder, "")
    listing = {}
    try:
        for name in os.listdir(folder):
            if name.endswith((".md", ".MD")) and name[0] != ".":
                try:
                    listing[name] = version_of(os.stat(prefix + name, dir_fd=handle))
                except OSError:
                    continue  # deleted meanwhile, or a dead link
    finally:
        if handle is not None:
            os.close(handle)
    return listing


def follow(project: Project, cache: apsw.Connection, key: str, paths: Iterable[str]) -> None:
    """Let a memory apply to the files that its code has moved to."""
    before = cache.total_changes()
    for path in paths:
        cache.execute("INSERT OR IGNORE INTO scopes SELECT 0, ?, row FROM files WHERE id = ?", (path, key))
    if cache.total_changes() != before:
        _write_scopes(project, cache, scope_table.stamp_in_table(project))
