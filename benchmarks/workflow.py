"""Time the loop commands, on a job with 100 tasks in a repository of 2,000 files.

Usage: scripts/benchmark workflow
"""

import json
import os
import pty
import statistics
import subprocess
import tempfile
import time

from handoff import WAYPOST, Bench, show

RUNS = 21
JOB = ".waypost/jobs/bench"
SPEC = "## Goal\nTotals include the tax.\n## Scope\n- src\n## Acceptance criteria\n- AC1: ten comes to twelve\n"
STEPS = f"skills: [{', '.join(['status'] * 200)}]"
LOOPS = {
    "agree": "validators: [spec-complete, plan-complete]\nhuman_gate: [spec, plan]\non_complete: {success: work}",
    "work": STEPS,
    "review": "human_gate: [diff]\non_complete: {success: work}",
    "again": "validators: [{name: never, run: 'false'}]\nrepeat_until: never\nmax_repeats: 1000",
}


def loop(*arguments):
    return [WAYPOST, "loop", *arguments]


def pass_gate(bench, name):
    bench.call(loop("start", name, "--job", "bench"))
    bench.call(loop("advance"))
    keyboard, terminal = pty.openpty()
    subprocess.run(loop("approve"), stdin=terminal, cwd=bench.root, env=bench.env, check=True, capture_output=True)
    os.close(keyboard)
    os.close(terminal)


def time_steps(bench, when):
    for command in ("status", "advance"):
        bench.report(f"loop {command}, {when}", 8, lambda _, command=command: (loop(command),))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([WAYPOST, "mcp"], cwd=bench.root, env=bench.env, **pipes) as server:
        for action in ("status", "advance"):
            took = statistics.median(call_tool(server, action) for _ in range(RUNS))
            show(f"MCP loop {action}, {when}", "", took * 1000, None, "ms")


def call_tool(server, action):
    keys = {"protocolVersion": "2026-07-28", "clientCapabilities": {}}
    meta = {f"io.modelcontextprotocol/{key}": value for key, value in keys.items()}
    params = {"name": "loop", "arguments": {"action": action}, "_meta": meta}
    began = time.perf_counter()
    print(
        json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}), file=server.stdin, flush=True
    )
    assert "loop work" in server.stdout.readline()
    return time.perf_counter() - began


def main():
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(folder, RUNS)
        bench.add_memories(200)
        tasks = "## Phase\n" + "".join(f"- [ ] {bench.sentence()} (AC1)\n" for _ in range(100))
        files = {f".waypost/loops/{name}.yaml": f"name: {name}\n{text}" for name, text in LOOPS.items()}
        for path, text in (files | {f"{JOB}/spec.md": SPEC, f"{JOB}/tasks.md": tasks}).items():
            (bench.root / path).parent.mkdir(parents=True, exist_ok=True)
            (bench.root / path).write_text(text)
        bench.call([WAYPOST, "config", "workflow.require_plan", "true"])
        bench.call([WAYPOST, "trust", "--yes"])
        bench.commit()
        pass_gate(bench, "agree")
        time_steps(bench, "plan approved")
        write = bench.hook("PreToolUse", tool_name="Write", tool_input={"file_path": bench.file(4), "content": ""})
        bench.report("pre-tool hook, an edit under the plan policy", 7, lambda _: write)
        bench.call(loop("cancel"))
        bench.call(loop("start", "again", "--job", "bench"))
        bench.report("loop advance, through one shell validator", None, lambda _: (loop("advance"),))
        bench.call(loop("cancel"))
        for number in range(50):
            (bench.root / bench.file(number)).write_text(f"rate = {number}\n")
        pass_gate(bench, "review")
        time_steps(bench, "a diff of 50 files approved")


if __name__ == "__main__":
    main()
