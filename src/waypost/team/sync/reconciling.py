"""Deciding what one copy has to add to the team's item. No clock takes part.

A checkout can show any version of the past, so differing from the team is not yet an edit. A copy is an edit only if
it has had its present content more often than the team's history has: once for new text, twice for a revert.
"""

from __future__ import annotations

from collections import Counter

from waypost.memory.synced.item import Item, digest_of, is_same
from waypost.team.sync.copies import Copy
from waypost.team.sync.merging import Clash, distance, merged


def contribution(copy: Copy, item: Item | None) -> Item | None:
    """The item as it should become, or None if the team has all that the copy has. It raises `Clash`."""
    if item is None:
        return imposed(copy, None)
    if all(each == item.content for each in (*copy.committed, copy.content)):
        return None  # as for nearly every copy
    if is_same(copy.content, item.content):
        return _extended(copy, item, item.content)
    if not _is_an_edit(copy, item):
        return None
    return _extended(copy, item, _combined(_base(copy, item), copy, item))


def imposed(copy: Copy, item: Item | None) -> Item | None:
    """The item with the copy's content, whatever the team has done meanwhile."""
    return _extended(copy, item, copy.content)


def _is_an_edit(copy: Copy, item: Item) -> bool:
    if copy.is_meant:
        return True
    if not copy.is_committed and any(each.content == copy.content and each.is_in(item.history) for each in copy.held):
        return False
    return [*map(digest_of, copy.lineage)].count(copy.digest) > item.history.count(copy.digest)


def _base(copy: Copy, item: Item) -> str | None:
    """The version that the edit started from, among those that the team has had."""
    if copy.is_meant and copy.held and copy.held[-1].is_in(item.history):
        return copy.held[-1].content
    held = [each.content for each in reversed(copy.held) if each.is_in(item.history)]
    committed = [content for content, is_new in _told_apart(copy.lineage[:-1], item.history) if not is_new]
    candidates = [each for each in held if not copy.is_committed or each != copy.content] + committed[-1:]
    if not candidates:
        raise Clash
    if copy.content is None:
        return candidates[0]
    # What was held may have been stashed or left on another branch since, and then the commit is nearer.
    return min(candidates, key=lambda each: distance(each, copy.content))


def _combined(base: str | None, copy: Copy, item: Item) -> str | None:
    if is_same(base, item.content):
        return copy.content
    if is_same(base, copy.content):
        return item.content
    if base is None or copy.content is None or item.content is None:
        raise Clash
    return merged(base, copy.content, item.content, by_line=copy.key.startswith("page/"))


def _extended(copy: Copy, item: Item | None, content: str | None) -> Item | None:
    """The copy's whole lineage joins the history, so that no earlier commit can later pass for an edit."""
    history = item.history if item else []
    added = [digest_of(each) for each, is_new in _told_apart(copy.lineage, history) if is_new]
    digest = digest_of(content)
    if item and digest != item.digest and added[-1:] != [digest]:
        added.append(digest)
    file = item.file if item and digest == item.digest else copy.file
    return Item(copy.key, file, history + added, content) if added else None


def _told_apart(lineage: list[str | None], history: list[str]) -> list[tuple[str | None, bool]]:
    """Each version, and whether the history lacks it."""
    left = Counter(history)
    found = []
    for content in lineage:
        left[digest := digest_of(content)] -= 1
        found.append((content, left[digest] < 0))
    return found
