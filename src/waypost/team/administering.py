"""An admin's calls to the team server."""

from __future__ import annotations

from typing import Any

from waypost.base.clock import stamp
from waypost.base.logins import team_server
from waypost.base.project import Project
from waypost.base.result import Listing, Result

_MOST_ENTRIES = 10_000


class KeyLine(Result):
    id: str
    name: str
    role: str
    created: float
    revoked: float | None

    def render(self) -> str:
        state = f"revoked {stamp(self.revoked)[:10]}" if self.revoked else f"since {stamp(self.created)[:10]}"
        return f"{self.id}  {self.role:<6}  {state}  {self.name}"


class NewKey(Result):
    id: str
    token: str

    def render(self) -> str:
        return f"{self.token}\nThat is key {self.id}. It is not shown again."


class Approved(Result):
    id: str
    name: str
    role: str
    address: str

    def render(self) -> str:
        return f"Let in {self.name}, who asked from {self.address}, as {self.role} with key {self.id}."


class Entry(Result):
    at: float
    key_id: str
    name: str
    address: str
    action: str
    subject: str

    def render(self) -> str:
        who = " ".join(filter(None, (self.name, self.key_id, self.address)))
        return f"{stamp(self.at)}  {self.action:<13}  {who}: {self.subject}"


class Admin:
    def __init__(self, project: Project) -> None:
        self._server = team_server(project)

    def approve(self, code: str, role: str, name: str) -> Approved:
        return Approved(**self._server.post("/login/approve", {"code": code, "role": role, "name": name}))

    def add_key(self, name: str, role: str) -> NewKey:
        return NewKey(**self._server.post("/keys", {"name": name, "role": role}))

    def keys(self) -> Listing:
        return _keys_in(self._server.get("/keys"))

    def revoke(self, key: str) -> Listing:
        return _keys_in(self._server.post("/keys/revoke", {"key": key}))

    def log(self, limit: int) -> Listing:
        answer = self._server.get("/audit", limit=max(1, min(limit, _MOST_ENTRIES)))
        return Listing([Entry(**each) for each in answer["entries"]], answer["omitted"])


def _keys_in(answer: dict[str, Any]) -> Listing:
    return Listing([KeyLine(**each) for each in answer["keys"]])
