"""The signatures and docstrings in a file of code, as they stand there."""

from __future__ import annotations

import re
from collections.abc import Iterator
from textwrap import dedent

from waypost.code.definitions import CALLABLE, VALUES, Definition
from waypost.code.outline import outline
from waypost.library.entry import Entry

DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")
_TYPES = ("interface", "type", "enum")
_A_PYTHON_TYPE = re.compile(
    r"\b(?:TypedDict|Protocol|NamedTuple|\w*Enum|dataclass|TypeAlias|TypeVar)\b"
    r"|= (?:\w+\.)?(?:Union|Literal|Callable)\["
)
_NOT_CODE = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|#.*)""")
_DOCSTRING = re.compile(r"""\s*[rRuU]?("{3}|'{3})""")
_SETTINGS = re.compile(r"(?:Config\w*|Options|Settings|Opts)\b")
_A_PROTOCOL = re.compile(r"__(?:init|new|call|[gs]etitem|contains|len|a?iter|a?enter|await)__")
_LONGEST_HEADER, _LONGEST_VALUE, _SHORT_COMMENT = 2_000, 12, 3


def entries_in(file: tuple[str, str]) -> list[Entry]:
    """The overloads of a name make one entry."""
    path, text = file
    lines = text.split("\n")
    # The outline takes a constant only at the top, and `declare` wraps it in a node of its own.
    definitions = outline(path, re.sub(r"\bdeclare (?=const |let |var )", "", text))
    entries: dict[str, Entry] = {}
    for each, members in _public(definitions, lines):
        own = _python(each, members, lines) if path.endswith((".py", ".pyi")) else _script(each, members, lines, path)
        methods = dict.fromkeys(one.name for one in members if one.kind in CALLABLE and _is_public(one, lines))
        shown = dedent("\n".join(own)).strip() + f"\nMethods: {', '.join(methods)}" * (
            bool(methods) and each.kind not in CALLABLE
        )
        if each.qualified == "exports":  # `module.exports = function`, which goes by its file's name
            each.name = re.sub(r"(?:/index)?\.\w+$", "", path).rpartition("/")[2]
        if each.qualified in entries:
            # In Python the one with the docstring comes last, and is the one to read first.
            texts = sorted([entries[each.qualified].text, shown], key=lambda text: '"""' not in text)
            entries[each.qualified].text = "\n".join(dict.fromkeys(texts))
            entries[each.qualified].branches += _branches(each, shown, path)
        else:
            entries[each.qualified] = Entry(each.qualified, f"{path}:{each.line}", _branches(each, shown, path), shown)
    for group in re.findall(r"\bexport \{([^{}]*)\}(?! from)", text):
        for inner, name in re.findall(r"(?<![\w$])([\w$]++) as ([\w$]{3,})", group):
            if (known := entries.get(inner)) and name not in (*entries, "default"):
                entries[name] = Entry(
                    name, known.place, known.branches, f"{known.text}\nexport {{ {inner} as {name} }}"
                )
    return list(entries.values())


def _public(definitions: list[Definition], lines: list[str]) -> Iterator[tuple[Definition, list[Definition]]]:
    """Each with its members. A field is shown with its class."""
    around: list[tuple[Definition, list[Definition]]] = []
    found = []
    for each in definitions:
        del around[each.depth :]
        if around:
            around[-1][1].append(each)
        is_inner = any(outer.kind in CALLABLE for outer, _ in around)
        is_a_field = bool(around) and each.kind in VALUES and around[-1][0].kind != "module"
        around.append((each, []))
        found += [around[-1]] * (_is_public(each, lines) and not is_inner and not is_a_field)
    return iter(found)


def _is_public(definition: Definition, lines: list[str]) -> bool:
    is_marked = definition.name.startswith(("_", "#")) and not _A_PROTOCOL.fullmatch(definition.name)
    return not is_marked and not lines[definition.line - 1].lstrip().startswith("private ")


def _branches(definition: Definition, shown: str, path: str) -> list[str]:
    is_a_type = definition.kind in _TYPES or (definition.kind not in CALLABLE and _A_PYTHON_TYPE.search(shown[:300]))
    applying = {
        "api": not is_a_type or definition.kind == "interface",
        "types": is_a_type or definition.kind == "class",
        "examples": ">>> " in shown or "@example" in shown or "```" in shown,
        "config": _SETTINGS.search(definition.qualified),
        "testing": re.search(r"(?:^|/)(?:test\w*|mocks?)[/.]", path),
    }
    return [branch for branch, applies in applying.items() if applies]


def _python(definition: Definition, members: list[Definition], lines: list[str]) -> list[str]:
    end = _end_of_brackets(lines, definition.line - 1, definition.last)
    if definition.kind in VALUES:
        shown = lines[definition.first - 1 : min(end, definition.line + _LONGEST_VALUE)]
        shown += ["    ..."] * (end > definition.line + _LONGEST_VALUE)
    else:
        shown = lines[definition.first - 1 : end]
    start = next((at for at in range(end, min(end + 3, len(lines))) if lines[at].strip()), end)
    if start < len(lines) and (opening := _DOCSTRING.match(lines[start])):
        closing = (at for at in range(start, len(lines)) if lines[at].count(opening[1]) > (at == start))
        shown += lines[start : next(closing, start) + 1]
    fields = (each for each in members if each.kind in VALUES and _is_public(each, lines))
    return shown + [line for each in fields for line in _python(each, [], lines)]


def _end_of_brackets(lines: list[str], start: int, last: int) -> int:
    depth, is_quoted = 0, False
    for at in range(start, min(last, start + _LONGEST_HEADER)):
        # A default or an annotation may hold a long text, with brackets of its own.
        parts = lines[at].split('"""')
        code = _NOT_CODE.sub("", "".join(parts[is_quoted::2])[:2_000])
        is_quoted ^= len(parts) % 2 == 0
        depth += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
        if depth <= 0 and not is_quoted:
            return at + 1
    return start + 1


def _script(definition: Definition, members: list[Definition], lines: list[str], path: str) -> list[str]:
    """A long comment goes last, so that a cut leaves the signature."""
    first, start = definition.first - 1, definition.line - 1
    if first > 1 and not lines[first - 1].strip() and lines[first - 2].strip() == "*/":  # a comment may stand apart
        first = next((at for at in range(first - 2, max(first - 300, -1), -1) if "/*" in lines[at]), first)
    comment = [line for line in lines[first:start] if line.strip()]
    if path.endswith(DECLARATIONS) or definition.kind in _TYPES:
        # It has no body, so all of it is shown but the members that have entries of their own.
        fields = (each for each in members if each.kind in VALUES and _is_public(each, lines))
        apart = set(members) - set(() if definition.kind == "module" else fields)
        hidden = {at for each in apart if each.line > definition.line for at in range(each.first - 1, each.last)}
        code = [lines[at] for at in range(start, definition.last) if at not in hidden and lines[at].strip()]
    else:
        code = [lines[start].removesuffix(lines[start].lstrip()) + definition.signature(lines)]
    return code + comment if len(comment) > _SHORT_COMMENT else comment + code
