"""The commands that a coding client starts."""

from __future__ import annotations

import gc
from functools import partial

from waypost.base.errors import Refused
from waypost.base.result import Result
from waypost.cli.services import Stopped
from waypost.operations.spec import ANYONE, Call, operation


@operation(callers=ANYONE, checks_config=False)
def mcp(call: Call, *, http: bool = False, port: int = 0) -> Result:
    """Serve the Model Context Protocol on standard input and output, or on loopback.

    Args:
        http: serve on loopback, and print the address and its token
        port: with --http, where to listen; by default, any port that is free

    Example: waypost mcp --http --port 4848
    """
    if port and not http:
        raise Refused("--port goes with --http.")
    gc.disable()  # what the SDK's import makes is kept to the end, so looking through it only delays the start
    if http:
        from waypost.mcp.http import serve_http
    from waypost.mcp.server import serve

    gc.freeze()
    gc.enable()
    (partial(serve_http, port) if http else serve)()
    return Stopped()


@operation(callers=ANYONE, checks_config=False)
def hook(call: Call, client: str, event: str) -> Result:
    """Take one event from a coding client, as JSON on standard input. `init` sets this up.

    Args:
        client: such as claude or codex
        event: the client's own name for it

    Example: waypost hook claude PostToolUse
    """
    from waypost.hooks.entry import run_hook

    run_hook([client, event])
