"""Whether a memory that an agent was told did any good, and what to do about one that does not."""

from __future__ import annotations

import json
import re
from collections import Counter

from waypost.base import db, scopes
from waypost.base.budget import one_line
from waypost.base.record import plain
from waypost.capture import cues
from waypost.capture.candidate import Candidate
from waypost.capture.failures import Failure, failures_in
from waypost.capture.funnel import Funnel
from waypost.capture.ledger import Ledger
from waypost.clients.events import Event
from waypost.journal.store import Journal
from waypost.memory import helpfulness
from waypost.memory.claim import Claim, new_claim
from waypost.memory.curation import inherit
from waypost.memory.library import Library
from waypost.memory.likeness import terms_in
from waypost.memory.volunteering import COMMON_TERMS

EVENTS_OF_A_SESSION = """
    WHERE session = ? AND kind IN ('prompt', 'said', 'stop', 'ran', 'edit', 'checkpoint', 'done', 'shown') ORDER BY at
"""
AUTHOR = "feedback"
_OF_ANY_FAILURE = terms_in("error fail failure exception test traceback line exit status found cannot expected got")
_CONDITION = re.compile(
    r"(?i)\b(?:with(?:out)?|unless|before|after|until|when(?:ever)?|while|if|except|during|against|outside|inside"
    r"|from|on|in(?! this (?:repo|project))|as root|twice|alone)\b"
)
_ENOUGH_TERMS, _OFTEN = 2, 3


def review_session(journal: Journal, session: str) -> None:
    """At the end of an agent's turn."""
    ledger, library = Ledger(journal.project), Library(journal.project, thorough=False)
    events = [event for _, event in journal.events(EVENTS_OF_A_SESSION, session)]
    if note_outcomes(ledger, library, events, failures_in(events)):
        propose_remedies(Funnel(ledger, AUTHOR), library)


def note_outcomes(ledger: Ledger, library: Library, events: list[Event], failures: list[Failure]) -> bool:
    """Of one session. True if a failure came back in it."""
    told = {key: each for each in reversed(events) if each.kind == "shown" for key in each.data.get("memories", ())}
    stored = (
        library.select("WHERE id IN (SELECT value FROM json_each(?)) AND type != 'page'", json.dumps([*told]))
        if told
        else []
    )
    rows = []
    for claim, _ in stored:
        moment = told[claim.id].at
        again = next((each for each in failures if each.at > moment and _warns_of(claim, each)), None)
        helped = any(each.at <= moment < each.passed_at for each in failures)
        outcome = helpfulness.RECURRED if again else helpfulness.HELPED if helped else helpfulness.QUIET
        rows.append((claim.id, told[claim.id].session, outcome, json.dumps(plain(again))))
    with ledger.db:
        changing = """
            INSERT INTO outcomes VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT DO UPDATE SET outcome = ?3, failure = ?4 WHERE outcome != ?3
        """
        before = ledger.db.total_changes()
        ledger.db.executemany(changing, rows)
        is_news = ledger.db.total_changes() > before
        if is_news and ledger.db.filename:
            counts = "SELECT memory, outcome, count(*) FROM json_each(?) JOIN outcomes ON memory = value GROUP BY 1, 2"
            helpfulness.save(ledger.project, db.rows(ledger.db, counts, json.dumps([*told])))
    return is_news and any(outcome == helpfulness.RECURRED for _, _, outcome, _ in rows)


def propose_remedies(funnel: Funnel, library: Library) -> None:
    """One for each memory whose mistake keeps coming back. Only a person's approval changes anything."""
    query = (
        "SELECT memory, json_group_array(json(failure)) FROM outcomes WHERE outcome = ? GROUP BY 1 HAVING count(*) >= ?"
    )
    for key, listed in db.rows(funnel.ledger.db, query, helpfulness.RECURRED, _OFTEN):
        found = library.select("WHERE id = ? AND type = 'claim'", key)
        if found and not found[0][0].refuted and not funnel.ledger.is_settled(f"remedy {key}"):
            failures = [Failure(**each) for each in json.loads(listed)]
            risk, claim = _remedy(found[0][0], failures)
            merit = (0.6, f"agents who were told it failed so in {len(failures)} sessions")
            draft = funnel.draft(claim, Candidate(claim.text, claim.kind, claim.source, [merit]))
            draft.risk, draft.note = (
                risk,
                f'It came back as: `{one_line(failures[-1].command, 100)}`, "{failures[-1].error}"',
            )
            funnel.add([draft] * (claim.gist != found[0][0].gist), [f"remedy {key}"])


def _warns_of(claim: Claim, failure: Failure) -> bool:
    shared = terms_in(claim.text) & terms_in(failure.error)
    return bool(_forbidden_command(claim, failure)) or len(shared - COMMON_TERMS - _OF_ANY_FAILURE) >= _ENOUGH_TERMS


def _forbidden_command(claim: Claim, failure: Failure) -> str:
    """One that the claim quotes right after its "never", and that failed. A bare program would forbid too much."""
    found = re.search(
        rf"(?:{cues.PROHIBITION.pattern})(?: (?:run|use|call))? `([^`]+ [^`]+)`", claim.text, re.IGNORECASE
    )
    return found[1] if found and f" {found[1]} " in f" {failure.command} " else ""


def _remedy(old: Claim, failures: list[Failure]) -> tuple[str, Claim]:
    """The change that the failures call for, and its risk."""
    is_conditional = _CONDITION.search(cues.REASON.split(re.sub("`[^`]*`", "", old.text))[0])
    commands = {"" if is_conditional else _forbidden_command(old, each) for each in failures}
    elsewhere = Counter(
        path for each in failures for path in each.edited_before if not any(scopes.covers(s, path) for s in old.paths)
    )
    missed = [path for path, count in elsewhere.most_common(3) if count == len(failures)] if old.paths else []
    text, kind, paths, level, evidence = old.text, old.kind, old.paths, old.level, []
    if len(commands) == 1 and (command := commands.pop()) and {"shell": command} not in old.evidence:
        risk, kind, level, evidence = "blocking", "guardrail", old.level or "never", [{"shell": command}]
    elif missed:
        risk, paths = "scope", [*old.paths, *missed]
    else:
        symptom, _ = Counter((one_line(each.command, 100), each.error) for each in failures).most_common(1)[0]
        risk = "wording"
        text += f'{"." * text[-1].isalnum()} If this is missed, `{symptom[0]}` fails with "{symptom[1]}".' * (
            symptom[1] not in text
        )
    claim = new_claim(text[:4_000], kind, paths, level, AUTHOR)
    inherit(claim, old)
    claim.evidence += evidence
    claim.anchors, claim.earlier = (old.anchors, old.earlier) if kind == old.kind else ([], [])
    return risk, claim
