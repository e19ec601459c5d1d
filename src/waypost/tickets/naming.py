"""The form of a branch's name. One setting both makes names and judges them, so the two cannot disagree."""

from __future__ import annotations

import re

from waypost.base import config, scopes
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.tickets.ids import FLAGS, Ids
from waypost.tickets.site import Site

_FIELDS = ("{type}", "{user}", "{id}", "{title}")
_FOR_BUGS = ("fix", "bugfix", "bug")
_LONGEST_NAME = 250


class Naming:
    def __init__(self, project: Project, site: Site) -> None:
        settings = config.load(project)
        self.rule: str = settings["branch.rule"].lower()
        self.format: str = settings["branch.format"].strip()
        self.types: list[str] = settings["branch.types"]
        self._exempt: list[str] = [*settings["branch.exempt"], settings["workflow.base"].removeprefix("origin/")]
        self._site, self._ids = site, Ids(site)
        self._pieces = re.split(r"(\{[^{}]*\})", self.format)
        fields = self._pieces[1::2]
        if "{id}" not in fields or len(fields) != len({*fields} & {*_FIELDS}) or not self.types:
            wanted = "{id}, and may have {type}, {user} and {title}, each once. branch.types needs a word"
            raise Refused(f"{config.PATH}: branch.format must have {wanted}.")

    def name(self, key: str, type_: str, title: str, user: str) -> str:
        values = {"{type}": type_, "{user}": user, "{id}": self._ids.for_a_branch(key), "{title}": title}
        return "".join(values.get(piece, piece) for piece in self._pieces).strip("-_/")

    def usual_type(self, is_a_bug: bool) -> str:
        return next((each for each in self.types if is_a_bug and each.lower() in _FOR_BUGS), self.types[0])

    def allows(self, branch: str) -> bool:
        return self.is_exempt(branch) or bool(self._in_due_form(branch))

    def is_exempt(self, branch: str) -> bool:
        usable = (scopes.tidy(each) for each in self._exempt if each and not scopes.has_too_many_wildcards(each))
        return any(scopes.covers(each, branch) for each in usable)

    def ticket_of(self, branch: str) -> str:
        if not branch or self.is_exempt(branch):
            return ""
        return self._in_due_form(branch) or next(iter(self._ids.in_branch(branch)), "")

    def _in_due_form(self, branch: str) -> str:
        """The ticket of a name that follows the format."""
        own = [re.escape(self._ids.for_a_branch(each)) for each in self._site.pattern and self._ids.in_branch(branch)]
        patterns = {
            "{type}": f"(?-i:{'|'.join(map(re.escape, self.types))})",
            "{user}": "[^/]+",
            "{id}": f"(?P<id>{'|'.join(own) or self._ids.as_branches_have_them()})",
            "{title}": "[^/]+",
        }
        pieces = [patterns.get(piece) or re.escape(piece) for piece in self._pieces]
        if self._pieces[-2:] == ["{title}", ""]:  # a title in another script leaves no words for a name
            pieces[-3:] = [f"(?:{''.join(pieces[-3:])})?"]
        found = re.fullmatch("".join(pieces), branch, FLAGS) if len(branch) <= _LONGEST_NAME else None
        return self._ids.typed(found["id"]) if found else ""
