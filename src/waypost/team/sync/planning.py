"""Comparing every copy in the worktree with the replica."""

from __future__ import annotations

from waypost.base.budget import counted
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.memory.synced.item import Item
from waypost.team.sync.copies import Copy
from waypost.team.sync.merging import Clash, difference
from waypost.team.sync.reconciling import contribution, imposed
from waypost.team.sync.report import Conflict
from waypost.team.sync.withholding import Doubts, fault_in

MOST_UNASKED_DELETIONS = 10


class Choices(Record):
    mine: set[str]
    """The keys whose copies a person wants sent as they are."""
    prune: bool
    predecessors: dict[str, str]


class Plan(Record):
    outgoing: dict[str, Item] = {}
    news: list[str] = []
    """The outgoing keys whose content changes. The others only tell the server of their past."""
    settled: list[Copy] = []
    """The team has all that these have."""
    conflicts: list[Conflict] = []
    withheld: list[str] = []
    warnings: list[str] = []

    def withhold(self, keys: list[str], warning: str) -> None:
        for key in keys:
            del self.outgoing[key]
        self.withheld += keys
        self.warnings.append(warning)


def plan_for(project: Project, copies: dict[str, Copy], items: dict[str, Item], choices: Choices) -> Plan:
    plan = Plan()
    for key, copy in copies.items():
        item, replaced = items.get(key), items.get(choices.predecessors.get(key, ""))
        try:
            outgoing = (imposed if key in choices.mine else contribution)(copy, item)
        except Clash:
            plan.conflicts.append(_conflict(copy, item))
            continue
        if not outgoing:
            plan.settled.append(copy)
        elif not item and copy.content and replaced and replaced.content is None and key not in choices.mine:
            way_out = f"Send it with `waypost sync --mine {key}`, or `waypost memory forget {key.partition('/')[2]}`."
            plan.conflicts.append(Conflict(key, f"it is an edit of {replaced.key}, which was deleted.", way_out))
        else:
            plan.outgoing[key] = outgoing
    _screen(project, plan, copies, items, choices)
    plan.news = [key for key, item in plan.outgoing.items() if _is_news(item, items.get(key))]
    return plan


def _screen(project: Project, plan: Plan, copies: dict[str, Copy], items: dict[str, Item], choices: Choices) -> None:
    doubts = Doubts(project, [copies[key] for key in plan.outgoing])
    removed = []
    for key, item in list(plan.outgoing.items()):
        copy, is_unasked = copies[key], key not in choices.mine
        if fault := fault_in(item, items.get(key)):
            plan.withhold([key], f"{copy.path} was not sent: {fault}")
        elif is_unasked and (doubt := doubts.about(copy)):
            plan.withhold([key], f"{copy.path} was not sent, as {doubt}. `waypost sync --mine {key}` sends it.")
        elif is_unasked and item.content is None and not copy.is_meant and _is_news(item, items.get(key)):
            removed.append(key)
    if len(removed) > MOST_UNASKED_DELETIONS and not choices.prune:
        advice = "`waypost sync --prune` deletes them for the team."
        plan.withhold(removed, f"{counted(len(removed), 'file')} that git had are gone here. {advice}")


def _is_news(item: Item, known: Item | None) -> bool:
    return item.digest != known.digest if known else item.content is not None


def _conflict(copy: Copy, item: Item | None) -> Conflict:
    theirs, who = (item.content, item.by) if item else (None, "")
    here, there = ("deleted" if each is None else "changed" for each in (copy.content, theirs))
    way_out = f"Keep one with `waypost sync --mine {copy.key}` or `--theirs {copy.key}`"
    way_out += "." if copy.content is None else f". To keep some of each, edit {copy.path} before --mine."
    return Conflict(copy.key, f"it was {here} here, and {there} by {who}.", way_out, difference(theirs, copy.content))
