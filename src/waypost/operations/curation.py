"""Looking after accepted memories. From an agent, each change waits for review."""

from __future__ import annotations

from waypost.base.result import Result
from waypost.operations.memory import changed
from waypost.operations.spec import ANYONE, Call, Words, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


@operation(callers=ANYONE, read_only=True)
def list_(
    call: Call, words: Words = "", *, kind: str = "", status: str = "", path: str = "", offset: int = 0, limit: int = 50
) -> Result:
    """List the accepted memories.

    Args:
        words: only those that have every one
        kind: only this kind
        status: only verified, unverified, recheck, stale or refuted; doubtful means recheck or stale
        path: only what applies to this file or folder
        offset: how many memories to pass over
        limit: how many memories

    Example: waypost memory list --kind guardrail
    """
    from waypost.memory.library import Library
    from waypost.memory.listing import listed
    from waypost.memory.recall import scope_of

    scope = path and scope_of(call.project, call.cwd, path)
    return listed(Library(call.project), words, kind, status, scope, offset, limit)


@operation(callers=ANYONE, read_only=True)
def health(call: Call, path: str = "", *, offset: int = 0, limit: int = 20) -> Result:
    """Count the memories of each status, by folder and over time.

    Args:
        path: the folder to look inside; by default, the root
        offset: how many folders to pass over
        limit: how many folders

    Example: waypost memory health src
    """
    from waypost.memory.health import health
    from waypost.memory.library import Library
    from waypost.memory.recall import scope_of

    return health(Library(call.project), scope_of(call.project, call.cwd, path) if path else ".", offset, limit)


@operation(callers=ANYONE, read_only=True)
def show(call: Call, id: str) -> Result:
    """Show one memory, with its evidence, its anchors and its history.

    Args:
        id: the memory's id, or the start of it

    Example: waypost memory show 3fa9c1
    """
    from waypost.memory.audit import detailed
    from waypost.memory.library import Library

    return detailed(Library(call.project), id)


@operation(callers=ANYONE)
def edit(call: Call, id: str, text: Words = "", *, kind: str = "", path: Sequence[str] = (), level: str = "") -> Result:
    """Replace a memory with a corrected one. The old one is kept as its history.

    Args:
        id: the memory's id, or the start of it
        text: the new claim
        kind: the new kind
        path: the new files, folders or globs
        level: a guardrail's new level

    Example: waypost memory edit 3fa9c1 "Uploads retry 5 times"
    """
    from waypost.memory import curation
    from waypost.memory.claim import checked_scopes

    paths = checked_scopes(call.project, path, call.cwd)
    return changed(call, curation.edit(call.project, call.caller, id, text, kind, paths, level))


@operation(callers=ANYONE)
def restore(call: Call, id: str) -> Result:
    """Bring back an earlier version of a memory.

    Args:
        id: that version's id, or the memory's own for the version before it

    Example: waypost memory restore 3fa9c1
    """
    from waypost.memory.curation import restore

    return changed(call, restore(call.project, call.caller, id))


@operation(callers=ANYONE)
def confirm(call: Call, id: str, why: Words = "") -> Result:
    """Say that a memory still holds, and anchor it to the code as it is now.

    Args:
        id: the memory's id, or the start of it
        why: for the reviewer, if an agent asks

    Example: waypost memory confirm 3fa9c1
    """
    return _request(call, "confirm", id, why)


@operation(callers=ANYONE)
def refute(call: Call, id: str, why: Words = "") -> Result:
    """Retire a memory as false. Recall still finds it, as a warning.

    Args:
        id: the memory's id, or the start of it
        why: what is true instead

    Example: waypost memory refute 3fa9c1 "the queue retries now"
    """
    return _request(call, "refute", id, why)


@operation(callers=ANYONE)
def pin(call: Call, id: str, *, off: bool = False) -> Result:
    """Keep a memory's confidence from fading with time. It can still go stale.

    Args:
        id: the memory's id, or the start of it
        off: let it fade again

    Example: waypost memory pin 3fa9c1
    """
    return _request(call, "unpin" if off else "pin", id, "")


@operation(callers=ANYONE)
def forget(call: Call, id: str, why: Words = "") -> Result:
    """Move a memory and its history to the trash.

    Args:
        id: the memory's id, or the start of it
        why: for the reviewer, if an agent asks

    Example: waypost memory forget 3fa9c1
    """
    return _request(call, "forget", id, why)


@operation(callers=ANYONE, read_only=True)
def related(call: Call, id: str, *, limit: int = 5) -> Result:
    """List the memories that one replaced, shares files with, or is like.

    Args:
        id: the memory's id, or the start of it
        limit: how many memories

    Example: waypost memory related 3fa9c1
    """
    from waypost.memory.audit import related
    from waypost.memory.library import Library

    return related(Library(call.project), id, limit)


@operation(callers=ANYONE, read_only=True)
def audit(call: Call, *, limit: int = 20) -> Result:
    """List the memories on the weakest ground, and the searches that found nothing.

    Args:
        limit: how many memories

    Example: waypost memory audit
    """
    from waypost.memory.audit import audit
    from waypost.memory.library import Library

    return audit(Library(call.project), limit)


def _request(call: Call, action: str, key: str, note: str) -> Result:
    from waypost.memory.curation import request

    return changed(call, request(call.project, call.caller, action, key, note))
