"""A memory: one claim, and its file."""

from __future__ import annotations

import os
import re
import time

from waypost.base import scopes
from waypost.base.clock import stamp
from waypost.base.errors import Refused, unknown
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.base.redact import printable, secret_in
from waypost.memory import frontmatter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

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
    created: str = ""

    @property
    def file(self) -> str:
        """Where a new memory goes, below `.waypost/`."""
        slug = "-".join(re.findall(r"[a-z0-9]+", self.text[:200].lower())[:6])[:48].rstrip("-")
        return f"memory/{self.kind}/{self.id}-{slug or 'note'}.md"

    @property
    def gist(self) -> str:
        """Equal for exact duplicates."""
        return "\n".join([self.kind, self.level, " ".join(self.text.split()), *sorted(self.paths)])

    def to_markdown(self) -> str:
        names = ("id", "kind", "level", "paths", "author", "created")
        return frontmatter.join({name: getattr(self, name) for name in names}, self.text)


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
    return Claim(os.urandom(5).hex(), kind, text, paths, level, author, stamp(time.time()))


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
    stated = {key: value.strip() for key, value in fields.items() if isinstance(value, str)}
    try:
        kind, level = _one_of("kind", stated.get("kind") or folder, KINDS), _level(stated.get("level", ""))
    except Refused as error:
        raise Refused(f"{name}: {error}") from None
    key = stated.get("id") or (file[:10] if re.match(r"[\da-f]{10}-", file) else file[:-3])
    paths = frontmatter.paths_in(fields, name)
    return Claim(key.lower(), kind, printable(text), paths, level, stated.get("author", ""), stated.get("created", ""))


def _level(given: str) -> str:
    return given and _one_of("level", given, LEVELS)


def _one_of(what: str, given: str, known: tuple[str, ...]) -> str:
    spelt = given.strip().lower().replace("_", "-").replace(" ", "-")
    if spelt not in known:
        raise unknown(what, given, known)
    return spelt
