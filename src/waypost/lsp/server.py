"""The protocol's messages, each handed to the part that deals with it."""

from __future__ import annotations

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from waypost import __version__
from waypost.base.caller import Caller
from waypost.base.jsonlines import as_object
from waypost.lsp.commands import Commands
from waypost.lsp.desk import Desk, OpenFile
from waypost.lsp.offering import CONFIRM, REMEMBER, actions_for
from waypost.lsp.refreshing import PAUSE_IN_TYPING, Refresher
from waypost.lsp.showing import OPEN, hover_on, lenses_of


def serve(caller: Caller) -> None:
    # pygls applies a partial change to the wrong line of a text that has a form feed or U+2028.
    server = LanguageServer("waypost", __version__, text_document_sync_kind=types.TextDocumentSyncKind.Full)
    desk = Desk(server, caller)
    refresher = Refresher(desk)
    _follow_the_editor(server, desk, refresher)
    _answer_questions(server, desk)
    _take_commands(server, Commands(desk, refresher))
    server.start_io()


def _follow_the_editor(server: LanguageServer, desk: Desk, refresher: Refresher) -> None:
    @server.feature(types.INITIALIZED)
    def started(_: types.InitializedParams) -> None:
        refresher.start()

    @server.feature(types.SHUTDOWN)
    def stopping(_: None) -> None:
        refresher.stop()

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def folders_changed(_: types.DidChangeWorkspaceFoldersParams) -> None:
        refresher.everything()

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        desk.files[params.text_document.uri] = OpenFile(params.text_document.text)
        refresher.publish(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        if (file := desk.files.get(params.text_document.uri)) and params.content_changes:
            file.text = params.content_changes[-1].text
            refresher.publish(params.text_document.uri, after=PAUSE_IN_TYPING)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        desk.files.pop(params.text_document.uri, None)
        refresher.publish(params.text_document.uri)


def _answer_questions(server: LanguageServer, desk: Desk) -> None:
    can_ask = in_markdown = False

    @server.feature(types.INITIALIZE)
    def meet(params: types.InitializeParams) -> None:
        nonlocal can_ask, in_markdown
        can_ask = as_object(params.initialization_options).get("asksForText") is True
        hovers = params.capabilities.text_document.hover if params.capabilities.text_document else None
        in_markdown = bool(hovers and types.MarkupKind.Markdown in (hovers.content_format or ()))

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        page = await desk.page_of(params.text_document.uri)
        return hover_on(page, params.position.line + 1, in_markdown=in_markdown) if page else None

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def lenses(params: types.CodeLensParams) -> list[types.CodeLens]:
        page = await desk.page_of(params.text_document.uri)
        return lenses_of(page) if page else []

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
    async def actions(params: types.CodeActionParams) -> list[types.CodeAction] | None:
        page = await desk.page_of(params.text_document.uri)
        return await desk.attempt(lambda: actions_for(page, params.range, can_ask=can_ask)) if page else []


def _take_commands(server: LanguageServer, commands: Commands) -> None:
    @server.command(REMEMBER)
    async def remember(uri: str, text: str, *kind: str) -> None:
        await commands.remember(uri, text, *kind[:1])

    @server.command(CONFIRM)
    async def confirm(uri: str, key: str) -> None:
        await commands.confirm(uri, key)

    @server.command(OPEN)
    async def open_(uri: str, *keys: str) -> None:
        await commands.open(uri, *keys)
