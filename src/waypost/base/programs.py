"""Finding and starting other programs, where systems differ."""

from __future__ import annotations

import os
import subprocess
import sys

from waypost.base.errors import Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

DETACHED: dict[str, Any] = {"start_new_session": True}
"""Options for `Popen`. The program has no terminal to ask at, and neither Ctrl+C nor a closed window reaches it."""
if sys.platform == "win32":
    DETACHED = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}


def on_path(name: str) -> str | None:
    """Never one in the working folder, which is someone's repository. Python 3.11 on Windows looks there first."""
    from shutil import which

    found = which(name)
    return None if found and found != name and os.path.dirname(found) == os.curdir else found


def startable(words: Sequence[str]) -> str | Sequence[str]:
    """For `subprocess`. On Windows `npm` and its like are batch files, whose arguments `cmd` would read as commands."""
    program = (sys.platform == "win32" and on_path(words[0])) or ""
    if not program.lower().endswith((".cmd", ".bat")):
        return words
    if any(sign in word for word in words for sign in '"%\r\n'):
        raise Refused(f'{words[0]} is a batch file, so its arguments cannot hold ", % or a line break.')
    return cmd_line(" ".join(f'"{word}"' for word in (program, *words[1:])))


def cmd_line(line: str) -> str:
    return f'"{os.environ.get("COMSPEC", "cmd.exe")}" /d /v:off /s /c "{line}"'


def git_shell() -> str | None:
    """The `sh` of Git for Windows, whose `git` is in `cmd`, `bin` or `mingw64/bin`."""
    folder = os.path.dirname(on_path("git") or "")
    places = (os.path.normpath(os.path.join(folder, up, "bin", "sh.exe")) for up in ("..", "../.."))
    return next(filter(os.path.isfile, places), None) if folder else None
