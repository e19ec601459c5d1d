"""`dream`: going over the journal for its topics and its lessons."""

from __future__ import annotations

from waypost.base import db
from waypost.base.budget import counted
from waypost.capture.candidate import Candidate
from waypost.capture.compaction import compact
from waypost.capture.failures import Failure, failures_in, lessons_from
from waypost.capture.feedback import EVENTS_OF_A_SESSION, note_outcomes, propose_remedies
from waypost.capture.funnel import Funnel, Mined
from waypost.capture.ledger import Ledger
from waypost.capture.mining import Mining
from waypost.capture.remarks import candidates_in
from waypost.capture.topics import Topic, Work, topics_of
from waypost.clients.events import Event, title_of
from waypost.handoff import prompts
from waypost.handoff.opening import open_board
from waypost.memory.library import Library
from waypost.memory.mentions import Names

MINER = "dream"
_FAILURES = "failures"


class Dreamt(Mined):
    applied: bool = False
    topics: list[Topic] = []
    topics_omitted: int = 0
    compacted: int = 0
    """How many entries fewer the journal has, or would have."""

    def render(self) -> str:
        lines = [each.render() for each in self.topics]
        lines += [f"({self.topics_omitted:,} smaller topics; raise --limit to see them)"] * bool(self.topics_omitted)
        return "\n".join([*lines, *[""] * bool(lines), super().render()])

    def summary(self) -> str:
        entries = counted(self.compacted, "old entry", "old entries")
        if self.applied:
            return super().summary() + f" Compacted {entries}." * bool(self.compacted)
        return (
            f"Read {self.read}. With --apply, it makes {counted(len(self.results), 'proposal')} and compacts {entries}."
        )


def dream(mining: Mining, *, apply: bool) -> Dreamt:
    """One session is in memory at a time."""
    project = mining.ledger.project
    ledger = mining.ledger if apply else Ledger(project, as_a_copy=True)
    journal, names, library = open_board(project, transcripts=True).journal, Names(project), Library(project)
    sessions = db.rows(journal.db, "SELECT session, count(*) || ' ' || max(id) FROM events GROUP BY session")
    works: list[Work] = []
    failures: list[Failure] = []
    read, total = ledger.versions(MINER), 0
    for done, (session, version) in enumerate(sessions, 1):
        events = [event for _, event in journal.events(EVENTS_OF_A_SESSION, session)]
        failed = failures_in(events)
        if read.get(session) != version and events:
            source = f"{title_of(events[0].client)} session {session[:8]}"
            ledger.take(MINER, session, version, candidates_in(events, source, names))
            note_outcomes(ledger, library, events, failed)
        failures += failed
        works += [work] if (work := _work_of(events, failed)) else []
        total += int(version.split()[0])
        mining.progress(done, len(sessions))
    lessons: list[Candidate] = list(lessons_from(failures))
    ledger.take(MINER, _FAILURES, "", lessons)
    funnel, topics = Funnel(ledger, MINER, is_a_trial=not apply), topics_of(works)
    funnel.drain(MINER, mining.limit)
    propose_remedies(funnel, library)
    return Dreamt(
        funnel.proposals(),
        read=f"{counted(total, 'event')} of {counted(len(sessions), 'session')}",
        known=funnel.known,
        applied=apply,
        topics=topics[: mining.limit],
        topics_omitted=len(topics[mining.limit :]),
        compacted=compact(journal, apply=apply and not journal.in_memory),
    )


def _work_of(events: list[Event], failures: list[Failure]) -> Work | None:
    asked = (prompts.own_words(each.text) for each in events if each.kind == "prompt")
    requests = [each[:400] for each in asked if not prompts.says_nothing(each) and prompts.continuation(each) != []][:5]
    files = list(dict.fromkeys(path for each in events if each.kind == "edit" for path in each.paths))[:50]
    summaries = [each.text for each in events if each.kind == "done" and each.text]
    if not (requests or files or summaries):
        return None
    fixed = sum(bool(each.passed_as) for each in failures)
    return Work(events[0].session, events[0].at, events[-1].at, requests, files, summaries, len(failures), fixed)
