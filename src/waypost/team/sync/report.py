"""What a sync did, and what it leaves for a person."""

from __future__ import annotations

from collections import Counter

from waypost.base.budget import counted, one_line
from waypost.base.result import Result

_MOST_LISTED, _MOST_LINES = 10, 30


class Conflict(Result):
    key: str
    reason: str
    way_out: str
    diff: list[str] = []

    def render(self) -> str:
        lines = [line[:200] for line in self.diff[:_MOST_LINES]] + _rest(self.diff, _MOST_LINES)
        return "\n    ".join([f"conflict: {self.key}: {self.reason}", *lines, self.way_out])


class Synced(Result):
    """Each list has keys, such as `memory/ID`, `page/NAME` and `proposal/ID`."""

    received: list[str] = []
    sent: list[str] = []
    deleted: list[str] = []
    """Those of the received and the sent that are deletions."""
    merged: list[str] = []
    adopted: list[str] = []
    stowed: list[str] = []
    outdated: list[str] = []
    """Their files here are older than the team's."""
    unsent: list[str] = []
    conflicts: list[Conflict] = []
    warnings: list[str] = []

    def render(self) -> str:
        lines = [
            *self._moved("Received", self.received),
            *self._moved("Sent", self.sent),
            *self._moved("Wrote into the tree", self.adopted),
            *self._moved("Left to the overlay", self.stowed),
        ] or ["Nothing new."]
        if self.adopted:
            lines.append("Commit that. If it blocks a pull first, `waypost sync --stow` takes it out again.")
        if self.outdated:
            advice = "`waypost sync --adopt` updates them, and `--mine KEY` sends one as it is"
            lines.append(f"Older here than the team's: {_listed(self.outdated)}. {advice}.")
        lines += [each.render() for each in self.conflicts[:_MOST_LISTED]] + _rest(self.conflicts, _MOST_LISTED)
        lines += [f"warning: {one_line(each, 600)}" for each in self.warnings[:_MOST_LISTED]]
        return "\n".join(lines + _rest(self.warnings, _MOST_LISTED))

    def has_findings(self) -> bool:
        return bool(self.conflicts)

    def _moved(self, verb: str, keys: list[str]) -> list[str]:
        notes = dict.fromkeys(self.merged, " (merged)") | dict.fromkeys(self.deleted, " (deleted)")
        types = Counter(key.partition("/")[0] for key in keys)
        counts = ", ".join(counted(count, name, "memories" * (name == "memory")) for name, count in types.items())
        return [f"{verb} {counts}: {_listed([key + notes.get(key, '') for key in keys])}"] if keys else []


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_MOST_LISTED]) + "".join(f" {more}" for more in _rest(names, _MOST_LISTED))


def _rest(every: list[str] | list[Conflict], shown: int) -> list[str]:
    return [f"({len(every) - shown:,} more with --json)"] * (len(every) > shown)
