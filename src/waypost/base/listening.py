"""A socket on loopback, for a server that the user starts."""

from __future__ import annotations

import os
import socket

from waypost.base.errors import Refused

LOOPBACK = "127.0.0.1"


def listen_on_loopback(port: int) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno or 0) if isinstance(error, OSError) else "it must be from 0 to 65535"
        raise Refused(f"port {port} cannot be used: {cause}. Choose another with --port.") from None
    # asyncio does this only for sockets of its own making. Without it, each reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
