"""The chores that a person starts, and the tracker."""

from __future__ import annotations

from waypost.dashboard.visit import Shown, Visit
from waypost.operations.table import load
from waypost.tickets.trackers import CHOICES, TEAM

_GROUPS: dict[str, dict[str, tuple[str, ...]]] = {
    "Check": {"verify": ("deep",), "check": ("uncommitted",)},
    "Learn": {
        "mine repo": (),
        "mine commits": (),
        "mine prs": (),
        "mine chats": (),
        "mine inbox": (),
        "dream": ("apply",),
    },
    "Pass it on": {"context": ("check",), "sync": ("adopt", "stow")},
}
"""Each operation, with the switches that its form offers."""


def chores(visit: Visit) -> Shown:
    return {"groups": {title: [_action(*each) for each in group.items()] for title, group in _GROUPS.items()}}


def tracker(visit: Visit) -> Shown:
    """The settings fill the form in, so that a person sees the address before a token goes there."""
    status = visit.attempt("ticket status")
    is_offered = bool(getattr(status, "team", None))
    trackers = sorted((each for each in CHOICES if is_offered or each.name != TEAM), key=lambda each: each.name != TEAM)
    named = getattr(status, "tracker", "")
    connected = (TEAM if status.credential == TEAM else named) if getattr(status, "connected", False) else ""
    wanted = visit["tracker"] or connected or TEAM * is_offered or named
    chosen = next((each for each in trackers if each.name == wanted), trackers[0])
    known = {"url": status.url, "project": status.project} if chosen.name == named else {"url": chosen.url}
    return {"status": status, "trackers": trackers, "chosen": chosen, "connected": connected, "known": known}


def _action(name: str, switches: tuple[str, ...]) -> Shown:
    operation = load(name)
    offered = [each for each in operation.parameters if each.key in switches]
    return {"name": name, "summary": operation.summary, "switches": offered}
