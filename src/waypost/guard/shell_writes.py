"""The files that a shell command writes, as far as its words tell."""

from __future__ import annotations

import os
from glob import iglob
from itertools import islice

from waypost.clients.intents import Write, writes_in_patch
from waypost.guard.shell import Command, absolute

_MOST_PATHS = 2_000


def writes_of(command: Command) -> list[Write]:
    """With absolute paths. A folder that is deleted or moved stands for itself and its files."""
    program, *arguments = command.words or [""]
    if program == "git" and arguments[:1] in (["rm"], ["mv"], ["apply"]) and "--cached" not in arguments:
        program, *arguments = arguments
    plain = [each for each in arguments if not each.startswith("-")]
    options = [each for each in arguments if each.startswith("-")]
    if program in ("apply_patch", "patch", "apply"):
        return _patched(command.cwd, command.stdin or "\n".join(plain))
    return _printed(command, program, plain, options) + _named(command.cwd, program, plain, options)


def _printed(command: Command, program: str, plain: list[str], options: list[str]) -> list[Write]:
    echoed = " ".join(plain).replace("\\n", "\n")
    text = {"echo": echoed, "printf": echoed, "cat": command.stdin, "tee": command.stdin}.get(program)
    outputs = command.outputs + [(each, "-a" in options) for each in plain if program == "tee"]
    return [
        Write(path, replacements=[("", text or "")]) if appends else Write(path, text)
        for target, appends in outputs
        for path in _expanded(command.cwd, target)
    ]


def _named(cwd: str, program: str, plain: list[str], options: list[str]) -> list[Write]:
    paths = (path for each in plain for path in _expanded(cwd, each))
    is_in_place = any(each.startswith("--in-place") or (each[1:2] != "-" and "i" in each[:4]) for each in options)
    if program in ("rm", "unlink", "rmdir", "shred"):
        return [Write(path, deletes=True) for top in paths for path in _within(top)]
    if program in ("touch", "truncate", "chmod") or (program in ("sed", "perl") and is_in_place):
        return [Write(path) for path in paths if program == "touch" or os.path.lexists(path)]
    if program in ("mv", "cp", "ln", "install", "rsync") and len(plain) > 1:
        *sources, last = paths
        targets = {
            each: os.path.join(last, os.path.basename(each)) if os.path.isdir(last) else last for each in sources
        }
        if program != "mv":
            return list(map(Write, targets.values()))
        return [
            Write(path, moves_to=to + path.removeprefix(top)) for top, to in targets.items() for path in _within(top)
        ]
    return [Write(absolute(cwd, each[3:])) for each in plain if program == "dd" and each.startswith("of=")]


def _patched(cwd: str, patch: str) -> list[Write]:
    writes = writes_in_patch(patch)
    for write in writes:
        write.path, write.moves_to = absolute(cwd, write.path), write.moves_to and absolute(cwd, write.moves_to)
    return writes


def _expanded(cwd: str, path: str) -> list[str]:
    whole = absolute(cwd, path)
    return (list(islice(iglob(whole), _MOST_PATHS)) if "*" in path or "?" in path else []) or [whole]


def _within(top: str) -> list[str]:
    files = (os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names)
    return [top, *islice(files, 0 if os.path.islink(top) else _MOST_PATHS)]
