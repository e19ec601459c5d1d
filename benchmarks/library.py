"""Time distilling and looking up each installed direct dependency of some projects, with an empty cache.

Usage: scripts/benchmark library PROJECT...
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time

from handoff import BARE, WAYPOST, show

RUNS = 15


def timed(command, project, home):
    began = time.perf_counter()
    done = subprocess.run(command, cwd=project, env={"PATH": os.environ["PATH"], "HOME": home}, capture_output=True)
    done.check_returncode()
    return time.perf_counter() - began, done.stdout


def measure(project, home):
    for each in json.loads(timed([WAYPOST, "docs", "list", "--json"], project, home)[1])["results"]:
        if each["action"] == "missing":
            asking = [WAYPOST, "docs", "get", f"{each['kind']}:{each['name']}", "how to set a timeout"]
            show(f"{each['name']} {each['version']}: distil", "", timed(asking, project, home)[0], 2, "s")
            pairs = [[timed(command, project, home)[0] for command in (asking, BARE)] for _ in range(RUNS)]
            look_up, bare = map(statistics.median, zip(*pairs, strict=True))
            show("  look up", f"{look_up * 1000:.0f} ms", look_up / bare, 6, "P")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for path in sys.argv[1:]:
            measure(path, scratch)
