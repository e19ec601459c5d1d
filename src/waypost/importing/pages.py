"""Prose, as a page that replaces none."""

from __future__ import annotations

import os
from collections.abc import Sequence

from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE, names_in, tail
from waypost.base.project import FOLDER
from waypost.importing.piece import Piece, hashed
from waypost.importing.store import Store, slug, stem
from waypost.memory import frontmatter
from waypost.memory.pages import LONGEST_PAGE, parse_page

_PAGES = f"{FOLDER}/pages"


def add_page(
    store: Store, source: str, name: str, text: str, paths: Sequence[str] = (), notes: Sequence[str] = ()
) -> None:
    """The text is redacted already."""
    key, name, body = hashed("page", source), slug(name) or "notes", text.strip()
    if not body:
        return store.leave(source, "It is empty.")
    if len(body) > LONGEST_PAGE:
        raise Refused(f"it is over {LONGEST_PAGE:,} characters, and agents read pages whole. Split it.")
    # Behind front matter of ours, the other tool's own stays text.
    content = frontmatter.join({"paths": list(paths)}, body) if paths or body.startswith("---") else f"{body}\n"
    parse_page(content, source)
    piece = Piece("page", source, key, hashed(content), list(notes), f"{_PAGES}/{name}.md")
    taken = names_in(store.project.confine(_PAGES)) + [
        each for each in store.planned if os.path.dirname(each) == _PAGES
    ]
    here = store.planned.get(piece.target, "").encode() or tail(store.project.confine(piece.target), MEGABYTE)
    piece.is_here = here.split() == content.encode().split()
    if not piece.is_here:
        free = store.free_name(key, {stem(each).lower() for each in taken}, name)
        piece.notes += [f"The page '{name}' exists, and stays as it is."] * (free != name)
        piece.target = f"{_PAGES}/{free}.md"
        piece.files = {piece.target: content}
    return store.add(piece)
