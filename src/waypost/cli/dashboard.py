"""`waypost ui`."""

from __future__ import annotations

from waypost.base.result import Result
from waypost.cli.services import Stopped
from waypost.operations.app import COLLECTOR_PORT
from waypost.operations.spec import ANYONE, Call, operation


@operation(callers=ANYONE)
def ui(call: Call, *, port: int = COLLECTOR_PORT, no_open: bool = False, read_only: bool = False) -> Result:
    """Open the dashboard: what agents are doing, and what waits for you.

    It serves on loopback until it is stopped. The first line printed is its address, with the session's token.

    Args:
        port: where to listen; 0 takes any that is free
        no_open: do not open a browser
        read_only: show everything, and change nothing

    Example: waypost ui --port 5050 --no-open
    """
    from waypost.dashboard.serving import serve

    serve(call, port, opens_a_browser=not no_open, read_only=read_only)
    return Stopped()
