"""Trying a claim's evidence: patterns, commands and commits."""

from __future__ import annotations

import json
import os
import re
import time
from contextlib import suppress
from zlib import crc32

from waypost.base.budget import one_line
from waypost.base.files import write_atomically
from waypost.base.git import git
from waypost.base.jsonlines import object_at
from waypost.base.project import Project
from waypost.base.redact import sanitize
from waypost.code.patterns import lines_matching
from waypost.code.sources import UNSETTLED
from waypost.memory.evidence import Evidence, type_of
from waypost.memory.tree import Tree
from waypost.memory.verdict import STALE, UNVERIFIED, VERIFIED, Verdict

_WORTH_A_NOTE = 30


def on_pattern(tree: Tree, evidence: Evidence, paths: list[str]) -> Verdict | None:
    """None if it holds. With no file to look in, it does not."""
    kind = type_of(evidence)
    pattern, where = evidence[kind], ", ".join(paths) or "the project"
    if empty := next((path for path in paths if not tree.files([path])), None):
        return Verdict(STALE, f"no file is in {empty}")
    if not (match := _first_match(tree, pattern, paths)):
        return None if kind == "absent" else Verdict(STALE, f"`{pattern}` is not in {where}")
    path, line, text = match
    found = Verdict(STALE, f"`{pattern}` is at {path}:{line}", [f"+ {one_line(sanitize(text, 2000), 200)}"])
    return found if kind == "absent" else None


def _first_match(tree: Tree, pattern: str, paths: list[str]) -> tuple[str, int, str] | None:
    """A note names the files that had none, so that one edit does not have the whole project read again."""
    is_noted = not tree.revision and os.path.isdir(tree.project.folder)
    note = f"{tree.project.cache}/patterns-1/{crc32(ascii((pattern, paths)).encode()):x}" if is_noted else ""
    known = object_at(note).get(pattern, {})
    without, read, match = {}, 0, None
    for path in tree.files(paths):
        version = tree.version(path)
        if version == UNSETTLED or version != known.get(path):
            if match:
                continue
            read += 1
            if lines := lines_matching(pattern, path, tree.text(path) or ""):
                match = (path, *lines[0])
                continue
        without[path] = version
    if note and read > _WORTH_A_NOTE:
        with suppress(OSError):
            write_atomically(note, json.dumps({pattern: without}).encode())
    return match


def on_run(project: Project, evidence: Evidence, seconds: float) -> Verdict:
    from waypost.base.runner import run

    kind = type_of(evidence)
    if kind == "commit":
        return _on_commit(project, evidence[kind])
    outcome, name = run(project, evidence[kind], seconds), f"its {kind} `{one_line(evidence[kind], 80)}`"
    ending = [one_line(line, 200) for line in sanitize(outcome.output[-4000:], 4000).split("\n") if line.strip()][-3:]
    if outcome.status is None:
        return Verdict(UNVERIFIED, f"{name} {outcome.problem}")
    # After `!` or before `|`, the status hides it.
    if kind == "check" and (missing := re.search(r"(?m)^\S*sh: .*?(\S+): (?:command )?not found$", "\n".join(ending))):
        return Verdict(UNVERIFIED, f"{name} could not start {missing[1]}")
    if outcome.status:
        return Verdict(STALE, f"{name} failed with status {outcome.status}", ending)
    if " ".join(evidence.get("expect", "").split()) not in " ".join(outcome.output.split()):
        return Verdict(STALE, f"{name} did not print {one_line(evidence['expect'], 80)!r}", ending)
    # `! grep x gone/` exits with 0.
    if kind == "check" and "No such file or directory" in outcome.output:
        return Verdict(STALE, f"{name} looks at something that is gone", ending)
    return Verdict(VERIFIED, f"{name} passed", passed=time.time())


def _on_commit(project: Project, commit: str) -> Verdict:
    """It shows where a claim came from and not that it still holds, so it does not stop the decay."""
    full = git(project, "rev-parse", "-q", "--verify", f"{commit}^{{commit}}").strip()
    if not full or git(project, "merge-base", full, "HEAD").strip() != full:
        return Verdict(UNVERIFIED, f"commit {commit[:10]} is not in this branch's history here")
    reverts, latest = 0, full
    while found := git(project, "log", "-1", "--format=%H", f"--grep=^This reverts commit {latest}", f"{latest}..HEAD"):
        reverts, latest = reverts + 1, found.strip()
    if reverts % 2:
        return Verdict(STALE, f"commit {commit[:10]} was reverted by {latest[:10]}")
    return Verdict(VERIFIED, f"commit {commit[:10]} is in this branch")
