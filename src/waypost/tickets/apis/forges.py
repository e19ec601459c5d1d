"""The issues of GitHub and GitLab."""

from __future__ import annotations

import re
from urllib.parse import quote

import httpx2

from waypost.base.errors import Refused
from waypost.base.hosting import GITHUB_HEADERS, github_api, patience_of_github, patience_of_gitlab
from waypost.tickets.apis import statuses
from waypost.tickets.apis.api import Api, Fields, Json, items_in, kind_among, text_in
from waypost.tickets.apis.statuses import Move
from waypost.tickets.ticket import Ticket

_OPEN, _CLOSED = Move("open", ["open"], statuses.OPEN), Move("closed", ["closed"], statuses.DONE)
_NOT_PLANNED = Move("not_planned", ["not planned"], statuses.DROPPED)


class _Forge(Api):
    _slash: str
    """What a repository's name may keep of it in a path."""

    def _path(self, form: str, key: str = "") -> str:
        repository, _, number = key.rpartition("#")
        return form.format(id=number, project=quote(repository or self._site.project, safe=self._slash))

    def _issue(self, key: str) -> str:
        return self._path(self._row.read, key)

    def _new(self, body: Json, number: str) -> Ticket:
        found = self._change("POST", self._issue("").rstrip("/"), body, about=self._site.project)
        return self._ticket(self._ids.typed(str(found.get(number))), found)

    def _moved(self, ticket: Ticket, move: Move, method: str, body: Json) -> tuple[Ticket, bool]:
        if ticket.status == move.names[0]:
            return ticket, False
        after = self._ticket(ticket.id, self._change(method, self._issue(ticket.id), body, about=ticket.id))
        if after.status == ticket.status:
            raise Refused(f"{self._row.title} left {ticket.id} as it was. Check that the token may change it.")
        return after, True


class GitHub(_Forge):
    _slash = "/"

    def create(self, title: str, description: str, type_: str) -> Ticket:
        return self._new({"title": title, "body": description, "labels": [type_] * bool(type_)}, "number")

    def comment(self, key: str, text: str) -> Ticket:
        ticket = self.read(key)
        self._change("POST", f"{self._issue(key)}/comments", {"body": text}, about=key)
        return ticket

    def transition(self, key: str, status: str) -> tuple[Ticket, bool]:
        move, found = statuses.chosen(status, [_OPEN, _CLOSED, _NOT_PLANNED]), self._fetch(key)
        if "pull_request" in found:
            raise Refused(f"{key} is a pull request, and not a ticket. Give the ticket's own number.")
        closing = {"state": "closed", "state_reason": "completed" if move is _CLOSED else move.id}
        return self._moved(self._ticket(key, found), move, "PATCH", {"state": "open"} if move is _OPEN else closing)

    def _base(self) -> str:
        return github_api(self._site.url)

    def _headers(self, user: str, token: str) -> dict[str, str]:
        return super()._headers(user, token) | GITHUB_HEADERS

    def _patience(self, reply: httpx2.Response) -> float | None:
        return patience_of_github(reply)

    def _more(self, key: str, found: Json) -> Fields:
        kind = text_in(found, "type.name") or kind_among(items_in(found, "labels")) or "issue"
        is_dropped = found.get("state") == "closed" and found.get("state_reason") == _NOT_PLANNED.id
        status = _NOT_PLANNED.names[0] if is_dropped else text_in(found, "state")
        return {"type": "pull request" if "pull_request" in found else kind, "status": status}


class GitLab(_Forge):
    _slash = ""

    def create(self, title: str, description: str, type_: str) -> Ticket:
        return self._new({"title": title, "description": _without_commands(description), "labels": type_}, "iid")

    def comment(self, key: str, text: str) -> Ticket:
        ticket = self.read(key)
        self._change("POST", f"{self._issue(key)}/notes", {"body": _without_commands(text)}, about=key)
        return ticket

    def transition(self, key: str, status: str) -> tuple[Ticket, bool]:
        move = statuses.chosen(status, [_OPEN, _CLOSED])
        return self._moved(self.read(key), move, "PUT", {"state_event": "reopen" if move is _OPEN else "close"})

    def _patience(self, reply: httpx2.Response) -> float | None:
        return patience_of_gitlab(reply)

    def _more(self, key: str, found: Json) -> Fields:
        kind = text_in(found, "issue_type")
        kind = kind if kind not in ("", "issue") else kind_among(items_in(found, "labels")) or "issue"
        return {"type": kind, "status": text_in(found, "state").replace("opened", "open")}


def _without_commands(text: str) -> str:
    """GitLab carries out a line such as `/close`. In a block of code a backslash would show, so a space does there."""
    parts = re.split(r"(?m)(?=^```)", text)
    return "".join(re.sub(r"(?m)^(?=/\w)", " " if at % 2 else r"\\", part) for at, part in enumerate(parts))
