"""Finding a code pattern in a file. With `$NAME` or `$$$` it is matched on the syntax tree, and otherwise as text."""

from __future__ import annotations

import re
from itertools import product

from waypost.base.errors import Refused
from waypost.base.syntax import ECMASCRIPT, language_of, line_of, parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ast_grep_py import SgNode

# PHP's own variables are spelt like holes.
_SUPERGLOBAL = r"\$(?:_(?:GET|POST|REQUEST|COOKIE|SESSION|SERVER|FILES|ENV)|GLOBALS)\b"
_HOLE = rf"\$\$\$[A-Z_\d]*|(?!{_SUPERGLOBAL})\$[A-Z_][A-Z_\d]*"
_CALL = r"([\w$.:>-]+[!?]?)\((.*)\)"
# What a grammar cannot read alone: its languages, its look, the code to read it in, and its kind of node.
_FRAGMENTS = (
    (("go",), _CALL, "func f() {{ {} }}", "call_expression"),
    (("c", "cpp"), _CALL, "void f() {{ {}; }}", "call_expression"),
    (("python",), r"except\b.*", "try:\n    pass\n{}", "except_clause"),
    (("java", "csharp", "php", "cpp", *ECMASCRIPT), r"catch\b.*\}", "try {{}} {}", "catch_clause"),
)


def lines_matching(pattern: str, path: str, text: str) -> list[tuple[int, str]]:
    """The line and the text of each match. A comment is never one."""
    if not all(word in text for word in re.findall(r"\w+", re.sub(_HOLE, " ", pattern))):
        return []
    language = language_of(path, text)
    root = parse(path, text) if language not in ("", "markdown") else None
    if root and re.search(_HOLE, pattern) and language != "bash":
        return [(line_of(node), node.text()) for node in _nodes_in_any_spelling(root, pattern, language)]
    return _lines_with_text(pattern, _without_comments(root, text) if root else text)


def can_match(pattern: str, path: str, text: str) -> bool:
    """A hole needs a syntax tree."""
    return not re.search(_HOLE, pattern) or language_of(path, text) not in ("", "markdown")


def lines_matching_expression(expression: str, text: str) -> list[tuple[int, str]]:
    """By a regular expression, line by line and in comments too."""
    search = regular_expression(expression).search
    return [(at, line) for at, line in enumerate(text.split("\n"), 1) if search(line)] if search(text) else []


def regular_expression(expression: str) -> Any:
    """RE2 runs it, so that it cannot run away."""
    import re2  # type: ignore[import-untyped]

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(f"(?m){expression}", options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace").partition(":")[0]
        raise Refused(f"{expression[:80]!r} is not a regular expression that RE2 takes ({cause}).") from None


def is_well_formed(pattern: str) -> bool:
    """Unbalanced brackets around a hole would parse as an error, and then match nothing."""
    is_balanced = all(pattern.count(pair[0]) == pattern.count(pair[1]) for pair in ("()", "[]", "{}"))
    return bool(pattern.strip()) and (is_balanced or not re.search(_HOLE, pattern))


def _nodes_in_any_spelling(root: SgNode, pattern: str, language: str) -> list[SgNode]:
    """What two spellings find at one place, such as a statement and its expression, is one match."""
    found: list[SgNode] = []
    for spelling in _spellings(pattern, language):
        taken = set(map(_start, found))
        found += [node for node in _nodes(root, spelling, language) if _start(node) not in taken]
    return sorted(found, key=_start)


def _start(node: SgNode) -> int:
    return node.range().start.index


def _spellings(pattern: str, language: str) -> list[str]:
    """Ways to write the same code that are different trees to the parser."""
    found = [pattern, pattern.rstrip().removesuffix(";")]
    # `$$$` may be nothing, and then its comma is not there either.
    pieces = re.split(r"(,\s*\$\$\$(?=\s*[])}]))", found[-1], maxsplit=3)
    found += map("".join, product(*((piece, "") if at % 2 else (piece,) for at, piece in enumerate(pieces))))
    if language in ("python", "ruby", "php", "lua", *ECMASCRIPT):
        found += [each.replace(old, new) for each in found for old, new in ("'\"", "\"'")]
    if language == "ruby":
        found += [f"{call[1]} {call[2]}" for each in found if (call := re.fullmatch(_CALL, each)) and call[2]]
        found += [f"{call[1]}({call[2]})" for each in found if (call := re.fullmatch(r"([\w$.:]+) (\$\S+)", each))]
    if language == "php":
        found += [f"\\{each}" for each in found if re.match(r"\w+(\(|::)", each)]
    return list(dict.fromkeys(found))


def _nodes(root: SgNode, pattern: str, language: str) -> list[SgNode]:
    names = re.findall(_SUPERGLOBAL, pattern)
    constraints = {f"PHP{name[1:]}": {"regex": f"^{re.escape(name)}$"} for name in names}
    pattern = re.sub(_SUPERGLOBAL, lambda name: f"$PHP{name[0][1:]}", pattern)
    readings = (
        {"context": context.format(pattern), "selector": kind}
        for languages, look, context, kind in _FRAGMENTS
        if language in languages and re.fullmatch(look, pattern, re.DOTALL)
    )
    config: Any = {"rule": {"pattern": next(readings, pattern)}, "constraints": constraints}
    try:
        return root.find_all(config)
    except RuntimeError:  # it is not code in this file's language
        return []


def _lines_with_text(pattern: str, code: str) -> list[tuple[int, str]]:
    """Whatever the spacing and the quotes. A line counts once, since a minified one may match thousands of times."""
    pieces = re.findall(r"\w+|\S", pattern)
    body = r"\s*".join("[\"']" if piece in "\"'" else re.escape(piece) for piece in pieces)
    expression = r"\b" * bool(re.match(r"\w", pieces[0])) + body + r"\b" * bool(re.match(r"\w", pieces[-1]))
    found: dict[int, str] = {}
    line, done = 1, 0
    for match in re.finditer(expression, code):
        line, done = line + code.count("\n", done, match.start()), match.start()
        if line not in found:
            end = code.find("\n", match.end())
            found[line] = code[code.rfind("\n", 0, done) + 1 : end if end >= 0 else None].strip()
    return list(found.items())


def _without_comments(root: SgNode, text: str) -> str:
    pieces, done = [], 0
    for node in root.find_all(regex=r"^(#|//|/\*|--)", pattern="$ANY"):
        span = node.range()
        if "comment" in node.kind() and span.start.index >= done:
            pieces += [text[done : span.start.index], "\n" * (span.end.line - span.start.line)]
            done = span.end.index
    return "".join([*pieces, text[done:]])
