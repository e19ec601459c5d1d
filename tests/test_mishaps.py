"""Damaged stores, callers at once, a wrong clock, and files as people save them."""

import json
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import apsw
import pytest

from waypost.agents.parts import JsonMember
from waypost.base import config, scopes
from waypost.base.caller import Caller
from waypost.base.errors import Refused
from waypost.base.faults import faults_since
from waypost.base.project import Project
from waypost.cli.services import load_command
from waypost.clients.events import Event
from waypost.guard.rules import rules_of
from waypost.handoff.opening import open_board
from waypost.jobs.documents import tasks_in
from waypost.journal.queue import record
from waypost.memory import frontmatter
from waypost.memory.helpfulness import fared
from waypost.operations.spec import Call
from waypost.proxies import stored


@pytest.fixture
def project(repo):
    return Project(str(repo.root))


@pytest.fixture
def run(repo):
    def in_this_process(command, **arguments):
        return load_command(command).run(Call(Caller(True, "person"), str(repo.root)), arguments).render()

    return in_this_process


def damage_past_the_header(path):
    database = apsw.Connection(str(path))
    database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    for each in apsw.connections():
        if each.filename == database.filename and each is not database:
            each.close()
    database.close()
    path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"\xff"))


def test_callers_at_once_lose_no_line_of_a_page_and_no_setting(run, project):
    keys = [f"commands.{name}" for name in ("test", "lint", "build", "dev")] + ["model.name", "team.project"]

    def change(key):
        run("page", name="rules", append=key)
        config.save(project, {key: "set"})

    with ThreadPoolExecutor(len(keys)) as callers:
        list(callers.map(change, keys))

    assert set(keys) <= set(run("page", name="rules").split())
    assert {config.load(project)[key] for key in keys} == {"set"}


def test_settings_servers_and_pages_keep_their_bom_and_line_endings(repo, run, project):
    servers = '[servers.a]\ncommand = ["a"]\n[servers.b]\ncommand = ["b"]\n'
    texts = {"config.toml": "format = 1\n", "proxies.toml": servers, "pages/rules.md": "One\n"}
    for name, text in texts.items():
        repo.write(f".waypost/{name}", "\ufeff" + text.replace("\n", "\r\n"))

    config.save(project, {"app.port": 80})
    stored.save(project, "a", None)
    run("page", name="rules", append="Two")

    for name, text in texts.items():
        saved = repo.read(f".waypost/{name}")
        assert saved[0] == "\ufeff" and saved.count("\n") == saved.count("\r\n")
        assert saved[1:].replace("\r", "") != text


def test_a_guardrail_with_a_typo_is_enforced_as_it_was_committed(repo, project):
    file = ".waypost/memory/guardrail/no-eval.md"
    repo.write(file, "---\nevidence:\n- absent: eval($$$)\n---\nNever evaluate input\n")
    repo.commit("Forbid eval")
    repo.replace(file, "evidence", "evidense")

    assert [rule.value for rule in rules_of(project)] == ["eval($$$)"]


@pytest.mark.parametrize("damage", [b"\xff\xfe\0", b"[1]", b'{"format": 1}', b'{"format": 1, "member": 7, "a": 7}'])
def test_damaged_small_stores_are_skipped_or_named(repo, run, project, damage):
    for name in ("scratch/a", "swarm/a", "helpfulness-1.json", "snapshots/main/a", "faults.log"):
        repo.write(f".git/waypost/{name}", damage)
    repo.write(os.path.join(project.cache, "edit.lock"), damage * 500)

    assert run("scratch") == "Scratch is empty." and "cart.py" in run("mv", source="cart.py", destination="shop.py")
    assert faults_since(project, 0) == [] and fared(project, "a").told == 0
    with pytest.raises(Refused, match="is damaged"):
        run("snapshot list")


def test_a_database_that_is_damaged_deep_inside_is_named(repo, run):
    run("mine repo")
    damage_past_the_header(repo.root / ".git/waypost/capture.db")

    with pytest.raises(Refused, match=r"capture\.db is damaged"):
        run("mine repo")


