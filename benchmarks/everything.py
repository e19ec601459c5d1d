"""Time each command that needs only a repository, through each door, at the usual size and at ten times that.

Usage: scripts/benchmark everything [--only PATTERN] [--keep FOLDER]

Linux only. A figure is the best of a few rounds, and takes in every process that the call started. The worst
growth comes first. Recall goes by keywords here, and `memory` times it by meaning.
"""

import argparse
import ctypes
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import made_up
from made_up import MadeUp, file
from releases import WAYPOST

from waypost.gateway.requests import request_in
from waypost.operations.command_line import parse
from waypost.operations.spec import ANYONE
from waypost.operations.table import NAMES, load

SCALES = (1, 10)
# A first round fills the caches, which the gateway then finds full.
ROUNDS = {"hook": 7, "cli": 2, "gateway": 1, "mcp": 3}
ONCE = ("swarm create", "index --rebuild", "dream", "benchmark", "guard", "app lint")
# Commands joined by `;` run in turn, and leave things as they were. `fill` says what the braces stand for.
STORIES = """
index --rebuild | index | verify --force | verify | resume | status | checkpoint --next {words} | page | recent
page notes --set {words} | journal search {word} | journal sessions | journal summaries | journal brief | journal stats
tokens | search {function} | search {words} | grep {function} | grep '\\w+_\\w+a\\(' | refs {function}
refs {function} --callers --depth 2 | symbols {file} | read {file} | ls | routes | routes /api/things20/1 | schema
schema table3 | benchmark {function} | check --uncommitted | critique {words} | impact --base main | annotate {file}
guard | diff | patch {file} before --anchor 'LIMIT =' --text pass; undo | rename total999 gross --preview
mv README.md OLD.md; undo | rm README.md; undo | snapshot save {name}; snapshot restore {name} | snapshot list
loop start work Tax --job {name}; loop status; loop advance; loop learn {words}; loop cancel Replaced
loop list | loop check | loop harvest | skills list | skills show debugging | docs get package0 pad | docs list
docs get package1 pad | app lint | convert web/logo.svg web/{name}.png | branch check | recall {word} {word}
recall --path {file} | recall --path src | context | scratch {words} | memory list | memory list {word}
memory list --status stale | memory show {memory} | memory related {memory} | memory audit | memory health
review list | propose {words} | remember {words} | remember {claim} --path {file} | remember --from {claims}
memory confirm {memory} | memory pin {memory} | memory refute {memory} Untrue | memory edit {memory} {words}
memory forget {memory} Unused | review approve {proposal} | review reject {proposal}
review edit {proposal} {words} | trust --dry-run | mine repo | mine commits | mine inbox | mine passages
mine chats | dream | done Finished | config | agents list | doctor | proxy list | init --bare | import --dry-run
agents add zed; agents remove zed | skills install tdd --agent claude | uninstall --dry-run
swarm create {name} Tax; swarm list; swarm status; swarm remove {name} --force | memory restore {replaced}
"""
# The first two take seconds, and the last names a file.
ONLY_AS_A_COMMAND = ("swarm create", "index --rebuild", "remember --from")
HOOKS = {
    "a session starts": ("SessionStart", {"source": "startup", "session_id": "{name}"}),
    "a prompt": ("UserPromptSubmit", {"prompt": "Change {word} and {word}"}),
    "before a command": ("PreToolUse", {"tool_name": "Bash", "tool_input": {"command": "pytest -q"}}),
    "before an edit": ("PreToolUse", {"tool_name": "Write", "tool_input": {"file_path": "{file}", "content": "a = 1"}}),
    "after a command": ("PostToolUse", {"tool_name": "Bash", "tool_input": {"command": "pytest -q"}}),
    "after a read": ("PostToolUse", {"tool_name": "Read", "tool_input": {"file_path": "README.md"}}),
    "after an edit": ("PostToolUse", {"tool_name": "Edit", "tool_input": {"file_path": "{remembered}"}}),
    "a failed command": ("PostToolUseFailure", {"tool_name": "Bash", "tool_input": {"command": "make"}, "error": "no"}),
    "a turn ends": ("Stop", {"last_assistant_message": "Done"}),
}
_REQUEST = ".waypost/in/q"
_SET_CHILD_SUBREAPER = 36


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


