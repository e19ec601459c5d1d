"""Choosing the status that a person means, among a tracker's own."""

from __future__ import annotations

import re

from waypost.base.budget import one_line
from waypost.base.errors import Refused
from waypost.base.record import Record
from waypost.base.redact import sanitize

OPEN, STARTED, DONE, DROPPED = "open", "started", "done", "dropped"
_MEANINGS = {
    OPEN: ("open", "opened", "reopen", "reopened", "todo"),
    STARTED: ("start", "started", "inprogress", "doing"),
    DONE: ("done", "close", "closed", "complete", "completed", "resolved", "fixed"),
    DROPPED: (
        "cancel",
        "canceled",
        "cancelled",
        "notplanned",
        "wontdo",
        "wontfix",
        "rejected",
        "declined",
        "duplicate",
    ),
}


class Move(Record):
    id: str
    names: list[str]
    """The status that it leads to, then any other name for it."""
    stage: str


def chosen(wanted: str, moves: list[Move]) -> Move:
    """By name. A usual word, such as `done`, also finds the one status of that stage."""
    stage, bare = _stage_of(wanted), _bare(wanted)
    by_name = [each for each in moves if bare and bare in map(_bare, each.names)]
    by_name.sort(key=lambda each: _bare(each.names[0]) != bare)
    # Jira counts "Won't Do" as done, which nobody who types `done` means.
    by_stage = [each for each in moves if stage and (_stage_of(each.names[0]) or each.stage) == stage]
    by_word = [each for each in by_stage if _stage_of(each.names[0])]
    if found := by_name[:1] or next((each for each in (by_word, by_stage) if len(each) == 1), []):
        return found[0]
    names = dict.fromkeys(one_line(sanitize(each.names[0], 200), 50) for each in by_stage or moves[:50])
    advice = f"Choose from: {', '.join(names)}." if names else "This token may not move it anywhere."
    raise Refused(f"{wanted[:60]!r} does not name one status that the ticket can move to. {advice}")


def _stage_of(word: str) -> str:
    return next((stage for stage, words in _MEANINGS.items() if _bare(word) in words), "")


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
