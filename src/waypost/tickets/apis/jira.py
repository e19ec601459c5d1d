"""Jira, in the cloud or in a data center."""

from __future__ import annotations

import httpx2

from waypost.base.errors import Refused
from waypost.tickets.apis import statuses
from waypost.tickets.apis.api import Api, Fields, Json, items_in, text_in, value_in
from waypost.tickets.apis.statuses import Move
from waypost.tickets.ticket import Ticket, cleaned

_STAGES = {"new": statuses.OPEN, "indeterminate": statuses.STARTED, "done": statuses.DONE}
_GATEWAY = "https://api.atlassian.com/"
"""Tokens with scopes work only there, where no ticket has a page."""


class Jira(Api):
    def create(self, title: str, description: str, type_: str) -> Ticket:
        if not self._site.keys:
            raise Refused(f"a new ticket needs a project. A person can run `{self._site.command} --project KEY`.")
        type_ = type_.title() if type_.islower() else type_ or "Task"
        fields = {"project": {"key": self._site.keys[0]}, "issuetype": {"name": type_}, "summary": title}
        body = {"fields": fields | ({"description": description} if description else {})}
        key = self._ids.typed(text_in(self._change("POST", "issue", body, about=self._site.keys[0]), "key"))
        try:
            return self.read(key)
        except Refused:  # it exists all the same, and an error would have it made twice
            return cleaned(key, {"title": title, "type": type_, "description": description} | self._more(key, {}))

    def comment(self, key: str, text: str) -> Ticket:
        ticket = self.read(key)
        self._change("POST", f"issue/{key}/comment", {"body": text}, about=key)
        return ticket

    def transition(self, key: str, status: str) -> tuple[Ticket, bool]:
        found, path = self._fetch(key), f"issue/{key}/transitions"
        ticket, staying = self._ticket(key, found), _move({"to": value_in(found, "fields.status")})
        moves = [_move(each) for each in items_in(self._ask(path, about=key), "transitions")]
        move = statuses.chosen(status, [staying, *(each for each in moves if each.names[0] != staying.names[0])])
        if move.id:
            self._change("POST", path, {"transition": {"id": move.id}}, about=key)
            ticket.status = cleaned(key, {"status": move.names[0]}).status
        return ticket, bool(move.id)

    def _more(self, key: str, found: Json) -> Fields:
        return {} if self._site.url.startswith(_GATEWAY) else {"url": f"{self._site.url}/browse/{key}"}

    def _is_denied(self, reply: httpx2.Response) -> bool:
        """With a bad token it answers as to a stranger, for whom most tickets do not exist."""
        reason = reply.headers.get("x-seraph-loginreason", "")
        return super()._is_denied(reply) or "AUTHENTICATED_FAILED" in reason or "AUTHENTICATION_DENIED" in reason


def _move(transition: object) -> Move:
    stage = _STAGES.get(text_in(transition, "to.statusCategory.key"), "")
    return Move(text_in(transition, "id"), [text_in(transition, "to.name"), text_in(transition, "name")], stage)
