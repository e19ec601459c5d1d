"""Making the journal's old days and summaries smaller. Prompts, failures and checkpoints stay as they are."""

from __future__ import annotations

import time
from collections import Counter

from waypost.base import db
from waypost.base.budget import counted
from waypost.base.clock import DAY, stamp
from waypost.capture.topics import grouped
from waypost.clients.events import Event
from waypost.journal.store import Journal
from waypost.memory.likeness import terms_in

_OLD_DAY, _OLD_SUMMARY = 15 * DAY, 90 * DAY
"""Transcripts are read back for 14 days, and would bring a younger event in again."""
_ROUTINE = """
    WHERE at < ? AND (
        kind IN ('start', 'running', 'read', 'edit', 'said', 'shown', 'end', 'compact')
        OR kind IN ('ran', 'tool') AND NOT coalesce(rest ->> 'exit', 0) AND rest ->> '$.data.masked' IS NULL
    )
"""
_MOST_NAMED, _LONGEST_SUMMARY = 30, 1_000


def compact(journal: Journal, *, apply: bool) -> int:
    """How many entries fewer there are, or would be."""
    before = (time.time() - _OLD_DAY) // DAY * DAY
    days = db.rows(journal.db, f"SELECT DISTINCT CAST(at / {DAY} AS INTEGER) FROM events {_ROUTINE}", before)
    merges = 0
    for (day,) in days:
        by_worktree: dict[str, list[tuple[int, Event]]] = {}
        for each in journal.events(f"{_ROUTINE} AND at >= ? ORDER BY at", (day + 1) * DAY, day * DAY):
            by_worktree.setdefault(each[1].worktree, []).append(each)
        merges += sum(
            _merge(journal, each, _digest([event for _, event in each]), apply) for each in by_worktree.values()
        )
    summaries = journal.events("WHERE kind = 'done' AND at < ? ORDER BY at", time.time() - _OLD_SUMMARY)
    for group in grouped([set(terms_in(event.text)) for _, event in summaries]):
        for part in _fitting([summaries[at] for at in group]):
            texts = dict.fromkeys(line for _, event in part for line in event.text.split("\n"))
            merges += _merge(journal, part, Event("done", "\n".join(texts)), apply)
    return merges


def _merge(journal: Journal, entries: list[tuple[int, Event]], merged: Event, apply: bool) -> int:
    if apply and len(entries) > 1:
        journal.merge([number for number, _ in entries], merged)
    return len(entries) - 1


def _digest(events: list[Event]) -> Event:
    edited = Counter(path for each in events if each.kind == "edit" for path in each.paths)
    ran = Counter(each.text[:100] for each in events if each.kind == "ran")
    parts = [f"{stamp(events[0].at)[:10]}: {counted(len(events), 'routine event')}."]
    parts += [
        f"{verb} {len(tally):,}, most often: {', '.join(name for name, _ in tally.most_common(_MOST_NAMED))}."
        for verb, tally in (("Files edited:", edited), ("Commands:", ran))
        if tally
    ]
    return Event("digest", " ".join(parts))


def _fitting(summaries: list[tuple[int, Event]]) -> list[list[tuple[int, Event]]]:
    """Runs that are short enough together, so that no word has to be cut. A person's stay apart from agents'."""
    parts: list[list[tuple[int, Event]]] = []
    for each in sorted(summaries, key=lambda each: each[1].client == "person"):
        size = sum(len(text) + 1 for text in {each[1].text, *(event.text for _, event in (parts or [[]])[-1])})
        if not parts or size > _LONGEST_SUMMARY or (parts[-1][0][1].client == "person") != (each[1].client == "person"):
            parts.append([])
        parts[-1].append(each)
    return parts
