"""Listing, reading and writing pages."""

from __future__ import annotations

from waypost.base.errors import Refused, unknown
from waypost.base.result import Listing, Result
from waypost.operations.spec import ANYONE, Call, Text, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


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
    from waypost.memory.claim import checked_scopes
    from waypost.memory.library import Library
    from waypost.memory.pages import write_page

    project = call.project
    library = Library(project)
    pages = {page.name: page for page in library.pages()}
    updating = set is not None or append is not None or bool(path)
    if name is None:
        if updating:
            raise Refused("name the page to update, as in `waypost page rules --set TEXT`.")
        lines = [PageLine(page.name, page.summary, page.paths, page.file) for page in pages.values()]
        return Listing(lines, 0, [warning for warning in library.warnings() if "/pages/" in warning])
    name = name.lower().removesuffix(".md")
    broken = [warning for warning in library.warnings() if warning.lower().startswith(f".waypost/pages/{name}.md")]
    if broken and set is None:
        raise Refused(broken[0])
    old = pages.get(name)
    if not updating:
        if old is None:
            raise unknown("page", name, pages)
        return old
    kept = set if set is not None else old.text if old else ""
    text = "\n".join(filter(None, [kept, append]))
    return PageWritten(name, write_page(project, name, text, checked_scopes(project, path, call.cwd), old))
