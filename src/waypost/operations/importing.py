"""Bringing in what other tools stored."""

from __future__ import annotations

from waypost.base.errors import Refused
from waypost.base.result import Result
from waypost.operations.spec import ANYONE, Call, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


@operation(callers=ANYONE)
def import_(call: Call, sources: Sequence[str] = (), *, dry_run: bool = False) -> Result:
    """Bring in what dmag, lex, AI Dimag or dmx stored in this project.

    Their folders are only read, and a second run adds only what is new. An agent may do a dry run only.

    Args:
        sources: dmag, lex, aidimag or dmx; by default, each that is here
        dry_run: show what would be imported

    Example: waypost import aidimag --dry-run
    """
    if not (dry_run or call.caller.is_person):
        raise Refused("only a person may import. Use --dry-run, or ask the user to run it at a terminal.")
    from waypost.importing.importer import import_stores
    from waypost.importing.tools import tools_named

    return import_stores(call.project, tools_named(call.project, sources, call.cwd), call.progress, dry_run=dry_run)
