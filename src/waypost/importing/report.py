"""What an import did with each thing that it found."""

from __future__ import annotations

from collections import Counter

from waypost.base.budget import counted
from waypost.base.result import Listing, Result
from waypost.importing.tools import TOOLS

IMPORTED, UNCHANGED, LEFT, FAILED = "imported", "unchanged", "left", "failed"
_PLURALS = {"memory": "memories", "summary": "summaries"}
_MOST_NAMED = 3


class Outcome(Result):
    source: str
    """A file or folder, and after `#`, the entry in it."""
    action: str
    """`imported`; `unchanged`, if it is here already; `left`, if it has no place here; or `failed`."""
    what: str = ""
    target: str = ""
    """A path, or an id."""
    notes: list[str] = []

    def has_findings(self) -> bool:
        return self.action == FAILED


class Imported(Listing):
    results: list[Outcome]
    dry_run: bool = False
    next_steps: list[str] = []

    def render(self) -> str:
        if not self.results:
            return f"Nothing to import: nothing is stored in {', '.join(f'.{tool}/' for tool in TOOLS)}."
        groups: dict[tuple[str, str, str], list[Outcome]] = {}
        for action in (IMPORTED, UNCHANGED, LEFT, FAILED):
            for each in (each for each in self.results if each.action == action):
                if action != UNCHANGED or each.notes:
                    groups.setdefault((action, each.what, _place(each)), []).append(each)
        lines = ["This is what would be imported; nothing is written yet:"] * self.dry_run
        lines += [line for group in groups.values() for line in _lines(group)]
        lines.append(self._totals())
        return "\n".join(lines + ["Next:"] * bool(self.next_steps) + [f"  {step}" for step in self.next_steps])

    def _totals(self) -> str:
        kinds = Counter(each.what for each in self.results if each.action == IMPORTED)
        actions = Counter(each.action for each in self.results)
        new = ", ".join(_counted(number, what) for what, number in kinds.items()) or "nothing"
        rest = {UNCHANGED: "here already", LEFT: "left", FAILED: "failed"}
        others = [f"{actions[action]:,} {words}" for action, words in rest.items() if actions[action]]
        return "; ".join([f"{'Would import' if self.dry_run else 'Imported'} {new}", *others]) + "."


def _place(outcome: Outcome) -> str:
    file = outcome.source.partition("#")[0]
    return file.rpartition("/")[0] + "/" if outcome.what == "summary" and "/sessions/" in file else file


def _lines(group: list[Outcome]) -> list[str]:
    """A store's thousands of entries share a line, and so do those with the same note."""
    first = group[0]
    if len(group) == 1:
        head = f"  {first.action:<9} {first.source}" + f" → {first.what} {first.target}".rstrip() * bool(first.what)
        if not first.what:
            return [f"{head}: {' '.join(first.notes)}"]
        return [head, *(f"{'':14}{note}" for note in first.notes)]
    noted: dict[str, list[str]] = {}
    for each in group:
        for note in each.notes:
            noted.setdefault(note, []).append(each.source.removeprefix(_place(each)))
    head = f"  {first.action:<9} {_place(first)}" + f" → {_counted(len(group), first.what)}" * bool(first.what)
    return [head, *(f"{'':14}{_some(entries)}{note}" for note, entries in noted.items())]


def _some(entries: list[str]) -> str:
    named, more = ", ".join(filter(None, entries[:_MOST_NAMED])), len(entries[_MOST_NAMED:])
    return f"{named}{f' and {more:,} more (see --json)' * bool(more)}: " * bool(named)


def _counted(number: int, what: str) -> str:
    return counted(number, what, _PLURALS.get(what, ""))
