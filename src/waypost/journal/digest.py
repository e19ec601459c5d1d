"""Making an event safe and small. Nothing reaches the journal any other way."""

from __future__ import annotations

import os
import re

from waypost.base.project import Project
from waypost.base.redact import sanitize
from waypost.clients.events import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TEXT_SIZES = {"prompt": 8000, "plan": 4000, "done": 4000, "said": 1500, "stop": 1500, "running": 1000, "ran": 1000}
_OTHER_SIZE = 300
_MOST_ITEMS = 100
_SCANNED_OUTPUT = 48_000
_TELLING_LINES = 6
_FAILURE_CUES = ("error", "fail", "assert", "exception", "panic", "fatal", "denied", "not found", "expected", "cannot")
_FILTERS = ("| tail", "| head", "| grep", "| tee", "|tail", "|head", "|| true", "; echo")
_SECRET_SOURCES = (".env", "printenv", "credentials", ".netrc", ".npmrc", ".pypirc", "id_rsa", ".pem", "auth token")


def digest(project: Project, event: Event, cwd: str) -> Event:
    """Redact and bound the event in place, and make its paths relative to the project."""
    if event.kind == "ran" and event.exit == 0 and _hides_failure(event):
        event.data["masked"] = True
    if any(source in event.text[:2000] for source in _SECRET_SOURCES):
        event.output = _without_settings(event.output) if has_failed(event) else ""
    event.output = telling_lines(event.output) if has_failed(event) else sanitize(event.output, _OTHER_SIZE)
    event.text = sanitize(event.text, _TEXT_SIZES.get(event.kind, _OTHER_SIZE))
    event.paths = _project_paths(project, event, cwd)
    event.data = {key: value if key == "transcript" else _bounded(value, key) for key, value in event.data.items()}
    event.session, event.call = event.session[:100], event.call[:100]
    event.worktree = project.worktree
    return event


def has_failed(event: Event) -> bool:
    return bool(event.exit or event.data.get("masked"))


def _hides_failure(event: Event) -> bool:
    """`pytest | tail` exits with 0 whatever the tests did."""
    if not any(cue in event.text for cue in _FILTERS) or event.text.startswith(("cat ", "grep ", "rg ", "git ")):
        return False
    return bool(re.search(r"\b[1-9]\d{0,5} (?:failed|failing)\b|^(?:FAILED|FAIL)\b", event.output[-2000:], re.M))


def _without_settings(output: str) -> str:
    """In a file of secrets, any value may be one, whatever its name."""
    return re.sub(r"(?m)^[ \t]{0,9}(?:export )?[\w./:-]{1,100} ?=.*$", "", output)


def telling_lines(output: str) -> str:
    """The lines that say what went wrong: the first and last that sound like it, or else the ending."""
    lines = list(dict.fromkeys(filter(None, map(str.strip, sanitize(output, _SCANNED_OUTPUT).split("\n")))))
    lines = [line for line in lines if any(map(str.isalnum, line))]
    if len(lines) > _TELLING_LINES:
        cued = [line for line in lines if line.startswith("E ") or any(cue in line.lower() for cue in _FAILURE_CUES)]
        cued = [line for line in cued if not line.startswith(("___", "=== ")) and not line.endswith(("==", "PASSED"))]
        chosen = list(dict.fromkeys([*cued[:3], *cued[-2:], *reversed(lines)]))[: min(len(cued) + 3, _TELLING_LINES)]
        lines = [line for line in lines if line in chosen]
    return "\n".join(line[:200] for line in lines)


def _project_paths(project: Project, event: Event, cwd: str) -> list[str]:
    named = (path for path in event.paths[:_MOST_ITEMS] if len(path) < 1000 and path.isprintable())
    paths = [path for path in dict.fromkeys(project.relative(path, cwd) for path in named) if path]
    if event.kind == "ran":  # these are only guesses from the command's words
        return [path for path in paths if os.path.isfile(os.path.join(project.root, path))]
    return paths


def _bounded(value: Any, key: str) -> Any:
    if isinstance(value, str):
        return sanitize(value, 8000 if key in ("sql", "request", "approved_plan") else 1000)
    if isinstance(value, list):
        return [_bounded(item, key) for item in value[:_MOST_ITEMS]]
    if isinstance(value, dict):
        return {name: _bounded(item, name) for name, item in value.items()}
    return value
