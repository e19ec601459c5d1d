"""Print each speed figure as a ratio to a bare interpreter start (P) that is measured beside it.

Usage: scripts/benchmark handoff [--runs N]
"""

import argparse
import json
import os
import platform
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from waypost.base.project import Project
from waypost.clients.events import Event
from waypost.handoff.folding import fold
from waypost.handoff.opening import open_board

WAYPOST = str(Path(sys.executable).with_name("waypost"))
BARE = [sys.executable, "-c", "pass"]
FILES = 2000
WORDS = [f"{stem}{ending}" for stem in ("retry", "cart", "tax", "queue", "login", "cache") for ending in range(150)]


class Bench:
    """A scratch repository with a task under way."""

    def __init__(self, folder, runs):
        self.root, self.runs, self.chance = Path(folder, "repo"), runs, random.Random(1)
        self.env = {"PATH": os.environ["PATH"], "HOME": folder, "WAYPOST_CALLER": "person"}
        for path in [*map(self.file, range(FILES)), "README.md"]:
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_text("pass\n")
        self.transcript = Path(folder, "transcript.jsonl")
        turn = {"type": "assistant", "message": {"content": self.sentence() * 10, "usage": {"input_tokens": 9}}}
        self.transcript.write_text(f"{json.dumps(turn)}\n" * 5000)
        self.call(["git", "init"])
        self.call([WAYPOST, "init", "--bare"])
        self.commit()
        self.call(*self.hook("UserPromptSubmit", prompt="Add tax to the cart total"))
        (self.root / self.file(1)).write_text("changed\n")

    def file(self, number):
        return f"src/part{number % 50}/file{number}.py"

    def sentence(self):
        return " ".join(self.chance.choices(WORDS, k=12))

    def call(self, command, stdin=""):
        began = time.perf_counter()
        subprocess.run(command, input=stdin.encode(), cwd=self.root, env=self.env, check=True, capture_output=True)
        return time.perf_counter() - began

    def commit(self):
        self.call(["git", "add", "-A", ":!src/part1/file1.py" if (self.root / ".git/index").exists() else "."])
        self.call(
            ["git", "-c", "user.name=B", "-c", "user.email=b@example.com", "-c", "gc.auto=0", "commit", "-m", "x"]
        )

    def hook(self, event, session="bench", **payload):
        return [WAYPOST, "hook", "claude", event], json.dumps(
            {"session_id": session, "transcript_path": str(self.transcript), **payload}
        )

    def read(self, path, session="bench"):
        return self.hook("PostToolUse", session, tool_name="Read", tool_input={"file_path": path})

    def request(self, line):
        (file := self.root / ".waypost/in/q").write_text(line)
        return self.hook("PostToolUse", tool_name="Write", tool_input={"file_path": str(file)})

    def shell(self):
        output = {"stdout": "collected 12 items\ntests/test_auth.py ....\n12 passed in 0.31s\n" * 20}
        return self.hook("PostToolUse", tool_name="Bash", tool_input={"command": "pytest -q"}, tool_response=output)

    def report(self, label, target, make, less=None):
        """Alternate the command with a bare start, so that both see the same load, and compare medians."""
        self.call(*make(-1))
        rounds = [(self.call(BARE), self.call(*make(run)), self.call(less) if less else 0) for run in range(self.runs)]
        bare, took, allowed = map(statistics.median, zip(*rounds, strict=True))
        show(label, f"{took * 1000:.0f} ms", (took - allowed) / bare, target, "P")

    def add_memories(self, count):
        claims = ({"text": self.sentence(), "paths": [self.file(number % FILES)]} for number in range(count))
        took = self.call([WAYPOST, "remember", "--from", "-"], "\n".join(map(json.dumps, claims)))
        self.commit()
        return took

    def add_events(self, count):
        board, now = open_board(Project(str(self.root))), time.time()
        with board.journal.db:
            for number in range(count):
                kind = "prompt" if number % 200 == 0 else "ran"
                about = {"at": now - 86400 + number / 2, "client": "claude", "session": f"old{number // 200}"}
                board.journal.add(f"old{number}", Event(kind, self.sentence(), exit=0, **about))
        fold(board)
        board.journal.db.close()

    def mcp(self):
        began = time.perf_counter()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([WAYPOST, "mcp"], cwd=self.root, env=self.env, **pipes) as server:
            keys = {"protocolVersion": "2026-07-28", "clientCapabilities": {}}
            meta = {f"io.modelcontextprotocol/{key}": value for key, value in keys.items()}
            request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"_meta": meta}}
            print(json.dumps(request), file=server.stdin, flush=True)
            tools = json.loads(server.stdout.readline())["result"]["tools"]
            return time.perf_counter() - began, len(json.dumps(tools))


