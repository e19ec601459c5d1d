"""Claims from another tool, held to the same rules as those that a person types."""

from __future__ import annotations

import os
from collections.abc import Iterable

from waypost.base import scopes
from waypost.base.clock import moment_of, stamp
from waypost.base.errors import Refused
from waypost.base.redact import printable, redact
from waypost.importing.piece import Piece, hashed
from waypost.importing.store import Store, shown
from waypost.memory.claim import Claim, new_claim


def claim_from(store: Store, piece: Piece, text: str, kind: str, paths: Iterable[str] = (), level: str = "") -> Claim:
    """Its id comes from the piece's key, so two clones that import the same store write the same files."""
    claim = new_claim(redact(printable(text)), kind, scopes_from(store, paths, piece.notes), level, store.tool)
    claim.id, claim.source = piece.key, shown(piece.source)
    piece.claim, piece.target = claim, claim.id
    return claim


def add_proposal(store: Store, source: str, text: str, kind: str, paths: Iterable[str] = (), date: str = "") -> None:
    """For a note with no id of its own, which its words have to stand for."""
    with store.reading(source):
        piece = Piece("proposal", source, hashed("proposal", text.split()))
        claim = claim_from(store, piece, text, kind, paths)
        claim.created = stamp_of(date) or claim.created
        store.add(piece)


def scopes_from(store: Store, paths: Iterable[str], notes: list[str]) -> list[str]:
    """One that no longer exists is kept, since that is how a memory is found to be stale."""
    given = [each.strip().replace("\\", "/") for each in paths if each.strip()]
    kept = []
    for path in given:
        is_usable = path.isprintable() and not scopes.has_too_many_wildcards(path)
        leads_away = is_usable and (os.path.isabs(path) or ".." in path)
        scope = store.project.relative(path) if leads_away else scopes.tidy(path)
        if is_usable and scope:
            kept.append(scope)
        else:
            notes.append(f"The path {shown(path)} is left out: it is not a usable path in the project.")
    if given and not kept:  # with no path, it would apply everywhere
        raise Refused(f"its path {given[0]} is not a usable path in the project.")
    return list(dict.fromkeys(kept))


def stamp_of(date: str) -> str:
    moment = moment_of(date.strip())
    return stamp(moment) if moment else ""
