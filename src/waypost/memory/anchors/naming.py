"""Finding the file that a claim is about from a name in it."""

from __future__ import annotations

import re

from waypost.base.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from waypost.code.index.store import Index


def may_name_code(text: str) -> bool:
    """A cheap test, which spares most claims the loading of a parser."""
    return bool(re.search(r"[`_]|\w\(|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|\w\.[A-Za-z]", text))


class Definers:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._index: Index | None = None

    def of(self, name: str) -> list[str]:
        """The files that define a name, which may carry its owner."""
        from waypost.code.index.access import KEPT_WARM, ask

        def find(index: Index) -> list[str]:
            self._index = None if self._project.root in KEPT_WARM else index  # a server's is not ours to hold
            return list({file.path: None for file, each in index.definitions(name) if each.kind != "section"})

        return find(self._index) if self._index else ask(self._project, find)
