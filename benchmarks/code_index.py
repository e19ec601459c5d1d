"""Time the index and each code command on a git checkout, beside ripgrep and, if it is on PATH, codegraph.

Usage: scripts/benchmark code_index FOLDER [--runs N] [--seed N]

The checkout's index is rebuilt and one file in it is written, so give a scratch copy. Names, keywords and sentences
are drawn at random from its source, and none is asked twice.
"""

import argparse
import itertools
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from waypost.base.words import spaced
from waypost.code.definitions import VALUES
from waypost.code.outline import outline
from waypost.code.roles import SOURCE, role_of

WAYPOST = str(Path(sys.executable).with_name("waypost"))
QUIET_PEER = {
    "DO_NOT_TRACK": "1",
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_NO_UPDATE_CHECK": "1",
    "CODEGRAPH_NO_DAEMON": "1",
}
PROBE = "waypost_benchmark_probe.py"


class Tree:
    def __init__(self, root, home, runs, seed):
        self.root, self.runs, self.chance = root, runs, random.Random(seed)
        self.env = {"PATH": os.environ["PATH"], "HOME": home, "WAYPOST_CALLER": "person"} | QUIET_PEER
        listed = subprocess.check_output(["git", "ls-files"], cwd=root, text=True).splitlines()
        self.sources = [path for path in listed if role_of(path) == SOURCE and (root / path).is_file()]

    def draw(self, pick):
        """Something from a random source file."""
        while True:
            path = self.chance.choice(self.sources)
            if found := pick(path, (self.root / path).read_text(errors="replace")):
                return self.chance.choice(found)

    def name(self):
        return self.draw(lambda *file: [d.name for d in outline(*file) if d.kind not in VALUES and d.name[0].isalpha()])

    def keywords(self):
        return " ".join(spaced(self.name()).replace("_", " ").lower().split()[-3:] + self.sentence().split()[-1:])

    def sentence(self):
        return "how does " + self.draw(lambda _, text: re.findall(r"[#*/] [A-Z][a-z]+((?: [a-z]+){7,10})\b", text))

    def time(self, *command):
        began = time.perf_counter()
        done = subprocess.run(command, cwd=self.root, env=self.env, stdin=subprocess.DEVNULL, capture_output=True)
        assert done.returncode < 2 or b"Pick one" in done.stderr, done.stderr
        return time.perf_counter() - began

    def build(self, *command):
        """Seconds, and the peak megabytes of all its processes together (Linux only)."""
        began, peak = time.perf_counter(), 0
        with subprocess.Popen(
            command, cwd=self.root, env=self.env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL
        ) as process:
            while process.poll() is None:
                peak = max(peak, memory_of(process.pid))
                time.sleep(0.05)
        assert process.returncode == 0
        return time.perf_counter() - began, peak / 1024

    def report(self, label, make):
        """Alternate with a bare start, so that both see the same load."""
        rounds = [(self.time(sys.executable, "-c", "pass"), self.time(*make())) for _ in range(self.runs)]
        bare, took = map(median, zip(*rounds, strict=True))
        slowest = max(each for _, each in rounds)
        print(f"{label:<44}{took * 1000:>9.0f} ms{took / bare:>8.1f} P   slowest {slowest * 1000:.0f} ms")


def memory_of(process):
    try:
        own = re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{process}/status").read_text(encoding="utf-8"))
        children = [
            each for file in Path(f"/proc/{process}/task").glob("*/children") for each in file.read_text().split()
        ]
    except OSError:
        return 0
    return (int(own[1]) if own else 0) + sum(map(memory_of, children))


