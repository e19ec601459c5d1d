"""Changing files, for agents without good edit tools."""

from __future__ import annotations

from waypost.base.budget import paged
from waypost.base.errors import Refused
from waypost.base.result import Listing, Result
from waypost.operations.spec import ANYONE, Call, Text, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from contextlib import AbstractContextManager

    from waypost.edit.transaction import Transaction


@operation(callers=ANYONE)
def patch(
    call: Call,
    file: Text,
    mode: str = "",
    *,
    anchor: str = "",
    symbol: str = "",
    text: Text | None = None,
    line: int = 0,
    preview: bool = False,
) -> Result:
    """Insert, replace or delete text at an anchor or a symbol, and show the diff.

    The anchor must be in the file exactly once. A near match is shown, and never applied.

    Args:
        file: a path; or alone, whole patches as JSON or as file|mode|anchor|text lines
        mode: before or after (these add whole lines), replace or delete
        anchor: the exact text to find
        symbol: a definition, such as Cart.total; with an anchor, where to look for it
        text: the new text
        line: which of several matches, by its line
        preview: show the diff and write nothing

    Example: waypost patch cart.py replace --anchor "RETRIES = 3" --text "RETRIES = 5"
    """
    from waypost.edit.patches import Patch, parse_patches
    from waypost.edit.patching import apply_patches

    is_alone = not (mode or anchor or symbol or line) and text is None
    patches = parse_patches(file) if is_alone else [Patch(file, mode, anchor, symbol, text, line)]
    with _editing(call, preview) as transaction:
        return apply_patches(transaction, call.cwd, patches)


@operation(callers=ANYONE)
def rename(
    call: Call, symbol: str, new: str, *, also: Sequence[str] = (), limit: int = 20, preview: bool = False
) -> Result:
    """Rename a definition and its references, in all files or none.

    Places that it cannot be sure of are listed, and left as they are.

    Args:
        symbol: such as total, Cart.total or cart.py:total
        new: the new name
        also: rename the unsure places in this folder, file or file:line too; . means all
        limit: how many of the places left to list
        preview: show the diff and write nothing

    Example: waypost rename Cart.total gross --preview
    """
    from waypost.edit.renaming.rewriting import rename

    with _editing(call, preview) as transaction:
        return rename(transaction, call.cwd, symbol, new, also=also, limit=limit, progress=call.progress)


@operation(callers=ANYONE)
def mv(call: Call, source: str, destination: str, *, preview: bool = False) -> Result:
    """Move a file or a folder. It never overwrites, and does not rewrite imports.

    Args:
        source: a file or a folder
        destination: its new path, or a folder to move it into
        preview: list what would move, and write nothing

    Example: waypost mv cart.py shop/cart.py
    """
    from waypost.edit.moving import move

    with _editing(call, preview) as transaction:
        return move(transaction, call.cwd, source, destination)


@operation(callers=ANYONE)
def rm(call: Call, paths: Sequence[str], *, preview: bool = False) -> Result:
    """Move files or folders to the trash, from which `undo` brings them back.

    Args:
        paths: files and folders
        preview: list what would go, and write nothing

    Example: waypost rm old_cart.py
    """
    from waypost.edit.moving import remove

    with _editing(call, preview) as transaction:
        return remove(transaction, call.cwd, paths)


@operation(callers=ANYONE)
def undo(call: Call, step: int = 0, *, list_: bool = False, limit: int = 20, preview: bool = False) -> Result:
    """Take back the latest edit, unless its files have changed since.

    Args:
        step: the number of another edit, or of an undo to take back
        list_: list the edits and change nothing
        limit: how many edits to list
        preview: show the diff and write nothing

    Example: waypost undo
    """
    from waypost.edit.undoing import undo

    if list_ and step:
        raise Refused("give a number or --list, not both.")
    with _editing(call, preview) as transaction:
        if not list_:
            return undo(transaction, step)
        steps = transaction.history.steps()
        return Listing(*paged(steps, 0, limit), transaction.warnings)


@operation(callers=ANYONE)
def save(call: Call, name: str = "", *, path: Sequence[str] = ()) -> Result:
    """Keep a copy of the working tree, without its ignored and secret files.

    Args:
        name: what to call it; by default, the time
        path: only this file, folder or glob

    Example: waypost snapshot save before-tax
    """
    from waypost.edit.snapshots import save

    with _editing(call) as transaction:
        return save(transaction, call.cwd, name, path)


@operation(callers=ANYONE)
def restore(
    call: Call, name: str = "", *, path: Sequence[str] = (), force: bool = False, preview: bool = False
) -> Result:
    """Put the files back as a snapshot has them, unless that would destroy later work.

    Args:
        name: the snapshot; by default, the newest
        path: only this file or folder
        force: also replace what was changed outside Waypost; `undo` brings it back
        preview: show the diff and write nothing

    Example: waypost snapshot restore before-tax
    """
    from waypost.edit.snapshots import restore

    with _editing(call, preview) as transaction:
        return restore(transaction, call.cwd, name, path, force=force)


@operation(callers=ANYONE, read_only=True)
def list_(call: Call) -> Result:
    """List this worktree's snapshots, the newest first.

    Example: waypost snapshot list
    """
    from waypost.edit.snapshots import snapshots

    return Listing(list(snapshots(call.project).values()))


def _editing(call: Call, preview: bool = False) -> AbstractContextManager[Transaction]:
    from waypost.edit.transaction import editing
    from waypost.swarm.overlap import warnings_for

    return editing(call.project, call.caller, warnings_for, preview=preview)


@operation(callers=ANYONE, read_only=True)
def diff(call: Call, path: Sequence[str] = (), *, staged: bool = False, budget: int = 5000) -> Result:
    """Show the uncommitted changes, new files too, within a size and with secrets removed.

    Args:
        path: only this file, folder or glob
        staged: only what is staged
        budget: how many characters, from 500

    Example: waypost diff src --budget 2000
    """
    from waypost.edit.uncommitted import uncommitted

    return uncommitted(call.project, call.cwd, path, max(budget, 500), staged=staged)
