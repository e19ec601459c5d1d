"""Score `waypost search` on model-labelled queries: the mean reciprocal rank of a right file among the first ten.

Usage: scripts/benchmark search_quality
"""

import json
import tempfile
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from statistics import mean

from releases import Checkout


def reciprocal_rank(checkout, row):
    hits = checkout.waypost("search", row["query"], "--limit", "30")["results"]
    files = list(dict.fromkeys(hit["path"] for hit in hits))[:10]
    return next((1 / rank for rank, path in enumerate(files, 1) if path in row["files"]), 0)


def score(queries):
    ranks = defaultdict(list)
    rows = map(json.loads, queries.read_text().splitlines())
    for release, group in groupby(rows, lambda row: (row["registry"], row["package"], row["version"])):
        with tempfile.TemporaryDirectory() as scratch:
            checkout = Checkout(scratch)
            checkout.commit_release(*release)
            for row in group:
                ranks[row["type"]].append(reciprocal_rank(checkout, row))
                ranks["all"].append(ranks[row["type"]][-1])
    return ", ".join(f"{kind} {mean(each):.3f} ({len(each)})" for kind, each in sorted(ranks.items()))


if __name__ == "__main__":
    for queries in sorted(Path(__file__).with_name("search").glob("*.jsonl")):
        print(f"{queries.stem}: {score(queries)}", flush=True)
