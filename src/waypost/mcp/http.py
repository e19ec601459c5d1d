"""`waypost mcp --http`: the same server on loopback, for whoever holds its token."""

from __future__ import annotations

import json
import os
import re
import secrets
import socket
from functools import partial
from typing import Any

from mcp.server.lowlevel import Server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from waypost.base.errors import Refused
from waypost.base.listening import LOOPBACK, listen, web_server
from waypost.mcp.server import serve

_TOKEN = "WAYPOST_MCP_TOKEN"
_SHORTEST_TOKEN = 32


def serve_http(port: int) -> int:
    token = os.environ.get(_TOKEN, "").strip() or secrets.token_urlsafe(32)
    if len(token) < _SHORTEST_TOKEN or not re.fullmatch(r"[\w.~+/=-]+", token, re.ASCII):
        raise Refused(f"{_TOKEN} must be {_SHORTEST_TOKEN} or more letters and digits. Unset it to get a random one.")
    os.environ[_TOKEN] = token  # which is how the redactor knows it
    listener = listen(port)
    print(json.dumps({"url": f"http://{LOOPBACK}:{listener.getsockname()[1]}/mcp", "token": token}), flush=True)
    # The agent may hold the token itself, so an answer to a form would prove nothing.
    return serve(partial(_listen, listener, token), puts_gates=False)


async def _listen(listener: socket.socket, token: str, server: Server[Any]) -> None:
    hosts = [f"{name}:{listener.getsockname()[1]}" for name in (LOOPBACK, "localhost")]
    only_ours = TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=[f"http://{host}" for host in hosts])
    app = _behind_token(server.streamable_http_app(transport_security=only_ours), token)
    await web_server(app, log_level="critical").serve([listener])


def _behind_token(app: ASGIApp, token: str) -> ASGIApp:
    """The SDK's own check is part of OAuth, and would send clients looking for an authorisation server."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not secrets.compare_digest(given.strip().encode(), token.encode()):
                advice = {"error": "send `Authorization: Bearer` with the token that `waypost mcp --http` printed."}
                return await JSONResponse(advice, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
        return await app(scope, receive, send)

    return guarded
