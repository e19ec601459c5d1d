"""One proxied server: how to reach it, and the text that a person trusts."""

from __future__ import annotations

import os
import re
import shlex
from typing import Any
from urllib.parse import urlsplit

from waypost.base.errors import Refused, unknown
from waypost.base.record import Record
from waypost.base.redact import MASK

DEFAULT_TIMEOUT = 60
_TO_START, _LONGEST_TIMEOUT = 30, 86_400
_LONGEST_NAME, _SHORTEST_SECRET = 24, 6
_KEYS = {"command": list, "url": str, "env": list, "bearer": str, "headers": dict, "timeout": int}
_TYPE_NAMES = {list: "a list of texts", str: "text in quotes", dict: "a table of texts", int: "a whole number"}
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Entry(Record):
    name: str
    command: list[str] = []
    url: str = ""
    env: list[str] = []
    """The variables that a command is given."""
    bearer: str = ""
    """The variable that holds a URL's token."""
    headers: dict[str, str] = {}
    """For each header, the variable that holds its value."""
    timeout: int = DEFAULT_TIMEOUT

    @property
    def target(self) -> str:
        return shlex.join(self.command or [self.url])

    @property
    def start_timeout(self) -> int:
        """A short limit on calls must still leave time to start."""
        return max(self.timeout, _TO_START)

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [*self.env, self.bearer, *self.headers.values()])))

    @property
    def trusted_as(self) -> str:
        """Everything that decides what runs and what it is told."""
        given = [f"${name}" for name in self.env] + [f"${self.bearer} as its bearer token"] * bool(self.bearer)
        given += [f"${variable} as the header {header}" for header, variable in self.headers.items()]
        return f"MCP server {self.name}: {self.target}" + f"\nwhich gets {', '.join(given)}" * bool(given)

    def values(self) -> dict[str, str]:
        for name in self.variables:
            if name not in os.environ:
                raise Refused(f"the server '{self.name}' needs the variable {name}. Set it where Waypost is started.")
        return {name: os.environ[name] for name in self.variables}

    def masked(self, text: str) -> str:
        """The redactor knows a secret by its shape or its name, and these may have neither."""
        for value in sorted((os.environ.get(name, "").strip() for name in self.variables), key=len, reverse=True):
            text = text.replace(value, MASK) if len(value) >= _SHORTEST_SECRET else text
        return text


def checked(name: str, stated: dict[str, Any]) -> Entry:
    """No message quotes a value, which could be a secret in the wrong place."""
    if len(name) > _LONGEST_NAME or not re.fullmatch(r"[a-z0-9]+([_-][a-z0-9]+)*", name):
        raise Refused(f"a server's name is up to {_LONGEST_NAME} letters and digits, with single - or _ between them.")
    for key, value in stated.items():
        _check_type(key, value)
    entry = Entry(name, **stated)
    if bool(entry.command) == bool(entry.url) or entry.command[:1] == [""]:
        raise Refused("give either a command or a URL.")
    if (entry.url and entry.env) or (entry.command and (entry.bearer or entry.headers)):
        raise Refused("`env` is for a command, and `bearer` and headers are for a URL.")
    if not all(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", each) for each in [*entry.variables, *entry.headers.values()]):
        raise Refused("give only the name of an environment variable. Its value is read when the server starts.")
    if not all(re.fullmatch(r"[A-Za-z0-9_-]+", header) for header in entry.headers):
        raise Refused("a header's name has only letters, digits, - and _.")
    if not 0 < entry.timeout <= _LONGEST_TIMEOUT:
        raise Refused(f"the timeout must be from 1 to {_LONGEST_TIMEOUT:,} seconds.")
    if entry.url:
        _check_url(entry)
    return entry


def _check_type(key: str, value: Any) -> None:
    if key not in _KEYS:
        raise unknown("key", key, _KEYS)
    texts = [*value.values()] if isinstance(value, dict) else value if isinstance(value, list) else [str(value)]
    if type(value) is not _KEYS[key] or not all(isinstance(text, str) for text in texts):
        raise Refused(f"`{key}` must be {_TYPE_NAMES[_KEYS[key]]}.")
    if not all(text.isprintable() for text in texts):  # `trust` could not show it as it is
        raise Refused(f"`{key}` holds a line break or an invisible character. Remove it.")


def _check_url(entry: Entry) -> None:
    try:
        url = urlsplit(entry.url)
        is_sound = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        is_sound = False
    if not is_sound:
        raise Refused("the URL must be http:// or https://, with a host and a valid port.")
    if "@" in url.netloc:
        raise Refused("the URL holds a login. Name a variable with --bearer or --header.")
    if entry.variables and url.scheme == "http" and url.hostname not in _LOOPBACK:
        raise Refused("a token would cross the network unencrypted. Use an https:// URL.")
