"""The ways in which trackers write a ticket's id."""

from __future__ import annotations

from waypost.base.record import Record


class Shape(Record):
    """An id is its label and its core. Each pattern but `core` matches what stands before the core."""

    label: str
    core: str
    """`{keys}` stands for the project's keys."""
    in_text: str = ""
    in_branch: str = ""
    """Besides what `in_text` finds."""
    branch_label: str | None = ""
    """None for an id that no branch's name can hold."""


_NUMBER = r"[1-9]\d{0,9}"
_NEVER = "(?!)"
_LEADING = r"(?:^|(?<=/))(?!\d{4}-\d\d-\d\d)(?:issues?[-_]?)?"
"""The start of a part of a branch's name, unless a date stands there."""
_NAME = r"\.?\w[\w.-]{0,254}"
REPOSITORY = rf"{_NAME}(?:/{_NAME}){{1,20}}"
KEY = r"[A-Z][A-Z\d_]{0,19}"

KEYED = Shape("", rf"(?:{{keys}})-{_NUMBER}")
NUMBERED = Shape("#", _NUMBER, r"(?<![/&#])#|GH-", _LEADING)
IN_A_REPOSITORY = Shape("", rf"{REPOSITORY}#{_NUMBER}", r"(?<![\w./-])", branch_label=None)
WORK_ITEM = Shape("AB#", _NUMBER, r"AB#|(?<![/&#])#", rf"AB-?|{_LEADING}")
CLICKUP_TASK = Shape("CU-", r"[a-z\d]{5,12}", "CU-", branch_label="CU-")
STORY = Shape("sc-", _NUMBER, "sc-", "ch", "sc-")
ASANA_TASK = Shape("", r"[1-9]\d{11,19}", _NEVER, _LEADING)
CARD = Shape("", r"[a-z\d]{8}", _NEVER, "trello-", "trello-")
NOTION_PAGE = Shape("", r"[a-f\d]{32}", _NEVER, _LEADING)
ANY_WORD = Shape("", r"\w[\w.-]{0,99}", _NEVER)
