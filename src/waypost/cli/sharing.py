"""`share start`, which serves until it is stopped."""

from __future__ import annotations

import json
import sys

from waypost.base.result import Result
from waypost.cli.services import Stopped
from waypost.operations.spec import PERSON, Call, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from waypost.team.share.state import Status


@operation(callers=PERSON, reaches_out=True)
def start(
    call: Call,
    *,
    host: str = "127.0.0.1",
    port: int = 0,
    page: Sequence[str] = (),
    memories: bool = False,
    allow_push: bool = False,
) -> Result:
    """Offer this project's pages and memories to whoever holds the token, until `waypost share stop`.

    The first line has the URL and the token. Beyond loopback the traffic is encrypted.

    Args:
        host: this machine's address on the LAN, or 0.0.0.0 for all of them (default 127.0.0.1)
        port: where to listen; by default, any port that is free
        page: offer only this page, and no memories
        memories: with --page, offer the memories too
        allow_push: let guests send proposals for you to review

    Example: waypost share start --host 192.168.1.20 --page design
    """
    from waypost.server.share.serving import serve
    from waypost.team.share.offering import Choice

    serve(call.project, host, port, Choice.of(page, memories), allow_push, _announce)
    return Stopped()


def _announce(status: Status, token: str, warnings: list[str]) -> None:
    print(json.dumps({"url": status.url, "token": token}), flush=True)
    lines = [f"Sharing {status.offered}{', read-only' * (not status.allow_push)}. Ctrl-C stops it."]
    lines += [f"warning: {each}" for each in warnings[:10]]
    lines += [f"({len(warnings) - 10:,} more are held back)"] * (len(warnings) > 10)
    lines.append(f"A guest runs: waypost share join {status.url} --token TOKEN")
    lines += ["Only this machine can join. For the LAN, give --host."] * status.url.startswith("http:")
    print("\n".join(lines), file=sys.stderr, flush=True)
