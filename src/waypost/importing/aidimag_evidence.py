"""AI Dimag's evidence, as Waypost's. What would pass more easily here than it did there is left out."""

from __future__ import annotations

import re
from collections.abc import Iterable

from waypost.base.errors import Refused
from waypost.base.redact import printable, redact
from waypost.importing.piece import Piece
from waypost.importing.store import shown
from waypost.memory.evidence import Evidence, new_evidence

_AS_THEY_ARE = {"STATIC_CHECK": "check", "TEST_RESULT": "test", "TICKET_REF": "ticket"}
_LITERAL = re.compile(r"(?:[^\\^$.*+?()\[\]{}|]|\\\W)+")


def evidence_from(piece: Piece, entries: Iterable[tuple[str, str]]) -> list[Evidence]:
    """From each one's type and payload."""
    kept: list[Evidence] = []
    for kind, payload in entries:
        try:
            evidence = new_evidence([_entry(piece, kind.upper(), printable(payload).strip())])[0]
            kept += [evidence] * (evidence not in kept)
        except Refused as error:
            piece.notes.append(shown(f"Its {kind} evidence is left out: {error}"))
    return kept


def _entry(piece: Piece, kind: str, payload: str) -> Evidence:
    if kind in _AS_THEY_ARE:
        return {_AS_THEY_ARE[kind]: payload}
    if kind == "EXEC_TRACE":
        command, _, expected = payload.partition(" :: ")
        if expected and not _LITERAL.fullmatch(expected):
            raise Refused(f"`{command}` must print /{expected}/, and Waypost expects plain text.")
        return {"command": command, "expect": re.sub(r"\\(\W)", r"\1", expected)} if expected else {"test": command}
    if kind not in ("COMMIT_REF", "HUMAN_ATTESTED"):
        raise Refused("Waypost has no such kind.")
    if piece.is_doubted:
        raise Refused("it would verify a memory that was found stale.")
    if kind == "HUMAN_ATTESTED":
        return {"attested": f"a person ({' '.join(redact(payload).split())})" if payload else "a person"}
    commit, _, files = payload.partition(":")
    piece.notes += [f"Its commit is kept, but no longer fails when {shown(files)} changes."] * bool(files)
    return {"commit": commit}