class Doors:
    """Each door is a method that makes one call and gives its cost."""

    def __init__(self, project):
        self.project, self.server = project, None
        self.memories, self.proposals = (self._listed(each) for each in ("memory", "review"))

    def fill(self):
        """The values for one round of a story."""
        project, number = self.project, self.project.chance.randrange(500, 990)
        makers = {
            "word": lambda: project.words(1),
            "words": lambda: repr(project.words(8)),
            "claim": lambda: repr(f"`total{number}` never passes the limit, for {project.words(4)}"),
            "claims": lambda: self._save("claims", project.claims(100)),
            "file": lambda: file(number),
            "function": lambda: f"total{number}",
            "name": lambda: f"n{os.urandom(3).hex()}",
            "memory": lambda: self.memories.pop()["id"],
            "replaced": self._replaced,
            "proposal": lambda: self.proposals.pop()["id"],
            "remembered": lambda: project.chance.choice([path for each in self.memories for path in each["paths"]]),
        }
        made = {}

        def value(found):
            key = found[1]
            if key not in made or key == "word":
                made[key] = makers[key]()
            return made[key]

        return lambda line: re.sub(r"\{(\w+)\}", value, line)

    def cli(self, line):
        cost, said = self.measure([WAYPOST, *shlex.split(line)])
        return _unless(said.startswith("waypost: "), said, cost)

    def hook(self, line):
        event, payload = json.loads(line)
        return self.measure([WAYPOST, "hook", "claude", event], json.dumps({"session_id": "bench"} | payload))[0]

    def gateway(self, line):
        self.project.write(_REQUEST, line)
        cost = self.hook(json.dumps(["PostToolUse", {"tool_name": "Write", "tool_input": {"file_path": _REQUEST}}]))
        answer = json.loads((self.project.root / ".waypost/out/q.json").read_text())
        return _unless(answer["state"] != "done", answer["text"], cost)

    def mcp(self, line):
        step = request_in("", line).steps[0]
        given = parse(step.command, load(step.command), step.given, str)
        arguments = {key: value for key, value in given.items() if value and key not in ("json", "yes")}
        if step.command in ("recall", "search", "refs", "symbols"):  # as their own tools, these put off their journal
            return self._call_tool(step.command, arguments)
        return self._call_tool("run", {"operation": step.command, "arguments": arguments})

    @contextmanager
    def serving(self):
        options = {"cwd": self.project.root, "env": self.project.env, "text": True}
        with subprocess.Popen([WAYPOST, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as server:
            self.server = server
            self.mcp("search total")
            yield

    def measure(self, command, stdin=""):
        """A shell starts it and leaves, since a process takes its parent's peak memory as its own."""
        given, said = self._save("stdin", stdin), self.project.home / "said"
        script = f'"$@" <{shlex.quote(given)} >{shlex.quote(str(said))} 2>&1 &'
        began = time.perf_counter()
        subprocess.run(["sh", "-c", script, "sh", *command], cwd=self.project.root, env=self.project.env, check=True)
        usages = []
        with suppress(ChildProcessError):
            while True:
                usages.append(os.wait3(0)[2])
        wall = time.perf_counter() - began
        if not usages:  # it ended before the shell did
            return Cost(float("inf"), wall, 0), said.read_text()
        cpu = sum(each.ru_utime + each.ru_stime for each in usages)
        return Cost(cpu, wall, max(each.ru_maxrss for each in usages) / 1024), said.read_text()

    def _call_tool(self, name, arguments):
        keys = {"protocolVersion": "2026-07-28", "clientCapabilities": {}}
        params = {"name": name, "arguments": arguments}
        params["_meta"] = {f"io.modelcontextprotocol/{key}": value for key, value in keys.items()}
        request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        about = Path(f"/proc/{self.server.pid}")
        (about / "clear_refs").write_text("5")  # resets the peak
        spent, began = _cpu_of(self.server.pid), time.perf_counter()
        print(request, file=self.server.stdin, flush=True)
        reply = self.server.stdout.readline()
        wall, cpu = time.perf_counter() - began, _cpu_of(self.server.pid) - spent
        peak = int(re.search(r"VmHWM:\s*(\d+)", (about / "status").read_text())[1]) / 1024
        result = json.loads(reply)["result"]
        return _unless(result["isError"], result["content"][0]["text"], Cost(cpu, wall, peak))

    def _replaced(self):
        key = self.memories.pop()["id"]
        self.project.run(WAYPOST, "memory", "edit", key, self.project.words(8))
        return key

    def _listed(self, family):
        return json.loads(self.project.run(WAYPOST, family, "list", "--limit", "100", "--json"))["results"]

    def _save(self, name, text):
        (path := self.project.home / name).write_text(text)
        return str(path)


def _unless(failed, said, cost):
    if failed:
        raise RuntimeError(said.strip()[:200])
    return cost


def _cpu_of(pid):
    """Its threads to the nanosecond, and its finished children to the tick."""
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock))
    children = Path(f"/proc/{pid}/stat").read_text("utf-8").rpartition(")")[2].split()[13:15]
    return time.clock_gettime(clock.value) + sum(map(int, children)) / os.sysconf("SC_CLK_TCK")