def show(label, measured, figure, target, unit):
    verdict = "" if target is None else f"target {target:g}, {'met' if figure <= target else 'MISSED'}"
    print(f"{label:<58}{measured:>9}{round(figure, 2):>9g} {unit:<6}{verdict}", flush=True)


def time_calls(bench, size, recall_target):
    failure = {"tool_name": "Bash", "tool_input": {"command": "make"}, "error": "Exit code 2\nerror: no rate"}
    status = ["git", "status", "--porcelain"]
    bench.report(f"hook, a command ({size})", 2.5, lambda _: bench.shell())
    bench.report(f"hook, a read with nothing in scope ({size})", 2.5, lambda _: bench.read("README.md"))
    bench.report(f"hook, a memory in scope ({size})", 7, lambda run: bench.read(bench.file(7), f"{size}{run}"))
    bench.report(f"hook, a failed command ({size})", 2.5, lambda _: bench.hook("PostToolUseFailure", **failure))
    bench.report(f"hook, a prompt ({size})", None, lambda run: bench.hook("UserPromptSubmit", prompt=f"And {run}"))
    bench.report(f"hook, a gateway request for `recall` ({size})", None, lambda _: bench.request("recall tax1"))
    bench.report(f"resume, less one git status ({size})", 8, lambda _: ([WAYPOST, "resume"],), less=status)
    bench.report(f"recall ({size})", recall_target, lambda _: ([WAYPOST, "recall", *bench.chance.sample(WORDS, 2)],))
    bench.report(f"remember ({size})", 5, lambda _: ([WAYPOST, "remember", bench.sentence()],))


def time_guardrails(bench):
    def before(tool, **given):
        return bench.hook("PreToolUse", tool_name=tool, tool_input=given)

    def staged(run):
        (bench.root / bench.file(3)).write_text(f"def total(prices):\n    return sum(prices) * {run}\n")
        bench.call(["git", "add", bench.file(3)])
        return ([WAYPOST, "check"],)

    for number in range(20):
        watch = ["--absent", f"call{number}($$$)", "--path", "src/part3"] if number else ["--shell", "git push -f"]
        bench.call([WAYPOST, "remember", f"Rule {number}", "--level", "never", *watch])
    bench.commit()
    bench.report("pre-tool hook, a command with no rule in scope", 2.5, lambda _: before("Bash", command="pytest -q"))
    bench.report("pre-tool hook, a command that a rule may fit", 7, lambda _: before("Bash", command="git push"))
    for label, target, number in (("no rule", 2.5, 4), ("19 rules", 7, 3)):
        write = before("Write", file_path=bench.file(number), content="call7(1)\ncall8 = 2\n")
        bench.report(f"pre-tool hook, an edit with {label} in scope", target, lambda _, write=write: write)
    show("check, one staged file", "", statistics.median(bench.call(*staged(run)) for run in range(7)), 0.6, "s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=21)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(folder, parser.parse_args().runs)
        bare = statistics.median(bench.call(BARE) for _ in range(bench.runs))
        print(f"Python {platform.python_version()}, {os.cpu_count()} cores, P = {bare * 1000:.1f} ms")
        print(f"{FILES:,} files. Small: 200 memories, a new journal. Large: 10,200 memories, 100,000 events.")
        if node := shutil.which("node"):
            bench.report("an empty Node process, for comparison", None, lambda _: ([node, "-e", ""],))
        bench.add_memories(200)
        time_calls(bench, "small", 5)
        show("remember --from, 10,000 claims", "", bench.add_memories(10_000), 2, "s")
        bench.add_events(100_000)
        time_calls(bench, "large", 7)
        time_guardrails(bench)
        sdk = [sys.executable, "-c", "import os, mcp.server.lowlevel, mcp.server.stdio; os._exit(0)"]
        rounds = [(bench.call(sdk), *bench.mcp()) for _ in range(5)]
        imported, listed, characters = map(statistics.median, zip(*rounds, strict=True))
        show(
            "MCP spawn to tool list, over the SDK's import", f"{listed * 1000:.0f} ms", listed / imported, 1.1, "times"
        )
        show("MCP tool list", "", characters, 8000, "chars")


if __name__ == "__main__":
    main()
