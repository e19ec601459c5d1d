"""SQL text as statements of tokens, with what stands in brackets nested.

A file does not name its dialect, and a full parser gives up on a statement at the first clause that it does not know.
Tokens are enough to read names, types and keys, and the other clauses can be stepped over.
"""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# Whatever opens runs to the end of the text if it is never closed, so that no stretch is scanned twice.
_TOKEN = r"""(?sx)
      (?P<skipped> --[^\n]*+ | /\*.*?(?:\*/|\Z) | ^\\[^\n]*+ | %s )
    | (?P<end> ; | ^(?i:GO)[ \t]*+$ | (?i:FROM\ stdin);\n.*?(?:^\\\.|\Z) )
    | (?P<string> [eE]'(?:[^'\\]|\\.|'')*+'? | '(?:%s|'')*+'? )
    | (?P<block> \$(?P<tag>\w{0,60})\$ (?P<body>.*?) (?:\$(?P=tag)\$|\Z) )
    | (?P<quoted> "(?:[^"]|"")*+"? | `[^`]*+`? | \[[^\W\d][^\[\]\n]*+\] )
    | (?P<word> (?:[\w@#]|[$#]?\{[^{}\n]{0,100}\}|%%s) (?:[\w$]|\#?\{[^{}\n]{0,100}\}|%%s)*+ )
    | \S
"""
_MYSQL = r"(?i)\b(ENGINE\s*=|AUTO_INCREMENT\b)|\b(TABLE|EXISTS|INTO)\s+`"


class Token:
    __slots__ = ("inner", "kind", "line", "text", "word")

    def __init__(self, kind: str, text: str, line: int) -> None:
        self.kind = kind
        self.text = text
        self.line = line
        self.word = text.upper() if kind in ("word", "mark") else ""
        """What keywords and punctuation are compared with."""
        self.inner: list[Token] = []
        """What an opening bracket holds."""

    @property
    def name(self) -> str:
        quote = self.text[:1]
        name = self.text[1:-1].replace(quote * 2, quote) if self.kind in ("quoted", "string") else self.text
        return name.replace("%s", "{}") if self.kind in ("word", "quoted", "string") and name else "{}"


def statements(text: str, line: int = 1) -> Iterator[list[Token]]:
    # Only MySQL has `#` comments, and backslashes that escape in plain strings.
    dialect = (r"\#(?!\{)[^\n]*+", r"[^'\\]|\\.") if re.search(_MYSQL, text) else ("(?!)", "[^']")
    levels: list[list[Token]] = [[]]
    position = 0
    for found in re.finditer(_TOKEN % dialect, text, re.MULTILINE):
        line += text.count("\n", position, found.start())
        position, kind = found.start(), found.lastgroup or "mark"
        if kind == "end":
            yield _closed(levels)
            levels = [[]]
        elif found[0] == ")" and len(levels) > 1:
            levels.pop()
        elif kind != "skipped":
            token = Token(kind, found["body"] if kind == "block" else found[0], line)
            levels[-1].append(token)
            if token.word == "(":
                levels.append(token.inner)
    yield _closed(levels)


def _closed(levels: list[list[Token]]) -> list[Token]:
    """A statement with a bracket left open ends in a token that says so."""
    return levels[0] + [Token("unclosed", "", levels[0][-1].line)] if len(levels) > 1 else levels[0]


class Cursor:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.at = 0

    def __bool__(self) -> bool:
        return self.at < len(self.tokens)

    def peek(self, ahead: int = 0) -> Token:
        at = self.at + ahead
        return (
            self.tokens[at] if at < len(self.tokens) else Token("end", "", self.tokens[-1].line if self.tokens else 1)
        )

    def next(self) -> Token:
        token = self.peek()
        self.at += 1
        return token

    def take(self, *phrases: str) -> bool:
        """Step over the first of these that comes next, if any does."""
        for words in map(str.split, phrases):
            if all(self.peek(ahead).word == word for ahead, word in enumerate(words)):
                self.at += len(words)
                return True
        return False

    def names(self) -> list[str]:
        """The first name of each item in the brackets that come next, if they do."""
        return [item.next().name for item in Cursor(self.next().inner).items()] if self.peek().word == "(" else []

    def items(self) -> list[Cursor]:
        """The rest, split at its commas."""
        items: list[list[Token]] = [[]]
        while self:
            if (token := self.next()).word == ",":
                items.append([])
            else:
                items[-1].append(token)
        return [Cursor(item) for item in items if item]
