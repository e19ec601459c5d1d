"""`mine prs`: what reviewers asked for, and got."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import islice

from waypost.base.budget import counted
from waypost.base.errors import Refused
from waypost.capture import cues
from waypost.capture.candidate import Candidate, merits_of
from waypost.capture.forges import PullRequest, Thread, forge_of
from waypost.capture.funnel import Mined
from waypost.capture.ledger import Ledger
from waypost.capture.paragraphs import paragraphs_in
from waypost.capture.prose import kind_of

MINER = "prs"
_AGREED = re.compile(r"(?i)\b(?:done|fixed|addressed|good catch|updated|changed|applied|you're right|agreed)\b")
_DECLINED = re.compile(
    r"(?i)^\W*no(?:pe)?[,.:]|(?:not|n't) (?:\w+ )?(?:done|fix|chang|address|updat|appl)|\b(?:disagree|won't do"
    r"|follow.?up|(?:separate|another|later) (?:pr|mr)|as is)\b"
)
_GENERAL = re.compile(
    r"(?i)\b(?:we (?:always|never|usually|generally|prefer|use|don't|do not|avoid|keep)|always|never|convention"
    r"|in this (?:repo|project|codebase)|everywhere|our)\b"
)
_MANNERS = re.compile(r"(?i)^(?:(?:nit(?:pick)?|minor|suggestion|fyi|note|please|hmm+|imo|i think|btw|also|@\S+)\W+)+")
_SLIGHT = re.compile(r"(?i)\b(?:nit(?:pick)?|typo|optional|lgtm|thanks)\b")


def read_reviews(ledger: Ledger, remote: str, last: int, progress: Callable[[int, int], None]) -> Mined:
    """Each pull request is stored as it is read, so a lost connection or a rate limit loses nothing."""
    forge, read, mined = forge_of(ledger.project, remote), ledger.versions(MINER), Mined([])
    unread = [each for each in islice(forge.merged(), last) if read.get(f"{forge.name} {each.number}") != each.updated]
    done = 0
    try:
        for request in unread:
            found = [candidate for thread in forge.threads(request) if (candidate := _asked_in(thread, request))]
            ledger.take(MINER, f"{forge.name} {request.number}", request.updated, found)
            done += 1
            progress(done, len(unread))
    except Refused as error:
        mined.problems.append(f"{error} The next run goes on with the other {len(unread) - done:,}.")
    mined.read = counted(done, "pull request")
    return mined


def _asked_in(thread: Thread, request: PullRequest) -> Candidate | None:
    opening, *replies = thread.remarks
    answer = " ".join(each.text for each in replies if each.author == request.author).replace("\u2019", "'")
    is_agreed = bool(_AGREED.search(answer))
    if opening.is_bot or opening.author == request.author or _DECLINED.search(answer):
        return None
    prose = " ".join(each.text for each in paragraphs_in(re.sub(r"(?m)^>.*", "", opening.text[:8_000])))
    statements = [_MANNERS.sub("", each) for each in cues.statements_in(prose)]
    if not (thread.line_changed or is_agreed) or not any(statements):
        return None
    text = cues.as_sentence(max(filter(None, statements), key=lambda each: sum(worth for worth, _ in _merits(each))))
    merits = _merits(text) + merits_of(
        (0.05, "the line was changed afterwards", thread.line_changed),
        (0.05, "the author agreed", is_agreed),
        (-0.1, "the reviewer thought it slight", _SLIGHT.search(opening.text[:30])),
    )
    passage = "\n".join(
        [
            f"On {thread.path}:",
            *(f"{'Author' if each.author == request.author else 'Reviewer'}: {each.text}" for each in thread.remarks),
        ]
    )
    return Candidate(
        text, kind_of(text), thread.url, merits, [thread.path] * bool(thread.path), passage, is_spoken=True
    )


def _merits(text: str) -> list[tuple[float, str]]:
    return cues.flaws_of(text) + merits_of(
        (0.15, "it states a rule of the project", _GENERAL.search(text)),
        (0.1, "it gives a reason", cues.REASON.search(text)),
        (0.05, "it names something in particular", cues.is_specific(text)),
        (-0.1, "it is only about that line", not _GENERAL.search(text) and not cues.LIMITATION.search(text)),
        (-0.15, "it leans on the line that it was about", cues.dangles(text)),
    )
