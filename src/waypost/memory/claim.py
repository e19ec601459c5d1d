"""A memory: one claim, and its file."""

from __future__ import annotations

import os
import re
import time

from waypost.base import scopes
from waypost.base.clock import moment_of, stamp
from waypost.base.errors import Refused, unknown
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.base.redact import printable, secret_in
from waypost.memory import frontmatter
from waypost.memory.anchors.anchor import Anchor
from waypost.memory.evidence import RULES, checked_evidence, type_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

KINDS = ("decision", "convention", "gotcha", "failed-approach", "invariant", "architecture", "guardrail", "procedure")
LEVELS = ("never", "ask-first", "always")
LONGEST_CLAIM = 4000


class Claim(Record):
    id: str
    kind: str
    text: str
    paths: list[str] = []
    level: str = ""
    author: str = ""
    """`person`, or the client of the agent that proposed it."""
    source: str = ""
    """Where it was mined from."""
    created: str = ""
    confirmed: str = ""
    pinned: bool = False
    refuted: str = ""
    """Why a person retired it."""
    supersedes: str = ""
    evidence: list[dict[str, str]] = []
    anchors: list[dict[str, Any]] = []
    earlier: list[dict[str, Any]] = []
    """The anchors that were accepted before, the latest first, so that a revert still verifies."""

    @property
    def file(self) -> str:
        """Where a new memory goes, below `.waypost/`."""
        slug = "-".join(re.findall(r"[a-z0-9]+", self.text[:200].lower())[:6])[:48].rstrip("-")
        return f"memory/{self.kind}/{self.id}-{slug or 'note'}.md"

    @property
    def gist(self) -> str:
        """Equal for exact duplicates."""
        return "\n".join(
            [self.kind, self.level, " ".join(self.text.split()), *sorted(self.paths), *map(str, self.evidence)]
        )

    def to_markdown(self) -> str:
        return frontmatter.join({name: getattr(self, name) for name in self._fields if name != "text"}, self.text)

    @property
    def places(self) -> list[str]:
        """Its paths, and the files that it is anchored in."""
        return list(dict.fromkeys([*self.paths, *(anchor["path"] for anchor in self.anchors)]))


def new_claim(text: str, kind: str, paths: list[str], level: str, author: str) -> Claim:
    """Check what a caller gave. The paths have been through `checked_scopes`."""
    text = printable(text).strip()
    if not text:
        raise Refused("the claim is empty. Say what is true, in a sentence or two.")
    if len(text) > LONGEST_CLAIM:
        raise Refused(
            f"the claim is over {LONGEST_CLAIM:,} characters. Split it, or make it a page with `waypost page`."
        )
    if secret := secret_in(text):
        raise Refused(f"the claim seems to hold a secret ({secret}), and memory is committed. Leave the value out.")
    if re.search(r"(?m)^(?:<{7}|>{7}) ", text):
        raise Refused("the claim holds a merge conflict marker. Remove that line.")
    kind, level = _one_of("kind", kind or ("guardrail" if level else "convention"), KINDS), _level(level)
    if level and kind != "guardrail":
        raise Refused("only a guardrail has a level. Use --kind guardrail, or leave the level out.")
    return Claim(os.urandom(5).hex(), kind, text, paths, level, author, created=stamp(time.time()))


def checked_scopes(project: Project, paths: Iterable[str], cwd: str) -> list[str]:
    """Paths typed in `cwd`, as scopes from the root. One that is not found there may be meant from the root."""
    checked = []
    for path in paths:
        if not path.strip() or not path.isprintable() or scopes.has_too_many_wildcards(path):
            raise Refused(f"{path[:80]!r} is not a usable path. Give a file, a folder or a simple glob.")
        typed = path.strip().replace("\\", "/")
        start = cwd if scopes.is_glob(typed) or os.path.lexists(os.path.join(cwd, typed)) else project.root
        scope = project.relative(typed, start)
        if scope is None:
            raise Refused(f"{path} is outside the project. Give a path inside it.")
        if not scopes.is_glob(scope) and not os.path.lexists(os.path.join(project.root, scope)):
            raise Refused(f"{path} does not exist. Give a file, a folder or a glob in the project.")
        checked.append(scope)
    return list(dict.fromkeys(checked))