class Server:
    def __init__(self, tree, *command):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen(command, cwd=tree.root, env=tree.env, **pipes)
        client = {"name": "benchmark", "version": "1"}
        self.time("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=self.process.stdin, flush=True)
        self.time("tools/list")

    def time(self, method, **params):
        began = time.perf_counter()
        print(
            json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
            file=self.process.stdin,
            flush=True,
        )
        self.reply = json.loads(self.process.stdout.readline())["result"]
        assert not self.reply.get("isError"), self.reply
        return time.perf_counter() - began

    def report(self, label, tool, key, texts):
        times = [self.time("tools/call", name=tool, arguments={key: text}) * 1000 for text in texts]
        print(f"{label:<44}{median(times):>9.1f} ms             p95 {quantiles(times, n=20)[-1]:.1f} ms")


def time_builds(tree, has_peer):
    scan = median(tree.time("rg", "--count", "no such text") for _ in range(7))
    print(f"G, one ripgrep scan: {scan * 1000:.0f} ms")
    tree.time(WAYPOST, "init", "--bare")
    builds = {"waypost": ([WAYPOST, "index"], ".waypost/cache"), "codegraph": (["codegraph", "init"], ".codegraph")}
    for name, (command, store) in list(builds.items())[: 1 + has_peer]:
        shutil.rmtree(tree.root / store, ignore_errors=True)
        seconds, memory = tree.build(*command)
        disk = sum(file.stat().st_size for file in (tree.root / store).rglob("*")) / 2**20
        print(
            f"cold index, {name:<32}{seconds:>9.1f} s {seconds / scan:>8.0f} G   {memory:.0f} MB, {disk:.0f} MB on disk"
        )


def time_commands(tree, has_peer):
    counter = itertools.count()

    def after_an_edit():
        name = f"probe_number_{next(counter)}"
        (tree.root / PROBE).write_text(f"def {name}(): pass\n")
        return name

    def file():
        return tree.chance.choice(tree.sources)

    tree.report("ripgrep, a name", lambda: ["rg", "--line-number", "--fixed-strings", tree.name()])
    if has_peer:
        tree.report("codegraph query, a name", lambda: ["codegraph", "query", tree.name()])
    commands = {
        "search, a name": lambda: ["search", tree.name()],
        "search, a sentence": lambda: ["search", tree.sentence()],
        "search, just after an edit": lambda: ["search", after_an_edit()],
        "grep, a word": lambda: ["grep", rf"\b{re.escape(tree.name())}\("],
        "grep, with no word to look up": lambda: ["grep", r"\d{5}-\d{4}"],
        "refs": lambda: ["refs", tree.name()],
        "refs --callers --depth 2": lambda: ["refs", tree.name(), "--callers", "--depth", "2"],
        "refs --callees --depth 2": lambda: ["refs", tree.name(), "--callees", "--depth", "2"],
        "symbols": lambda: ["symbols", file()],
        "read": lambda: ["read", file()],
        "ls": lambda: ["ls", os.path.dirname(file()) or "."],
        "routes": lambda: ["routes"],
        "schema": lambda: ["schema"],
    }
    for label, make in commands.items():
        tree.report(label, lambda make=make: [WAYPOST, *make()])
    server = Server(tree, WAYPOST, "mcp")
    server.time("tools/call", name="search", arguments={"query": "warm up"})
    time.sleep(2)
    for label in list(commands)[:3]:
        tree.report(f"{label}, beside mcp", lambda label=label: [WAYPOST, *commands[label]()])
    for label, tool, key, make in (
        ("search, a name", "search", "query", tree.name),
        ("search, keywords", "search", "query", tree.keywords),
        ("search, a sentence", "search", "query", tree.sentence),
        ("refs", "refs", "name", tree.name),
        ("symbols", "symbols", "file", file),
    ):
        server.report(f"MCP {label}", tool, key, dict.fromkeys(make() for _ in range(5 * tree.runs)))
    server.report("MCP search, just after an edit", "search", "query", (after_an_edit() for _ in range(tree.runs)))
    server.process.communicate()
    (tree.root / PROBE).unlink()
    if has_peer:
        tree.env["CODEGRAPH_MCP_TOOLS"] = "search"
        peer = Server(tree, "codegraph", "serve", "--mcp")
        peer.time("tools/call", name="codegraph_search", arguments={"query": "warm"})
        peer.report("MCP codegraph, a name", "codegraph_search", "query", [tree.name() for _ in range(5 * tree.runs)])
        peer.process.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=21)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        tree, has_peer = Tree(options.folder, home, options.runs, options.seed), bool(shutil.which("codegraph"))
        time_builds(tree, has_peer)
        time_commands(tree, has_peer)


if __name__ == "__main__":
    main()
