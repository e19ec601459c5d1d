"""Score staleness and recall on the model-labelled sets, through the command line.

Usage: scripts/benchmark memory_quality
"""

import json
import tempfile
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from statistics import mean

from releases import Checkout

HERE = Path(__file__).parent


def staleness(claims):
    """Remember claims on an old release, move to a new one, and see which are flagged."""
    statuses = {True: [], False: []}
    rows = map(json.loads, claims.read_text().splitlines())
    for (registry, package, old, new), group in groupby(
        rows, lambda r: (r["registry"], r["package"], r["old"], r["new"])
    ):
        group = list(group)
        with tempfile.TemporaryDirectory() as scratch:
            checkout = Checkout(scratch)
            checkout.commit_release(registry, package, old)
            keys = checkout.remember({"text": row["claim"], "paths": [row["path"]]} for row in group)
            checkout.commit_release(registry, package, new)
            found = {each["id"]: each["status"] for each in checkout.waypost("verify")["results"]}
        for row, key in zip(group, keys, strict=True):
            statuses[row["holds"]].append(found[key])

    def share(holds, *flags):
        return f"{mean(status in flags for status in statuses[holds]):.1%} of {len(statuses[holds])}"

    caught, alarms = (share(holds, "recheck", "stale") for holds in (False, True))
    return f"caught {caught}, false alarms {alarms}, wrongly stale {share(True, 'stale')}"


def recall(file):
    """The mean reciprocal rank among the first ten, over the queries that have an answer."""
    sample, ranks = json.loads(file.read_text()), defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        checkout = Checkout(scratch)
        keys = checkout.remember({"text": row["text"], "kind": row["kind"]} for row in sample["memories"])
        labels = {key: row["id"] for key, row in zip(keys, sample["memories"], strict=True)}
        for query in (each for each in sample["queries"] if each["relevant"]):
            found = checkout.waypost("recall", query["query"], "--limit", "10")["results"]
            rank = next((1 / at for at, each in enumerate(found, 1) if labels[each["id"]] in query["relevant"]), 0)
            ranks[query["type"]].append(rank)
            ranks["all"].append(rank)
    return ", ".join(f"{kind} {mean(each):.3f} ({len(each)})" for kind, each in sorted(ranks.items()))


if __name__ == "__main__":
    for score in (staleness, recall):
        for file in sorted((HERE / score.__name__).iterdir()):
            print(f"{score.__name__}, {file.stem}: {score(file)}", flush=True)
