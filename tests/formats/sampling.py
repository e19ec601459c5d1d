"""Make this version's sample of every durable format: `python -m tests.formats.sampling`.

Run it when a format changes, with the version raised. An earlier version's sample is never made again.
"""

import json
import os
import re
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from tests.loops.shop import Shop
from tests.scratch import AGENT, Repo
from tests.team_rig import Running, Team
from waypost import __version__

SAMPLES = Path(__file__).with_name("samples")
DURABLE = (
    "journal.db", "queue", "proposals", "rejected", "scratch", "jobs.db", "capture.db", "app.db", "edits", "snapshots",
    "receipts", "synced.db", "synced-edition",
)  # fmt: skip


def fill(repo, team):
    repo.write(".zed/settings.json", '// ours\n{"tab_size": 2}\n')
    repo.run("init", "--yes", "--agent", "zed")
    repo.run("config", "journal.retention_days", "0")
    key = repo.remember("`total` adds the prices up", "--path", "cart.py")
    repo.run("memory", "edit", key, "`total` is the sum of the prices")
    repo.remember("Never evaluate input", "--level", "never", "--absent", "eval($$$)")
    repo.run("page", "rules", "--set", "Run the tests first.")
    repo.commit("Add Waypost")
    Shop(repo).to_dev()
    for text in ("Prices in `cart.py` are whole cents, because floats drift", "Carts are never empty"):
        proposal = repo.json("propose", text, "--path", "cart.py", env=AGENT)["id"]
    repo.run("review", "reject", proposal)
    repo.run("scratch", "Staging is down")
    repo.run("mine", "repo")
    repo.run("app", "errors")
    repo.run("snapshot", "save", "before")
    repo.run("patch", "test_cart.py", "replace", "--anchor", "test_empty", "--text", "test_nothing")
    session = repo.session("first")
    session.prompt("Add tax to the cart total")
    session.shell("python -m unittest", "AssertionError: 30 != 36", 1)
    mate = Repo.create(repo.root.with_name("mate"), repo.home)
    mate.run("init", "--bare")
    mate.remember("Releases go out on Tuesdays")
    for each in (mate, repo):
        team.log_in(each)
        each.run("sync")
    repo.run("checkpoint", "--share", "--patch")
    session.hook("PostToolUse", tool_name="Bash", tool_input={"command": "make queued"}, tool_response="")


def keep(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target)
    elif source.suffix == ".db":
        with closing(sqlite3.connect(source)) as database:
            database.executescript(f"PRAGMA journal_mode = DELETE; PRAGMA page_size = 512; VACUUM INTO '{target}'")
    else:
        shutil.copy(source, target)


def main():
    sample = SAMPLES / __version__
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOME"] = f"{scratch}/home"
        repo = Repo.create(Path(scratch, "shop"), Path(scratch, "home"))
        with Running(f"sqlite:///{scratch}/team.db") as running:
            fill(repo, team := Team(running))
        keep(Path(scratch, "team.db"), sample / "server.db")
        (sample / "server-project").write_text(team.project)
        for name in DURABLE:
            keep(repo.root / ".git/waypost" / name, sample / "private" / name)
        # As one file, so that no tool takes the sample for a project of its own.
        files = repo.git("ls-files", "--cached", "--others", "--exclude-standard").splitlines()
        (sample / "tree.json").write_text(json.dumps({path: repo.read(path) for path in files}, indent=1) + "\n")
    for note in (sample / "private/scratch").iterdir():
        note.write_text(re.sub(r'"until": [\d.]+', '"until": 9999999999', note.read_text()))


if __name__ == "__main__":
    main()
