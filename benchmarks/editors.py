"""Time `waypost lsp` through pygls's client on a git checkout, with 200 memories and then 10,000.

Usage: scripts/benchmark editors FOLDER [--runs N]

It replaces the checkout's `.waypost`, so give a scratch copy. Up to 1,000 memories are anchored, the rest apply to
folders, and one guardrail watches everything. The files opened are those with anchored memories.
"""

import argparse
import asyncio
import os
import shutil
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from code_index import WAYPOST, Tree
from lsprotocol import types
from memory import anchorable, remember_all
from pygls.lsp.client import LanguageClient

from waypost.lsp.refreshing import PAUSE_IN_TYPING


class Editor:
    def __init__(self):
        self.client, self.published, self.times = LanguageClient("benchmark", "1"), {}, defaultdict(list)
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda news: self._take(news))
        self.client.feature("$/waypost/changed")(lambda _: None)

    def _take(self, news):
        count, arrival = self.published.get(news.uri, (0, None))
        if arrival and not arrival.done() and len(news.diagnostics) >= count:
            arrival.set_result(None)

    def diagnostics(self, uri, at_least):
        self.published[uri] = (at_least, asyncio.get_running_loop().create_future())
        return self.published[uri][1]

    async def time(self, label, answer):
        began = time.perf_counter()
        result = await asyncio.wait_for(answer, 120)
        self.times[label].append(time.perf_counter() - began)
        return result

    async def visit(self, file):
        client, uri, text = self.client, file.as_uri(), file.read_text(errors="replace")
        name = types.TextDocumentIdentifier(uri)

        def type_in(line):
            change = types.TextDocumentContentChangeWholeDocument(f"{text}\n{line}\n")
            edit = types.DidChangeTextDocumentParams(types.VersionedTextDocumentIdentifier(1, uri), [change])
            client.text_document_did_change(edit)

        def lenses():
            return client.text_document_code_lens_async(types.CodeLensParams(name))

        client.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "", 0, text)))
        await self.time("open to diagnostics", self.diagnostics(uri, 0))
        place = (await self.time("lenses", lenses()))[-1].range.start
        assert await self.time("hover", client.text_document_hover_async(types.HoverParams(name, place)))
        type_in("edited = 1")
        await self.time("lenses just after an edit", lenses())
        type_in("forbidden(1)")
        await self.time(f"edit to violation, with the {PAUSE_IN_TYPING} s pause", self.diagnostics(uri, 1))
        client.text_document_did_close(types.DidCloseTextDocumentParams(name))


async def measure(tree, paths):
    editor = Editor()
    await editor.client.start_io(WAYPOST, "lsp", env=tree.env)
    start = types.InitializeParams(types.ClientCapabilities(), root_uri=tree.root.as_uri())
    await editor.time("start", editor.client.initialize_async(start))
    editor.client.initialized(types.InitializedParams())
    for path in paths:
        await editor.visit(tree.root / path)
    await editor.client.shutdown_async(None)
    editor.client.exit(None)
    await editor.client.stop()
    for label, times in editor.times.items():
        print(f"{label:<44}{median(times) * 1000:>9.1f} ms   slowest {max(times) * 1000:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda path: Path(path).resolve())
    parser.add_argument("--runs", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        tree = Tree(options.folder, home, options.runs, 1)
        for count in (200, 10_000):
            shutil.rmtree(tree.root / ".waypost", ignore_errors=True)
            tree.time(WAYPOST, "init", "--bare")
            anchored = [tree.draw(anchorable) for _ in range(min(count // 2, 1000))]
            paths = sorted({claim["paths"][0] for claim in anchored})
            wide = [
                {"text": f"Note {at} on this folder", "paths": [os.path.dirname(tree.chance.choice(paths)) or "."]}
                for at in range(count - len(anchored))
            ]
            remember_all(tree, anchored + wide)
            tree.time(WAYPOST, "remember", "Never call it", "--level", "never", "--absent", "forbidden($$$)")
            print(f"{count:,} memories")
            asyncio.run(measure(tree, tree.chance.sample(paths, min(options.runs, len(paths)))))


if __name__ == "__main__":
    main()
