"""One piece of a library's docs."""

from __future__ import annotations

from waypost.base.result import Result

BRANCHES = ("api", "types", "examples", "config", "install", "readme", "faq", "testing", "changelog", "meta")


class Entry(Result):
    title: str
    """A qualified name, or a heading under those above it."""
    place: str
    branches: list[str]
    text: str
    prominence: float = 0.5
    """From 0 for the obscure to 1 for the front door."""

    def render(self) -> str:
        return "\n".join([f"{self.title} ({self.place})", *(f"> {line}".rstrip() for line in self.text.split("\n"))])
