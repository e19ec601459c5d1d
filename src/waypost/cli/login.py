"""`waypost login`, which may have to show a code and wait."""

from __future__ import annotations

import sys

from waypost.base.result import Result
from waypost.operations.spec import PERSON, Call, Text, operation


@operation(callers=PERSON, reaches_out=True)
def login(call: Call, url: str | None = None, *, project: str | None = None, key: Text | None = None) -> Result:
    """Log this clone in to a team server. Without a key, it shows a code for an admin to approve.

    Args:
        url: the server (default: the one in the settings)
        project: the project's name there (default: the one in the settings)
        key: a key that you were given

    Example: waypost login https://waypost.example.com --project shop
    """
    from waypost.team.login import log_in

    return log_in(call.project, url or "", project or "", (key or "").strip().partition("\n")[0], _show)


def _show(code: str, page: str) -> None:
    ways = f"Ask an admin to run `waypost team approve {code}`, or to enter it at {page}"
    print(f"Your code is {code}\n{ways}\nWaiting for up to 15 minutes ...", file=sys.stderr, flush=True)
