"""`waypost review`: going through the proposals with single keys."""

from __future__ import annotations

from collections import Counter

import click
from rich.console import Console, Group
from rich.panel import Panel
from rich.text import Text

from waypost.base.errors import Refused
from waypost.base.redact import printable
from waypost.memory.review import Proposal, Queue
from waypost.operations.memory import changed
from waypost.operations.spec import Call
from waypost.operations.tickets import add_tickets

_KEYS = {"a": "approved", "r": "rejected", "e": "edited", "s": "skipped", " ": "skipped", "\r": "skipped", "q": "quit"}
_ACTIONS = {
    "add": "New",
    "confirm": "Confirm this",
    "refute": "Retire this",
    "forget": "Forget this",
    "pin": "Pin this",
}


def review(call: Call) -> int:
    console, tally = Console(highlight=False), Counter[str]()
    waiting = [each.id for each in Queue(call.project).ranked()]
    for number, key in enumerate(waiting, 1):
        outcome = _decide(call, console, key, f"{number} of {len(waiting)}")
        if outcome == "quit":
            break
        tally[outcome] += 1
    left = len(Queue(call.project).ranked())
    done = [f"{tally[each]} {each}" for each in ("approved", "rejected") if tally[each]]
    console.print(", ".join([*done, f"{left} waiting"]).capitalize() + "." if waiting else "Nothing waits for review.")
    return 0


def _decide(call: Call, console: Console, key: str, position: str) -> str:
    """Each is scored afresh, since the verdicts so far bear on it."""
    while True:
        queue = Queue(call.project)
        if not (drafts := queue.proposals.read([key])):
            return "gone"
        proposal = queue.scored(drafts[0])
        add_tickets(call, [proposal], drafts)
        console.print(_card(proposal, position))
        can_edit = drafts[0].action in ("add", "refute")
        console.print("[b]a[/]pprove  [b]r[/]eject  " + "[b]e[/]dit the claim  " * can_edit + "[b]s[/]kip  [b]q[/]uit")
        while (choice := _key()) is None or (choice == "edited" and not can_edit):
            pass
        try:
            if choice == "approved":
                console.print(_plain(changed(call, queue.approve(drafts)[0]).render(), "green"))
            elif choice == "rejected":
                queue.reject(drafts)
            elif choice == "edited" and (text := click.edit(drafts[0].claim.text + "\n", extension=".md")):
                key = queue.reword(drafts[0], text)
        except (Refused, click.ClickException) as error:
            console.print(_plain(str(error), "red"))
        else:
            if choice != "edited":
                return choice


def _key() -> str | None:
    try:
        return _KEYS.get(click.getchar()[:1].lower())
    except EOFError:
        return "quit"


def _card(proposal: Proposal, position: str) -> Panel:
    lines = [_plain(proposal.text, "bold"), *[_plain(proposal.note, "italic")] * bool(proposal.note), Text()]
    lines += [_plain(f"for {', '.join(proposal.paths)}", "")] * bool(proposal.paths)
    lines += [_plain(f"source: {proposal.source}", "")] * bool(proposal.source)
    lines += [_plain(proposal.ticket.render(), "")] if proposal.ticket else []
    lines += [_plain(f"risk: {proposal.risk}", "bold yellow")] * bool(proposal.risk)
    lines += [_plain(each, "cyan") for each in proposal.evidence]
    lines += [_plain(each, "red" if each.startswith("contradicts") else "yellow") for each in proposal.similar]
    lines += [_plain(each, "dim") for each in proposal.reasons]
    title = f"{_ACTIONS.get(proposal.action, 'Unpin this')} {proposal.kind} {proposal.level}".strip()
    footer = f"{position} · score {proposal.score:.2f} · from {proposal.author}"
    return Panel(
        Group(*lines), title=_plain(title, ""), title_align="left", subtitle=_plain(footer, ""), subtitle_align="right"
    )


def _plain(text: str, style: str) -> Text:
    """Neither markup nor the terminal's own codes."""
    return Text(printable(text), style)
