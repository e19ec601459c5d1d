"""Replay the commits between two tags, and count the alarms that the model-labelled claims raise on the way.

Usage: scripts/benchmark replay REPOSITORY PACKAGE OLD_TAG NEW_TAG

An alarm is a memory that turns to `recheck` or `stale`. It is false if the claim is labelled as true at both tags. Such
a memory is then confirmed, as its owner would, so it can raise another.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from releases import Checkout


def main(repository, package, old, new):
    files = Path(__file__).with_name("staleness").iterdir()
    rows = [
        row for file in files for row in map(json.loads, file.read_text().splitlines()) if row["package"] == package
    ]
    listing = ["git", "-C", repository, "rev-list", "--first-parent", "--reverse", f"{old}..{new}"]
    commits = subprocess.check_output(listing, text=True).split()
    with tempfile.TemporaryDirectory() as scratch:
        checkout = Checkout(scratch)
        checkout.git("fetch", "--tags", Path(repository).resolve())
        checkout.git("checkout", old)
        keys = checkout.remember({"text": row["claim"], "paths": [row["path"]]} for row in rows)
        holds = {key: row["holds"] for key, row in zip(keys, rows, strict=True)}
        flagged, alarms = set(), []
        for commit in commits:
            checkout.git("checkout", commit)
            doubtful = {e["id"] for e in checkout.waypost("verify")["results"] if e["status"] in ("recheck", "stale")}
            alarms += [key for key in doubtful - flagged if holds[key]]
            confirmed = {
                key for key in doubtful - flagged if holds[key] and checkout.succeeds("memory", "confirm", key)
            }
            flagged = doubtful - confirmed
    true = sum(holds.values())
    caught = sum(not holds[key] for key in flagged)
    print(f"{package}: {len(commits)} commits, {true} true claims, {len(alarms)} false alarms", end=", ")
    print(f"{len(alarms) / len(commits):.3f} a commit; caught {caught} of {len(holds) - true}")


if __name__ == "__main__":
    main(*sys.argv[1:])
