"""One file's change, wherever it is judged: in a hook, in an edit, in the index or between commits."""

from __future__ import annotations

from waypost.base.record import Record


class Change(Record):
    path: str
    before: str | None
    """None for a new file. Texts have no BOM or carriage returns, and one that is not text is empty."""
    after: str | None
    """None for a deleted file."""
    old_path: str = ""
    """Set if it was renamed."""
