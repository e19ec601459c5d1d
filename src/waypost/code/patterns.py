"""Finding a code pattern in a file. With `$NAME` or `$$$` it is matched on the syntax tree, and otherwise as text."""

from __future__ import annotations

import re

from waypost.base.errors import Refused
from waypost.base.syntax import language_of, line_of, parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ast_grep_py import SgNode

_HOLE = r"\$\$\$[A-Z_\d]*|\$[A-Z_][A-Z_\d]*"


def lines_matching(pattern: str, path: str, text: str) -> list[tuple[int, str]]:
    """The line and the text of each match. A comment is never one."""
    if not all(word in text for word in re.findall(r"\w+", re.sub(_HOLE, " ", pattern))):
        return []
    root = parse(path, text) if language_of(path, text) not in ("", "markdown") else None
    if root and re.search(_HOLE, pattern) and language_of(path, text) != "bash":
        return [(line_of(node), node.text()) for node in _nodes(root, pattern, language_of(path, text))]
    pieces = re.findall(r"\w+|\S", pattern)
    body = r"\s*".join("[\"']" if piece in "\"'" else re.escape(piece) for piece in pieces)
    expression = r"\b" * bool(re.match(r"\w", pieces[0])) + body + r"\b" * bool(re.match(r"\w", pieces[-1]))
    code = _without_comments(root, text) if root else text
    found, line, done = [], 1, 0
    for match in re.finditer(expression, code):
        line, done = line + code.count("\n", done, match.start()), match.start()
        found.append(
            (line, code[code.rfind("\n", 0, done) + 1 : code.find("\n", match.end()) % (len(code) + 1)].strip())
        )
    return found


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


def _nodes(root: SgNode, pattern: str, language: str) -> list[SgNode]:
    """A call alone is not a statement in some grammars, so there it is read inside a function."""
    contexts = {"go": "func f() {{ {} }}", "c": "void f() {{ {}; }}", "cpp": "void f() {{ {}; }}"}
    try:
        if language in contexts and re.fullmatch(r"[\w$.:>-]+\(.*\)", pattern, re.DOTALL):
            inside = {"context": contexts[language].format(pattern), "selector": "call_expression"}
            return root.find_all({"rule": {"pattern": inside}})  # type: ignore[call-overload,no-any-return]
        return root.find_all(pattern=pattern)
    except RuntimeError:  # it is not code in this file's language
        return []


def _without_comments(root: SgNode, text: str) -> str:
    pieces, done = [], 0
    for node in root.find_all(regex=r"^(#|//|/\*|--)", pattern="$ANY"):
        span = node.range()
        if "comment" in node.kind() and span.start.index >= done:
            pieces += [text[done : span.start.index], "\n" * (span.end.line - span.start.line)]
            done = span.end.index
    return "".join([*pieces, text[done:]])
