"""Turning a view into HTML. Jinja escapes everything, and only `markup.py` makes anything that it lets through."""

from __future__ import annotations

import shlex
from contextlib import suppress

from jinja2 import Environment, PackageLoader, StrictUndefined

from waypost.base.budget import counted
from waypost.base.clock import ago, moment_of
from waypost.base.errors import Refused
from waypost.clients.events import title_of
from waypost.dashboard import markup
from waypost.dashboard.desk import Desk
from waypost.dashboard.views import SECTIONS, VIEWS, waiting
from waypost.dashboard.visit import Shown, Visit, address
from waypost.memory.claim import KINDS, LEVELS
from waypost.memory.verdict import STATUSES

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


class Renderer:
    def __init__(self, desk: Desk, origin: str) -> None:
        self._desk = desk
        self.collects = desk.call.caller.is_person and not desk.call.only_looks
        self._templates = templates = Environment(
            loader=PackageLoader(__package__),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        templates.globals |= {"desk": desk, "origin": origin, "collects": self.collects, "address": address}
        templates.globals |= {"SECTIONS": SECTIONS, "KINDS": KINDS, "LEVELS": LEVELS, "STATUSES": STATUSES}
        templates.globals |= {"METHODS": _METHODS}
        templates.filters |= {"ago": _ago, "counted": counted, "client": title_of, "grouped": "{:,}".format}
        templates.filters |= {"prose": markup.prose, "phrase": markup.phrase, "sentence": markup.sentence}
        templates.filters |= {"matched": markup.matched, "command": shlex.join}
        templates.tests["refusal"] = lambda value: isinstance(value, Refused)

    def frame(self) -> str:
        return self._templates.get_template("frame.html").render()

    def view(self, visit: Visit) -> str:
        view = VIEWS[visit.path]
        common = {"visit": visit, "view": view, "section": next(each for each in SECTIONS if view in each.views)}
        try:
            return self._templates.get_template(view.template).render(**common, **view.gather(visit))
        except Exception as error:
            cause = self._desk.explained(visit.path, error)
            return self._templates.get_template("refused.html").render(**common, cause=cause)

    def counts(self) -> str:
        shown: Shown = {"doubts": 0, "proposals": 0, "gates": []}
        with suppress(Refused):  # the view beside it says why
            shown = waiting(Visit(self._desk, "/", {}))
        return self._templates.get_template("counts.html").render(shown)

    def warm_up(self) -> None:
        """Pay for the imports, the templates and the first judging of every memory before anyone waits for them."""
        for path in VIEWS:
            with suppress(Exception):
                self.view(Visit(self._desk, path, {}))
        markup.highlighted("warm.py", [""])


def _ago(moment: float | str) -> str:
    return ago((moment_of(moment) or 0) if isinstance(moment, str) else moment)
