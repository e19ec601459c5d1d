"""Carrying out what the user picked."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, cast

from lsprotocol import types

from waypost.base.errors import Refused
from waypost.lsp.desk import Desk
from waypost.lsp.refreshing import Refresher
from waypost.lsp.showing import headline
from waypost.memory.cache_rows import SYNCED
from waypost.memory.intake import Kept


class Commands:
    def __init__(self, desk: Desk, refresher: Refresher) -> None:
        self._desk, self._refresher = desk, refresher

    async def remember(self, uri: str, text: str, kind: str = "") -> None:
        await self._change(uri, "remember", lambda path: {"text": text, "kind": kind, "path": [path]})

    async def confirm(self, uri: str, key: str) -> None:
        await self._change(uri, "memory confirm", lambda _: {"id": key})

    async def open(self, uri: str, *keys: str) -> None:
        """Show a memory's file. Of several, the user picks one."""
        server, page = self._desk.server, await self._desk.page_of(uri)
        memories = [each.memory for each in (page.notes.memories if page else ()) if each.memory.id in keys]
        choices = {f"{headline(each)} ({each.id})": each for each in memories}
        title = next(iter(choices), None)
        if len(choices) > 1:
            offer = [types.MessageActionItem(each) for each in choices]
            question = types.ShowMessageRequestParams(types.MessageType.Info, "Open which memory?", offer)
            picked = await server.window_show_message_request_async(question)
            title = picked.title if picked else None
        if not page or title not in choices:
            return
        window = server.client_capabilities.window
        can_open = window and window.show_document and window.show_document.support
        if can_open and not choices[title].file.startswith(SYNCED):
            server.window_show_document(types.ShowDocumentParams(page.uri_of(choices[title]), take_focus=True))
        else:
            self._desk.tell(f"{choices[title].render()}\nIt is kept in {choices[title].file}")

    async def _change(self, uri: str, operation: str, arguments_for: Callable[[str], dict[str, Any]]) -> None:
        try:
            page = await self._desk.fresh_page_of(uri)
            if page.notes.unsaved:
                raise Refused(f"save {page.notes.path} first, since a memory is anchored to the saved code.")
            arguments = arguments_for(page.notes.path)
            kept = await self._desk.work(lambda: self._desk.run(page.project, operation, arguments), page.project)
        except Refused as error:
            self._desk.tell(str(error), types.MessageType.Error)
        else:
            self._desk.tell(_outcome(cast(Kept, kept)))
            self._refresher.everything()


def _outcome(kept: Kept) -> str:
    """In one line, since an editor's messages have little room."""
    if not kept.file:
        return kept.render().partition("\n")[0]
    places = ", ".join(each.symbol or each.path for each in kept.anchors)
    return f"{kept.done} {kept.id}. " + (f"It rests on {places}." if places else f"It is {kept.status}: {kept.reason}.")
