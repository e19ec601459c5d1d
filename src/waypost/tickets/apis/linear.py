"""Linear, which speaks GraphQL and may report a failure under any HTTP status."""

from __future__ import annotations

import httpx2

from waypost.base.errors import Refused
from waypost.base.jsonlines import as_object
from waypost.base.web import seconds_to_wait, seconds_until
from waypost.tickets.apis import statuses
from waypost.tickets.apis.api import Api, Fields, Json, items_in, kind_among, text_in, value_in
from waypost.tickets.apis.statuses import Move
from waypost.tickets.ticket import Missing, Ticket

_ISSUE = "id identifier title description url state{id name} labels{nodes{name}}"
_READ = f"query($id:String!){{issue(id:$id){{{_ISSUE}}}}}"
_WITH_STATES = f"query($id:String!){{issue(id:$id){{{_ISSUE} team{{states(first:250){{nodes{{id name type}}}}}}}}}}"
_TEAM = "query($key:String!){teams(filter:{key:{eq:$key}}){nodes{id}}}"
_LABELS = "query($name:String!){issueLabels(first:250,filter:{name:{eqIgnoreCase:$name}}){nodes{id team{id}}}}"
_CREATE = f"mutation($input:IssueCreateInput!){{issueCreate(input:$input){{success issue{{{_ISSUE}}}}}}}"
_UPDATE = (
    f"mutation($id:String!,$input:IssueUpdateInput!){{issueUpdate(id:$id,input:$input){{success issue{{{_ISSUE}}}}}}}"
)
_COMMENT = "mutation($input:CommentCreateInput!){commentCreate(input:$input){success}}"
_STAGES = {
    "unstarted": statuses.OPEN,
    "started": statuses.STARTED,
    "completed": statuses.DONE,
    "canceled": statuses.DROPPED,
}


class Linear(Api):
    def check(self) -> None:
        self._team()

    def create(self, title: str, description: str, type_: str) -> Ticket:
        team = self._team()
        given: Json = {"teamId": team, "title": title, "description": description}
        given |= {"labelIds": [self._label(type_, team)]} if type_ else {}
        issue = self._mutate(_CREATE, self._site.keys[0], input=given)
        return self._ticket(self._ids.typed(text_in(issue, "identifier")), issue)

    def comment(self, key: str, text: str) -> Ticket:
        issue = self._fetch(key)
        self._mutate(_COMMENT, key, input={"issueId": text_in(issue, "id"), "body": text})
        return self._ticket(key, issue)

    def transition(self, key: str, status: str) -> tuple[Ticket, bool]:
        issue = self._query(_WITH_STATES, key, id=key)
        moves = [
            Move(text_in(each, "id"), [text_in(each, "name")], _STAGES.get(text_in(each, "type"), ""))
            for each in items_in(issue, "team.states.nodes")
        ]
        move = statuses.chosen(status, moves)
        if has_to_move := move.id != text_in(issue, "state.id"):
            issue = self._mutate(_UPDATE, key, id=text_in(issue, "id"), input={"stateId": move.id})
        return self._ticket(key, issue), has_to_move

    def _team(self) -> str:
        key = self._site.keys[0]
        for team in items_in(self._query(_TEAM, f"team {key}", key=key), "nodes"):
            return text_in(team, "id")
        raise Refused(f"Linear has no team with the key {key}. Check the project.")

    def _label(self, name: str, team: str) -> str:
        for label in items_in(self._query(_LABELS, name, name=name), "nodes"):
            if text_in(label, "team.id") in ("", team):
                return text_in(label, "id")
        raise Refused(
            f"Linear has labels in place of types, and this team has no {name[:60]!r}. Give another, or none."
        )

    def _fetch(self, key: str) -> Json:
        return self._query(_READ, key, id=key)

    def _more(self, key: str, found: Json) -> Fields:
        return {"type": kind_among(items_in(found, "labels.nodes")) or "issue"}

    def _query(self, query: str, about: str, **variables: object) -> Json:
        """Each query here asks for one thing, which this gives."""
        body = {"query": query, "variables": variables}
        answer = self._ask("graphql", body, about=about, once=query.startswith("mutation"))
        for error in items_in(answer, "errors"):
            raise Refused(f"Linear answered: {self._service.quoted(text_in(error, 'message'))}")
        if not (found := next(iter(as_object(answer.get("data")).values()), None)):
            raise Missing(f"Linear has no {about}, or does not show it to this token.")
        return as_object(found)

    def _mutate(self, mutation: str, about: str, **variables: object) -> Json:
        outcome = self._query(mutation, about, **variables)
        if outcome.get("success") is not True:
            raise Refused(f"Linear did not make the change to {about}. Check that the token may.")
        return as_object(value_in(outcome, "issue"))

    def _headers(self, user: str, token: str) -> dict[str, str]:
        """Only a token from OAuth takes a scheme."""
        return {"Authorization": f"Bearer {token}" if token.startswith("lin_oauth_") else token}

    def _patience(self, reply: httpx2.Response) -> float | None:
        if reply.status_code != 429 and "RATELIMITED" not in _errors(reply, "extensions.code"):
            return 0 if reply.is_server_error else None
        seconds, reset = seconds_to_wait(reply), reply.headers.get("x-ratelimit-requests-reset", "")
        return seconds_until(reset[:-3]) if seconds is None else seconds  # it counts milliseconds

    def _is_missing(self, reply: httpx2.Response) -> bool:
        return any(each.startswith("Entity not found") for each in _errors(reply, "message"))

    def _is_denied(self, reply: httpx2.Response) -> bool:
        return reply.status_code == 401 or "AUTHENTICATION_ERROR" in _errors(reply, "extensions.code")


def _errors(reply: httpx2.Response, place: str) -> list[str]:
    return [text_in(each, place) for each in items_in(as_object(reply.text), "errors")]
