"""The team's accepted memories and pages."""

from __future__ import annotations

import json
import os

from waypost.base import db, scopes
from waypost.base.budget import clamp, one_line
from waypost.base.errors import Refused
from waypost.base.files import write_atomically
from waypost.base.project import FOLDER, Project
from waypost.base.record import Record
from waypost.base.result import Result
from waypost.base.words import match_expression
from waypost.memory.cache import open_cache, refresh, take_in
from waypost.memory.claim import Claim
from waypost.memory.pages import Page

_MOST_VOLUNTEERED = 100
_IN_ROWS = "row IN (SELECT value FROM json_each(?))"


class Memory(Result):
    """A claim, with what the working tree says about it now."""

    id: str
    text: str
    kind: str
    status: str
    reason: str
    paths: list[str]
    level: str
    file: str

    def render(self) -> str:
        where = f" ({', '.join(self.paths)})" if self.paths else ""
        return f"{self.id}  {self.as_fact(len(self.text))}{where}"

    def as_fact(self, size: int) -> str:
        doubt = f", {self.status}: {self.reason}" if self.status == "stale" else ""
        return f"[{f'{self.kind} {self.level}'.strip()}{doubt}] {one_line(self.text, size)}"


class Found(Record):
    memories: list[Memory]
    omitted: int

    @property
    def lines(self) -> list[str]:
        return [f"- {memory.as_fact(300)}" for memory in self.memories]


