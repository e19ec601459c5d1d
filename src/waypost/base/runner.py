"""The one way to run a command that came from a file: only if trusted, within a time, and leaving nothing running."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
from threading import Thread
from typing import IO

from waypost.base.project import Project
from waypost.base.record import Record
from waypost.base.trust import is_trusted

_PIECE, _MOST_KEPT = 1 << 16, 1 << 22
_CANNOT_RUN = (126, 127)
_UNTRUSTED = "is not trusted on this machine; see `waypost trust`"
# Without -P, a file in the project could stand in for any module.
_PYTHON = (sys.executable, "-P", "-m")
# The watchdog kills the whole group when our end of its pipe closes, which happens even if Waypost is killed.
_WATCHED = 'exec 3<&0 </dev/null; (read -r _ <&3; kill -9 0) >/dev/null 2>&1 & exec /bin/sh -c "$1" 3<&-'


class Outcome(Record):
    status: int | None
    """None if it did not run to its end."""
    output: str = ""
    """The end of both streams, not redacted."""
    problem: str = ""


def run(project: Project, command: str, seconds: float, variables: dict[str, str] | None = None) -> Outcome:
    if not is_trusted(project, command):
        return Outcome(None, problem=_UNTRUSTED)
    return _run(project, command, seconds, variables or {})


def run_module(project: Project, module: list[str], seconds: float, *, trusted_as: str) -> Outcome:
    """One of Waypost's own modules, with its arguments. If it is to load a project's code, that needs trust."""
    if trusted_as and not is_trusted(project, trusted_as):
        return Outcome(None, problem=_UNTRUSTED)
    words = [*_PYTHON, *module]
    return _run(project, subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words), seconds, {})


def start_module(project: Project, module: list[str]) -> None:
    """Leave one of Waypost's own modules running. It has to end by itself."""
    unheard = subprocess.DEVNULL
    process = subprocess.Popen(
        [*_PYTHON, *module], stdin=unheard, stdout=unheard, stderr=unheard, cwd=project.root, start_new_session=True
    )
    Thread(target=process.wait, daemon=True).start()  # or a server would collect zombies


def _run(project: Project, command: str, seconds: float, variables: dict[str, str]) -> Outcome:
    # What a command starts is not a person, and must not work on a git hook's temporary index.
    environment = {k: v for k, v in os.environ.items() if k not in ("WAYPOST_CALLER", "GIT_DIR", "GIT_INDEX_FILE")}
    process = subprocess.Popen(
        command if os.name == "nt" else ["/bin/sh", "-c", _WATCHED, "sh", command],
        shell=os.name == "nt",
        cwd=project.root,
        env=environment | variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,  # a buffer would hold the output back for as long as a daemon keeps the pipe open
        start_new_session=True,
    )
    assert process.stdin and process.stdout
    kept = bytearray()
    reader = Thread(target=_keep_end, args=(process.stdout, kept), daemon=True)
    reader.start()
    try:
        status = process.wait(seconds)
    except subprocess.TimeoutExpired:
        status = None
    finally:
        process.stdin.close()
        if os.name == "nt":
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
        process.wait()
        reader.join(1)
    output = kept.decode(errors="replace")
    if status is None or status in _CANNOT_RUN:
        return Outcome(None, output, f"took over {seconds:g} s" if status is None else "could not be started")
    return Outcome(status, output)


def _keep_end(stream: IO[bytes], kept: bytearray) -> None:
    while piece := stream.read(_PIECE):
        kept += piece
        del kept[:-_MOST_KEPT]
