"""Time handoff between machines, a share, consensus and hosted recall, on 2,000 files.

Usage: scripts/benchmark sharing [MEMORIES]
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from copy import copy

import httpx2
from handoff import WAYPOST, Bench, show

RUNS = 5


def timed(bench, title, *arguments, runs=RUNS, then=()):
    times = []
    for _ in range(runs):
        times.append(bench.call([WAYPOST, *arguments]))
        if then:
            bench.call([WAYPOST, *then])
    show(title, "", statistics.median(times) * 1000, None, "ms")


@contextmanager
def serving(bench, *arguments):
    options = {"cwd": bench.root, "env": bench.env, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([WAYPOST, *arguments], text=True, **options) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


def output(bench, *arguments):
    return json.loads(subprocess.check_output([WAYPOST, *arguments, "--json"], cwd=bench.root, env=bench.env))


def hand_off(here, there, way):
    timed(here, f"checkpoint --share, {way}", "checkpoint", "--share")
    timed(here, f"checkpoint --share --patch, 50 files, {way}", "checkpoint", "--share", "--patch")
    timed(there, f"resume --shared, {way}", "resume", "--shared")
    timed(there, f"handoff apply, 50 files, {way}", "handoff", "apply", then=["undo"])


def recall_hosted(bench, url, token):
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
    times = []
    with httpx2.Client(headers=headers, timeout=120, trust_env=False) as client:
        for _ in range(51):
            params = {"name": "recall", "arguments": {"query": " ".join(bench.sentence().split()[:2])}}
            request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
            began = time.perf_counter()
            assert "[convention]" in client.post(f"{url}/v1/projects/bench/mcp", json=request).text
            times.append((time.perf_counter() - began) * 1000)
    show("hosted recall, a replica's first", "", times[0], None, "ms")
    show("hosted recall", "", statistics.median(times[1:]), None, "ms")


def main(memories=10_000):
    with tempfile.TemporaryDirectory() as folder:
        here = Bench(folder, RUNS)
        here.call(["git", "clone", "--bare", ".", "../remote.git"])
        here.call(["git", "remote", "add", "--fetch", "origin", "../remote.git"])
        here.call(["git", "clone", "../remote.git", "../there"])
        there = copy(here)
        there.root = here.root.with_name("there")
        for number in range(50):
            (here.root / here.file(number)).write_text(f"rate = {number}\n")
        hand_off(here, there, "git")
        lines = "".join(json.dumps({"text": here.sentence()}) + "\n" for _ in range(memories))
        here.call([WAYPOST, "remember", "--from", "-"], lines)
        with serving(here, "share", "start") as first_line:
            joining = ("share", "join", json.loads(first_line)["url"], "--token", json.loads(first_line)["token"])
            timed(there, f"share join, {memories:,} memories", *joining, runs=1)
            timed(there, "share join, nothing new", *joining, runs=1)
        there.call(["git", "clean", "-fd"])
        token = output(here, "server", "admin", "bench")["token"]
        with serving(here, "server", "--port", "0") as url:
            for bench in (here, there):
                bench.call([WAYPOST, "login", url, "--project", "bench", "--key", "-"], token)
            hand_off(here, there, "server")
            key = output(here, "remember", "The pass stays", "--path", here.file(99))["id"]
            here.call([WAYPOST, "sync"])
            timed(here, "memory show, with consensus", "memory", "show", key)
            recall_hosted(here, url, token)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
