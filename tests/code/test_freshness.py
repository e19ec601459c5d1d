"""Every change shows in the very next query, through each door."""

import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.scratch import WAYPOST
from waypost.code.index import watcher as watchers


@pytest.fixture(params=["alone", "beside a watcher", "through MCP"])
def find(request, repo):
    """The first line of a search's answer."""
    if request.param == "through MCP":
        server = request.getfixturevalue("server")
        server.call("search", query="total")
        return lambda query: server.call("search", query=query).partition("\n")[0]
    if request.param == "beside a watcher":
        request.getfixturevalue("watcher")
    repo.run("index")
    return lambda query: repo.run("search", query).partition("\n")[0]


def test_edits_new_files_moves_and_deletions_show_at_once(repo, find):
    for name in ("walrus", "badger", "falcon"):  # the same size, within moments of each other
        repo.write("cart.py", f"def {name}(): pass\n")
        assert find(name) == f"cart.py:1: def {name}(): pass"
    assert find("walrus") == "Nothing found."

    repo.write("deep/er/new.py", "\ndef ocelot(): pass\n")
    assert find("ocelot").startswith("deep/er/new.py:2:")
    repo.write("deep/er/second.py", "def marmot(): pass\n")
    assert find("marmot").startswith("deep/er/second.py:1:")

    (repo.root / "deep").rename(repo.root / "moved")
    assert find("ocelot").startswith("moved/er/new.py:2:")

    shutil.rmtree(repo.root / "moved")
    repo.write("moved/er/new.py", "def heron(): pass\n")
    assert find("ocelot") == "Nothing found."
    repo.write("moved/er/new.py", "def egret(): pass\n")
    assert find("egret").startswith("moved/er/new.py:1:")


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(repo, find):
    file = repo.write("cart.py", "def walrus(): pass\n")
    before = file.stat()
    assert find("walrus").startswith("cart.py:1:")

    repo.write("cart.py", "def badger(): pass\n")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    assert find("badger").startswith("cart.py:1:")


def test_a_branch_switch_shows_at_once(repo, find):
    repo.git("switch", "-c", "tax")
    repo.write("tax/rates.py", "def walrus(): pass\n")
    repo.commit("Add tax")
    assert find("walrus").startswith("tax/rates.py")

    repo.git("switch", "main")
    assert find("walrus") == "Nothing found."
    repo.git("switch", "tax")
    assert find("walrus").startswith("tax/rates.py")


def test_a_changed_ignore_rule_shows_at_once(repo, find):
    repo.write("build/out.py", "def walrus(): pass\n")
    assert find("walrus").startswith("build/out.py")

    for rules in (".gitignore", ".waypost/ignore", ".git/info/exclude"):
        repo.write(rules, "build/\r\n")
        assert find("walrus") == "Nothing found.", rules
        repo.write(rules, "")
        assert find("walrus").startswith("build/out.py"), rules


def test_a_deleted_cache_is_built_again(repo, find):
    assert find("total").startswith("cart.py:1:")
    shutil.rmtree(repo.root / ".waypost/cache", ignore_errors=True)
    repo.write("new.py", "def walrus(): pass\n")

    assert find("walrus").startswith("new.py:1:")


def test_many_callers_share_the_index_while_files_change(repo, server):
    server.call("search", query="total")

    def edit_and_find(number):
        repo.write(f"part{number}/file.py", f"def walrus{number}(): pass\n")
        return repo.json("search", f"walrus{number}")["results"][0]["path"]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(edit_and_find, range(24))) == [f"part{number}/file.py" for number in range(24)]
    assert server.call("search", query="walrus17").startswith("part17/file.py")


@pytest.mark.parametrize("pattern", ["catalog.db", "meta.json", "*.term", "*.idx", "*.store", "*.fast", "*.lock"])
@pytest.mark.parametrize("damage", [b"", b"not what was written " * 400])
def test_a_damaged_cache_is_built_again(repo, pattern, damage):
    repo.run("index")
    files = list((repo.root / ".waypost/cache").rglob(pattern))
    assert files
    for file in files:
        file.write_bytes(damage)
    repo.write("new.py", "def walrus(): return total()\n")

    done = repo.call("search", "sum", "of", "prices")

    assert (done.stdout.partition(":")[0], done.stderr) == ("cart.py", "")
    assert repo.json("search", "walrus")["results"][0]["path"] == "new.py"


def test_a_build_that_was_killed_is_finished_by_the_next_query(repo):
    for number in range(600):
        repo.write(f"part{number % 9}/file{number}.py", f"def walrus{number}(): return total()\n" + "x = 1\n" * 100)
    for seconds in (0.1, 0.25, 0.4, 0.6):
        with subprocess.Popen([WAYPOST, "index"], cwd=repo.root, env=repo.env) as process:
            time.sleep(seconds)
            process.kill()

    assert repo.json("grep", "def walrus")["total"] == 600
    assert [hit["path"] for hit in repo.json("search", "walrus77")["results"]] == ["part5/file77.py"]


@pytest.mark.parametrize("kind", [watchers.Inotify, watchers.Portable][sys.platform != "linux" :])
def test_each_kind_of_watcher_hears_of_every_write_before_it_answers(repo, monkeypatch, kind):
    monkeypatch.setattr(sys, "platform", "linux" if kind is watchers.Inotify else "darwin")
    repo.write("lib/a.py", "")
    listening = watchers.watcher_of(str(repo.root), str(repo.root / ".waypost/cache/index"))
    listening.follow({".", "lib"})
    told = 0
    for number in range(20):
        repo.write(f"lib/{number}.py", "x")
        if (heard := listening.heard(exact=True)) is not None:
            assert f"lib/{number}.py" in heard
            told += 1
    listening.close()

    assert told


def test_a_hook_never_builds_the_index(repo):
    session = repo.session("a")
    session.start()
    session.edit("cart.py")

    assert not list((repo.root / ".waypost").rglob("index-*"))


def test_watch_keeps_the_status_file_up_to_date(repo, watcher):
    repo.session("a").prompt("Add tax to the cart")
    repo.write("tax.py", "RATE = 2\n")

    deadline = time.monotonic() + 20
    while "tax.py" not in repo.read(".waypost/status.md"):
        assert time.monotonic() < deadline
        time.sleep(0.1)
