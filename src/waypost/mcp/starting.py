"""The arguments of `waypost mcp`."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from waypost.base.errors import Refused


def start(words: list[str]) -> int:
    if not words:
        with _uncollected():
            from waypost.mcp.server import serve

        return serve()
    rest = [part for word in words if word not in ("--http", "--json") for part in word.split("=")] or ["--port", "0"]
    if "--http" not in words or len(rest) != 2 or rest[0] != "--port" or not rest[1].isdecimal() or len(rest[1]) > 5:
        raise Refused("`waypost mcp` takes either no arguments, or --http and optionally --port N.")
    with _uncollected():
        from waypost.mcp.http import serve_http

    return serve_http(int(rest[1]))


@contextmanager
def _uncollected() -> Iterator[None]:
    """What importing the SDK makes is kept to the end, so looking through it for garbage only delays the start."""
    gc.disable()
    yield
    gc.freeze()
    gc.enable()
