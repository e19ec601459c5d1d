"""What is needed to find a proposal, so that a recall does not read thousands of files."""

from __future__ import annotations

import json
import os
import time

from waypost.base.drawer import Drawer
from waypost.base.files import MEGABYTE, tail, write_atomically
from waypost.base.jsonlines import as_object
from waypost.base.project import Project
from waypost.code.sources import UNSETTLED, settled_version

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Card = dict[str, Any]

_NAME = "proposals-1.json"
_LOADED: dict[str, dict[str, Any]] = {}
"""By root, for a server."""


def cards_of(
    project: Project, drawer: Drawer, describe: Callable[[str], Card], *, has_spooled: bool
) -> dict[str, Card]:
    """By id. Each write to a drawer is a rename, so its folder's times show whether anything has changed."""
    began = time.time_ns()
    edition = UNSETTLED if has_spooled else _version(drawer.folder, began)
    if edition is None:
        return {}
    note = os.path.join(project.cache, _NAME) if os.path.isdir(project.folder) else ""
    kept = _LOADED.get(project.root) or as_object(tail(note, 256 * MEGABYTE).decode(errors="replace"))
    if edition == UNSETTLED or edition != kept.get("edition"):
        known, cards = kept.get("cards", {}), dict[str, "Card"]()
        for key, path in drawer.items().items():
            version, card = _version(path, began), known.get(key)
            if not (card and card["version"] == version != UNSETTLED):
                card = describe(path)
            cards[key] = card and card | {"version": version}
        kept = {"edition": edition, "cards": {key: card for key, card in cards.items() if card}}
        _save(note, kept)
    _LOADED[project.root] = kept
    return as_object(kept["cards"])


def _version(path: str, began: int) -> int | None:
    try:
        return settled_version(os.stat(path), began)
    except OSError:
        return None


def _save(note: str, kept: dict[str, Any]) -> None:
    try:
        if note:
            write_atomically(note, json.dumps(kept).encode())
    except OSError:
        pass  # they are read again next time
