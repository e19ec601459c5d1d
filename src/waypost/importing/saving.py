"""Writing pieces. Each step is noted in the ledger once it is done, and is safe to repeat after a kill."""

from __future__ import annotations

import time

from waypost.base.errors import Refused
from waypost.base.files import write_in_project
from waypost.base.project import Project
from waypost.handoff.brief import brief_of, publish
from waypost.handoff.choosing import likeliest
from waypost.handoff.opening import open_board
from waypost.importing.anchoring import Progress, anchor_pieces
from waypost.importing.ledger import Ledger
from waypost.importing.piece import Piece
from waypost.journal.digest import digest
from waypost.memory.library import Library
from waypost.memory.proposals import Draft, Proposals


def save(project: Project, ledger: Ledger, pieces: list[Piece], progress: Progress) -> None:
    new = [each for each in pieces if not each.is_here]
    for piece in (each for each in new if each.files):
        for path, text in piece.files.items():
            write_in_project(project, path, text)
        ledger.note([piece])
    if claims := [each for each in new if each.claim]:
        _save_claims(project, ledger, claims, progress)
    if history := [each for each in new if each.events]:
        _save_history(project, history)
    ledger.note(history + [each for each in pieces if each.is_here])


def _save_claims(project: Project, ledger: Ledger, pieces: list[Piece], progress: Progress) -> None:
    """Not through `intake.accept`, which would run a command that happens to be trusted already."""
    library = Library(project)
    anchor_pieces(library, pieces, progress)
    memories = [each for each in pieces if each.what == "memory"]
    library.add([each.claim for each in memories if each.claim])
    ledger.note(memories)
    proposals = [each for each in pieces if each.what == "proposal"]
    drafts = [
        Draft(claim.id, "add", claim, each.rationale, claim.author, time.time(), project.worktree)
        for each in proposals
        if (claim := each.claim)
    ]
    Proposals(project).add(drafts)
    ledger.note(proposals)


def _save_history(project: Project, pieces: list[Piece]) -> None:
    """Not through the queue, which would give every event the time and the branch of now."""
    board = open_board(project)
    if board.journal.in_memory:
        raise Refused("the journal is locked or read-only, so tasks and sessions are not imported yet. Try again.")
    # Work that is under way here stays what "continue" means.
    current = likeliest(board.here())
    moment = (current.started if current else time.time()) - 0.01
    with board.journal.db:
        for piece in pieces:
            moment -= 0.001 * (piece.what == "task")
            for number, event in enumerate(piece.events):
                event.at = event.at or moment + number / 10_000
                board.journal.add(f"import {piece.key} {number}", digest(project, event, project.root))
    publish(project, brief_of(open_board(project)))
