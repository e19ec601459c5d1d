"""The files in which a word stands. Git searches, since a hook must not wait for the code index."""

from __future__ import annotations

import re

from waypost.base.git import about_files
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.code.sources import UNSETTLED, read_source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

Holders = dict[str, list[str]]

_MOST_REREAD, _MOST_WORDS = 50, 5_000


class _Searched(Record):
    versions: dict[str, int] = {}
    holders: Holders = {}


_LAST: dict[str, _Searched] = {}


def search(project: Project, words: Collection[str], where: str, files: Collection[str]) -> Holders:
    asked = {word: about_files(project, "grep", "-IlzwF", "-e", word, where, "--") for word in words}
    found = {word: (path.removeprefix(f"{where}:") for path in answer()) for word, answer in asked.items()}
    return {word: sorted(path for path in paths if path in files) for word, paths in found.items()}


def known_holders(project: Project, versions: dict[str, int]) -> Holders:
    """What this process has found before, corrected for the files that have changed. The caller adds to it."""
    last = _LAST.get(project.root, _Searched())
    changed = {path for path, version in versions.items() if not last.versions.get(path) == version != UNSETTLED}
    holders: Holders = {}
    if 0 < len(last.holders) < _MOST_WORDS and len(changed) <= _MOST_REREAD:
        sources = {path: read_source(project.root, path) for path in changed}
        if not any(each.skipped for each in sources.values()):
            for word, paths in list(last.holders.items()):
                kept = (path for path in paths if path in versions and path not in changed)
                holders[word] = sorted([*kept, *(path for path in changed if _has(sources[path].text, word))])
    _LAST[project.root] = _Searched(versions, holders)
    return holders


def _has(text: str, word: str) -> bool:
    return word in text and bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text, re.ASCII))
