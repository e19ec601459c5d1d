"""Sockets and settings for the servers that a user starts."""

from __future__ import annotations

import errno
import os
import socket
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from waypost.base.errors import Refused

LOOPBACK = "127.0.0.1"


def listen(port: int, host: str = LOOPBACK) -> socket.socket:
    try:
        listener = socket.create_server((host, port))
    except (OSError, OverflowError) as error:
        if isinstance(error, OSError) and (error.errno == errno.EADDRNOTAVAIL or (error.errno or 0) < 0):
            raise Refused(f"{host[:80]} is not an IPv4 address of this machine. Choose another with --host.") from None
        cause = os.strerror(error.errno or 0) if isinstance(error, OSError) else "it must be from 0 to 65535"
        raise Refused(f"port {port} cannot be used: {cause}. Choose another with --port.") from None
    # asyncio does this only for sockets of its own making. Without it, each reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def web_server(app: ASGIApp, **settings: Any) -> uvicorn.Server:
    usual: dict[str, Any] = {"log_level": "error", "ws": "none", "proxy_headers": False, "timeout_graceful_shutdown": 1}
    return uvicorn.Server(uvicorn.Config(app, **usual | settings))
