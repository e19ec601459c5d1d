"""`dream`, and the feedback on memories that agents were told."""

import time

import apsw
import pytest

from tests.scratch import AGENT

NO_DATABASE = "OperationalError: connection refused on port 5432"
LOST_CENT = "ValueError: float prices lose cents"


def age(repo, days):
    repo.run("config", "journal.retention_days", "0")
    repo.run("journal", "stats")
    apsw.Connection(str(repo.root / ".git/waypost/journal.db")).execute(
        f"UPDATE events SET at = {time.time() - days * 86400}"
    )


def test_topics_and_lessons_are_shown_and_only_apply_proposes(repo):
    for name, request in (
        ("a", "Add tax to the invoice"),
        ("b", "Round the invoice tax"),
        ("c", "Fix the login redirect"),
    ):
        session = repo.session(name)
        session.prompt(request)
        session.edit("cart.py" if name < "c" else "login.py")
        session.shell("pytest", "AssertionError: expected 3, got 4", 1)
        session.edit("cart.py" if name < "c" else "login.py", name)
        session.shell("pytest", "3 passed")
        session.shell("make docs", "error: cannot find the theme furo", 2)
    session.shell("make e2e", NO_DATABASE, 1)
    session.shell("ls")
    session.shell("docker compose up -d db")
    session.shell("make e2e")
    session.shell("mypy .", "sh: mypy: command not found", 127)
    session.shell("uv run mypy .")

    dreamt = repo.json("dream")

    assert [
        (set(each["name"].split(", ")) >= {"invoice", "tax"}, each["sessions"], each["files"])
        for each in dreamt["topics"]
    ] == [
        (True, 2, ["cart.py"]),
        (False, 1, ["login.py"]),
    ]
    assert (dreamt["topics"][0]["failures"], dreamt["topics"][0]["fixed"]) == (4, 2)
    lessons = {
        f'When `make e2e` fails with "{NO_DATABASE}", first run `docker compose up -d db`.',
        'When `mypy .` fails with "sh: mypy: command not found", run it as `uv run mypy .`.',
        '`make docs` fails with "error: cannot find the theme furo" time and again, and no agent has found a cure.',
    }
    assert {each["text"] for each in dreamt["results"]} == lessons
    assert repo.json("review", "list")["results"] == []

    repo.run("dream", "--apply")
    assert {each["text"] for each in repo.json("review", "list")["results"]} == lessons
    assert repo.json("dream", "--apply")["results"] == []


def test_old_days_and_summaries_are_compacted_and_stay_findable(repo):
    session = repo.session("a")
    session.prompt("Add tax")
    for number in range(4):
        session.edit(f"part{number}.py")
    session.shell("make", "error: no rate", 2)
    for summary in ("Invoice tax is rounded", "Invoice tax is shown", "Login redirects home"):
        repo.run("done", summary)
    age(repo, 100)
    repo.session("b").read("cart.py")
    before = repo.json("journal", "stats")["by_kind"]

    assert repo.json("dream")["compacted"] == 4
    assert repo.json("journal", "stats")["by_kind"] == before
    assert repo.json("dream", "--apply")["compacted"] == 4

    assert repo.json("journal", "stats")["by_kind"] == {"prompt": 1, "ran": 1, "digest": 1, "done": 2, "read": 1}
    assert repo.json("journal", "search", "part2")["results"][0]["kind"] == "digest"
    assert "rounded\nInvoice tax is shown" in repo.json("recall", "invoice", "shown")["unreviewed"][0]["text"]
    assert repo.json("dream", "--apply")["compacted"] == 0


def test_a_memory_that_helps_rises_above_its_twin(repo):
    repo.write("pay.py", "")
    keys = {path: repo.remember("Mind the ledger", "--path", path) for path in ("cart.py", "pay.py")}
    last = repo.json("recall", "ledger")["results"][-1]["paths"][0]
    session = repo.session("a")
    session.shell("pytest", "1 failed", 1)
    session.read(last)
    session.shell("pytest", "1 passed")
    session.stop()
    session.stop()

    assert repo.json("memory", "show", keys[last])["fared"] == [
        {"id": keys[last], "told": 1, "helped": 1, "recurred": 0}
    ]
    assert repo.json("recall", "ledger")["results"][0]["id"] == keys[last]


@pytest.mark.parametrize(
    ("text", "edited", "risk", "change"),
    [
        (
            "Floats lose cents",
            "cart.py",
            "wording",
            {"text": f'Floats lose cents. If this is missed, `make all` fails with "{LOST_CENT}".'},
        ),
        ("Never run `make all` without the database", "cart.py", "wording", {"kind": "gotcha"}),
        ("Floats lose cents", "pay.py", "scope", {"paths": ["cart.py", "pay.py"]}),
        (
            "Never run `make all` here",
            "cart.py",
            "blocking",
            {"kind": "guardrail", "evidence": [{"shell": "make all"}]},
        ),
    ],
)
def test_a_mistake_that_recurs_gets_a_remedy_that_can_be_taken_back(repo, text, edited, risk, change):
    old = repo.remember(text, "--kind", "gotcha", "--path", "cart.py")
    for name in "abcd":
        assert repo.json("review", "list")["results"] == []
        session = repo.session(name)
        assert text in session.read("cart.py")
        session.edit(edited)
        session.shell(*(("make lint", "E501 line too long") if name == "a" else ("make all", LOST_CENT)), 1)
        session.stop()

    (remedy,) = repo.json("review", "list")["results"]
    assert (remedy["risk"], 0.5 <= remedy["score"] < 0.7) == (risk, True)
    assert repo.json("memory", "show", old)["superseded_by"] == ""
    repo.run("review", "approve", remedy["id"])
    repo.session("e").read("cart.py")
    repo.session("e").stop()

    shown = repo.json("memory", "show", remedy["id"])
    assert {key: shown[key] for key in change} == change
    assert [(each["told"], each["recurred"]) for each in shown["fared"]] == [(1, 0), (4, 3)]
    assert f"before, as {old}: told in 4 sessions" in repo.run("memory", "show", remedy["id"])

    assert repo.json("memory", "restore", remedy["id"], env=AGENT)["status"] == "proposed"
    repo.run("memory", "restore", old)
    assert [(each["text"], each["kind"], each["paths"]) for each in repo.json("memory", "list")["results"]] == [
        (text, "gotcha", ["cart.py"])
    ]


def test_a_journal_of_the_first_format_opens_whole(repo):
    repo.session("a").prompt("Add tax")
    repo.run("journal", "stats")
    apsw.Connection(str(repo.root / ".git/waypost/journal.db")).execute(
        "DROP INDEX events_by_session; PRAGMA user_version = 1"
    )

    assert repo.json("dream")["topics"][0]["requests"] == ["Add tax"]
    assert repo.json("resume")["task"]["request"] == "Add tax"


@pytest.mark.parametrize(
    ("steps", "cure"),
    [
        (["brew install protobuf", "git add src/build.rs", 'git commit -m "set up"'], "`brew install protobuf`."),
        (["docker compose up -d db", "npm install pad"], "`docker compose up -d db`, then `npm install pad`."),
        (["git clean -fdx"], None),
    ],
)
def test_only_set_up_steps_count_as_a_cure(repo, steps, cure):
    for session in map(repo.session, "ab"):
        session.shell("make e2e", NO_DATABASE, 1)
        for step in (*steps, "make e2e"):
            session.shell(step)

    assert [each["text"].partition("first run ")[2] for each in repo.json("dream")["results"]] == [cure] * bool(cure)
