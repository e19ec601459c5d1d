"""Every loop of a project, with its validators and skills looked up, and every fault in them."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

from waypost.base import config
from waypost.base.errors import Refused, unknown
from waypost.base.project import FOLDER, Project
from waypost.guard.diffs import commit_of
from waypost.jobs.job import Job, Loop, Validator
from waypost.jobs.store import Jobs, path_of
from waypost.loops.chain import reachable
from waypost.loops.loop_file import Fault, LoopFile, Place
from waypost.loops.shelves import Commit, Source, shelves_of, sources, spelt
from waypost.loops.skills import Skill, Skills
from waypost.loops.trusting import TESTS, users_by_command

BUILT_IN = (
    "spec-complete", "plan-complete", "tasks-done", TESTS, "criteria-traced", "check-clean", "in-scope", "pr-ready",
    "questions-answered",
)  # fmt: skip


class Definitions:
    def __init__(self, project: Project, base: str = "") -> None:
        """With a base, they are read from its tip, so that an old branch is not judged by older, laxer loops."""
        base = base and commit_of(project, base)
        shelves = shelves_of(project, base)
        self.faults: list[Fault] = []
        self.loops: dict[str, Loop] = {}
        self._skills, self._used_skills = Skills(project, shelves), dict[str, Skill]()
        self._files = sources(shelves, (f"{FOLDER}/loops",), (".yaml", ".yml"))
        self._python = sources(shelves, (f"{FOLDER}/validators", "validators"), (".py",))
        for name in self._python.keys() & BUILT_IN if base else ():
            if not self._python[name][0].shelf.is_committed:
                del self._python[name]  # the branch may not stand in for a validator that judges it
        at_base = {}
        with suppress(Refused):  # or no branch could mend the base's settings
            at_base = config.parse(Commit(project, base).read(config.PATH)) if base else {}
        self.settings = config.load(project) | {key: value for key, value in at_base.items() if value != ""}
        for name, found in self._files.items():
            if (text := self._text_of(found)) is not None:
                file = LoopFile(found[0].file, text, is_known_good=found[0].is_shipped)
                self.loops[name] = self._loop(name, file)
                self.faults += file.faults
        for loop in self.loops.values():
            later = (self.loops[name] for name in reachable(self.loops, loop.name) - {loop.name})
            if loop.gate_is_implied and any(each.gate for each in later):
                loop.gate = ["spec", "plan"]  # the code is still to change, and a later gate sees it

    def every_fault(self) -> list[Fault]:
        """Also those of files that no loop uses. The top-level `validators/` may be the project's own code."""
        for found in self._python.values():
            if found[0].file.startswith(FOLDER):
                self._source_of(found)
        self.faults += map(_as_fault, self._skills.readable()[1])
        return sorted({each.render(): each for each in self.faults}.values(), key=lambda each: (each.path, each.line))

    def demand_sound(self) -> None:
        if self.faults:
            first, *rest = {each.render(): each for each in sorted(self.faults, key=lambda f: (f.path, f.line))}
            raise Refused(first + f" `waypost loop check` lists {len(rest)} more." * bool(rest))

    def pin_to(self, job: Job) -> None:
        job.loops = self.loops
        job.skills = {name: skill.text for name, skill in self._used_skills.items()}
        job.questions = {name: skill.questions for name, skill in self._used_skills.items() if skill.questions}

    def _loop(self, name: str, file: LoopFile) -> Loop:
        fields = file.fields
        if spelt(fields.get("name", name)) != name:
            file.fault(("name",), f"the name must be '{name}', as the file is called.")
        loop = Loop(name, file.path, fields.get("description", ""))
        listed = enumerate(fields.get("skills", ()))
        loop.skills = [self._skill(file, ("skills", at), each) for at, each in listed if each]
        loop.afterwards = fields.get("afterwards", "") and self._skill(file, ("afterwards",), fields["afterwards"])
        gate = fields.get("human_gate", False)
        loop.gate_is_implied = gate is True
        loop.gate = [each for each in ("spec", "plan", "diff") if gate is True or each in (gate or ())]
        loop.repeat_until = spelt(fields.get("repeat_until", ""))
        loop.max_repeats = int(fields.get("max_repeats", loop.max_repeats))
        loop.validators = self._validators(file, loop)
        if "loop" in (rework := fields.get("rework", {})):
            loop.rework_loop = _known(file, ("rework", "loop"), "loop", rework["loop"], self._files)
            loop.max_reworks = int(rework.get("max", loop.max_reworks))
        chained = fields.get("on_complete", {})
        for outcome in ("success", "warning", "failure"):
            key = "success" if outcome == "warning" and outcome not in chained else outcome
            if chained.get(key):
                loop.on_complete[outcome] = _known(file, ("on_complete", key), "loop", chained[key], self._files)
        return loop

    def _validators(self, file: LoopFile, loop: Loop) -> list[Validator]:
        validators: dict[str, Validator] = {}
        for at, entry in enumerate(file.fields.get("validators", ())):
            if "name" in (fields := {"name": entry} if isinstance(entry, str) else entry or {}):
                validator = self._validator(file, ("validators", at), fields)
                if validators.setdefault(validator.name, validator) is not validator:
                    file.fault(("validators", at), f"the validator '{validator.name}' is there twice. Keep one.")
        has_questions = any(self._used_skills[each].questions for each in loop.skills if each in self._used_skills)
        for name in filter(None, ["questions-answered" * has_questions, loop.repeat_until]):
            if name not in validators:
                validators[name] = self._validator(file, ("repeat_until",), {"name": name})
        return list(validators.values())

    def _validator(self, file: LoopFile, place: Place, fields: dict[str, Any]) -> Validator:
        validator = Validator(spelt(fields["name"]), fields.get("required", True), command=fields.get("run", ""))
        validator.timeout = fields.get("timeout", validator.timeout)
        if validator.timeout != validator.timeout:
            file.fault(place, "'timeout' must be a number of seconds.")  # .nan passes every comparison in the schema
        if validator.command:
            return validator
        if found := self._python.get(validator.name):
            validator.file, validator.source = found[0].file, self._source_of(found)
        elif validator.name == TESTS:
            validator.command = self.settings["commands.test"].strip()
        else:
            _known(file, place, "validator", validator.name, [*BUILT_IN, *self._python])
        return validator

    def _source_of(self, found: list[Source]) -> str:
        """It is parsed and never run, since nobody may have trusted it yet."""
        text, path = self._text_of(found), found[0].file
        try:
            if text is not None and not _can_be_called(ast.parse(text).body):
                self.faults.append(Fault(path, 1, "a validator needs `def validate(context)` at its top level."))
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            self.faults.append(Fault(path, getattr(error, "lineno", 1) or 1, f"{getattr(error, 'msg', 'not Python')}."))
        return text or ""

    def _skill(self, file: LoopFile, place: Place, given: str) -> str:
        name = _known(file, place, "skill", given, self._skills.names)
        try:
            if name in self._skills.names and name not in self._used_skills:
                self._used_skills[name] = self._skills.get(name)
        except Refused as error:
            self.faults.append(_as_fault(str(error)))
        return name

    def _text_of(self, found: list[Source]) -> str | None:
        self.faults += [
            Fault(each.file, 1, f"it has the same name as {found[0].file}. Keep one.") for each in found[1:]
        ]
        try:
            return found[0].text()
        except Refused as error:
            self.faults.append(_as_fault(str(error)))
            return None


def validators_to_trust(project: Project, base: str) -> dict[str, list[str]]:
    """Today's, and those that a job under way has pinned. With a base, those that `check --base` would run."""
    definitions = Definitions(project, base)
    jobs = Jobs(project).live() if os.path.exists(path_of(project)) and not base else []
    return users_by_command([*definitions.loops.values(), *(loop for job in jobs for loop in job.loops.values())])


def _known(file: LoopFile, place: Place, what: str, given: str, known: Collection[str]) -> str:
    if spelt(given) not in known:
        file.fault(place, str(unknown(what, spelt(given), known)))
    return spelt(given)


def _can_be_called(statements: Iterable[ast.stmt]) -> bool:
    for each in statements:
        if isinstance(each, ast.FunctionDef) and each.name == "validate":
            arguments = [*each.args.posonlyargs, *each.args.args]
            return bool(arguments or each.args.vararg) and len(arguments) - len(each.args.defaults) <= 1
    return False


def _as_fault(message: str) -> Fault:
    """From an error that starts with a file, and perhaps a line."""
    found = re.match(r"(.*?)(?::(\d+))?:? (?=[^/]*$)|(\S+) ", message)
    assert found
    return Fault(found[1] or found[3], int(found[2] or 1), message[found.end() :])
