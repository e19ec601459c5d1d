"""`waypost lsp`."""

from __future__ import annotations

import os

from waypost.base.caller import editor_caller
from waypost.base.errors import Refused
from waypost.base.result import Result
from waypost.cli.services import Stopped
from waypost.operations.spec import ANYONE, Call, operation


@operation(callers=ANYONE, checks_config=False)
def lsp(call: Call, *, stdio: bool = False) -> Result:
    """Serve the Language Server Protocol to an editor, on standard input and output.

    It shows memories and broken guardrails on the code. What you remember or confirm there waits for review, unless
    the editor sets WAYPOST_CALLER=person.

    Args:
        stdio: changes nothing; some editors pass it

    Example: waypost lsp
    """
    if os.isatty(0):
        raise Refused("an editor starts this command. At a terminal, `waypost annotate FILE` shows the same.")
    from waypost.lsp.server import serve

    serve(editor_caller())
    return Stopped()
