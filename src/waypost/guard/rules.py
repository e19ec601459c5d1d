"""The guardrails that can be enforced, in a form that a hook can load without a database."""

from __future__ import annotations

import json
import os
import time

from waypost.base import scopes
from waypost.base.budget import one_line
from waypost.base.drawer import Drawer
from waypost.base.errors import Refused
from waypost.base.files import names_in, tail, version_at, write_atomically
from waypost.base.jsonlines import object_at
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.memory.scope_table import folders_stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from waypost.memory.claim import Claim
    from waypost.memory.library import Library

ASK_FIRST = "ask-first"


class Rule(Record):
    """One thing that one guardrail watches."""

    id: str
    text: str
    level: str
    paths: list[str]
    watch: str
    value: str

    def covers(self, path: str) -> bool:
        """Waypost's own files quote the patterns, so a rule for everywhere leaves them out."""
        return any(scopes.covers(scope, path) for scope in self.paths or ["."]) and not path.startswith(".waypost/")

    def cited(self) -> str:
        return f'guardrail {self.id} ({self.level}): "{one_line(self.text, 400)}"'


def rules_of(project: Project) -> list[Rule]:
    """Each guardrail's file is looked at, so that a hand edit counts at once."""
    stamp = folders_stamp(project)
    if not stamp:
        return []
    folder = os.path.join(project.folder, "memory", "guardrail")
    stamp += "".join(f" {version_at(os.path.join(folder, name))}" for name in names_in(folder))
    try:
        path = os.path.join(project.cache, "rules.json")
    except OSError:
        path = ""
    known = object_at(path, rules=list)
    if known.get("stamp") == stamp:
        return [Rule(*each) for each in known["rules"]]
    from waypost.memory.library import Library

    library = Library(project)
    readable = [claim for claim, _ in library.select("WHERE type = 'claim' AND kind = 'guardrail'")]
    rules = rules_in([*readable, *_as_committed(library)])
    try:
        if path:
            rows = [[getattr(rule, name) for name in Rule._fields] for rule in rules]
            write_atomically(path, json.dumps({"stamp": stamp, "rules": rows}).encode())
    except OSError:
        pass  # they are read from the files each time
    return rules


def _as_committed(library: Library) -> Iterator[Claim]:
    """For each guardrail whose file cannot be read, so that a typo or a merge conflict switches no rule off."""
    from waypost.base import db
    from waypost.memory.claim import parse_claim

    query = "SELECT file FROM files WHERE type = 'broken' AND file GLOB '.waypost/memory/guardrail/*'"
    for (file,) in db.rows(library.cache, query):
        from waypost.base.git import git

        committed = git(library.project, "cat-file", "blob", f"HEAD:{file}")
        try:
            yield parse_claim(committed.removeprefix("\ufeff").replace("\r\n", "\n"), file)
        except Refused:
            continue


def rules_in(claims: Iterable[Claim]) -> list[Rule]:
    from waypost.memory.evidence import WATCHES, type_of

    return [
        Rule(claim.id, claim.text, claim.level or "never", claim.paths, type_of(each), each[type_of(each)])
        for claim in claims
        if claim.kind == "guardrail" and not claim.refuted
        for each in claim.evidence
        if type_of(each) in WATCHES
    ]


def allow(project: Project, key: str, minutes: int) -> None:
    """A person's answer to an ask-first rule, for clients that cannot ask."""
    Drawer(project, "allowed").put(key.encode().hex()[:200], str(int(time.time()) + 60 * minutes).encode())


def is_allowed(project: Project, rule: Rule) -> bool:
    until = tail(os.path.join(Drawer(project, "allowed").folder, rule.id.encode().hex()[:200]), 20)
    return rule.level == ASK_FIRST and until.isdigit() and int(until) > time.time()
