"""Listing, reading and writing pages."""

from __future__ import annotations

from waypost.base.errors import Refused, unknown
from waypost.base.result import Listing, Result
from waypost.operations.spec import ANYONE, Call, Text, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from waypost.memory.library import Library
    from waypost.memory.pages import Page


class PageLine(Result):
    name: str
    summary: str
    paths: list[str]
    file: str

    def render(self) -> str:
        return f"{self.name}: {self.summary}" + (f" ({', '.join(self.paths)})" if self.paths else "")


class PageWritten(Result):
    name: str
    file: str

    def render(self) -> str:
        return f"Wrote {self.file}"


@operation(callers=ANYONE, writes_with=("set", "append", "path"))
def page(
    call: Call,
    name: str | None = None,
    *,
    set: Text | None = None,
    append: Text | None = None,
    path: Sequence[str] = (),
) -> Result:
    """List the project's pages, or show or update one.

    The usual pages are project, architecture, stack, run, design and rules.

    Args:
        name: the page
        set: its new text
        append: text to add at its end
        path: a file, folder or glob that the page applies to

    Example: waypost page rules --append "Run the tests before you say that you are done."
    """
    from waypost.base.turns import turn
    from waypost.memory.claim import checked_scopes
    from waypost.memory.library import Library
    from waypost.memory.pages import write_page

    project = call.project
    updating = set is not None or append is not None or bool(path)
    if name is None:
        if updating:
            raise Refused("name the page to update, as in `waypost page rules --set TEXT`.")
        library = Library(project)
        lines = [PageLine(page.name, page.summary, page.paths, page.file) for page in library.pages()]
        return Listing(lines, 0, [warning for warning in library.warnings() if "/pages/" in warning])
    name = name.lower().removesuffix(".md")
    if not updating:
        pages = _pages(Library(project), needed=name)
        if name not in pages:
            raise unknown("page", name, pages)
        return pages[name]
    with turn(project, "change of a page"):
        old = _pages(Library(project), needed=name if set is None else "").get(name)
        kept = set if set is not None else old.text if old else ""
        text = "\n".join(filter(None, [kept, append]))
        return PageWritten(name, write_page(project, name, text, checked_scopes(project, path, call.cwd), old))


def _pages(library: Library, *, needed: str) -> dict[str, Page]:
    """By name. If the needed one cannot be read, that is the answer."""
    for warning in library.warnings():
        if warning.lower().startswith(f".waypost/pages/{needed}.md"):
            raise Refused(warning)
    return {page.name: page for page in library.pages()}
