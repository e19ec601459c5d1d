"""Taking an edit back. An undo is itself an edit, so it can be taken back too."""

from __future__ import annotations

from waypost.base.budget import first_few
from waypost.base.errors import Refused
from waypost.edit.entries import is_same, read_entries
from waypost.edit.history import Step
from waypost.edit.moving import moves_between
from waypost.edit.outcome import Edited
from waypost.edit.places import check_confined
from waypost.edit.transaction import Transaction


def undo(transaction: Transaction, number: int) -> Edited:
    """Without a number, the latest edit that still stands."""
    if transaction.warnings and not number:  # the latest edit was cut short, and is the one that the caller means
        return transaction.commit("undo", {}, {})
    step = _chosen(transaction.history.steps(), number)
    before, after = transaction.history.files(step.number)
    check_confined(transaction.project, before)
    now = read_entries(transaction.project, list(before))
    changed = [path for path in now if not (is_same(now[path], after[path]) or is_same(now[path], before[path]))]
    if changed:
        raise Refused(
            f"{first_few(sorted(changed))} changed after edit {step.number} ({step.title}), and undo would destroy "
            "that work. Take the later change back first, or use `waypost patch`."
        )
    title = f"undo of edit {step.number}" if step.undoes else f"undo of {step.title}"
    return transaction.commit(title, now, before, moves=moves_between(now, before), undoes=step.number)


def _chosen(steps: list[Step], number: int) -> Step:
    for step in steps:
        if step.number == number and step.undone:
            raise Refused(f"edit {number} is already undone. `waypost undo --list` shows the history.")
        if step.number == number or not (number or step.undone or step.undoes):
            return step
    raise Refused(f"there is no edit {f'{number} ' * bool(number)}to undo. `waypost undo --list` shows the history.")
