"""The one way to ask git."""

from __future__ import annotations

import os
import subprocess

from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.record import Record

_TIMEOUT = 60
_STATUS_WORDS = {"?": "new", "A": "new", "D": "deleted"}


def git(project: Project, *arguments: str) -> str:
    """Git's output. Empty outside git and where git has no answer, as for HEAD before the first commit."""
    if not project.git_dir:
        return ""
    # Without optional locks, a status call never makes the agent's own `git commit` fail on index.lock.
    command = ["git", "--no-optional-locks", "-C", project.root, *arguments]
    try:
        finished = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT)
    except FileNotFoundError:
        raise Refused("git is not on PATH. Install it, then try again.") from None
    except subprocess.TimeoutExpired:
        raise Refused(f"git {arguments[0]} took over {_TIMEOUT} s. Check that it works in this repository.") from None
    if finished.returncode and arguments[0] == "status":  # silence here would read as "nothing changed"
        raise Refused(f"git status failed: {os.fsdecode(finished.stderr).strip().splitlines()[:1]}")
    return os.fsdecode(finished.stdout) if finished.returncode == 0 else ""


def head(project: Project) -> str:
    return git(project, "rev-parse", "-q", "--verify", "HEAD").strip()


def uncommitted(project: Project) -> dict[str, str]:
    """Each path that differs from HEAD, with `new`, `modified`, `deleted` or `conflicted`."""
    entries = git(project, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all").split("\0")[:-1]
    return {entry[3:]: _status_word(entry[:2]) for entry in entries}


def committed_paths(project: Project, since: float, base: str) -> list[str]:
    """The paths that this branch's own commits touched after a moment and a commit, the newest first."""
    options = ("--first-parent", "--no-merges", "--no-renames", "--name-only", "--format=", "-z", "-n", "100")
    names = git(project, "log", *options, f"--since={int(since)} +0000", f"{base}..HEAD" if base else "HEAD", "--")
    return list(dict.fromkeys(filter(None, names.split("\0"))))


class Lineage(Record):
    """When a branch was made, and until when it had each earlier name."""

    created: float = 0
    former_names: dict[str, float] = {}


def lineage(project: Project, branch: str) -> Lineage:
    """Read from the branch's reflog, which git carries along on a rename."""
    found = Lineage()
    only = ("--grep-reflog=^Branch: renamed ", "--grep-reflog=^branch: Created from ")
    log = git(project, "log", "-g", *only, "--date=unix", "--format=%gd %gs", f"refs/heads/{branch}", "--")
    for entry in log.splitlines():
        selector, _, action, source, *_ = entry.split(" ")
        moment = int(selector.rpartition("{")[2].rstrip("}"))
        if action == "renamed":
            # The reflog counts whole seconds.
            found.former_names.setdefault(source.removeprefix("refs/heads/"), moment + 1)
        else:
            found.created = moment
    return found


def _status_word(code: str) -> str:
    if "U" in code or code in ("AA", "DD"):
        return "conflicted"
    return _STATUS_WORDS.get(code[1]) or _STATUS_WORDS.get(code[0], "modified")