class Library:
    def __init__(self, project: Project, *, thorough: bool = True) -> None:
        self.project = project
        self._cache = open_cache(project, thorough=thorough)

    def add(self, claims: list[Claim]) -> list[Memory]:
        """Save each claim as a file. For an exact duplicate, the answer is the memory that is already there."""
        folders = {kind: self.project.confine(f"{FOLDER}/memory/{kind}") for kind in {claim.kind for claim in claims}}
        gists = [claim.gist for claim in claims]
        unique = dict(zip(reversed(gists), reversed(claims), strict=True))
        with self._cache:  # so that two processes cannot both save the same claim
            saved = self._with_gists(gists)
            if saved:
                refresh(self.project, self._cache)  # a twin's file may have been edited in place
                saved = self._with_gists(gists)
            new = {gist: claim for gist, claim in unique.items() if gist not in saved}
            for gist, claim in new.items():
                file = f"{FOLDER}/{claim.file}"
                path = os.path.join(folders[claim.kind], os.path.basename(file))
                write_atomically(path, claim.to_markdown().encode(), mode=0o666)
                saved[gist] = self._judge(claim, file)
            take_in(self.project, self._cache, list(new.values()))
        return [saved[gist] for gist in gists]

    def twins_of(self, claims: list[Claim]) -> list[Memory | None]:
        gists = [claim.gist for claim in claims]
        return list(map(self._with_gists(gists).get, gists))

    def get(self, key: str) -> Memory:
        """The memory with this id, or with a unique id that starts so."""
        key = key.strip().lower()
        found = self._memories("WHERE id >= ?1 AND id < ?1 || x'ff' AND type = 'claim' ORDER BY id LIMIT 2", key)
        if not found or not key:
            raise Refused(f"no memory has the id {key[:40]!r}. `waypost memory list` shows the ids.")
        if len(found) > 1 and found[0].id != key:
            raise Refused(f"several ids start with {key!r}. Give more of the id.")
        return found[0]

    def listed(self, kind: str | None, limit: int) -> Found:
        return self._first(limit, "WHERE type = 'claim' AND kind = coalesce(?, kind)", "ORDER BY kind, file", kind)

    def count(self) -> int:
        return int(db.value(self._cache, "SELECT count(*) FROM files WHERE type = 'claim'"))

    def search(self, query: str, path: str | None, limit: int) -> Found:
        """The best keyword matches. With a path, only what applies to it; with only a path, all of that."""
        expression = match_expression(query, "OR")
        if path is not None and not query.strip():
            rows = self._rows_covering([path], inside=True)
            return self._first(limit, f"WHERE +type = 'claim' AND {_IN_ROWS}", "ORDER BY file", json.dumps(rows))
        if not expression:
            return Found([], 0)
        matching, values = "FROM words WHERE words MATCH ?", [expression]
        if path is not None:
            unscoped = "SELECT row FROM files WHERE type = 'claim' AND NOT scoped"
            matching += f" AND +rowid IN (SELECT value FROM json_each(?) UNION ALL {unscoped})"
            values.append(json.dumps(self._rows_covering([path], inside=True)))
        best = f"SELECT rowid, bm25(words, 1, 0.3) AS score {matching} ORDER BY score LIMIT ?"
        memories = self._memories(f"JOIN ({best}) AS best ON best.rowid = row ORDER BY score", *values, clamp(limit))
        return Found(memories, db.value(self._cache, f"SELECT count(*) {matching}", *values) - len(memories))

    def bearing_on(self, paths: list[str], *, with_unscoped_guardrails: bool = False) -> tuple[Found, Found]:
        """The guardrails, and the other memories, that apply to these files. The closest scope comes first."""
        rows = json.dumps(self._rows_covering(paths))
        scoped = (
            "JOIN json_each(?) AS wanted ON wanted.value = row WHERE +files.type = 'claim' AND +kind {} 'guardrail'"
        )
        guardrails = self._first(_MOST_VOLUNTEERED, scoped.format("="), "ORDER BY wanted.key", rows)
        if with_unscoped_guardrails:
            everywhere = "WHERE type = 'claim' AND kind = 'guardrail' AND scoped = 0"
            unscoped = self._first(_MOST_VOLUNTEERED, everywhere, "")
            guardrails = Found(guardrails.memories + unscoped.memories, guardrails.omitted + unscoped.omitted)
        return guardrails, self._first(_MOST_VOLUNTEERED, scoped.format("!="), "ORDER BY wanted.key", rows)

    def pages(self) -> list[Page]:
        found = db.rows(self._cache, "SELECT content FROM files WHERE type = 'page' ORDER BY +id")
        return [Page(**json.loads(content)) for (content,) in found]

    def warnings(self) -> list[str]:
        """One line for each file that could not be read."""
        found = db.rows(self._cache, "SELECT content FROM files WHERE type = 'broken' ORDER BY +file")
        return [json.loads(content) for (content,) in found]

    def _with_gists(self, gists: list[str]) -> dict[str, Memory]:
        query = "SELECT gist, content, file FROM files WHERE gist IN (SELECT value FROM json_each(?))"
        found = db.rows(self._cache, query, json.dumps(gists))
        return {gist: self._judge(Claim(**json.loads(content)), file) for gist, content, file in found}

    def _rows_covering(self, paths: list[str], *, inside: bool = False) -> list[int]:
        """With `inside`, a folder also takes in the scopes below it."""
        plain = sorted(
            {scope: None for path in paths for scope in scopes.enclosing(path)}, key=lambda s: s not in paths
        )
        globs = db.rows(self._cache, "SELECT DISTINCT scope FROM scopes WHERE is_glob = 1")
        matched = [glob for (glob,) in globs if any(scopes.covers(glob, path) for path in paths)]
        query = """
            SELECT row FROM json_each(?) AS wanted
            CROSS JOIN scopes ON is_glob IN (0, 1) AND scope = wanted.value ORDER BY wanted.key
        """
        found = db.rows(self._cache, query, json.dumps(plain + matched))
        for path in paths if inside else ():
            below = "" if path == "." else f"{path}/"
            found += db.rows(self._cache, "SELECT row FROM scopes WHERE substr(scope, 1, length(?1)) = ?1", below)
        return list(dict.fromkeys(row for (row,) in found))

    def _first(self, limit: int, clause: str, order: str, *values: object) -> Found:
        memories = self._memories(f"{clause} {order} LIMIT {clamp(limit)}", *values)
        return Found(memories, db.value(self._cache, f"SELECT count(*) FROM files {clause}", *values) - len(memories))

    def _memories(self, clause: str, *values: object) -> list[Memory]:
        found = db.rows(self._cache, f"SELECT content, file FROM files {clause}", *values)
        return [self._judge(Claim(**json.loads(content)), file) for content, file in found]

    def _judge(self, claim: Claim, file: str) -> Memory:
        named = (path for path in claim.paths if not scopes.is_glob(path))
        gone = [path for path in named if not os.path.lexists(os.path.join(self.project.root, path))]
        status, reason = ("stale", f"{gone[0]} is gone") if gone else ("unverified", "it has nothing to check")
        return Memory(claim.id, claim.text, claim.kind, status, reason, claim.paths, claim.level, file)
