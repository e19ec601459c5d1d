"""What every run leaves behind: its requests in the history, and a proposal for each new server error."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from waypost.app import history
from waypost.app.client import Reply
from waypost.app.history import LONGEST_BODY, Exchange
from waypost.app.secrecy import Secrets
from waypost.app.signatures import exception_in
from waypost.app.store import opened, warnings_about
from waypost.base.budget import counted
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.result import Listing
from waypost.code.index.access import ask
from waypost.code.index.store import Index
from waypost.code.routes.listing import Route, routes
from waypost.code.routes.patterns import Tree, variants

if TYPE_CHECKING:
    from waypost.memory.proposals import Draft

_MOST_PROPOSED = 5
"""With its database down an app fails everywhere, and that is one fault."""


class Run(Listing):
    proposed: list[str] = []
    """The ids of the proposals that it made."""

    def closing_lines(self) -> list[str]:
        proposed = f"{counted(len(self.proposed), 'new server error')} proposed as memory; see `waypost review`."
        return [f"warning: {each}" for each in self.warnings] + [proposed] * bool(self.proposed)


def keep(project: Project, author: str, command: str, replies: Sequence[Reply], secrets: Secrets, run: Run) -> None:
    with opened(project) as store:
        history.record(store, [_exchange(command, reply, secrets) for reply in replies])
        run.warnings += warnings_about(store)
    if failed := [reply for reply in replies if reply.status >= 500]:
        run.proposed = _propose(project, author, command, failed, secrets)


def note_on(reply: Reply, secrets: Secrets) -> str:
    location = reply.headers.get("location", "") * (300 <= reply.status < 400)
    exception = exception_in(reply.body) if reply.status >= 500 else ""
    return secrets.line("; ".join(filter(None, (location and f"to {location}", exception, reply.trouble))))


def _exchange(command: str, reply: Reply, secrets: Secrets) -> Exchange:
    body = "" if "\0" in reply.body[:LONGEST_BODY] else secrets.clean(reply.body, LONGEST_BODY)
    url, note = secrets.line(str(reply.url), 500), note_on(reply, secrets)
    return Exchange(time.time(), command, reply.method, url, reply.status, reply.milliseconds, note, body)


def _propose(project: Project, author: str, command: str, failed: list[Reply], secrets: Secrets) -> list[str]:
    """The funnel's likeness would take `/orders` for `/orders/{id}`, so what is new is settled by exact keys."""
    from waypost.capture.candidate import Candidate
    from waypost.capture.funnel import Funnel
    from waypost.capture.ledger import Ledger
    from waypost.memory.claim import checked_scopes, new_claim

    served = ask(project, lambda index: _routes_of(index, failed))
    ledger = Ledger(project)
    funnel = Funnel(ledger, author)
    drafts: list[Draft] = []
    settled: list[str] = []
    with ledger.db:
        for reply, route in zip(failed, served, strict=True):
            url = secrets.line(route.url if route else reply.url.path, 200).replace("`", "")
            failure = f"`{reply.method} {url}` answers {reply.status}"
            cause = secrets.masked(exception_in(reply.body))
            text = f"{failure}{cause and f' with `{cause}`'} on the running app."
            if text in settled or ledger.is_settled(text) or len(drafts) == _MOST_PROPOSED:
                continue
            settled += [text, f"{failure} on the running app."]  # the same failure, seen without its cause
            with suppress(Refused):  # its URL reads as a secret
                paths = checked_scopes(project, [route.handler_path or route.path] if route else [], project.root)
                claim = new_claim(text, "gotcha", paths, "", author)
                claim.source = f"waypost app {command}"
                merits = [(0.25, "the running app answered with a server error")]
                drafts.append(funnel.draft(claim, Candidate(text, claim.kind, claim.source, merits)))
        funnel.add(drafts, settled)
    return [each.id for each in drafts]


def _routes_of(index: Index, replies: list[Reply]) -> list[Route | None]:
    known = routes(index, "", with_all=False, limit=1 << 30).results
    tree, found = Tree([each.url for each in known]), []
    for reply in replies:
        ranks = tree.matches(variants(reply.url.path)[0])
        fitting = (known[at] for at in sorted(ranks, key=ranks.__getitem__))
        found.append(next((each for each in fitting if each.method in (reply.method, "ANY")), None))
    return found
