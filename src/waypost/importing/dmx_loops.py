"""A dmx loop, as a Waypost loop that asks for at least as much."""

from __future__ import annotations

import os
from typing import Any

import yaml

from waypost.base.errors import Refused
from waypost.base.project import FOLDER
from waypost.importing.dmx_skills import dmx_name, usable_name
from waypost.importing.dmx_validators import validators_of
from waypost.importing.piece import Piece, hashed
from waypost.importing.report import FAILED
from waypost.importing.store import Store, listed, shaped, shown, stem
from waypost.loops.loop_file import LoopFile
from waypost.loops.shelves import shelves_of, sources, spelt

_BUNDLED = ("spec", "plan", "dev", "validate", "release")
_KEYS = (
    "name", "skills", "trigger", "goal_state", "repeat_until", "validators", "on_optional_failure",
    "failure_handling", "human_gate", "on_complete", "require_branch",
)  # fmt: skip
_ABOUT_CODE = {
    "implement-next-phase",
    "implement-next-task",
    "tdd",
    "commit",
    "validate",
    "code-review",
    "security-review",
}
_MOST_REPEATS, _MOST_REWORKS = 100, 20


def read_loops(store: Store, skills: dict[str, list[str]], loops_with_more: dict[str, str]) -> None:
    """`loops_with_more` names the loops to which a component adds validators, and its file."""
    paths = {spelt(stem(path)): path for path in store.entries(store.find("loops"), ".yaml")}
    present = set(sources(shelves_of(store.project), (f"{FOLDER}/loops",), (".yaml", ".yml")))
    names = {name: name for name in _BUNDLED if name not in paths}
    drafts: dict[str, tuple[Piece, dict[str, Any]]] = {}
    for theirs, path in paths.items():
        with store.reading(path):
            piece, fields = Piece("loop", path, hashed("loop", path), hashed(store.text(path))), store.mapping(path)
            name = store.free_name(piece.key, {*present, *names.values()}, usable_name(theirs))
            piece.target = f"{FOLDER}/loops/{name}.yaml"
            if store.ledger.entry(piece.key):
                store.add(piece)
                names |= {theirs: name} if name in present else {}
                continue
            if more := loops_with_more.get(stem(path)):
                raise Refused(f"{more} adds validators to it, and it would be weaker without them. List them in it.")
            if name != theirs:
                piece.notes.append(f"The loop '{theirs}' exists, and stays in use. Start this one as {name}.")
            drafts[theirs] = piece, _translated(store, piece, name, fields, skills)
            names[theirs] = name
    # One fault in the loops stops them all, so a loop that leads to a missing one is left out too.
    while broken := [(each, to) for each, (_, loop) in drafts.items() for to in _followers(loop) if to not in names]:
        theirs, missing = broken[0]
        del drafts[theirs], names[theirs]
        store.leave(paths[theirs], f"it leads to the loop {missing!r}, which is not imported.", FAILED)
    for piece, loop in drafts.values():
        ours = [each for each in dict.fromkeys(_followers(loop)) if each not in paths]
        piece.notes += [f"It leads to Waypost's own loop '{each}', in place of dmx's." for each in ours]
        for links in (loop["on_complete"], loop.get("rework", {})):
            links |= {key: names[to] for key, to in links.items() if isinstance(to, str)}
        piece.files[piece.target] = f"# Imported from {shown(piece.source)}\n{_as_yaml(loop)}"
        store.add(piece)


def _translated(
    store: Store, piece: Piece, name: str, fields: dict[str, Any], skills: dict[str, list[str]]
) -> dict[str, Any]:
    """The loops that it leads to still have dmx's names."""
    goal = shown(shaped(fields, "goal_state", ""))
    loop: dict[str, Any] = {"name": name, "description": goal}
    loop["skills"] = _skills(piece, listed(fields, "skills", str), skills)
    loop["validators"] = validators_of(store, piece, name, goal, listed(fields, "validators", dict))
    if (until := shaped(fields, "repeat_until", "")) == "all_phases_complete":
        loop |= {"repeat_until": "tasks-done", "max_repeats": _MOST_REPEATS}
    elif until:
        piece.notes.append(shown(f"It does not repeat until {until!r}, which dmx takes as met too."))
    loop |= _what_follows(piece, fields)
    loop["human_gate"] = shaped(fields, "human_gate", True)
    if loop["human_gate"] and (len(fields.get("skills") or ()) > 1 or "repeat_until" in loop):
        piece.notes.append("Its gate comes once, after the validators, and not after each skill.")
    if loop["human_gate"] and _ABOUT_CODE.intersection(loop["skills"]) and loop["on_complete"]["success"]:
        loop["human_gate"] = ["diff"]  # `true` would leave the code to the chain's last gate
    if fields.get("require_branch"):
        piece.notes.append("It may start on any branch: a job here records its own branch and base.")
    piece.notes += [shown(f"The key {key!r} is left out; dmx ignores it too.") for key in fields if key not in _KEYS]
    if faults := LoopFile(os.path.basename(piece.target), _as_yaml(loop), is_known_good=False).faults:
        raise Refused(faults[0].message)
    return loop


def _skills(piece: Piece, given: list[str], skills: dict[str, list[str]]) -> list[str]:
    for each in given:
        if dmx_name(each) not in skills:
            raise Refused(f"Waypost has nothing for its skill {each!r}. Write that in .dmx/skills/, or take it out.")
        piece.notes += [f"The skill '{each}' is left out: it has nothing to do here."] * (not skills[dmx_name(each)])
    return [name for each in given for name in skills[dmx_name(each)]]


def _what_follows(piece: Piece, fields: dict[str, Any]) -> dict[str, Any]:
    stated = shaped(fields, "on_complete", {})
    after = {outcome: shaped(stated, f"on_{outcome}", {}) for outcome in ("success", "warning", "failure")}
    # Each is written out: here, a warning that has no entry goes on as a success does.
    chain = {outcome: spelt(shaped(each, "trigger_loop", "")) or None for outcome, each in after.items()}
    if fields.get("on_optional_failure") == "ignore":
        chain["warning"] = chain["success"]
    if chain["failure"] and fields.get("failure_handling") != "fail":
        chain["failure"] = None
        piece.notes.append("A failure stops it, as in dmx, where a paused loop never starts the next.")
    rework = shaped(after["failure"], "rework", {})
    if rework and shaped(rework, "approve", True):
        piece.notes.append("A failure stops it: its rework needed approval, and Waypost's would start by itself.")
    elif rework:
        most = min(shaped(rework, "max_rounds", 2), _MOST_REWORKS)
        return {"rework": {"loop": spelt(shaped(rework, "loop", "")), "max": most}, "on_complete": chain}
    return {"on_complete": chain}


def _followers(loop: dict[str, Any]) -> list[str]:
    return list(filter(None, [*loop["on_complete"].values(), loop.get("rework", {}).get("loop")]))


def _as_yaml(loop: dict[str, Any]) -> str:
    return yaml.safe_dump(loop, sort_keys=False, allow_unicode=True, width=120)
