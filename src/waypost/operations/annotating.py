"""One file, as an editor shows it."""

from __future__ import annotations

import os

from waypost.base.errors import Refused
from waypost.base.result import Result
from waypost.operations.spec import ANYONE, Call, Text, operation


@operation(callers=ANYONE, read_only=True)
def annotate(call: Call, path: str, *, text: Text | None = None, limit: int = 50) -> Result:
    """Show a file's memories on their lines, and the guardrails that its changes break.

    Args:
        path: the file
        text: its unsaved content
        limit: how many of the memories that apply through a folder or a glob

    Example: waypost annotate src/upload.py
    """
    from waypost.guard.annotating import annotated

    real = call.project.confine(os.path.join(call.cwd, path))
    if os.path.isdir(real) or (text is None and not os.path.exists(real)):
        raise Refused(f"{path[:200]} is not a file. For a folder, use `waypost recall --path`.")
    return annotated(call.project, call.project.relative(real) or path, text, limit)
