"""The chores that a person starts."""

from __future__ import annotations

from waypost.dashboard.visit import Shown, Visit
from waypost.operations.table import load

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
    "Tell agents": {"context": ("check",)},
}
"""Each operation, with the switches that its form offers."""


def actions(visit: Visit) -> Shown:
    return {"groups": {title: [_action(*each) for each in group.items()] for title, group in _GROUPS.items()}}


def _action(name: str, switches: tuple[str, ...]) -> Shown:
    operation = load(name)
    offered = [each for each in operation.parameters if each.key in switches]
    return {"name": name, "summary": operation.summary, "switches": offered}
