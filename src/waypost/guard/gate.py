"""What Waypost's own edit commands ask before they write."""

from __future__ import annotations

from collections.abc import Sequence

from waypost.base.caller import Caller
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.guard import plan_first
from waypost.guard.breaches import breaches
from waypost.guard.change import Change
from waypost.guard.protected import granting_authority
from waypost.guard.rules import ASK_FIRST, is_allowed, rules_of


def check_writes(project: Project, caller: Caller, changes: Sequence[Change]) -> None:
    """A person is the one whom an ask-first rule would ask."""
    paths = [path for each in changes for path in (each.path, each.old_path) if path]
    for path in granting_authority(project, paths):
        raise Refused(f"{path} controls git, a client or Waypost, so Waypost does not write it. Use an editor.")
    if not caller.is_person and plan_first.is_in_force(project) and (why := plan_first.why_not_yet(project, paths)):
        raise Refused(why)
    rules = [
        each
        for each in rules_of(project)
        if not (each.level == ASK_FIRST and (caller.is_person or is_allowed(project, each)))
    ]
    for each in breaches(rules, changes, is_whole=False):
        way_out = (
            f"Ask the user, who can run `waypost allow {each.rule.id}`."
            if each.rule.level == ASK_FIRST
            else "Nothing was changed."
        )
        raise Refused(f"{each.path}:{each.line}: {each.what}, against {each.rule.cited()}. {way_out}")
