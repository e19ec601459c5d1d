"""Fitting text into a number of characters, and saying what did not fit."""

from __future__ import annotations

from waypost.base.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import TypeVar

    Item = TypeVar("Item")

MOST_RESULTS = 100_000
_SHORTEST_USEFUL_CUT = 80


def clamp(limit: int) -> int:
    return max(1, min(limit, MOST_RESULTS))


def paged(items: Sequence[Item], offset: int, limit: int) -> tuple[list[Item], int]:
    """One page, and how many come after it."""
    end = max(offset, 0) + clamp(limit)
    return list(items[max(offset, 0) : end]), max(len(items) - end, 0)


def clip(text: str, size: int) -> str:
    """Cut the middle out: requests and error output both say the most at their ends."""
    if len(text) <= size:
        return text
    kept = max(size - len(f" [{len(text)} characters cut] "), 0)
    tail = kept // 3
    return f"{text[: kept - tail]} [{len(text) - kept} characters cut] {text[len(text) - tail :]}"[:size]


def one_line(text: str, size: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= size else line[: size - 1] + "…"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def first_few(names: Iterable[str], most: int = 5) -> str:
    """As "a, b and 3 more"."""
    every = list(names)
    shown = ", ".join(one_line(name, 200) for name in every[:most])
    return shown + f" and {len(every) - most:,} more" * (len(every) > most)


class Section(Record):
    """A titled list that gives up its least wanted items first."""

    title: str
    items: list[str]
    share: int
    """Characters that this section may always use."""
    rest: str = ""
    """How to get what was left out."""
    claim: int = 0
    """Sections with a claim divide the spare room, the highest claim first."""
    wanted: list[int] = []
    """Item positions, the most wanted first. By default, the order of the items."""
    omitted: int = 0
    most: int = 1 << 30
    """Characters past which it takes no more of the spare room."""

    def render(self, room: int) -> str:
        whole = "\n".join([self.title, *self.items])
        if len(whole) <= room and not self.omitted:
            return whole
        room -= len(self.title) + len(self._note(len(self.items) + self.omitted)) + 1
        kept: dict[int, str] = {}
        for position in self.wanted or range(len(self.items)):
            item = self.items[position]
            if len(item) >= room and (kept or room < _SHORTEST_USEFUL_CUT):
                break
            kept[position] = clip(item, room - 1)
            room -= len(kept[position]) + 1
        left_out = len(self.items) - len(kept) + self.omitted
        return "\n".join([self.title, *(kept[at] for at in sorted(kept)), *([self._note(left_out)] * bool(left_out))])

    def _note(self, left_out: int) -> str:
        return f"({left_out:,} more left out{': ' if self.rest else ''}{self.rest})"


def fit(sections: list[Section], limit: int) -> str:
    """Join the sections within the limit, which must cover the sum of their shares."""
    sections = [section for section in sections if section.items]
    texts = [section.render(section.share) for section in sections]
    for at in sorted(range(len(sections)), key=lambda at: -sections[at].claim):
        if sections[at].claim:
            spare = limit - sum(len(text) + 1 for text in texts)
            texts[at] = sections[at].render(max(min(len(texts[at]) + spare, sections[at].most), sections[at].share))
    return "\n".join(texts)
