"""Time `remember`, `recall` and `verify` on a git checkout, with 1,000 anchored memories and then 10,000 in all.

Usage: scripts/benchmark memory FOLDER [--runs N]

It replaces the checkout's `.waypost` and edits its files, so give a scratch copy. Claims and queries are made from
its names and comments.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from code_index import WAYPOST, Server, Tree
from releases import CACHE, INHERITED

from waypost.code.outline import outline


def anchorable(path, text):
    lines = text.split("\n")
    functions = (
        each for each in outline(path, text) if each.kind in ("function", "method") and each.last > each.line + 3
    )
    words = ((each.name, re.findall(r"[a-z]{4,}", lines[each.last - 1])) for each in functions)
    return [{"text": f"`{name}` ends with {' '.join(found)}", "paths": [path]} for name, found in words if found]


def remember_all(tree, claims):
    Path(tree.env["HOME"], "claims").write_text("\n".join(map(json.dumps, claims)), encoding="utf-8")
    return tree.time(WAYPOST, "remember", "--from", f"{tree.env['HOME']}/claims")


def time_verify(tree, claims):
    def after_edits():
        for path in tree.chance.sample(sorted({claim["paths"][0] for claim in claims}), 20):
            with open(tree.root / path, "a", encoding="utf-8") as file:
                file.write("\n")
        return tree.time(WAYPOST, "verify")

    tree.time(WAYPOST, "verify")
    print(f"verify, unchanged: {median(tree.time(WAYPOST, 'verify') for _ in range(tree.runs)):.2f} s")
    print(f"verify, 20 files changed: {median(after_edits() for _ in range(5)):.2f} s")
    subprocess.run(["git", "checkout", "-q", "."], cwd=tree.root, check=True)


def time_recall(tree, texts):
    def keywords():
        return " ".join(tree.chance.sample(re.findall(r"[a-z]{4,}", tree.chance.choice(texts)) * 2 + ["the"] * 2, 2))

    def sentence():
        return f"{tree.sentence()} somehow"

    def anchored():
        claim = tree.draw(anchorable)
        return [WAYPOST, "remember", f"{claim['text']} too", "--path", *claim["paths"]]

    print(f"index, with every vector: {tree.time(WAYPOST, 'index'):.0f} s")
    tree.report("recall, keywords", lambda: [WAYPOST, "recall", keywords()])
    tree.report("recall, by meaning", lambda: [WAYPOST, "recall", sentence()])
    server = Server(tree, WAYPOST, "mcp")
    server.time("tools/call", name="recall", arguments={"query": sentence()})
    time.sleep(4)
    server.report("MCP recall, keywords", "recall", "query", [keywords() for _ in range(5 * tree.runs)])
    server.report("MCP recall, by meaning", "recall", "query", [sentence() for _ in range(5 * tree.runs)])
    server.process.communicate()
    tree.report("remember", lambda: [WAYPOST, "remember", sentence()])
    tree.report("remember, with an anchor", anchored)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=21)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        tree = Tree(options.folder, home, options.runs, 1)
        tree.env |= {"HF_HOME": str(CACHE.with_name("huggingface"))}
        tree.env |= {key: value for key, value in os.environ.items() if INHERITED.match(key)}
        shutil.rmtree(tree.root / ".waypost", ignore_errors=True)
        tree.time(WAYPOST, "init", "--bare")
        claims = list({each["text"]: each for each in (tree.draw(anchorable) for _ in range(1500))}.values())[:1000]
        print(f"remember --from, {len(claims):,} claims to anchor: {remember_all(tree, claims):.1f} s")
        time_verify(tree, claims)
        sentences = [tree.sentence().removeprefix("how does ") for _ in range(600)]
        texts = [f"{tree.chance.choice(sentences)}, and{tree.chance.choice(sentences)}" for _ in range(9000)]
        print(f"remember --from, 9,000 plain claims: {remember_all(tree, ({'text': each} for each in texts)):.1f} s")
        time_recall(tree, texts)


if __name__ == "__main__":
    main()
