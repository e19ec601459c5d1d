"""The project's tracker, and its tickets."""

from __future__ import annotations

from waypost.base import config
from waypost.base.errors import Refused
from waypost.base.result import Result
from waypost.operations.spec import ANYONE, PERSON, Call, Text, Words, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from waypost.memory.proposals import Draft
    from waypost.memory.review import Proposal
    from waypost.team.tickets import TeamTracker
    from waypost.tickets.desk import Desk


@operation(callers=PERSON, reaches_out=True)
def connect(
    call: Call,
    tracker: str = "",
    *,
    url: str = "",
    project: str = "",
    user: str = "",
    token: Text = "",
    no_check: bool = False,
) -> Result:
    """Connect this clone to a tracker. At a terminal, it asks for what is missing.

    The tracker, address and project go in the settings. The token is kept privately, and goes only to that address.
    With none given, the one in WAYPOST_TICKET_TOKEN is used, and is not kept.

    Args:
        tracker: such as jira, jira-dc, github, gitlab or linear; team for the team's server; none for the list
        url: its address, where each team has its own
        project: the project's keys, or the repository; new tickets go to the first
        user: Jira Cloud's email, or Trello's API key
        token: the token
        no_check: do not try the token first

    Example: waypost ticket connect jira --url https://acme.atlassian.net --project ABC
    """
    from waypost.tickets import connecting
    from waypost.tickets.status import status_of
    from waypost.tickets.trackers import CHOICES, TEAM

    if not tracker.strip():
        raise Refused(f"name the tracker, one of: {', '.join(each.name for each in CHOICES)}.")
    if tracker.strip().lower() == TEAM:
        connecting.connect_through(call.project, _team(call))
    else:
        connecting.connect(call.project, tracker, url, project, user, token, check=not no_check)
    return status_of(desk_of(call), _team(call), check=False)


@operation(callers=ANYONE, read_only=True, reaches_out=True)
def status(call: Call, *, check: bool = False) -> Result:
    """Say which tracker is connected, whether the team's server offers one, and this branch's ticket.

    Args:
        check: also try the token

    Example: waypost ticket status
    """
    from waypost.tickets.status import status_of

    found = status_of(desk_of(call), _team(call), check=check)
    if found.rule != "off":
        from waypost.agents.install import lacks_naming_hooks

        advice = f"this clone lacks the git hooks for that rule. `waypost branch rule {found.rule}` adds them"
        found.warnings += [advice] * lacks_naming_hooks(call.project)
    return found


@operation(callers=ANYONE, read_only=True, reaches_out=True)
def show(call: Call, id: str = "") -> Result:
    """Read a ticket: its title, type, status and description.

    Args:
        id: its id or link; by default the one that this branch or its commits name

    Example: waypost ticket show ABC-12
    """
    return desk_of(call).show(id)


@operation(callers=ANYONE, reaches_out=True)
def create(call: Call, title: Words, *, description: Text = "", type: str = "") -> Result:
    """File a ticket in Jira, GitHub, GitLab or Linear. An agent asks its user first.

    Args:
        title: its title
        description: its text
        type: such as bug; outside Jira it is a label

    Example: waypost ticket create "Totals leave out tax" --type bug --description "A cart of 1.00 shows 1.00."
    """
    return desk_of(call).create(title, description, type)


@operation(callers=ANYONE, reaches_out=True)
def comment(call: Call, id: str, text: Text) -> Result:
    """Comment on a ticket in Jira, GitHub, GitLab or Linear. An agent asks its user first.

    Args:
        id: its id or link
        text: the comment

    Example: waypost ticket comment ABC-12 "Fixed in 1.4"
    """
    return desk_of(call).comment(id, text)


@operation(callers=ANYONE, reaches_out=True)
def transition(call: Call, id: str, status: Words) -> Result:
    """Move a ticket to another status in Jira, GitHub, GitLab or Linear. An agent asks its user first.

    Args:
        id: its id or link
        status: the tracker's name for it; or open, started, done or cancelled

    Example: waypost ticket transition ABC-12 In Review
    """
    return desk_of(call).transition(id, status)


@operation(callers=PERSON, reaches_out=True)
def share(call: Call, *, token: Text = "", user: str = "", writes: bool = False, stop: bool = False) -> Result:
    """As an admin, give the team's server a credential for the connected tracker, so that members need none.

    Members can then read what it can. Without --token, the one that this clone uses is shared.

    Args:
        token: a token made for the team
        user: its email for Jira Cloud, or its API key for Trello
        writes: also let members create, comment and transition with it
        stop: take the credential off the server

    Example: waypost ticket share --writes
    """
    return _team(call).withdraw() if stop else _team(call).share(user, token, writes=writes)


@operation(callers=PERSON)
def disconnect(call: Call, *, settings: bool = False) -> Result:
    """Forget this clone's token, and the tickets that were read with it.

    Args:
        settings: also take the tracker out of the team's settings

    Example: waypost ticket disconnect
    """
    from waypost.tickets import connecting

    return connecting.disconnect(call.project, settings=settings)


def desk_of(call: Call) -> Desk:
    from waypost.tickets.desk import Desk

    return Desk(call.project, lambda: _team(call))


def desk_if_any(call: Call) -> Desk | None:
    """A project without a tracker imports none of its code."""
    return desk_of(call) if config.load(call.project)["tickets.tracker"] else None


def add_tickets(call: Call, proposals: Sequence[Proposal], drafts: Sequence[Draft]) -> list[str]:
    """It gives warnings."""
    if not (proposals and config.load(call.project)["tickets.tracker"]):
        return []
    from waypost.tickets.proposals import put_beside

    try:
        return put_beside(desk_of(call), proposals, drafts)
    except Refused as error:
        return [f"no ticket was read: {error}"]


def _team(call: Call) -> TeamTracker:
    from waypost.team.tickets import TeamTracker

    return TeamTracker(call.project)
