"""A searchable copy of the memory and page files. The files are the truth, so each opening checks them all."""

from __future__ import annotations

import json
import marshal
import os
from zlib import adler32, crc32

import apsw

from waypost.base import db, scopes
from waypost.base.errors import Refused
from waypost.base.files import names_in, read_text, remove, version_of
from waypost.base.project import FOLDER, Project
from waypost.base.words import searchable
from waypost.memory import scope_table
from waypost.memory.claim import Claim, parse_claim
from waypost.memory.pages import LONGEST_PAGE, Page, parse_page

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
            for suffix in ("", "-wal", "-shm"):
                remove(path + suffix)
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
    for suffix in ("", "-wal", "-shm"):
        remove(path + suffix)
    return True


def refresh(project: Project, cache: apsw.Connection) -> apsw.Connection:
    """Take in every file that changed."""
    known = _known(cache)
    stamp, listings = _survey(project)
    if listings == known and (not cache.filename or scope_table.is_current(project, stamp)):
        return cache
    with cache:
        if known != (known := _known(cache)):  # another process got in first, and may have seen newer files
            stamp, listings = _survey(project)
        for folder in listings.keys() | known.keys():
            if listings.get(folder) != known.get(folder):
                old, new = _unpacked(known.get(folder)), _unpacked(listings.get(folder))
                for name in {name for name, _ in old.items() ^ new.items()}:
                    file = f"{FOLDER}/{folder}/{name}"
                    _drop(cache, file)
                    if name in new:
                        _add(cache, file, _read(project, file))
        _store(project, cache, stamp, listings)
    return cache


def take_in(project: Project, cache: apsw.Connection, claims: list[Claim]) -> None:
    """Add claims that this process just wrote, inside its transaction, without parsing them or listing the rest."""
    listings = _known(cache)
    grown = {kind: _unpacked(listings.get(f"memory/{kind}")) for kind in {claim.kind for claim in claims}}
    for claim in claims:
        file = claim.file
        grown[claim.kind][os.path.basename(file)] = version_of(os.stat(f"{project.folder}/{file}"))
        _add(cache, f"{FOLDER}/{file}", claim)
    listings |= {f"memory/{kind}": marshal.dumps(listing, 2) for kind, listing in grown.items()}
    _store(project, cache, scope_table.folders_stamp(project), listings)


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
    replaced = "id IN (SELECT supersedes FROM files WHERE supersedes != '' AND supersedes != id)"
    for (row,) in db.rows(
        cache, f"UPDATE files SET type = 'superseded' WHERE {replaced} AND +type = 'claim' RETURNING row"
    ):
        cache.execute("DELETE FROM words WHERE rowid = ?", (row,))
    restored = f"UPDATE files SET type = 'claim' WHERE type = 'superseded' AND NOT {replaced} RETURNING row, content"
    for row, content in db.rows(cache, restored):
        _add_words(cache, row, Claim(**json.loads(content)))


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
    return stamp, {folder: marshal.dumps(_list(path), 2) for folder, path in paths.items() if os.path.isdir(path)}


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


def _read(project: Project, file: str) -> Claim | Page | Refused:
    try:
        markdown = read_text(project.confine(file), file, 2 * LONGEST_PAGE)
        return (parse_page if file.startswith(f"{FOLDER}/pages/") else parse_claim)(markdown, file)
    except Refused as error:
        return error


def _add(cache: apsw.Connection, file: str, item: Claim | Page | Refused) -> None:
    if isinstance(item, Refused):
        broken = "INSERT INTO files (file, type, content) VALUES (?, 'broken', ?)"
        cache.execute(broken, (_storable(file), json.dumps(str(item))))
        return
    content = json.dumps({key: value for key, value in vars(item).items() if value or key in ("text", "paths")})
    if isinstance(item, Claim):
        digest = crc32(item.text.encode(errors="replace")) << 24 | adler32(item.text.encode(errors="replace")) >> 8
        places, columns = item.places, ("claim", item.id, item.kind, item.gist, item.supersedes, digest)
    else:
        places, columns = item.paths, ("page", item.name, "", "", "", 0)
    insert = (
        "INSERT INTO files (file, type, id, kind, gist, supersedes, digest, scoped, content) VALUES (?,?,?,?,?,?,?,?,?)"
    )
    cache.execute(insert, (_storable(file), *columns, bool(places), content))
    row = cache.last_insert_rowid()
    for path in places:
        cache.execute("INSERT OR IGNORE INTO scopes VALUES (?, ?, ?)", (scopes.is_glob(path), path, row))
    if isinstance(item, Claim):
        _add_words(cache, row, item)


def _add_words(cache: apsw.Connection, row: int, claim: Claim) -> None:
    words = (row, searchable(claim.text), searchable(" ".join(claim.places)))
    cache.execute("INSERT INTO words (rowid, text, paths) VALUES (?, ?, ?)", words)


def follow(project: Project, cache: apsw.Connection, key: str, paths: Iterable[str]) -> None:
    """Let a memory apply to the files that its code has moved to."""
    before = cache.total_changes()
    for path in paths:
        cache.execute("INSERT OR IGNORE INTO scopes SELECT 0, ?, row FROM files WHERE id = ?", (path, key))
    if cache.total_changes() != before:
        _write_scopes(project, cache, scope_table.stamp_in_table(project))


def _drop(cache: apsw.Connection, file: str) -> None:
    for (row,) in db.rows(cache, "DELETE FROM files WHERE file = ? RETURNING row", _storable(file)):
        cache.execute("DELETE FROM scopes WHERE row = ?", (row,))
        cache.execute("DELETE FROM words WHERE rowid = ?", (row,))


def _storable(file: str) -> str:
    return file.encode(errors="backslashreplace").decode()
