"""`loop check`: what the loops are, or what is wrong with them."""

from __future__ import annotations

import json
from typing import Any

from waypost.base.budget import counted
from waypost.base.project import Project
from waypost.base.result import Listing, Result
from waypost.jobs.job import Loop
from waypost.loops.definitions import Definitions
from waypost.loops.loop_file import schema_text
from waypost.loops.trusting import untrusted


class Outline(Result):
    name: str
    file: str
    description: str
    steps: list[str]

    def render(self) -> str:
        return f"{self.name} ({self.file}): {self.description}".rstrip(": ") + f"\n  {' → '.join(self.steps)}"


class LoopsChecked(Listing):
    loops: list[Outline] = []

    def render(self) -> str:
        if self.results:
            return f"{super().render()}\n{counted(len(self.results), 'fault')}. No loop can start while any remains."
        warnings = [f"warning: {each}" for each in self.warnings]
        return "\n".join([*(each.render() for each in self.loops), *warnings, "No faults."])


class Schema(Result):
    schema: dict[str, Any]

    def render(self) -> str:
        return json.dumps(self.schema, indent=2)


def check_loops(project: Project) -> LoopsChecked:
    definitions = Definitions(project)
    faults, loops = definitions.every_fault(), definitions.loops.values()
    warnings = [f"the validator {name} is not trusted yet; see `waypost trust`" for name in untrusted(project, loops)]
    return LoopsChecked(
        faults, 0, warnings, [Outline(each.name, each.file, each.description, _steps(each)) for each in loops]
    )


def loop_schema() -> Schema:
    return Schema(json.loads(schema_text()))


def _steps(loop: Loop) -> list[str]:
    validators = ", ".join(each.name + " (optional)" * (not each.required) for each in loop.validators)
    steps = [*loop.skills, validators and f"[{validators}]", loop.repeat_until and f"until {loop.repeat_until}"]
    steps += [f"gate on {' and '.join(loop.gate)}" * bool(loop.gate), loop.on_complete.get("success", "end")]
    return list(filter(None, steps))
