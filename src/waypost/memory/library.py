"""The team's accepted memories and pages."""

from __future__ import annotations

import json
import os

from waypost.base import db, scopes
from waypost.base.budget import clamp
from waypost.base.errors import Refused
from waypost.base.files import write_atomically
from waypost.base.project import FOLDER, Project
from waypost.base.words import match_expression
from waypost.memory.cache import open_cache, refresh, take_in, tree_alone
from waypost.memory.claim import Claim
from waypost.memory.evidence import WATCHES, type_of
from waypost.memory.judge import Judge, confidence
from waypost.memory.pages import Page
from waypost.memory.shown import Found, Memory
from waypost.memory.tree import Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    import apsw

_MOST_VOLUNTEERED = 100
_STANDING = "content ->> 'refuted' IS NULL"
IN_ROWS = "row IN (SELECT value FROM json_each(?))"


Stored = tuple[Claim, str]
"""A claim and its file."""

KEPT_OPEN: dict[str, Callable[[], apsw.Connection]] = {}
"""By root, how a server gets at its cache without looking at every file."""


class Library:
    def __init__(self, project: Project, *, thorough: bool = True, revision: str = "", synced: bool = True) -> None:
        """With a revision, memories are judged against that and not the working tree."""
        self.project = project
        if not synced:
            self.cache = tree_alone(project)
        elif project.root in KEPT_OPEN:
            self.cache = KEPT_OPEN[project.root]()
        else:
            self.cache = open_cache(project, thorough=thorough)
        self.judge = Judge(self.cache, Tree(project, revision))

    def add(self, claims: list[Claim]) -> list[Stored]:
        """Save each claim as a file. For an exact duplicate, the answer is the memory that is already there."""
        folders = {kind: self.project.confine(f"{FOLDER}/memory/{kind}") for kind in {claim.kind for claim in claims}}
        gists = [claim.gist for claim in claims]
        unique = dict(zip(reversed(gists), reversed(claims), strict=True))
        with self.cache:  # so that two processes cannot both save the same claim
            saved = self._with_gists(gists)
            if saved:
                refresh(self.project, self.cache)  # a twin's file may have been edited in place
                saved = self._with_gists(gists)
            new = {gist: claim for gist, claim in unique.items() if gist not in saved or claim.supersedes}
            for gist, claim in new.items():
                file = f"{FOLDER}/{claim.file}"
                path = os.path.join(folders[claim.kind], os.path.basename(file))
                write_atomically(path, claim.to_markdown().encode(), mode=0o666)
                saved[gist] = (claim, file)
            take_in(self.project, self.cache, list(new.values()))
        return [saved[gist] for gist in gists]

    def twins_of(self, claims: list[Claim]) -> list[Stored | None]:
        gists = [claim.gist for claim in claims]
        return list(map(self._with_gists(gists).get, gists))

    def stored(self, key: str) -> Stored:
        """The memory with this id, or with a unique id that starts so. It may be superseded."""
        key = key.strip().lower()
        found = self.select("WHERE id >= ?1 AND id < ?1 || x'ff' AND type != 'page' ORDER BY id LIMIT 2", key)
        if not found or not key:
            raise Refused(f"no memory has the id {key[:40]!r}. `waypost memory list` shows the ids.")
        if len(found) > 1 and found[0][0].id != key:
            raise Refused(f"several ids start with {key!r}. Give more of the id.")
        return found[0]

    def get(self, key: str) -> Memory:
        return self.judged([self.stored(key)])[0]

    def all_stored(self) -> list[Stored]:
        return self.select("WHERE type = 'claim' ORDER BY kind, file")

    def successor_of(self, key: str) -> str:
        return str(db.value(self.cache, "SELECT id FROM files WHERE supersedes = ? AND supersedes != ''", key) or "")

    def lineage(self, key: str) -> list[Stored]:
        """A memory, then each that it replaced."""
        found = [self.stored(key)]
        while older := self.select("WHERE id = ? AND type = 'superseded'", found[-1][0].supersedes):
            if older[0] in found:
                break
            found.append(older[0])
        return found

    def listed(self, kind: str | None, status: str | None, limit: int) -> Found:
        clause = "WHERE type = 'claim' AND kind = coalesce(?, kind)"
        if status is None:
            return self._first(limit, clause, "ORDER BY kind, file", kind)
        memories = [each for each in self._memories(f"{clause} ORDER BY kind, file", kind) if each.status == status]
        return Found(memories[: clamp(limit)], len(memories[clamp(limit) :]))

    def count(self) -> int:
        return int(db.value(self.cache, "SELECT count(*) FROM files WHERE type = 'claim'"))

    def about(self, path: str, limit: int) -> Found:
        """All that applies to a file, or to a folder and what is in it."""
        rows = json.dumps(self.rows_covering([path], inside=True))
        return self._first(limit, f"WHERE +type = 'claim' AND {IN_ROWS}", "ORDER BY file", rows)

    def matching(
        self, query: str, limit: int, operator: str = "OR", among: list[int] | None = None
    ) -> dict[int, float]:
        """The best rows by keywords, with their BM25 scores."""
        if not (expression := match_expression(query, operator)):
            return {}
        within = "" if among is None else "AND +rowid IN (SELECT value FROM json_each(?))"
        best = (
            f"SELECT rowid, -bm25(words, 1, 0.3) AS score FROM words WHERE words MATCH ? {within} ORDER BY score DESC"
        )
        return dict(
            db.rows(self.cache, f"{best} LIMIT {limit}", expression, *[json.dumps(among)] * (among is not None))
        )

    def at_rows(self, rows: Iterable[int]) -> dict[int, Stored]:
        query = f"SELECT row, content, file FROM files WHERE +type = 'claim' AND {IN_ROWS}"
        return {
            row: (Claim(**json.loads(content)), file)
            for row, content, file in db.rows(self.cache, query, json.dumps([*rows]))
        }

    def claims_like(self, text: str, limit: int, *, also: str = "") -> list[Claim]:
        rows = self.matching(text, limit)
        stored = self.at_rows(rows)
        found = [*self.select("WHERE id = ? AND type != 'page'", also), *(stored[row] for row in rows if row in stored)]
        return list({claim.id: claim for claim, _ in found}.values())

    def note_use(self, key: str) -> None:
        self.keep_note("INSERT INTO uses VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1", key)

    def keep_note(self, statement: str, *values: object) -> None:
        try:  # noqa: SIM105
            db.rows(self.cache, statement, *values)
        except db.UNWRITABLE:
            pass  # no answer depends on it

    def bearing_on(self, paths: list[str], *, with_unscoped_guardrails: bool = False) -> tuple[Found, Found]:
        """The guardrails, and the other memories, that apply to these files. The closest scope comes first."""
        rows = json.dumps(self.rows_covering(paths))
        scoped = (
            "JOIN json_each(?) AS wanted ON wanted.value = row WHERE +files.type = 'claim' AND +kind {} 'guardrail'"
        )
        scoped += f" AND {_STANDING}"
        guardrails = self._first(_MOST_VOLUNTEERED, scoped.format("="), "ORDER BY wanted.key", rows)
        if with_unscoped_guardrails:
            everywhere = f"WHERE type = 'claim' AND kind = 'guardrail' AND scoped = 0 AND {_STANDING}"
            unscoped = self._first(_MOST_VOLUNTEERED, everywhere, "")
            guardrails = Found(guardrails.memories + unscoped.memories, guardrails.omitted + unscoped.omitted)
        return guardrails, self._first(_MOST_VOLUNTEERED, scoped.format("!="), "ORDER BY wanted.key", rows)

    def pages(self) -> list[Page]:
        found = db.rows(self.cache, "SELECT content FROM files WHERE type = 'page' ORDER BY +id")
        return [Page(**json.loads(content)) for (content,) in found]

    def warnings(self) -> list[str]:
        """One line for each file that could not be read."""
        found = db.rows(self.cache, "SELECT content FROM files WHERE type = 'broken' ORDER BY +file")
        return [json.loads(content) for (content,) in found]

    def clashes(self) -> list[str]:
        """One line for each id that several files have, as after a file was copied."""
        query = "SELECT id, group_concat(file, ' and ') FROM files WHERE type = 'claim' GROUP BY id HAVING count(*) > 1"
        return [f"{files} have the same id, {key}. Change it in one." for key, files in db.rows(self.cache, query)]

    def _with_gists(self, gists: list[str]) -> dict[str, Stored]:
        found = self.select("WHERE gist IN (SELECT value FROM json_each(?)) AND +type = 'claim'", json.dumps(gists))
        return {claim.gist: (claim, file) for claim, file in found}

    def rows_covering(self, paths: list[str], *, inside: bool = False) -> list[int]:
        """With `inside`, a folder also takes in the scopes below it."""
        plain = sorted(
            {scope: None for path in paths for scope in scopes.enclosing(path)}, key=lambda s: s not in paths
        )
        globs = db.rows(self.cache, "SELECT DISTINCT scope FROM scopes WHERE is_glob = 1")
        matched = [glob for (glob,) in globs if any(scopes.covers(glob, path) for path in paths)]
        query = """
            SELECT row FROM json_each(?) AS wanted
            CROSS JOIN scopes ON is_glob IN (0, 1) AND scope = wanted.value ORDER BY wanted.key
        """
        found = db.rows(self.cache, query, json.dumps(plain + matched))
        for path in paths if inside else ():
            below = "" if path == "." else f"{path}/"
            found += db.rows(self.cache, "SELECT row FROM scopes WHERE substr(scope, 1, length(?1)) = ?1", below)
        return list(dict.fromkeys(row for (row,) in found))

    def _first(self, limit: int, clause: str, order: str, *values: object) -> Found:
        memories = self._memories(f"{clause} {order} LIMIT {clamp(limit)}", *values)
        return Found(memories, db.value(self.cache, f"SELECT count(*) FROM files {clause}", *values) - len(memories))

    def _memories(self, clause: str, *values: object) -> list[Memory]:
        return self.judged(self.select(clause, *values))

    def select(self, clause: str, *values: object) -> list[Stored]:
        found = db.rows(self.cache, f"SELECT content, file FROM files {clause}", *values)
        return [(Claim(**json.loads(content)), file) for content, file in found]

    def judged(self, stored: Iterable[Stored]) -> list[Memory]:
        memories = []
        for claim, file in stored:
            verdict = self.judge.verdict(claim)
            is_advisory = claim.kind == "guardrail" and not any(type_of(each) in WATCHES for each in claim.evidence)
            about = (
                [verdict.moved.get(path, path) for path in claim.paths],
                claim.level,
                file,
                confidence(claim, verdict),
            )
            memories.append(
                Memory(
                    claim.id, claim.text, claim.kind, verdict.status, verdict.reason, *about, verdict.diff, is_advisory
                )
            )
        self.judge.save()
        return memories
