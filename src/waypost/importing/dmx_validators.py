"""The validators of a dmx loop, as Waypost's. One that nothing here matches stops its loop from being imported."""

from __future__ import annotations

import os
import re
from glob import glob
from typing import Any

from waypost.base.errors import Refused
from waypost.base.files import read_text
from waypost.base.project import FOLDER
from waypost.importing.piece import Piece
from waypost.importing.store import Store, listed, shaped
from waypost.loops.shelves import spelt

Entry = dict[str, Any]

# Tool -> check -> the validators that cover it.
_BUNDLED = {
    "run_tests": {"tests_pass": ["tests-pass"]},
    "check_spec_complete": {
        "spec_exists": ["spec-complete"],
        "qa_answered": ["spec-complete"],
        "scope_defined": ["spec-complete"],
        "spec_identity_matches_branch": ["spec-complete"],  # a job is tied to its branch
        "technical_approach_filled": ["technical-approach"],
    },
    "check_plan_complete": {
        check: ["plan-complete"] for check in ("tasks_file_exists", "phases_defined", "tasks_have_descriptions")
    },
    "spec_adherence": {
        "scope_matches_spec": ["in-scope", "criteria-traced"],
        "no_regressions": ["tests-pass", "check-clean"],
        "edge_cases_addressed": ["criteria-traced"],
    },
    "check_pr_ready": {
        "pr_exists": ["pr-ready", "pr-exists"],
        "ticket_transitioned": ["pr-ready"],  # dmx's own always passes
        "memory_updated": ["memory-updated"],
    },
}
_COMMANDS = {"pr-exists": "gh pr view --json url"}
_SHARED = ("vendor", ".cache")
_DMX_TIMEOUT, _LONGEST_TIMEOUT = 630, 86_400
_WRITTEN = {"technical-approach": "technical_approach(context)", "memory-updated": "memory_updated(context)"}
_ADAPTER = '''\
"""Keeps a check that an imported dmx loop had."""

from waypost.importing import dmx_checks
from waypost.validators import Check, Context


def validate(context: Context) -> list[Check]:
    return dmx_checks.{call}
'''


def validators_of(store: Store, piece: Piece, loop: str, goal: str, declared: list[Entry]) -> list[Entry]:
    """The files that they need are added to the piece."""
    entries: dict[str, Entry] = {}
    for each in declared:
        tool, seconds = shaped(each, "tool", ""), min(shaped(each, "timeout_seconds", _DMX_TIMEOUT), _LONGEST_TIMEOUT)
        checks = {shaped(one, "name", ""): shaped(one, "required", True) for one in listed(each, "checks", dict)}
        if script := _own_script(store, tool):
            covering = []
            for required in sorted(set(checks.values()) or {True}, reverse=True):
                name = f"{spelt(tool)[:20]}-in-{loop[:20]}" + "-optional" * (not required)
                wanted = [check for check in checks if checks[check] == required]
                _add_adapter(store, piece, name, f"from_script(context, {script!r}, {wanted!r}, {goal!r}, {seconds})")
                covering.append((name, required))
            piece.notes.append(f"{script} runs through {FOLDER}/validators/, once a person trusts that.")
        else:
            covering = _covering(tool, checks)
        for name, required in covering:
            entry = entries.setdefault(name, {"name": name, "required": False, "timeout": seconds})
            entry["required"] |= required
            entry |= {"run": _COMMANDS[name]} if name in _COMMANDS else {}
            if name in _WRITTEN:
                _add_adapter(store, piece, name, _WRITTEN[name])
    return list(entries.values())


def _covering(tool: str, checks: dict[str, bool]) -> list[tuple[str, bool]]:
    if tool not in _BUNDLED:
        raise Refused(f"its validator {tool!r} is not in validators/, and the loop would be weaker without it.")
    if strange := sorted(checks.keys() - _BUNDLED[tool].keys()):
        raise Refused(f"Waypost has nothing for the check {strange[0]!r}, and the loop would be weaker without it.")
    wanted = checks or dict.fromkeys(_BUNDLED[tool], True)
    return [(name, required) for check, required in wanted.items() for name in _BUNDLED[tool][check]]


def _own_script(store: Store, tool: str) -> str:
    """As in dmx, the project's file comes before a shared one, and that before a bundled one."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", tool):
        return ""
    path = f"validators/{tool}.py"
    if os.path.isfile(store.project.confine(path)):
        if re.search(r"""["']skill_outputs["']\s*[\],)]""", read_text(store.project.confine(path), path)):
            raise Refused(f"{path} judges what the agent says, which Waypost gives no validator. Have it read files.")
        return path
    shared = (
        glob(f"{each}/**/{path}", root_dir=store.project.confine(store.folder), recursive=True) for each in _SHARED
    )
    if any(shared):
        raise Refused(f"its validator {tool!r} comes from a shared repository. Copy it to {path}.")
    return ""


def _add_adapter(store: Store, piece: Piece, name: str, call: str) -> None:
    path, text = f"{FOLDER}/validators/{name}.py", _ADAPTER.format(call=call)
    is_taken = (
        os.path.lexists(os.path.join(store.project.root, path)) and read_text(store.project.confine(path), path) != text
    )
    if is_taken or (store.planned | piece.files).get(path, text) != text:
        raise Refused(f"it needs the name {path}, which is taken. Rename one.")
    piece.files[path] = text
