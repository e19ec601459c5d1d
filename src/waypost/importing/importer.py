"""`import`: read every store whole, leave out what is here already, then write."""

from __future__ import annotations

import os
from collections.abc import Sequence

from waypost.base.project import Project
from waypost.importing import aidimag, dmx, lex
from waypost.importing.anchoring import Progress
from waypost.importing.ledger import Ledger
from waypost.importing.piece import Piece
from waypost.importing.report import IMPORTED, UNCHANGED, Imported, Outcome
from waypost.importing.saving import save
from waypost.importing.store import Store, shown
from waypost.memory.claim import Claim
from waypost.memory.evidence import commands_in
from waypost.memory.library import Library

_READERS = {"dmag": lex.read, "lex": lex.read, "aidimag": aidimag.read, "dmx": dmx.read}


def import_stores(project: Project, tools: Sequence[str], progress: Progress, *, dry_run: bool) -> Imported:
    ledger, planned = Ledger(project), dict[str, str]()
    stores = [Store(project, tool, ledger, planned) for tool in tools]
    for store in stores:
        with store.reading(store.folder):
            project.confine(store.folder)
            _READERS[store.tool](store)
    pieces = [piece for store in stores for piece in store.pieces]
    earlier = [_as_before(piece, *entry) for piece in pieces if (entry := ledger.entry(piece.key))]
    fresh = [piece for piece in pieces if not ledger.entry(piece.key)]
    _mark_twins(project, fresh)
    if not dry_run:
        save(project, ledger, fresh, progress)
    results = [*map(_outcome, fresh), *earlier, *(each for store in stores for each in store.outcomes)]
    steps = [] if dry_run else _next_steps(project, [each for each in fresh if not each.is_here])
    return Imported(results, 0, [], dry_run, steps)


def _mark_twins(project: Project, pieces: list[Piece]) -> None:
    """Those that repeat a memory, or an earlier piece."""
    has_memory = os.path.isdir(os.path.join(project.folder, "memory")) and any(each.claim for each in pieces)
    # Only then, since opening the library makes its cache, and a dry run may not even make `.waypost/`.
    stored = Library(project).select("WHERE type IN ('claim', 'superseded')") if has_memory else []
    known = {sign: claim for claim, _ in stored for sign in (claim.id, claim.gist)}
    firsts: dict[str, Piece] = {}
    # Memory holds one of a gist, so where the source has it both refuted and standing, the standing one goes first.
    for piece in sorted(pieces, key=lambda each: (each.what != "memory", bool(each.claim and each.claim.refuted))):
        if (first := firsts.setdefault(piece.key, piece)) is not piece:
            piece.notes = [f"It differs from {shown(first.source)}, which is kept."] * (piece.version != first.version)
            piece.is_here, piece.version, piece.target = True, first.version, first.target
        elif piece.claim and (twin := known.get(piece.claim.id) or known.get(piece.claim.gist)):
            piece.is_here, piece.target, piece.notes = True, twin.id, _differences(piece.claim, twin)
        elif piece.claim:
            known[piece.claim.gist] = piece.claim


def _differences(claim: Claim, twin: Claim) -> list[str]:
    marks = [mark for mark in ("refuted", "pinned") if getattr(claim, mark) and not getattr(twin, mark)]
    return [f"It is {mark} there, but its twin {twin.id} is not, and stays so." for mark in marks]


def _outcome(piece: Piece) -> Outcome:
    return Outcome(shown(piece.source), UNCHANGED if piece.is_here else IMPORTED, piece.what, piece.target, piece.notes)


def _as_before(piece: Piece, version: str, target: str) -> Outcome:
    notes = ["It has changed there since it was imported. What is here stays as it is."]
    has_changed = piece.version not in ("", version)
    return Outcome(shown(piece.source), UNCHANGED, piece.what, target.strip("-"), notes * has_changed)


def _next_steps(project: Project, pieces: list[Piece]) -> list[str]:
    kinds = {each.what for each in pieces}
    has_commands = any(commands_in(each.claim.evidence) for each in pieces if each.claim and each.what == "memory")
    steps = {
        "`waypost init` connects your agents.": kinds and not os.path.exists(f"{project.folder}/config.toml"),
        "`waypost review` goes through the proposals.": "proposal" in kinds,
        "`waypost trust` shows the imported commands. None runs until you trust it.": has_commands or "loop" in kinds,
        "`waypost verify` checks the memories against today's code.": "memory" in kinds,
        "`waypost resume` shows the unfinished work.": "task" in kinds,
        "Read and commit what is new in .waypost/.": any(each.files or each.what == "memory" for each in pieces),
    }
    return [step for step, applies in steps.items() if applies]
