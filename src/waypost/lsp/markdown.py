"""Putting other people's text into Markdown, so that it stays text."""

from __future__ import annotations

import re

_CODE_SPAN = re.compile(r"(?<!`)(`[^`]+`)(?!`)")
# Some editors show the backslashes, so only what could mean something gets one.
_MARKUP = re.compile(r"[\\`*\[\]<>&~|$]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_MARKER = re.compile(r"^(\d+(?=[.)])|(?=[-+=#:]))")


def literal(text: str) -> str:
    """Line breaks and `code` are kept, since neither can do anything."""
    return "  \n".join(_literal_line(line.strip()) for line in text.splitlines() if line.strip())


def fenced(lines: list[str], language: str) -> str:
    text = "\n".join(lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _literal_line(line: str) -> str:
    pieces = (piece if at % 2 else _MARKUP.sub(r"\\\g<0>", piece) for at, piece in enumerate(_CODE_SPAN.split(line)))
    return _BLOCK_MARKER.sub(r"\1\\", "".join(pieces), count=1)
