"""Time the miners on a clone of a repository, and `dream` on a made-up journal.

Usage: scripts/benchmark capture REPOSITORY
"""

import json
import os
import subprocess
import sys
import tempfile
import time

from handoff import WAYPOST, Bench, show

from waypost.base.project import Project
from waypost.clients.events import Event
from waypost.handoff.folding import fold
from waypost.handoff.opening import open_board

EVENTS, EACH_SESSION = 100_000, 100


def measure(label, root, env, arguments, seconds=None, megabytes=None):
    began = time.perf_counter()
    process = subprocess.Popen([WAYPOST, *arguments, "--json"], cwd=root, env=env, stdout=subprocess.PIPE)
    reply = json.load(process.stdout)
    _, _, usage = os.wait4(process.pid, 0)
    show(f"{label}: {reply['read']}", "", time.perf_counter() - began, seconds, "s")
    show("  its memory", "", usage.ru_maxrss / 1024, megabytes, "MB")


def add_sessions(bench):
    """Edits, reads, and commands of which a third fail, over 25 days."""
    board, chance, began = open_board(Project(str(bench.root))), bench.chance, time.time() - 25 * 86_400
    with board.journal.db:
        for number in range(EVENTS):
            kind = "prompt" if number % 25 == 0 else chance.choice(["ran", "ran", "edit", "read", "said"])
            about = {"at": began + 20 * number, "client": "claude", "session": f"s{number // EACH_SESSION}"}
            event = Event(kind, f"{bench.sentence()}. " * (6 if kind == "said" else 1), **about)
            if kind == "ran":
                event.text, event.exit = f"make part{chance.randrange(9)}", chance.choice([0, 0, 1])
                event.output = f"error: cannot find {bench.sentence()[:12]}" * event.exit
            elif kind in ("edit", "read"):
                event.text, event.paths = "", [bench.file(chance.randrange(2000))]
            board.journal.add(f"old{number}", event)
    fold(board)
    board.journal.db.close()


def main():
    with tempfile.TemporaryDirectory() as folder:
        bench, clone = Bench(folder, 1), os.path.join(folder, "clone")
        subprocess.run(["git", "clone", "--quiet", sys.argv[1], clone], check=True)
        for again in ("", ", again"):
            measure(f"mine commits{again}", clone, bench.env, ["mine", "commits", "--last", "10000"], 10)
            measure(f"mine repo{again}", clone, bench.env, ["mine", "repo"])
        add_sessions(bench)
        measure("dream", bench.root, bench.env, ["dream"], 10, 300)
        measure("dream --apply", bench.root, bench.env, ["dream", "--apply"], 10, 300)


if __name__ == "__main__":
    main()
