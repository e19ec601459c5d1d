"""Statements in prose that name a path, a symbol or a script which the project does not have."""

from __future__ import annotations

import builtins
import os
import re
from collections.abc import Iterator
from functools import cached_property

from waypost.base.budget import one_line
from waypost.base.git import about_files
from waypost.base.jsonlines import as_object
from waypost.base.project import FOLDER, Project
from waypost.base.redact import sanitize
from waypost.base.result import Result
from waypost.base.syntax import ending_of
from waypost.code.roles import is_code, role_of
from waypost.code.sources import read_source
from waypost.code.visible import visible_files

PATH, SYMBOL, SCRIPT = "path", "symbol", "script"
_SPANS = re.compile(r"`([^`\n]{2,200})`|\]\(([^)\s#]{2,200})[)#]")
_BARE = re.compile(r"(?<![\w/:.-])(?:[\w.-]+/[\w./-]*\w|[a-z]\w*\.[a-z]+\b|\w+\(\)|[a-z]+_\w+)")
_SCRIPTS = re.compile(r"(?:^|[;&|$] *)(?:(?:npm|pnpm|yarn|bun) run ([\w:.-]+)|(make|just) ([a-z][\w-]*))(?=$|\s)")
_PATH = re.compile(r"[\w.@-]+(?:/[\w.@\[\]-]+)*/?")
_SYMBOL = re.compile(r"(?:\w+(?:\.|::))*([A-Za-z_]\w*)(\(\))?")
_SHAPED_LIKE_CODE = re.compile(r"[a-z\d]_[a-z]|[a-z][A-Z]|[A-Z]_[A-Z]")
_NOT_A_CLAIM_THAT_IT_EXISTS = re.compile(
    r"(?i)\b(?:e\.g|for example|such as|like|never|not|no|don't|avoid|instead of|rather than|removed|deleted|renamed"
    r"|deprecated|formerly|used to|was|were|create[sd]?|generate[sd]?|if)\b"
)
_STAND_INS = re.compile(r"(?i)(?<![a-z])(?:foo|bar|baz|my|your|some|example|xxx|path/to)(?![a-z])|\.\.\.")
_OF_JAVASCRIPT = re.compile(
    r"(?:Object|Array|Promise|Math|JSON|Date|Number|String|Intl|console|window|document|process|crypto)\.|(?:fetch"
    r"|structuredClone|(?:set|clear)(?:Timeout|Interval)|queueMicrotask|requestAnimationFrame|(?:local|session)Storage"
    r"|parse(?:Int|Float)|(?:en|de)codeURIComponent|AbortController|URLSearchParams|BigInt|Weak(?:Map|Set)|globalThis)\b"
)
_DATA_ENDINGS = frozenset({"md", "json", "toml", "yaml", "yml", "ini", "cfg", "html", "css", "sql", "txt", "rst"})
_PROSE = (".md", ".mdc", ".mdx", ".rst", ".txt", ".cursorrules", ".windsurfrules")
_FEW_NAMES = 60


class Mention(Result):
    path: str
    line: int
    kind: str
    name: str
    text: str

    def render(self) -> str:
        return f"{self.path}:{self.line}: the {self.kind} `{self.name}` does not exist: {self.text}"


