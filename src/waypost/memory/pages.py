"""Pages: short prose that people and agents keep in `.waypost/pages/`."""

from __future__ import annotations

import os
import re
import time

from waypost.base.budget import one_line
from waypost.base.drawer import Drawer
from waypost.base.errors import Refused
from waypost.base.files import read_text
from waypost.base.project import FOLDER, Project
from waypost.base.redact import printable, secret_in
from waypost.base.result import Result
from waypost.base.rewriting import rewrite
from waypost.memory import frontmatter

LONGEST_PAGE = 100_000
SHELF_RULES = "rules-of-"
_USUAL_PATHS = {"design": ["*.css", "*.scss", "*.html", "*.jsx", "*.tsx", "*.vue", "*.svelte", "*.astro"]}


class Page(Result):
    name: str
    text: str
    paths: list[str]
    file: str

    @property
    def is_rules(self) -> bool:
        """The project's own, or those of a pinned shelf."""
        return self.name == "rules" or self.name.startswith(SHELF_RULES)

    @property
    def summary(self) -> str:
        """The first line of prose, or else the title."""
        lines = [line for line in self.text.split("\n") if line.strip()]
        return one_line(
            next((line for line in lines if not line.startswith("#")), "".join(lines[:1])).lstrip("#- "), 90
        )

    def render(self) -> str:
        return self.text


def parse_page(markdown: str, file: str) -> Page:
    fields, text = frontmatter.split(markdown, file)
    name = os.path.basename(file)[:-3].lower()
    return Page(name, printable(text), frontmatter.paths_in(fields, file) or _USUAL_PATHS.get(name, []), file)


def write_page(project: Project, name: str, text: str, paths: list[str], old: Page | None) -> str:
    """Write the page and return its file. The text that it replaces is kept in the private trash."""
    from waypost.memory.synced.editing import editing

    if not re.fullmatch(r"\w[\w-]{0,60}", name):
        raise Refused(f"{name[:80]!r} cannot name a page. Use letters, digits and hyphens, as in 'design'.")
    file = old.file if old else f"{FOLDER}/pages/{name}.md"
    if len(text) > LONGEST_PAGE:
        raise Refused(f"the page is over {LONGEST_PAGE:,} characters. Agents read pages whole, so split it.")
    fields, body = frontmatter.split(printable(text), "the new text")
    if not body:
        raise Refused(f"the page would be empty. Give it text, or delete {file}.")
    if secret := secret_in(body):
        raise Refused(f"the page seems to hold a secret ({secret}), and pages are committed. Leave the value out.")
    paths = paths or frontmatter.paths_in(fields, "the new text") or (old.paths if old else [])
    needs_fields = (paths and paths != _USUAL_PATHS.get(name)) or body.startswith("---")
    with editing(project, f"page/{name}", file, is_new=old is None) as file:
        if os.path.exists(project.confine(file)):
            replaced = read_text(project.confine(file), file)
            Drawer(project, "trash").put(f"{time.time_ns()}-{name}.md", replaced.encode())
        rewrite(project, file, frontmatter.join({"paths": paths}, body) if needs_fields else f"{body}\n")
    return file
