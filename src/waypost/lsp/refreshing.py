"""Keeping what the editor shows true, as the user types and as files change."""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine
from functools import partial

from lsprotocol import types

from waypost.base.project import Project
from waypost.lsp.desk import Desk
from waypost.lsp.projects import Pulse, project_at, pulse_of
from waypost.lsp.showing import diagnostics_of
from waypost.memory.placing import following_moves

CHANGED = "$/waypost/changed"
"""Names the open projects to an editor that lists their memories and proposals. Others ignore it."""
PAUSE_IN_TYPING = 0.2
_BETWEEN_PULSES = 0.5


class Refresher:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._server = desk, desk.server
        self._pending: dict[str, asyncio.Task[None]] = {}

    def start(self) -> None:
        self._replace("watching", self._watch())

    def stop(self) -> None:
        for task in self._pending.values():
            task.cancel()

    def publish(self, uri: str, *, after: float = 0) -> None:
        self._replace(uri, self._publish(uri, after))

    def everything(self) -> None:
        self._desk.outdate()
        for uri in self._desk.files:
            self.publish(uri)
        workspace = self._server.client_capabilities.workspace
        if workspace and workspace.code_lens and workspace.code_lens.refresh_support:
            self._server.workspace_code_lens_refresh(None)

    def _replace(self, subject: str, work: Coroutine[None, None, None]) -> None:
        if earlier := self._pending.get(subject):
            earlier.cancel()
        self._pending[subject] = asyncio.create_task(work)

    async def _publish(self, uri: str, after: float) -> None:
        await asyncio.sleep(after)
        page = await self._desk.page_of(uri)
        found = diagnostics_of(page) if page else []
        self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found))

    async def _follow_moves(self, project: Project) -> None:
        steps = following_moves(project)
        while await self._desk.attempt(lambda: next(steps, False), project):
            pass
        self.everything()

    async def _watch(self) -> None:
        known: dict[str, Pulse] | None = None
        while True:
            pulses = await self._pulses()
            for root, pulse in pulses.items():
                earlier = (known or {}).get(root)
                if not earlier or pulse.code.items() - earlier.code.items():
                    self._replace(root, self._follow_moves(Project(root)))
            if (
                known is None
                or known.keys() != pulses.keys()
                or any(pulses[at].differs_from(known[at]) for at in known)
            ):
                self.everything()
                self._server.protocol.notify(CHANGED, {"projects": list(pulses)})
            known = pulses
            await asyncio.sleep(_BETWEEN_PULSES)

    async def _pulses(self) -> dict[str, Pulse]:
        """By root, for the workspace's folders and for any repository inside them that has an open file."""
        pages = [file.page for file in self._desk.files.values() if file.page]
        pulses = {}
        for folder in dict.fromkeys([*self._desk.folders, *(page.project.root for page in pages)]):
            project = await self._desk.attempt(partial(project_at, folder))
            if project and project.root not in pulses:
                files = [f"{project.root}/{page.notes.path}" for page in pages if page.project.root == project.root]
                pulses[project.root] = await self._desk.attempt(partial(pulse_of, project, files), project)
        return {root: pulse for root, pulse in pulses.items() if pulse}
