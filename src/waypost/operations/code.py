"""Finding things in the code."""

from __future__ import annotations

from waypost.base.result import Result
from waypost.operations.spec import ANYONE, Call, operation


@operation(callers=ANYONE)
def index(call: Call, *, skipped: bool = False, rebuild: bool = False) -> Result:
    """Bring the code index up to date, and say what it holds.

    Every query does this by itself, so it is only needed to pay for the first build in advance.

    Args:
        skipped: list the files that are left out, and why
        rebuild: start again from nothing

    Example: waypost index --skipped
    """
    from waypost.code.index.report import report

    return report(call.project, call.progress, list_skipped=skipped, rebuild=rebuild)
