"""The open files' pages. One worker thread makes them, so the server always reads on while it does."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar, cast

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from waypost.base.caller import Caller
from waypost.base.errors import Refused
from waypost.base.faults import report_bug
from waypost.base.project import Project
from waypost.base.result import Result
from waypost.code.sources import LARGEST_FILE
from waypost.guard.annotating import Annotated
from waypost.lsp.page import Page
from waypost.lsp.projects import is_within, project_at
from waypost.operations.spec import Call
from waypost.operations.table import load

T = TypeVar("T")


@dataclass
class OpenFile:
    text: str
    page: Page | None = None
    made_from: tuple[str, int] | None = None
    """The page's text and round."""
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class Desk:
    def __init__(self, server: LanguageServer, caller: Caller) -> None:
        self.server, self._caller = server, caller
        self.files: dict[str, OpenFile] = {}
        self._worker = ThreadPoolExecutor(1)
        self._round = 0
        self._complaints: set[str] = set()

    @property
    def folders(self) -> list[str]:
        workspace = self.server.workspace
        uris = [each.uri for each in workspace.folders.values()] or [workspace.root_uri]
        return [path for uri in uris if uri and (path := to_fs_path(uri))]

    async def page_of(self, uri: str) -> Page | None:
        """For the latest text. Those who ask meanwhile share one making, even if the first gives up."""
        return await asyncio.shield(self._current(uri, self.files[uri])) if uri in self.files else None

    async def fresh_page_of(self, uri: str) -> Page:
        """For a command, which must not rest on an old look at the disk, and must say why it cannot go on."""
        page = (
            await self.work(partial(self._made, uri, self.files[uri].text, self.folders)) if uri in self.files else None
        )
        if not page:
            raise Refused("this needs an open file of up to 4 MB, in a workspace folder where `waypost init` was run.")
        return page

    def outdate(self) -> None:
        self._round += 1

    def run(self, project: Project, name: str, arguments: dict[str, Any]) -> Result:
        return load(name).run(Call(self._caller, project.root, found=project), arguments)

    async def work(self, job: Callable[[], T], project: Project | None = None) -> T:
        """On the worker's thread. Any failure comes back as a refusal."""
        try:
            return await asyncio.get_running_loop().run_in_executor(self._worker, job)
        except Refused:
            raise
        except OSError as error:
            raise Refused(f"{error.filename or 'a file'}: {error.strerror}.") from error
        except Exception as error:
            raise Refused(report_bug(project or Project.find("."), "waypost lsp", error)) from error

    async def attempt(self, job: Callable[[], T], project: Project | None = None) -> T | None:
        """For work that the user did not ask for."""
        try:
            return await self.work(job, project)
        except Refused as error:
            self._complain(str(error))
            return None

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        # VS Code would make a link of [text](command:...).
        self.server.window_show_message(types.ShowMessageParams(kind, f"Waypost: {message}".replace("](", "] (")))

    def _complain(self, message: str) -> None:
        """Once, and not at every key."""
        if message not in self._complaints:
            self._complaints.add(message)
            self.tell(message, types.MessageType.Warning)

    async def _current(self, uri: str, file: OpenFile) -> Page | None:
        async with file.turn:
            if file.made_from != (now := (file.text, self._round)):
                file.page = await self.attempt(partial(self._made, uri, file.text, self.folders))
                file.made_from = now
                if file.page and (warnings := file.page.notes.warnings):
                    self._complain(warnings[0] + f" (and {len(warnings) - 1:,} more)" * (len(warnings) > 1))
            return file.page

    def _made(self, uri: str, text: str, folders: list[str]) -> Page | None:
        path = to_fs_path(uri)
        # Git obeys a repository's own settings, so it is not run in one that the user did not open.
        if not path or len(text) > LARGEST_FILE or (folders and not is_within(path, folders)):
            return None
        if not (project := project_at(os.path.dirname(os.path.realpath(path)))):
            return None
        notes = cast(Annotated, self.run(project, "annotate", {"path": path, "text": text}))
        return Page(uri, project, text, notes, self.server.workspace.position_codec)
