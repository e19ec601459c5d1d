"""The arguments of `waypost mcp`."""

from __future__ import annotations

from waypost.base.errors import Refused


def start(words: list[str]) -> int:
    if not words:
        from waypost.mcp.server import serve

        return serve()
    rest = [part for word in words if word not in ("--http", "--json") for part in word.split("=")] or ["--port", "0"]
    if "--http" not in words or len(rest) != 2 or rest[0] != "--port" or not rest[1].isdecimal() or len(rest[1]) > 5:
        raise Refused("`waypost mcp` takes either no arguments, or --http and optionally --port N.")
    from waypost.mcp.http import serve_http

    return serve_http(int(rest[1]))
