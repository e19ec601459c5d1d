"""A file's text, with the views of it that features need."""

from __future__ import annotations

from functools import cached_property

from waypost.base.syntax import language_of, parse
from waypost.code.definitions import Definition, owners_by_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ast_grep_py import SgNode


class SourceFile:
    def __init__(self, path: str, text: str, outline: list[Definition]) -> None:
        self.path = path
        self.text = text
        self.outline = outline
        self.language = language_of(path, text)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def root(self) -> SgNode:
        """The syntax tree. Only a file with a language has one."""
        return parse(self.path, self.text)

    def owner_at(self, line: int) -> Definition | None:
        return self._owners[min(line, len(self._owners) - 1)]

    @cached_property
    def _owners(self) -> list[Definition | None]:
        return owners_by_line(self.outline, len(self.lines))
