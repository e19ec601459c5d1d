"""The one way to run a command that came from a file: only if trusted, within a time, and leaving nothing running."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Callable
from threading import Thread
from typing import IO, Any

from waypost.base.programs import DETACHED, cmd_line, git_shell
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.base.trust import is_trusted

_PIECE, _MOST_KEPT = 1 << 16, 1 << 22
_CANNOT_RUN = (126, 127)
_UNTRUSTED = "is not trusted on this machine; see `waypost trust`"
# Without -P, a file in the project could stand in for any module.
_PYTHON = (sys.executable, "-P", "-m")
# The watchdog kills the whole group when our end of its pipe closes, which happens even if Waypost is killed.
_WATCHED = ("/bin/sh", "-c", 'exec 3<&0 </dev/null; (read -r _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&-', "sh")
# What a command starts is not a person, must not work on a git hook's temporary index, and may be the project's own.
_NOT_PASSED_ON = ("WAYPOST_CALLER", "GIT_DIR", "GIT_INDEX_FILE", "NODEFAULTCURRENTDIRECTORYINEXEPATH")


class Outcome(Record):
    status: int | None
    """None if it did not run to its end."""
    output: str = ""
    """The end of both streams, not redacted."""
    problem: str = ""


def run(project: Project, command: str, seconds: float, variables: dict[str, str] | None = None) -> Outcome:
    if not is_trusted(project, command):
        return Outcome(None, problem=_UNTRUSTED)
    variables = variables or {}
    if sys.platform != "win32":
        return _run(project, ["/bin/sh", "-c", command], seconds, variables)
    # A team shares its commands, so Windows runs them in git's `sh`. That splits a command line by rules of its own.
    if shell := git_shell():
        return _run(project, [shell, "-c", 'eval "$WAYPOST_RUN"'], seconds, variables | {"WAYPOST_RUN": command})
    return _run(project, cmd_line(command), seconds, variables)


def run_module(project: Project, module: list[str], seconds: float, *, trusted_as: str) -> Outcome:
    """One of Waypost's own modules, with its arguments. If it is to load a project's code, that needs trust."""
    if trusted_as and not is_trusted(project, trusted_as):
        return Outcome(None, problem=_UNTRUSTED)
    return _run(project, [*_PYTHON, *module], seconds, {})


def start_module(project: Project, module: list[str]) -> None:
    """Leave one of Waypost's own modules running. It has to end by itself."""
    unheard = subprocess.DEVNULL
    process = subprocess.Popen(
        [*_PYTHON, *module], stdin=unheard, stdout=unheard, stderr=unheard, cwd=project.root, **DETACHED
    )
    Thread(target=process.wait, daemon=True).start()  # or a server would collect zombies


def _run(project: Project, words: list[str] | str, seconds: float, variables: dict[str, str]) -> Outcome:
    environment = {name: value for name, value in os.environ.items() if name not in _NOT_PASSED_ON}
    process, end_all = _start_tethered(
        words,
        cwd=project.root,
        env=environment | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,  # a buffer would hold the output back for as long as a daemon keeps the pipe open
    )
    kept = bytearray()
    reader = Thread(target=_keep_end, args=(process.stdout, kept), daemon=True)
    reader.start()
    try:
        status = process.wait(seconds)
    except subprocess.TimeoutExpired:
        status = None
    finally:
        end_all()
        process.wait()
        reader.join(1)
    output = kept.decode(errors="replace")
    if status is None or status in _CANNOT_RUN:
        return Outcome(None, output, f"took over {seconds:g} s" if status is None else "could not be started")
    return Outcome(status, output)


def _start_tethered(words: list[str] | str, **options: Any) -> tuple[subprocess.Popen[bytes], Callable[[], None]]:
    """Also gives the call that ends it and all that it started. Waypost's death does the same."""
    if sys.platform == "win32":
        from waypost.base.windows import SUSPENDED, Job

        flags = DETACHED["creationflags"] | SUSPENDED
        process = subprocess.Popen(words, stdin=subprocess.DEVNULL, creationflags=flags, **options)
        return process, Job(process.pid).close
    process = subprocess.Popen([*_WATCHED, *words], stdin=subprocess.PIPE, **DETACHED, **options)
    assert process.stdin
    return process, process.stdin.close


def _keep_end(stream: IO[bytes], kept: bytearray) -> None:
    while piece := stream.read(_PIECE):
        kept += piece
        del kept[:-_MOST_KEPT]