def stories_for(door):
    """Each is a list of labels with their lines."""
    if door == "hook":
        return [[(label, json.dumps(call))] for label, call in HOOKS.items()]
    stories = [story.split("; ") for line in STORIES.strip().split("\n") for story in line.split(" | ")]
    return [[(line, line) for line in story] for story in stories if all(offers(door, line) for line in story)]


def offers(door, line):
    operation = load(command_in(line))
    is_for_agents = operation.callers == ANYONE and not line.startswith(ONLY_AS_A_COMMAND)
    return door == "cli" or (is_for_agents and not (door == "gateway" and operation.reaches_out))


def command_in(line):
    return request_in("", line).steps[0].command


def time_door(doors, door, only):
    costs = {}
    for story in stories_for(door):
        if not any(re.search(only, f"{door} {label}") for label, _ in story):
            continue
        for _ in range(1 if story[0][0].startswith(ONCE) else ROUNDS[door]):
            filled = doors.fill()
            try:
                for label, line in story:
                    cost = getattr(doors, door)(filled(line))
                    costs[door, label] = min(cost, costs.get((door, label), cost))
            except RuntimeError as error:
                print(f"FAILED: {door} {label}: {error}", flush=True)
                break
    return costs


def time_size(home, scale, only):
    """P, and each call's cost."""
    project = MadeUp(home, scale)
    if not project.root.exists():
        project.build()
    doors = Doors(project)
    for number in range(20):
        with open(project.root / file(number), "a", encoding="utf-8") as changed:
            changed.write("rate = 1\n")
    doors.hook(json.dumps(["UserPromptSubmit", {"prompt": "Add tax to the cart total"}]))
    bare = min(doors.measure([sys.executable, "-c", "pass"])[0].wall for _ in range(21))
    costs = time_door(doors, "hook", only) | time_door(doors, "cli", only) | time_door(doors, "gateway", only)
    with doors.serving():
        return bare, costs | time_door(doors, "mcp", only)


def report(bare, usual, large):
    sizes = (f"{getattr(made_up, name):,} {name.lower()}" for name in ("FILES", "MEMORIES", "PROPOSALS", "EVENTS"))
    print(f"P = {bare * 1000:.1f} ms. The usual size is {', '.join(sizes)}. Each pair is that, then ten times that.")
    print(f"{'':<54}{'CPU, ms':>16}{'wall, P':>16}{'peak, MB':>12}{'growth':>8}")
    for key in sorted(usual.keys() & large.keys(), key=lambda key: usual[key].cpu / large[key].cpu):
        one, ten = usual[key], large[key]
        print(
            f"{key[0]:<8}{key[1][:45]:<46}{one.cpu * 1000:>8.1f}{ten.cpu * 1000:>8.1f}{one.wall / bare:>8.1f}"
            f"{ten.wall / bare:>8.1f}{one.megabytes:>6.0f}{ten.megabytes:>6.0f}{ten.cpu / one.cpu:>8.1f}"
        )
    timed = {command_in(line) for story in stories_for("cli") for _, line in story}
    print(f"Not timed here: {', '.join(name for name in NAMES if name not in timed)}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a regular expression for the door and the command")
    parser.add_argument("--keep", type=Path, help="build the projects here, or use those that are here")
    options = parser.parse_args()
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # so that a detached worker's cost is counted
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        (bare, usual), (again, large) = (time_size(folder / f"times{each}", each, options.only) for each in SCALES)
    report(min(bare, again), usual, large)


if __name__ == "__main__":
    main()
