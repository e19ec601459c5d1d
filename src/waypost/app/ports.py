"""The port that the project's own files state. A framework's usual port is a guess, so it does not count."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable

from waypost.base import config
from waypost.base.errors import Refused
from waypost.base.files import read_text
from waypost.base.jsonlines import as_object
from waypost.base.project import FOLDER, Project

Source = tuple[str, Callable[[str], str]]
"""A file, and how to find the port in its text."""

_IN_A_COMMAND = r"(?:--port[ =]|\bPORT=|\brunserver (?:[\d.]+:)?|(?:--bind|-b)[ =][\d.]*:)(\d{2,5})\b"
_LOCAL_URL = r"(?i)(?:http://|(?<![\w/@]))(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]):(\d{2,5})\b"
_ANOTHER_SERVICE = r"(?i)postgres|mysql|mariadb|redis|mongo|database|\bdb\b|smtp|mail|rabbit|elastic|minio|waypost"


def configured_port(project: Project) -> tuple[int, str]:
    """The port and its file, or 0. The setting comes first, since it is the one that no agent can change."""
    if port := config.load(project)["app.port"]:
        return port, config.PATH
    personal = [(f"{FOLDER}/pages/run.md", _in_prose), *((name, _in_env) for name in (".env.local", ".env"))]
    return _first(project, [*personal, *_MANIFESTS])


def declared_port(project: Project) -> int:
    """From the manifests alone, which are the same for the whole team."""
    return _first(project, _MANIFESTS)[0]


def _first(project: Project, sources: Iterable[Source]) -> tuple[int, str]:
    for file, port_in in sources:
        if os.path.isfile(os.path.join(project.root, file)):
            try:
                port = int(port_in(read_text(project.confine(file), file)) or 0)
            except Refused:  # another file may still state it
                continue
            if 0 < port < 65_536:
                return port, file
    return 0, ""


def _found(pattern: str, text: str) -> str:
    return found[1] if (found := re.search(pattern, text, re.M)) else ""


def _in_prose(text: str) -> str:
    text = "\n".join(line for line in text.split("\n") if not re.search(_ANOTHER_SERVICE, line))
    return _found(_LOCAL_URL, text) or _found(_IN_A_COMMAND, text) or _found(r"(?i)\bport[ :*`]{1,6}(\d{2,5})\b", text)


def _in_env(text: str) -> str:
    names = "(?:APP_|SERVER_|HTTP_|WEB_|FLASK_RUN_|UVICORN_|VITE_)?PORT"
    return _found(rf"""^(?:export )?{names} ?= ?["']?(\d{{2,5}})\b""", text)


def _in_scripts(text: str) -> str:
    scripts = as_object(as_object(text).get("scripts"))
    serving = " ".join(str(scripts.get(name, "")) for name in ("dev", "start", "serve"))
    return _found(_IN_A_COMMAND, serving) or _found(r"(?<!\S)-p (\d{2,5})\b", serving)


def _in_compose(text: str) -> str:
    """What a service that is built here publishes. One that only names an image is a database or the like."""
    import yaml

    try:
        document = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return ""
    services = document.get("services") if isinstance(document, dict) else None
    for service in services.values() if isinstance(services, dict) else ():
        if isinstance(service, dict) and "build" in service and isinstance(service.get("ports"), list):
            for entry in service["ports"]:
                if isinstance(entry, dict) and isinstance(entry.get("published"), str):
                    entry = f"{entry['published']}:0"
                if isinstance(entry, str) and (port := _found(r"(?<![\d.])(\d{2,5})\}?:\d+(?:/tcp)?$", entry)):
                    return port
    return ""


_MANIFESTS: list[Source] = [
    ("package.json", _in_scripts),
    *((f"{stem}.{ending}", _in_compose) for stem in ("compose", "docker-compose") for ending in ("yaml", "yml")),
    ("Procfile", lambda text: _found(rf"^web:.*?{_IN_A_COMMAND}", text)),
    ("Makefile", lambda text: _found(rf"^(?:dev|run|serve|start):.*\n(?:\t.*\n)*?\t.*?{_IN_A_COMMAND}", text)),
    ("Dockerfile", lambda text: _found(r"(?i)^EXPOSE (\d{2,5})\b", text)),
]
