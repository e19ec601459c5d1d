"""The files that a shell command writes, as far as its words tell."""

from __future__ import annotations

import os
from glob import iglob
from itertools import islice, pairwise

from waypost.clients.intents import Write, writes_in_patch
from waypost.guard.shell import Command, absolute, split_git

_MOST_PATHS = 4_000
_TRIAL_RUNS = frozenset({"--cached", "--check", "--stat", "--numstat", "--dry-run", "-n"})


def writes_of(command: Command) -> list[Write]:
    """With absolute paths. A folder that is deleted or moved stands for itself and its files."""
    cwd, words = command.cwd, command.words or [""]
    own_options, rest = split_git(words)
    if rest[:1] in (["rm"], ["mv"], ["apply"]) and _TRIAL_RUNS.isdisjoint(rest):
        words = rest
        for folder in (value for option, value in pairwise(own_options) if option == "-C"):
            cwd = absolute(cwd, folder)
    program, *arguments = words
    if program in ("apply_patch", "patch", "apply"):
        return [] if "--dry-run" in arguments else _patched(cwd, command.stdin or "\n".join(_plain(arguments)))
    return _printed(command, program, arguments) + _named(cwd, program, arguments)


def _printed(command: Command, program: str, arguments: list[str]) -> list[Write]:
    text = command.printed()
    outputs = command.outputs + [(each, "-a" in arguments) for each in _plain(arguments) if program == "tee"]
    return [
        Write(path, replacements=[("", text or "")]) if appends else Write(path, text)
        for target, appends in outputs
        for path in _expanded(command.cwd, target)
    ]


def _named(cwd: str, program: str, arguments: list[str]) -> list[Write]:
    paths = (path for each in _plain(arguments) for path in _expanded(cwd, each))
    if program in ("rm", "unlink", "rmdir", "shred"):
        return [Write(path, deletes=True) for _, path in _within(list(paths))]
    if program in ("touch", "truncate", "chmod") or (program in ("sed", "perl") and any(map(_is_in_place, arguments))):
        return [Write(path) for path in paths if program == "touch" or os.path.lexists(path)]
    if program in ("mv", "cp", "ln", "install", "rsync") and len(named := list(paths)) > 1:
        is_target_first = program != "rsync" and "-t" in arguments[:2]
        sources, last = (named[1:], named[0]) if is_target_first else (named[:-1], named[-1])
        targets = {
            each: os.path.join(last, os.path.basename(each)) if os.path.isdir(last) else last for each in sources
        }
        return _moved(targets) if program == "mv" else [Write(to, copy_of=each) for each, to in targets.items()]
    return [Write(absolute(cwd, each[3:])) for each in arguments if program == "dd" and each.startswith("of=")]


def _moved(targets: dict[str, str]) -> list[Write]:
    """A file that is moved over is lost, so that is a write of its own."""
    moves = [Write(path, moves_to=targets[top] + path.removeprefix(top)) for top, path in _within(list(targets))]
    return moves + [Write(to, copy_of=each) for each, to in targets.items() if os.path.isfile(to)]


def _plain(arguments: list[str]) -> list[str]:
    return [each for each in arguments if not each.startswith("-")]


def _is_in_place(word: str) -> bool:
    return word.startswith("--in-place") or (word[:1] == "-" and word[1:2] != "-" and "i" in word[:4])


def _patched(cwd: str, patch: str) -> list[Write]:
    writes = writes_in_patch(patch)
    for write in writes:
        write.path, write.moves_to = absolute(cwd, write.path), write.moves_to and absolute(cwd, write.moves_to)
    return writes


def _expanded(cwd: str, word: str) -> list[str]:
    """Globs, and one pair of braces. A name such as `[id].tsx` that exists stands for itself."""
    start, _, rest = word.partition("{")
    choices, closing, end = rest.partition("}")
    names = [start + each + end for each in choices.split(",")] if closing and "," in choices else [word]
    found = []
    for path in (absolute(cwd, name) for name in names):
        is_glob = any(sign in word for sign in "*?[") and not os.path.lexists(path)
        found += (list(islice(iglob(path), _MOST_PATHS)) if is_glob else []) or [path]
    return found


def _within(tops: list[str]) -> list[tuple[str, str]]:
    """Each top with itself and its files. They share one limit, so that `rm -r node_modules/*` stays quick."""
    found = []
    for top in tops:
        files = (os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names)
        share = 0 if os.path.islink(top) else _MOST_PATHS // len(tops)
        found += [(top, path) for path in (top, *islice(files, share))]
    return found
