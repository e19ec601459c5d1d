"""Reaching a server, by starting its command or at its URL. Nothing here happens without trust."""

from __future__ import annotations

import logging
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Thread
from typing import Any

import httpx2
import mcp_types as types
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from waypost import __version__
from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE
from waypost.base.project import Project
from waypost.base.trust import is_trusted
from waypost.proxies import CHAINED
from waypost.proxies.entry import Entry

# On Windows the SDK puts the server in a job object, which ends with Waypost.
_TETHER = [] if os.name == "nt" else [sys.executable, "-I", "-S", os.path.join(os.path.dirname(__file__), "tether.py")]
_MOST_KEPT, _LARGEST_EVENT = 1 << 14, 64 * MEGABYTE

# Without a handler, each banner that a server prints would put a traceback on the terminal.
for _name in ("mcp.client", "client"):
    logging.getLogger(_name).addHandler(logging.NullHandler())


class Signs:
    """What a server shows outside the protocol: the end of its standard error, or a refusing HTTP status."""

    def __init__(self) -> None:
        self._kept = b""
        self._reader: Thread | None = None

    @property
    def has_exited(self) -> bool:
        return bool(self._reader and not self._reader.is_alive())

    @property
    def text(self) -> str:
        return self._kept.decode(errors="replace")

    def follow(self, pipe: int) -> None:
        self._reader = Thread(target=self._read, args=[pipe], daemon=True)
        self._reader.start()

    async def note(self, reply: httpx2.Response) -> None:
        if reply.request.method == "POST":
            self._kept = f"HTTP {reply.status_code} {reply.reason_phrase}".encode() * reply.is_error

    def _read(self, pipe: int) -> None:
        with open(pipe, "rb", buffering=0) as stream:
            while piece := stream.read(_MOST_KEPT):
                self._kept = (self._kept + piece)[-_MOST_KEPT:]


def require_trust(project: Project, entry: Entry) -> None:
    if not is_trusted(project, entry.trusted_as):
        raise Refused(f"the server '{entry.name}' is not trusted on this machine. A person must run `waypost trust`.")


def client_for(project: Project, entry: Entry, signs: Signs) -> Client:
    require_trust(project, entry)
    values = entry.values()
    transport = _over_http(entry, values, signs) if entry.url else _over_stdio(project, entry, values, signs)
    waypost = types.Implementation(name="waypost", version=__version__)
    # With no callbacks, the server is offered no forms, sampling or roots, and so cannot reach the user.
    return Client(transport, client_info=waypost, validate_tool_results=False, cache=None)


@asynccontextmanager
async def _over_stdio(project: Project, entry: Entry, values: dict[str, str], signs: Signs) -> AsyncIterator[Any]:
    program, *words = [*_TETHER, *entry.command]
    server = StdioServerParameters(command=program, args=words, env=values | {CHAINED: "1"}, cwd=project.root)
    reading, writing = os.pipe()
    signs.follow(reading)
    with open(writing, "w", encoding="utf-8") as errors:
        async with stdio_client(server, errors) as streams:
            errors.close()  # now the pipe ends when the server does
            yield streams


@asynccontextmanager
async def _over_http(entry: Entry, values: dict[str, str], signs: Signs) -> AsyncIterator[Any]:
    """The caller sets the time limits. The SDK follows no redirect to another origin, so the headers stay here."""
    async with (
        httpx2.AsyncClient(
            headers=_headers(entry, values), timeout=None, event_hooks={"response": [signs.note]}
        ) as web,
        streamable_http_client(
            entry.url, http_client=web, max_sse_event_size=_LARGEST_EVENT, keep_open_on_network_error=True
        ) as streams,
    ):
        yield streams


def _headers(entry: Entry, values: dict[str, str]) -> dict[str, str]:
    for name, value in values.items():
        if not (value.strip() and value.isascii() and value.strip().isprintable()):
            raise Refused(f"the variable {name} is empty, or holds what a header cannot. Check its value.")
    headers = {header: values[name].strip() for header, name in entry.headers.items()}
    return headers | ({"Authorization": f"Bearer {values[entry.bearer].strip()}"} if entry.bearer else {})
