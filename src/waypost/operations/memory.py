"""Keeping and finding what the team knows."""

from __future__ import annotations

from waypost.base.errors import Refused, unknown
from waypost.base.result import Listing, Result
from waypost.operations.spec import ANYONE, Call, FileText, Words, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


@operation(callers=ANYONE)
def remember(
    call: Call,
    text: Words = "",
    *,
    kind: str = "",
    path: Sequence[str] = (),
    level: str = "",
    from_: FileText | None = None,
) -> Result:
    """Keep a claim as a file in git. From an agent, it waits for review.

    Args:
        text: one claim, in a sentence or two
        kind: decision, convention (the default), gotcha, failed-approach, invariant, architecture, guardrail, procedure
        path: a file, folder or glob that it applies to
        level: for a guardrail: never, ask-first or always
        from_: many claims, as JSON lines of {"text", "kind", "paths"}

    Example: waypost remember "Money is Decimal, never float" --path src/billing
    """
    from waypost.memory import intake

    if from_ is None:
        claim = intake.one_claim(call.project, call.caller, call.cwd, text, kind, path, level)
        return intake.keep(call.project, call.caller, [claim])[0]
    if text or kind or path or level:
        raise Refused("--from takes everything from the file. Give either a claim or --from.")
    return Listing(intake.keep(call.project, call.caller, intake.claims_from(call.project, call.caller, from_)))


@operation(callers=ANYONE)
def propose(call: Call, text: Words, *, kind: str = "", path: Sequence[str] = ()) -> Result:
    """Suggest a lasting fact about this project, for a person to review.

    Propose only what the code does not show, such as a reason, a trap or a failed approach.

    Args:
        text: one claim, in a sentence or two
        kind: decision, convention (the default), gotcha, failed-approach, invariant, architecture, guardrail, procedure
        path: a file, folder or glob that it applies to

    Example: waypost propose "The sandbox API drops every tenth request" --kind gotcha
    """
    from waypost.memory import intake

    claim = intake.one_claim(call.project, call.caller, call.cwd, text, kind, path, "")
    return intake.propose(call.project, [claim])[0]


@operation(callers=ANYONE, read_only=True)
def recall(call: Call, query: Words = "", *, path: str | None = None, limit: int = 5) -> Result:
    """Find what the team knows about a topic or a file.

    Args:
        query: keywords or a question
        path: only what applies to this file or folder
        limit: how many memories

    Example: waypost recall retry policy --path src/billing
    """
    from waypost.memory.recall import recalled

    return recalled(call.project, call.cwd, query, path, limit)


@operation(callers=ANYONE, read_only=True)
def list_(call: Call, *, kind: str | None = None, limit: int = 50) -> Result:
    """List the accepted memories.

    Args:
        kind: only this kind
        limit: how many memories

    Example: waypost memory list --kind guardrail
    """
    from waypost.memory.claim import KINDS
    from waypost.memory.library import Library

    if kind is not None and kind.lower() not in KINDS:
        raise unknown("kind", kind, KINDS)
    library = Library(call.project)
    found = library.listed(kind and kind.lower(), limit)
    return Listing(found.memories, found.omitted, library.warnings())


@operation(callers=ANYONE, read_only=True)
def show(call: Call, id: str) -> Result:
    """Show one memory.

    Args:
        id: the memory's id, or the start of it

    Example: waypost memory show 3fa9c1
    """
    from waypost.memory.library import Library

    return Library(call.project).get(id)
