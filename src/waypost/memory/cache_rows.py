"""Putting one memory or page into the cache, and taking it out."""

from __future__ import annotations

import json
from zlib import adler32, crc32

import apsw

from waypost.base import db, scopes
from waypost.base.errors import Refused
from waypost.base.files import read_text
from waypost.base.project import FOLDER, Project
from waypost.base.words import searchable
from waypost.memory.claim import Claim, parse_claim
from waypost.memory.pages import LONGEST_PAGE, Page, parse_page

SYNCED = "synced:"
"""It stands in place of `.waypost/` in the name of what is only in the overlay."""
IS_SYNCED = f"file GLOB '{SYNCED}*'"


def read(project: Project, file: str) -> Claim | Page | Refused:
    try:
        markdown = read_text(project.confine(file), file, 2 * LONGEST_PAGE)
        return (parse_page if file.startswith(f"{FOLDER}/pages/") else parse_claim)(markdown, file)
    except Refused as error:
        return error


def add(cache: apsw.Connection, file: str, item: Claim | Page | Refused) -> None:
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
        add_words(cache, row, item)


def add_words(cache: apsw.Connection, row: int, claim: Claim) -> None:
    words = (row, searchable(claim.text), searchable(" ".join(claim.places)))
    cache.execute("INSERT INTO words (rowid, text, paths) VALUES (?, ?, ?)", words)


def drop(cache: apsw.Connection, file: str) -> None:
    for (row,) in db.rows(cache, "DELETE FROM files WHERE file = ? RETURNING row", _storable(file)):
        cache.execute("DELETE FROM scopes WHERE row = ?", (row,))
        cache.execute("DELETE FROM words WHERE rowid = ?", (row,))


def _storable(file: str) -> str:
    return file.encode(errors="backslashreplace").decode()
