"""`mine chats`: reading the clients' transcripts, or a piece of a chat that is handed in."""

from __future__ import annotations

import re
import time
from collections.abc import Callable

from waypost.base.budget import counted
from waypost.base.clock import stamp
from waypost.base.errors import Refused
from waypost.capture.funnel import Mined
from waypost.capture.ledger import Ledger
from waypost.capture.remarks import candidates_in
from waypost.clients.events import Event, title_of
from waypost.clients.transcripts.catalog import events_in, transcripts_of
from waypost.memory.mentions import Names

MINER = "chats"
_LONGEST_EXCERPT = 1_000_000
_SPEAKER = re.compile(r"(?im)^[ #*>]{0,6}(user|human|me|agent|assistant|ai|claude|codex|gemini|copilot)\**:\**")


def read_chats(ledger: Ledger, progress: Callable[[int, int], None]) -> Mined:
    names, read = Names(ledger.project), ledger.versions(MINER)
    transcripts = transcripts_of(ledger.project, 0, with_editors=True)
    unread = [each for each in transcripts if read.get(f"{each.client} {each.session}") != str(each.modified)]
    for done, each in enumerate(unread, 1):
        source = f"{title_of(each.client)} session {each.session[:8]}, {stamp(each.modified)[:10]}"
        ledger.take(
            MINER, f"{each.client} {each.session}", str(each.modified), candidates_in(events_in(each), source, names)
        )
        progress(done, len(unread))
    return Mined([], read=counted(len(unread), "new or changed chat"))


def read_excerpt(ledger: Ledger, excerpt: str, client: str) -> tuple[Mined, list[str]]:
    """Text before any speaker's name counts as the user's."""
    if len(excerpt) > _LONGEST_EXCERPT:
        raise Refused(f"the excerpt is over {_LONGEST_EXCERPT:,} characters. Hand in the part that matters.")
    parts = ["user", *_SPEAKER.split(excerpt)]
    events = [
        Event("prompt" if speaker.lower() in ("user", "human", "me") else "said", words.strip())
        for speaker, words in zip(parts[::2], parts[1::2], strict=True)
    ]
    origin, source = f"excerpt {time.time_ns()}", f"an excerpt from {title_of(client)}, {stamp(time.time())[:10]}"
    ledger.take(MINER, origin, "", candidates_in(events, source, Names(ledger.project)))
    return Mined([], read="the excerpt"), [origin]
