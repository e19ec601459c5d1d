"""Time each view of the dashboard in Chromium, with 10,000 memories, 100,000 events and 200 more tables.

Usage: .venv/bin/python benchmarks/dashboard.py FOLDER [--runs N]

It replaces the checkout's `.waypost` and edits its files, so give a scratch copy. A time runs from the click to the
first frame after the view is drawn. Before each, an agent edits a file, so no view finds everything unchanged.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from code_index import WAYPOST, Tree, memory_of
from memory import anchorable, remember_all
from playwright.sync_api import sync_playwright

from waypost.base.project import Project
from waypost.clients.events import Event
from waypost.dashboard.views import VIEWS
from waypost.handoff.opening import open_board

UNTIL_PAINTED = """async (address) => {
  const { go } = await import("/static/scripts/navigation.js");
  const began = performance.now();
  await go(address);
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - began;
}"""


def fill(tree):
    for folder in (".waypost", ".git/waypost"):
        shutil.rmtree(tree.root / folder, ignore_errors=True)
    tree.time(WAYPOST, "init", "--bare")
    (tree.root / "warehouse.sql").write_text("\n".join(table(tree, number) for number in range(200)))
    anchored = list({each["text"]: each for each in (tree.draw(anchorable) for _ in range(1500))}.values())[:1000]
    sentences = [tree.sentence().removeprefix("how does ") for _ in range(600)]
    texts = [f"{' and'.join(tree.chance.sample(sentences, 2))} ({at})" for at in range(10_100 - len(anchored))]
    folders = [os.path.dirname(path) or "." for path in tree.sources]
    plain = [{"text": text, "paths": [tree.chance.choice(folders)]} for text in texts]
    remember_all(tree, anchored + plain[100:])
    tree.env["WAYPOST_CALLER"] = ""
    remember_all(tree, plain[:100])
    tree.env["WAYPOST_CALLER"] = "person"
    journal, now = open_board(Project(str(tree.root))).journal, time.time()
    with journal.db:
        for number in range(100_000):
            kind = {0: "prompt", 199: "done"}.get(number % 200, "ran")
            about = {"at": now - 86400 + number / 2, "client": "claude", "session": f"s{number // 200}"}
            journal.add(str(number), Event(kind, tree.chance.choice(sentences), exit=0, **about))
    for claim in anchored[:20]:
        file = tree.root / claim["paths"][0]
        file.write_text(file.read_text().replace("return ", "return not "))
    tree.time("git", "add", "-A")
    tree.time("git", "-c", "user.name=B", "-c", "user.email=b@example.com", "commit", "-m", "Fill it")
    tree.time(WAYPOST, "status")
    tree.time(WAYPOST, "index")


def table(tree, number):
    keys = [f"t{each}_id int REFERENCES t{each} (id)" for each in {0, *tree.chance.sample(range(number + 2), 2)}]
    columns = ["id serial PRIMARY KEY", *keys, *(f"field_{each} text" for each in range(9))]
    return f"CREATE TABLE t{number} ({', '.join(columns)});"


def work(tree):
    path = tree.chance.choice(tree.sources)
    with open(tree.root / path, "a", encoding="utf-8") as file:
        file.write("\n")
    payload = {"session_id": "now", "tool_name": "Edit", "tool_input": {"file_path": path}}
    hook = [WAYPOST, "hook", "claude", "PostToolUse"]
    subprocess.run(hook, input=json.dumps(payload).encode(), cwd=tree.root, env=tree.env, capture_output=True)


def addresses(tree):
    def word():
        return tree.sentence().split()[-1]

    return {path: lambda path=path: path for path in VIEWS} | {
        "/memory, a word": lambda: f"/memory?q={word()}",
        "/memory, by status, page 150": lambda: "/memory?status=unverified&page=150",
        "/memory/journal, a word": lambda: f"/memory/journal?q={word()}",
        "/memory/journal, page 1,000": lambda: "/memory/journal?page=1000",
        "/code, keywords": lambda: f"/code?{urlencode({'q': tree.keywords()})}",
        "/code/symbols, a file": lambda: f"/code/symbols?{urlencode({'file': tree.chance.choice(tree.sources)})}",
    }


def measure(tree):
    command = [WAYPOST, "ui", "--port", "0", "--no-open"]
    began = time.perf_counter()
    with subprocess.Popen(command, cwd=tree.root, env=tree.env, stdout=subprocess.PIPE, text=True) as server:
        address = server.stdout.readline()
        print(f"start to address: {time.perf_counter() - began:.1f} s")
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            for label in ("first page, on a cold server", "first page again"):
                began = time.perf_counter()
                page.goto(address)
                page.wait_for_selector(".view")
                print(f"{label}: {time.perf_counter() - began:.2f} s")
                time.sleep(10)
            for label, make in addresses(tree).items():
                times = []
                for _ in range(tree.runs):
                    page.evaluate(UNTIL_PAINTED, "/code")
                    work(tree)
                    time.sleep(0.7)
                    times.append(page.evaluate(UNTIL_PAINTED, make()))
                    assert not page.query_selector("[data-region=cause]"), page.inner_text("main")
                print(f"{label:<34}{median(times):>6.0f} ms   slowest {max(times):.0f} ms")
        print(f"server's memory: {memory_of(server.pid) / 1024:.0f} MB")
        server.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        tree = Tree(options.folder.resolve(), home, options.runs, 1)
        tree.env["HF_HUB_OFFLINE"] = "1"
        fill(tree)
        measure(tree)


if __name__ == "__main__":
    main()
