"""A file's definitions, as an outline."""

from __future__ import annotations

from waypost.base.budget import clamp
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.result import Listing, Result
from waypost.base.syntax import language_of
from waypost.code.outline import outline
from waypost.code.paths import visible_source
from waypost.code.sources import LARGEST_FILE


class Symbol(Result):
    name: str
    kind: str
    owner: str
    depth: int
    path: str
    line: int
    end: int
    signature: str

    def render(self) -> str:
        lines = f"{self.line}-{self.end}" if self.end > self.line else str(self.line)
        return f"{'  ' * self.depth}{lines} {self.signature}"


def symbols(project: Project, path: str, limit: int) -> Listing:
    """When not all fit, the deepest go first, so that the outline still spans the file."""
    source = visible_source(project, path, LARGEST_FILE)
    if source.skipped:
        raise Refused(f"{path} is {source.skipped}, so it has no useful outline.")
    if not language_of(path, source.text):
        return Listing([], 0, [f"Waypost has no grammar for {path}. It is searched as text, and `read` shows it."])
    found, lines = outline(path, source.text), source.text.split("\n")
    kept = sorted(sorted(range(len(found)), key=lambda at: found[at].depth)[: clamp(limit)])
    shown = [found[at] for at in kept]
    results = [Symbol(d.name, d.kind, d.owner, d.depth, path, d.line, d.last, d.signature(lines)) for d in shown]
    return Listing(results, len(found) - len(shown))