def test_a_full_disk_is_no_bug(run, monkeypatch):
    def fill(*_):
        raise apsw.FullError("database or disk is full")

    monkeypatch.setattr("waypost.capture.ledger.Ledger.versions", fill)
    with pytest.raises(Refused, match="disk has room"):
        run("mine repo")


def test_settings_are_read_where_no_cache_can_be_made(repo, project):
    repo.write(".waypost/config.toml", "app.port = 4711\n")
    shutil.rmtree(repo.root / ".waypost/cache", ignore_errors=True)
    repo.write(".waypost/cache", "in the way")

    assert config.load(project)["app.port"] == 4711


def test_the_newest_task_is_found_after_the_clock_was_set_back(project, monkeypatch):
    ahead = time.time_ns() + 7200 * 10**9
    with monkeypatch.context() as patch:
        patch.setattr(time, "time_ns", lambda: ahead)
        record(project, Event("prompt", "Add tax to the cart", client="claude", session="earlier"))
    open_board(project)
    record(project, Event("prompt", "Rewrite the receipt", client="claude", session="later"))

    assert [task.sessions for task in open_board(project).here()] == [["later"], ["earlier"]]


@pytest.mark.parametrize("before", ["// mine", "\ufeff", "/* mine */\r\n"])
def test_a_settings_file_with_only_a_comment_takes_an_entry(before):
    entry = JsonMember(file="settings.json", path=("servers", "waypost"), value={"command": "waypost"})

    after = entry.added_to(before)

    assert after.startswith(before) and json.loads(after[len(before) :]) == {"servers": {"waypost": entry.value}}
    assert not entry.is_in(before)


@pytest.mark.parametrize("fields", ["  level: never\n  paths: [a]", "# mine\n{level: never, paths: [a]}"])
def test_front_matter_in_any_layout_takes_a_field(fields):
    updated = frontmatter.updated(f"---\n{fields}\n---\nText\n", {"pinned": "yes"})

    assert frontmatter.split(updated, "")[0].items() >= {"level": "never", "paths": ["a"], "pinned": "yes"}.items()


def test_a_task_with_no_break_spaces_is_still_open():
    assert [task.done for task in tasks_in("- [x] One\n-\xa0[\xa0]\xa0Two\n")] == [True, False]


def test_front_matter_that_would_expand_without_end_is_refused():
    doubling = "".join(f"a{at + 1}: &a{at + 1} [*a{at}, *a{at}]\n" for at in range(40))

    with pytest.raises(Refused, match="aliases"):
        frontmatter.split(f"---\na0: &a0 x\n{doubling}format: *a40\n---\nText", "")


@pytest.mark.parametrize("star", ["*", "**"])
def test_a_glob_with_the_most_wildcards_is_matched_on_a_long_name(star):
    scope = f"{star}a" * 5 + f"{star}b"

    assert scopes.covers(scope, "a" * 250 + "b") and not scopes.covers(scope, "b" + "a" * 250)


def test_an_agent_gets_its_brief_where_nothing_can_be_written(repo):
    repo.session("first").prompt("Add tax")
    for folder in (".git/waypost/queue", ".waypost/spool", ".waypost/cache"):
        shutil.rmtree(repo.root / folder, ignore_errors=True)
        repo.write(folder, "in the way")

    payload = json.dumps({"session_id": "second", "prompt": "continue"})

    assert "Add tax" in repo.run("hook", "codex", "UserPromptSubmit", stdin=payload), repo.faults()


def test_a_day_on_which_the_clock_is_far_ahead_deletes_no_recent_work(project, monkeypatch):
    record(project, Event("prompt", "Add tax to the cart", client="claude", session="a"))
    open_board(project)
    ahead = time.time() + 400 * 86_400
    monkeypatch.setattr(time, "time", lambda: ahead)

    assert open_board(project).here()
