"""A searchable copy of the memory and page files. The files are the truth, so each opening checks them all."""

from __future__ import annotations

import json
import marshal
import os

import apsw

from waypost.base import db, scopes
from waypost.base.errors import Refused
from waypost.base.files import names_in, read_text, remove
from waypost.base.project import FOLDER, Project
from waypost.base.words import searchable
from waypost.memory import scope_table
from waypost.memory.claim import Claim, parse_claim
from waypost.memory.pages import LONGEST_PAGE, Page, parse_page

_NAME = "memory-1.db"
_SCHEMA = (
    """
    CREATE TABLE files (
        row INTEGER PRIMARY KEY, file TEXT NOT NULL UNIQUE, type TEXT NOT NULL,
        id TEXT, kind TEXT, gist TEXT, scoped INTEGER, content TEXT NOT NULL
    );
    CREATE INDEX files_by_type ON files (type, kind, scoped);
    CREATE INDEX files_by_id ON files (id);
    CREATE INDEX files_by_gist ON files (gist);
    CREATE TABLE scopes (is_glob INTEGER, scope TEXT, row INTEGER, PRIMARY KEY (is_glob, scope, row)) WITHOUT ROWID;
    CREATE INDEX scopes_by_row ON scopes (row);
    CREATE VIRTUAL TABLE words USING fts5(text, paths, content='', contentless_delete=1, tokenize='porter unicode61');
    CREATE TABLE folders (folder TEXT PRIMARY KEY, listing BLOB NOT NULL);
    """,
)
_PATIENCE = 10.0

_Listing = dict[str, tuple[int, int]]
"""Each file's name, with its change time and size."""


def open_cache(project: Project) -> apsw.Connection:
    if not os.path.isdir(project.folder):
        return db.scratch_copy("", _SCHEMA)
    try:
        path = os.path.join(project.cache, _NAME)
        try:
            return refresh(project, db.connect(path, _SCHEMA, patience=_PATIENCE))
        except db.DAMAGED:
            for suffix in ("", "-wal", "-shm"):
                remove(path + suffix)
            return refresh(project, db.connect(path, _SCHEMA, patience=_PATIENCE))
    except db.UNWRITABLE:
        return refresh(project, db.scratch_copy("", _SCHEMA))


def refresh(project: Project, cache: apsw.Connection, written: dict[str, Claim] | None = None) -> apsw.Connection:
    """Take in every file that changed. `written` holds claims that this process just saved, to spare parsing them."""
    known = _known(cache)
    stamp, listings, packed = _survey(project)
    on_disk = bool(cache.filename)
    if packed == known and (not on_disk or scope_table.is_current(project, stamp)):
        return cache
    with cache:
        if known != (known := _known(cache)):  # another process got in first, and may have seen newer files
            stamp, listings, packed = _survey(project)
        for folder in packed.keys() | known.keys():
            if packed.get(folder) != known.get(folder):
                old, new = marshal.loads(known[folder]) if folder in known else {}, listings.get(folder, {})
                for name in {name for name, _ in old.items() ^ new.items()}:
                    file = f"{FOLDER}/{folder}/{name}"
                    if name in old:
                        _drop(cache, file)
                    if name in new:
                        _add(cache, file, (written or {}).get(file) or _read(project, file))
        cache.execute("DELETE FROM folders")
        cache.executemany("INSERT INTO folders VALUES (?, ?)", list(packed.items()))
        if on_disk:
            named = db.rows(cache, "SELECT DISTINCT is_glob, scope FROM scopes")
            scope_table.write_table(project, stamp, (scope for _, scope in named))
    return cache


def _survey(project: Project) -> tuple[str, dict[str, _Listing], dict[str, bytes]]:
    stamp = scope_table.folders_stamp(project)
    listings = {folder: _list(project, folder) for folder in _folders(project)}
    return stamp, listings, {folder: marshal.dumps(listing, 2) for folder, listing in listings.items()}


def _known(cache: apsw.Connection) -> dict[str, bytes]:
    return dict(db.rows(cache, "SELECT folder, listing FROM folders"))


def _folders(project: Project) -> list[str]:
    kinds = names_in(os.path.join(project.folder, "memory"))
    folders = ["pages", "memory", *(f"memory/{kind}" for kind in kinds if kind.isprintable())]
    return [folder for folder in folders if os.path.isdir(os.path.join(project.folder, folder))]


def _list(project: Project, folder: str) -> _Listing:
    listing = {}
    with os.scandir(os.path.join(project.folder, folder)) as entries:
        for entry in entries:
            name = entry.name
            if name.endswith((".md", ".MD")) and name[0] != ".":
                try:
                    status = entry.stat()
                except OSError:
                    continue  # deleted meanwhile, or a dead link
                # Unlike the modification time, the change time cannot be set back by a copy or a checkout.
                listing[name] = (max(status.st_ctime_ns, status.st_mtime_ns), status.st_size)
    return listing


def _read(project: Project, file: str) -> Claim | Page | Refused:
    try:
        markdown = read_text(project.confine(file), file, 2 * LONGEST_PAGE)
        return (parse_page if file.startswith(f"{FOLDER}/pages/") else parse_claim)(markdown, file)
    except Refused as error:
        return error


def _add(cache: apsw.Connection, file: str, item: Claim | Page | Refused) -> None:
    insert = "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"
    if isinstance(item, Refused):
        cache.execute(insert, (_storable(file), "broken", None, None, None, None, json.dumps(str(item))))
        return
    columns = ("claim", item.id, item.kind, item.gist) if isinstance(item, Claim) else ("page", item.name, None, None)
    cache.execute(insert, (_storable(file), *columns, bool(item.paths), json.dumps(vars(item))))
    row = cache.last_insert_rowid()
    for path in item.paths:
        cache.execute("INSERT OR IGNORE INTO scopes VALUES (?, ?, ?)", (scopes.is_glob(path), path, row))
    if isinstance(item, Claim):
        words = (row, searchable(item.text), searchable(" ".join(item.paths)))
        cache.execute("INSERT INTO words (rowid, text, paths) VALUES (?, ?, ?)", words)


def _drop(cache: apsw.Connection, file: str) -> None:
    for (row,) in db.rows(cache, "DELETE FROM files WHERE file = ? RETURNING row", _storable(file)):
        cache.execute("DELETE FROM scopes WHERE row = ?", (row,))
        cache.execute("DELETE FROM words WHERE rowid = ?", (row,))


def _storable(file: str) -> str:
    return file.encode(errors="backslashreplace").decode()
