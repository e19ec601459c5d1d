"""The one way to ask git."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Callable

from waypost.base.errors import Refused
from waypost.base.files import as_bytes, as_text
from waypost.base.programs import DETACHED
from waypost.base.project import FOLDER, Project
from waypost.base.record import Record

NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
"""Variables for a call to a remote when nobody is there to type a password."""
_TIMEOUT = 60
_NEVER_SILENT = ("status", "ls-files", "diff", "worktree", "switch")
"""Silence would read as "no files", or as success."""
_STATUS_WORDS = {"?": "new", "A": "new", "D": "deleted"}


def git(project: Project, *arguments: str, stdin: str = "") -> str:
    """Git's output. Empty outside git and where git has no answer, as for HEAD before the first commit."""
    return _start(project, *arguments, stdin=stdin)()


def demand(project: Project, *arguments: str, stdin: str = "", variables: dict[str, str] | None = None) -> str:
    """For a command whose failure matters: git's complaint becomes the refusal."""
    return _start(project, *arguments, stdin=stdin, variables=variables, strict=True)()


def about_files(project: Project, *arguments: str, stdin: str = "") -> Callable[[], list[str]]:
    """Start a command that lists paths. Outside git it gets an empty repository, so that ignore files still apply."""
    if not project.git_dir:
        stand_in = os.path.join(project.cache, "git")
        project = Project(project.root)
        project.git_dir = stand_in
        if not os.path.exists(os.path.join(stand_in, "HEAD")):
            git(project, "init", "--bare", "--template=", stand_in)
        arguments = (f"--git-dir={stand_in}", "--work-tree=.", *arguments)
    output = _start(project, *arguments, stdin=stdin)
    return lambda: output().split("\0")[:-1]


def head(project: Project) -> str:
    return git(project, "rev-parse", "-q", "--verify", "HEAD").strip()


def ask_uncommitted(project: Project) -> Callable[[], dict[str, str]]:
    """Start `git status`, so that other work can go on meanwhile.

    The answer has each path that differs from HEAD, with `new`, `modified`, `deleted` or `conflicted`.
    """
    output = _start(project, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    return lambda: {entry[3:]: _status_word(entry[:2]) for entry in output().split("\0")[:-1]}


def committed_paths(project: Project, since: float, base: str) -> dict[str, int]:
    """The paths outside `.waypost/` that this branch committed after a moment and a commit, and when it first did."""
    options = ("--first-parent", "--no-merges", "--no-renames", "--name-only", "--format=/%ct", "-z", "-n", "100")
    commits = (f"--since={int(since)} +0000", f"{base}..HEAD" if base else "HEAD")
    names = git(project, "log", *options, *commits, "--", f":!{FOLDER}")
    paths, moment = {}, 0
    for field in filter(None, names.split("\0")):
        if field.startswith("/"):  # no path starts so
            moment = int(field[1:])
        else:
            paths[field.removeprefix("\n")] = moment
    return paths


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


def _start(
    project: Project, *arguments: str, stdin: str = "", variables: dict[str, str] | None = None, strict: bool = False
) -> Callable[[], str]:
    if not project.git_dir:
        return str
    # Without optional locks, a status call never makes the agent's own `git commit` fail on index.lock.
    command = ["git", "--no-optional-locks", "-C", project.root, *arguments]
    name = next(argument for argument in arguments if not argument.startswith("-") and "=" not in argument)
    pipe, environment = subprocess.PIPE, variables and os.environ | variables
    # ssh asks its questions at the terminal whatever git is told, unless it has none.
    is_detached = NO_PROMPTS.items() <= (variables or {}).items()
    options = DETACHED if is_detached else {}
    try:
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment or None, **options)
    except FileNotFoundError:
        raise Refused("git is not on PATH. Install it, then try again.") from None

    def output() -> str:
        try:
            answer, complaint = map(as_text, process.communicate(as_bytes(stdin), timeout=_TIMEOUT))
        except subprocess.TimeoutExpired:
            if sys.platform != "win32" and is_detached:
                os.killpg(process.pid, 9)
            process.kill()
            raise Refused(f"git {name} took over {_TIMEOUT} s. Check that it works here.") from None
        if process.returncode and (strict or name in _NEVER_SILENT):
            from waypost.base.redact import sanitize

            cause = " ".join(sanitize(complaint, 300).split())
            raise Refused(f"git {name} failed ({cause}). Fix that, then try again.")
        return "" if process.returncode else answer

    return output


def _status_word(code: str) -> str:
    if "U" in code or code in ("AA", "DD"):
        return "conflicted"
    return _STATUS_WORDS.get(code[1]) or _STATUS_WORDS.get(code[0], "modified")
