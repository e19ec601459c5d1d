"""Scanning the project's files."""

from __future__ import annotations

from waypost.base.result import Result
from waypost.operations.spec import ANYONE, Call, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


@operation(callers=ANYONE, read_only=True)
def guard(call: Call, path: Sequence[str] = (), *, limit: int = 200) -> Result:
    """Scan for secrets and database anti-patterns.

    A secret is critical and gives exit status 1; its value is never shown or sent anywhere. `waypost-ignore` on a line
    or the one above, or `waypost-ignore-file` in the first five, suppresses a finding.

    Args:
        path: only these files, folders or globs
        limit: how many findings

    Example: waypost guard src config
    """
    from waypost.guard.scanning import scan

    return scan(call.project, call.cwd, path, limit)
