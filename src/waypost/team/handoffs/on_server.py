"""Handoffs on the team server."""

from __future__ import annotations

import json

from waypost.base.logins import team_server
from waypost.base.project import Project
from waypost.team.handoffs.parcel import Handoff, Label, unpacked


class OnServer:
    def __init__(self, project: Project) -> None:
        self._server = team_server(project)
        self.place = "the team server"
        self.warnings: list[str] = []

    def labels(self) -> list[Label]:
        return [unpacked(Label, json.dumps(each)) for each in self._server.get("/handoffs").get("labels", ())]

    def has(self, key: str) -> bool:
        return any(each.id == key for each in self.labels())

    def handoff(self, key: str) -> Handoff:
        return unpacked(Handoff, json.dumps(self._server.get(f"/handoffs/{key}")))

    def patch(self, key: str) -> str:
        return str(self._server.get(f"/handoffs/{key}/patch").get("patch"))

    def put(self, handoff: Handoff, patch: str) -> None:
        self._server.post("/handoffs", {"handoff": handoff.model_dump(), "patch": patch})

    def drop(self, key: str) -> None:
        self._server.post(f"/handoffs/{key}/drop")