class Names:
    """What the project has. Where in doubt, a name exists."""

    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def files(self) -> set[str]:
        return visible_files(self._project)

    @cached_property
    def _by_last_part(self) -> dict[str, list[str]]:
        folders = {path[:at] for path in self.files for at, letter in enumerate(path) if letter == "/"}
        found: dict[str, list[str]] = {}
        for path in (*self.files, *folders):
            found.setdefault(path.rpartition("/")[2], []).append(path)
        return found

    def paths_for(self, name: str, folder: str = "") -> list[str]:
        """Prose often leaves out the start of a path."""
        name = name.removeprefix("./").strip("/")
        near = (self._project.relative(os.path.join(start, name)) for start in (folder, ""))
        exact = [path for path in near if path and os.path.lexists(os.path.join(self._project.root, path))]
        return exact[:1] or sorted(
            path for path in self._by_last_part.get(name.rpartition("/")[2], ()) if path.endswith(f"/{name}")
        )

    def missing(self, named: list[tuple[str, str]]) -> list[tuple[str, str]]:
        """Of pairs of a kind and a name."""
        paths = [name for kind, name in named if kind == PATH and not self.paths_for(name)]
        inside = [name for name in paths if self._project.relative(name) and self._may_be_ours(name)]
        asked = "".join(f"{name}\0{name.rstrip('/')}/\0" for name in inside)
        ignored = about_files(self._project, "check-ignore", "-z", "--stdin", stdin=asked)() if asked else []
        symbols = [name for kind, name in named if kind == SYMBOL]
        used = self._words_among([*symbols, *inside])
        gone = {name for name in inside if not {name, f"{name}/"} & set(ignored)} | set(symbols)
        return [
            (kind, name)
            for kind, name in named
            if (
                not self._has_script(*name.split()[:: len(name.split()) - 1]) if kind == SCRIPT else name in gone - used
            )
        ]

    def _may_be_ours(self, name: str) -> bool:
        """`text/html` and `origin/main` are no paths."""
        first = name.removeprefix("./").partition("/")[0]
        return is_code(name) or ending_of(name) in _DATA_ENDINGS or first in self._by_last_part

    def _words_among(self, names: list[str]) -> set[str]:
        """A name that the code so much as uses may be a library's, or be made at run time."""
        unfound = set(names) - self._by_last_part.keys()
        for path in sorted(self.files if unfound else (), key=lambda path: (role_of(path), path)):
            if unfound and not path.lower().endswith(_PROSE) and not path.startswith(f"{FOLDER}/"):
                text = read_source(self._project.root, path).text
                words = set(re.findall(r"\w+", text)) if len(unfound) > _FEW_NAMES else None
                held = (name for name in unfound if (name in words if words and name.isidentifier() else name in text))
                unfound -= {name for name in held if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)}
        return set(names) - unfound

    def _has_script(self, runner: str, script: str) -> bool:
        files = {"make": ("Makefile", "makefile", "GNUmakefile"), "just": ("justfile", "Justfile", ".justfile")}
        found = [path for name in files.get(runner, ("package.json",)) for path in self._by_last_part.get(name, ())]
        texts = [read_source(self._project.root, path).text for path in found]
        if runner not in files:
            return not texts or any(script in as_object(as_object(text).get("scripts")) for text in texts)
        rule = rf"(?m)^(?:[^\s#=:][^#=:\n]*[ @])?@?{re.escape(script)}(?![\w-])[^\n]*:|^-?(?:include|import|mod) |^%:"
        return not texts or any(re.search(rule, text) for text in texts)


def names_in_prose(line: str, *, is_code_block: bool = False, is_bare_too: bool = False) -> Iterator[tuple[str, str]]:
    """The kind and the name of each thing that a line quotes or links to. A model may leave the backticks out."""
    spans = [(line.strip(), "")] if is_code_block else _SPANS.findall(line)
    spans += [(word, "") for word in _BARE.findall(_SPANS.sub("", line))] if is_bare_too else []
    for span, link in spans:
        for script, runner, target in _SCRIPTS.findall(span):
            yield SCRIPT, f"{runner} {target}" if runner else f"npm run {script}"
        name = re.sub(r"(?:::\w+|:\d+(?:-\d+)?)+$", "", span or link)
        if is_code_block or _STAND_INS.search(name) or name.startswith(("@", "www.")):
            continue
        has_a_file_ending = is_code(name) or ending_of(name) in _DATA_ENDINGS
        if _PATH.fullmatch(name) and ("/" in name or has_a_file_ending):
            yield from [(PATH, name)] * (not re.match(r"[\w-]+\.(?:com|org|io|dev|net)/", name))
        elif (symbol := _SYMBOL.fullmatch(span)) and (symbol[2] or _SHAPED_LIKE_CODE.search(symbol[1])):
            yield from [(SYMBOL, symbol[1])] * (not hasattr(builtins, symbol[1]) and not _OF_JAVASCRIPT.match(span))


def dead_mentions(project: Project, texts: dict[str, str], names: Names | None = None) -> list[Mention]:
    names, found = names or Names(project), []
    for file, text in texts.items():
        is_code_block = False
        for number, line in enumerate(text.split("\n"), 1):
            is_code_block ^= line.lstrip().startswith("```")
            if is_code_block or not _NOT_A_CLAIM_THAT_IT_EXISTS.search(re.sub("`[^`]*`", "", line)):
                shown = sanitize(line, 4000)
                found += [
                    Mention(file, number, kind, name, one_line(shown, 160))
                    for kind, name in dict.fromkeys(names_in_prose(shown, is_code_block=is_code_block))
                    if kind != PATH or not names.paths_for(name, os.path.dirname(file))
                ]
    missing = set(names.missing([(each.kind, each.name) for each in found]))
    return [each for each in found if (each.kind, each.name) in missing]
