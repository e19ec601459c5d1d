"""pygls's own client, driving `waypost lsp` over standard input and output as an editor does."""

import asyncio
import time

from lsprotocol import types
from pygls.lsp.client import LanguageClient
from pygls.protocol import default_converter

from tests.scratch import WAYPOST

CAPABILITIES = types.ClientCapabilities(
    text_document=types.TextDocumentClientCapabilities(
        hover=types.HoverClientCapabilities(content_format=[types.MarkupKind.Markdown])
    ),
    window=types.WindowClientCapabilities(show_document=types.ShowDocumentClientCapabilities(support=True)),
    workspace=types.WorkspaceClientCapabilities(
        code_lens=types.CodeLensWorkspaceClientCapabilities(refresh_support=True)
    ),
)


class Editor:
    def __init__(self, env, folders, *, capabilities=CAPABILITIES, options=None):
        self.client, self.loop = LanguageClient("test", "1", converter_factory=converter), asyncio.new_event_loop()
        self.diagnostics, self.messages, self.shown, self.changes, self.lens_refreshes = {}, [], [], [], []
        self._listen()
        self.wait(self.client.start_io(WAYPOST, "lsp", env=env, cwd=env["HOME"]))
        start = types.InitializeParams(
            capabilities, workspace_folders=[*map(folder, folders)], initialization_options=options
        )
        self.wait(self.client.initialize_async(start))
        self.client.initialized(types.InitializedParams())

    def _listen(self):
        on = self.client.feature
        on(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda news: self.diagnostics.update({news.uri: news.diagnostics}))
        on(types.WINDOW_SHOW_MESSAGE)(lambda news: self.messages.append(news.message))
        on(types.WINDOW_SHOW_MESSAGE_REQUEST)(lambda question: question.actions[-1])
        on(types.WINDOW_SHOW_DOCUMENT)(lambda news: self.shown.append(news.uri) or types.ShowDocumentResult(True))
        on(types.WORKSPACE_CODE_LENS_REFRESH)(lambda news: self.lens_refreshes.append(news))
        on("$/waypost/changed")(lambda news: self.changes.append(news.projects))

    def wait(self, answer):
        return self.loop.run_until_complete(asyncio.wait_for(answer, 60))

    def until(self, condition):
        deadline = time.monotonic() + 30
        while not (value := condition()):
            assert time.monotonic() < deadline, (self.diagnostics, self.messages)
            self.wait(asyncio.sleep(0.005))
        return value

    def change_folders(self, added=(), removed=()):
        event = types.WorkspaceFoldersChangeEvent([*map(folder, added)], [*map(folder, removed)])
        self.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))

    def open(self, file):
        return Buffer(self, file)

    def execute(self, command):
        order = types.ExecuteCommandParams(command.command, command.arguments)
        self.wait(self.client.workspace_execute_command_async(order))
        return self.messages[-1] if self.messages else ""

    def close(self):
        self.wait(self.client.shutdown_async(None))
        self.client.exit(None)
        self.wait(self.client.stop())
        self.loop.close()


class Buffer:
    """Lines count from 0, as in the protocol."""

    def __init__(self, editor, file):
        self.editor, self.client, self.uri = editor, editor.client, file.as_uri()
        self.text, self.name = file.read_bytes().decode(), types.TextDocumentIdentifier(self.uri)
        item = types.TextDocumentItem(self.uri, "python", 0, self.text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def replace(self, old, new):
        assert old in self.text
        self.text = self.text.replace(old, new)
        change = types.TextDocumentContentChangeWholeDocument(self.text)
        name = types.VersionedTextDocumentIdentifier(1, self.uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(name, [change]))

    def close(self):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.name))

    def hover(self, line):
        found = self.editor.wait(
            self.client.text_document_hover_async(types.HoverParams(self.name, types.Position(line, 0)))
        )
        return found.contents.value if found else ""

    def lenses(self):
        found = self.editor.wait(self.client.text_document_code_lens_async(types.CodeLensParams(self.name)))
        return {each.range.start.line: each.command for each in found}

    def actions(self, start, end):
        selection = types.Range(types.Position(*start), types.Position(*end))
        question = types.CodeActionParams(self.name, selection, types.CodeActionContext([]))
        found = self.editor.wait(self.client.text_document_code_action_async(question))
        return [each.command for each in found]

    def problems(self, count):
        """Once there are that many."""
        self.editor.until(lambda: len(self.editor.diagnostics.get(self.uri, [None] * (count + 1))) == count)
        return self.editor.diagnostics[self.uri]


def converter():
    """lsprotocol takes every code action that has a command for a bare command."""
    made = default_converter()
    made.register_structure_hook(types.Command | types.CodeAction, lambda it, _: made.structure(it, types.CodeAction))
    return made


def folder(path):
    return types.WorkspaceFolder(path.as_uri(), path.name)