def parse_claim(markdown: str, name: str) -> Claim:
    """A file written by hand needs only its text: the folder gives the kind, and the file's name the id."""
    fields, text = frontmatter.split(markdown, name)
    *_, folder, file = name.split("/")
    if not text:
        raise Refused(f"{name}: there is no claim after the front matter. Write one, or delete the file.")
    if len(text) > 4 * LONGEST_CLAIM:
        raise Refused(f"{name}: the claim is over {4 * LONGEST_CLAIM:,} characters. Split it, or make it a page.")
    for key in fields.keys() - {*Claim._fields, "format", "path"}:
        from difflib import get_close_matches

        if meant := get_close_matches(key, {*Claim._fields} - {"source"}, 1, 0.85):  # any other key is the writer's own
            raise Refused(f"{name}: unknown key {key[:40]!r}. Did you mean '{meant[0]}'?")
    stated = {key: value.strip() for key, value in fields.items() if isinstance(value, str)}
    try:
        kind, level = _one_of("kind", stated.get("kind") or folder, KINDS), _level(stated.get("level", ""))
    except Refused as error:
        raise Refused(f"{name}: {error}") from None
    key = stated.get("id") or id_from(file)
    paths = frontmatter.paths_in(fields, name)
    claim = Claim(key.lower(), kind, printable(text), paths, level, stated.get("author", ""))
    claim.source = printable(stated.get("source", ""))
    try:
        claim.created, claim.confirmed = (_date(key, stated.get(key, "")) for key in ("created", "confirmed"))
        claim.evidence = [checked_evidence(each) for each in _entries(fields, "evidence")]
        claim.anchors = _anchors(fields)
        claim.earlier = [{"anchors": _anchors(each)} for each in _entries(fields, "earlier")]
    except Refused as error:
        raise Refused(f"{name}: {error}") from None
    if claim.kind != "guardrail" and any(type_of(each) in RULES for each in claim.evidence):
        raise Refused(f"{name}: only a guardrail can have {', '.join(RULES)}. Set 'kind: guardrail'.")
    claim.pinned = stated.get("pinned", "").lower() in ("true", "yes", "on", "1")
    claim.refuted = "" if stated.get("refuted", "").lower() in ("false", "no") else printable(stated.get("refuted", ""))
    claim.supersedes = stated.get("supersedes", "").lower()
    return claim


def id_from(file_name: str) -> str:
    return file_name[:10] if re.match(r"[\da-f]{10}-", file_name) else file_name[:-3]


def _date(key: str, date: str) -> str:
    if date and (moment := moment_of(date)) is not None:
        return stamp(moment)
    if date:
        raise Refused(f"'{key}' is not a date with one reading. Write it as 2027-01-31.")
    return ""


def _entries(fields: dict[str, Any], key: str) -> list[dict[str, Any]]:
    given = fields.get(key) or []
    entries = [given] if isinstance(given, dict) else given
    if not isinstance(entries, list) or not all(isinstance(each, dict) for each in entries):
        raise Refused(f"'{key}' must be a list of '- key: value' entries.")
    return [{str(name).lower(): value for name, value in each.items()} for each in entries]


def _anchors(fields: dict[str, Any]) -> list[dict[str, Any]]:
    anchors = [{key: each[key] for key in Anchor._fields if each.get(key)} for each in _entries(fields, "anchors")]
    for each in anchors:
        lists = [each.get(key, []) for key in ("says", "given", "names")]
        texts = [each.get("path"), *(each.get(key, "") for key in ("symbol", "statements", "file"))]
        if not all(isinstance(one, list) for one in lists) or not all(isinstance(t, str) for t in sum(lists, texts)):
            raise Refused("an anchor is damaged. Delete the 'anchors' lines, then run `waypost memory confirm`.")
        if ".." in re.split(r"[/\\]", each["path"]):
            raise Refused("an anchor leads outside the project. Delete the 'anchors' lines.")
    return anchors


def _level(given: str) -> str:
    return given and _one_of("level", given, LEVELS)


def _one_of(what: str, given: str, known: tuple[str, ...]) -> str:
    spelt = given.strip().lower().replace("_", "-").replace(" ", "-")
    if spelt not in known:
        raise unknown(what, given, known)
    return spelt
