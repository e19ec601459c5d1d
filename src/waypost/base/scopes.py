"""Scopes: the files, folders and globs that a memory or page applies to."""

from __future__ import annotations

import re

_STARS = {"**/": "(?:.*?/)??", "**": ".*?", "*": "[^/]*?"}
MOST_WILDCARDS = 6
"""Matching may backtrack once for each `**`, so a scope with more is refused."""


def is_glob(scope: str) -> bool:
    # Brackets stay literal: frameworks put them in file names, as in `app/[id]/page.tsx`.
    return "*" in scope or "?" in scope


def enclosing(path: str) -> list[str]:
    """The plain scopes that cover a path: itself, each folder above it, and the root."""
    parts = path.split("/")
    return ["/".join(parts[:length]) for length in range(len(parts), 0, -1)] + ["."]


def covers(scope: str, path: str) -> bool:
    """As in `.gitignore`, a glob without a slash matches at any depth."""
    if not is_glob(scope):
        return scope in enclosing(path)
    literals = scope.replace("**/", "*").replace("?", "*").split("*")
    if not all(literal in path for literal in literals):
        return False  # spares a hook the cost of compiling
    first, *rest = re.split(r"(\*\*/|\*\*|\*)", scope if "/" in scope else f"**/{scope}")
    pattern = _literally(first)
    for star, literal, following in zip(rest[::2], rest[1::2], [*rest[2::2], ""], strict=False):
        piece = _STARS[star] + _literally(literal)
        # Where the next star can take up the slack, the earliest match is the best, and no other need be tried.
        pattern += f"(?>{piece})" if following == "**" or star == following == "*" else piece
    return re.fullmatch(f"{pattern}(?:/.*)?", path) is not None


def _literally(text: str) -> str:
    return "[^/]".join(map(re.escape, text.split("?")))


def has_too_many_wildcards(scope: str) -> bool:
    return scope.replace("**", "*").count("*") > MOST_WILDCARDS


def tidy(scope: str) -> str:
    return scope.strip().replace("\\", "/").removeprefix("./").strip("/") or "."
