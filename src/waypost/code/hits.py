"""A line of code as an answer."""

from __future__ import annotations

from waypost.base.result import Result

LONGEST_LINE = 120
_LONGEST_SIGNATURE = 60


class Hit(Result):
    path: str
    line: int
    text: str
    signature: str = ""
    """Of the definition that holds the line."""

    def render(self) -> str:
        if not self.signature or self.text.startswith(self.signature[:30]):
            return f"{self.path}:{self.line}: {self.text}"
        return f"{self.path}:{self.line}: [{_shortened(self.signature)}] {self.text}"


def window(line: str, column: int = 0) -> str:
    """The line without its indent, or as much as fits around a column."""
    text = line.strip()
    if len(text) <= LONGEST_LINE:
        return text
    column -= len(line) - len(line.lstrip())
    start = max(min(column - LONGEST_LINE // 3, len(text) - LONGEST_LINE), 0) if column > LONGEST_LINE // 2 else 0
    end = start + LONGEST_LINE
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


def _shortened(signature: str) -> str:
    if len(signature) <= _LONGEST_SIGNATURE:
        return signature
    return signature[: max(_LONGEST_SIGNATURE, signature.find("(", 0, 2 * _LONGEST_SIGNATURE) + 1)] + "…"
