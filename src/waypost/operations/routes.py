"""The project's HTTP routes."""

from __future__ import annotations

from waypost.base.result import Result
from waypost.operations.spec import ANYONE, Call, Words, operation


@operation(callers=ANYONE, read_only=True)
def routes(call: Call, url: Words = "", *, all_: bool = False, limit: int = 200) -> Result:
    """List HTTP routes, each with its handler and its front-end callers.

    Args:
        url: a URL, a pattern or a fragment, with or without a method before it
        all_: also read tests and vendored code
        limit: how many routes

    Example: waypost routes GET /api/users/42
    """
    from waypost.code.index.access import ask
    from waypost.code.routes.listing import routes

    return ask(call.project, lambda index: routes(index, url, with_all=all_, limit=limit), call.progress)
