"""Memories are files: people edit them, git merges them, and every call sees them as they are."""

import json

import pytest

from tests.scratch import AGENT


def recalled(repo, *arguments, **options):
    return [memory["text"] for memory in repo.json("recall", *arguments, **options)["results"]]


def test_a_memory_is_one_readable_file(repo):
    repo.write("src/upload.py", "")
    kept = repo.json("remember", "Uploads retry 3 times", "--kind", "Invariant", "--path", "upload.py", cwd="src")

    assert kept["file"] == f".waypost/memory/invariant/{kept['id']}-uploads-retry-3-times.md"
    assert 'paths: ["src/upload.py"]' in repo.read(kept["file"])
    assert repo.remember("Uploads  retry 3 times ", "--kind", "invariant", "--path", "src/upload.py") == kept["id"]
    assert "Uploads retry" in repo.run("memory", "show", kept["id"][:6])


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Migrations run in one transaction", "migration"),
        ("parseHTTPHeader is lenient", "http header"),
        ("The retry_policy is fixed", "retryPolicy"),
        ("支付超时需要重试", "超时"),
        ("Routes live under /api/v2", '/api/v2 "AND (NEAR* -x:'),
        ("Café names keep accents", "cafe"),
    ],
)
def test_any_text_is_a_query(repo, text, query):
    repo.remember(text)
    repo.remember("Something unrelated")

    assert recalled(repo, query) == [text]


def test_recall_can_be_narrowed_to_a_path_and_says_what_it_left_out(repo):
    repo.write("src/billing/tax.py", "")
    repo.remember("Retry payments once", "--path", "src/billing")
    repo.remember("Retry the cart never", "--path", "cart.py")
    repo.remember("Python retry loops sleep", "--path", "src/**/*.py")

    assert sorted(recalled(repo, "retry", "--path", "src/billing/tax.py")) == [
        "Python retry loops sleep",
        "Retry payments once",
    ]
    assert recalled(repo, "--path", "cart.py") == ["Retry the cart never"]
    assert repo.json("recall", "retry", "--limit", 1)["omitted"] == 2


def test_a_hand_edit_shows_in_the_next_call(repo):
    file = repo.root / repo.json("remember", "Uploads retry 3 times")["file"]
    file.write_text(file.read_text().replace("3 times", "5 times"))
    assert recalled(repo, "uploads") == ["Uploads retry 5 times"]

    file.unlink()
    assert recalled(repo, "uploads") == []


def test_a_file_as_people_save_it_reads_the_same(repo):
    repo.write(
        ".waypost/memory/gotcha/a.md", "\ufeff\r\n---\r\nPaths: .\\cart.py\r\nKIND: Gotcha\r\n---\r\n\r\nCents\r\n"
    )
    repo.write(".waypost/memory/Failed Approach/plain.md", "Only text about cents")

    found = repo.json("memory", "list")["results"]

    assert [(memory["kind"], memory["text"], memory["paths"]) for memory in found] == [
        ("failed-approach", "Only text about cents", []),
        ("gotcha", "Cents", ["cart.py"]),
    ]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("---\nkind: gotcha\n---\n<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> other\n", "bad.md:4: a merge conflict"),
        ("---\nkind: gotcha\npaths: [a\n---\nText", "bad.md:4:"),
        ("---\nkind: gotcha\nText", "never closed"),
        ("---\nkind: gotcah\n---\nText", "Did you mean 'gotcha'"),
        ("---\nformat: 2\n---\nText", "newer Waypost"),
        ("---\npaths: " + "[" * 5000 + "\n---\nText", "nested too deeply"),
        ("Text".encode("utf-16"), "not UTF-8"),
    ],
    ids=range(7),
)
def test_a_broken_file_is_named_and_the_rest_keeps_working(repo, content, complaint):
    repo.remember("Totals are in cents")
    repo.write(".waypost/memory/gotcha/bad.md", content)

    answer = repo.json("recall", "cents")

    assert len(answer["results"]) == 1
    assert complaint in answer["warnings"][0]


def test_a_link_cannot_bring_an_outside_file_into_context(repo, tmp_path):
    (tmp_path / "private.txt").write_text("my diary")
    (repo.root / ".waypost/pages").mkdir()
    (repo.root / ".waypost/pages/rules.md").symlink_to(tmp_path / "private.txt")

    brief = repo.run("resume")

    assert "diary" not in brief
    assert "leads outside" in brief


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["  "], "empty"),
        (["Text", "--path", "missing.py"], "does not exist"),
        (["Text", "--path", "../elsewhere"], "outside the project"),
        (["Log in with ghp_" + "a1B2" * 9], "secret"),
        (["Text", "--kind", "gotcah"], "Did you mean 'gotcha'"),
        (["Text", "--kind", "gotcha", "--level", "never"], "only a guardrail"),
        (["word " * 1000], "over 4,000"),
    ],
    ids=range(7),
)
def test_a_bad_claim_is_refused_with_the_reason(repo, arguments, reason):
    assert reason in repo.refusal("remember", *arguments)
    assert repo.git("status", "--porcelain") == ""


def test_a_claim_about_a_deleted_file_is_stale(repo):
    repo.remember("Totals are in cents", "--path", "cart.py")
    (repo.root / "cart.py").unlink()

    assert "stale: cart.py is gone" in repo.run("recall", "cents")


def test_many_claims_come_back_in_order_or_not_at_all(repo):
    lines = [json.dumps({"text": "One", "paths": ["cart.py"]}), "", json.dumps({"text": "Two", "kind": "gotcha"})]
    repo.write("bad.jsonl", "\n".join([*lines, '{"txt": "Three"}']))
    assert "line 4: unknown key 'txt'" in repo.refusal("remember", "--from", "bad.jsonl")
    assert repo.json("memory", "list")["results"] == []

    repo.write("good.jsonl", "\ufeff" + "\r\n".join([*lines, lines[0]]))
    ids = [kept["id"] for kept in repo.json("remember", "--from", "good.jsonl")["results"]]

    assert [repo.json("memory", "show", key)["text"] for key in ids] == ["One", "Two", "One"]
    assert ids[0] == ids[2]


def test_an_agent_only_proposes_and_a_person_decides(repo):
    good = repo.json("remember", "Tax is 20% because of the law", "--path", "cart.py", env=AGENT)
    bad = repo.json("remember", "Tax is optional", env=AGENT)
    answer = repo.json("recall", "tax")
    assert (good["status"], answer["results"], len(answer["unreviewed"])) == ("proposed", [], 2)
    assert [proposal["id"] for proposal in repo.json("review", "list")["results"]] == [good["id"], bad["id"]]
    assert "only a person" in repo.refusal("review", "approve", good["id"], env=AGENT)
    assert repo.git("status", "--porcelain") == ""

    repo.run("review", "approve", good["id"])
    repo.run("review", "reject", bad["id"])

    assert recalled(repo, "tax") == ["Tax is 20% because of the law"]
    assert repo.json("review", "list")["results"] == []


def test_two_branches_that_add_memories_merge_cleanly(repo):
    for branch in ("one", "two"):
        repo.git("checkout", "-b", branch, "main")
        repo.remember(f"Found on branch {branch}")
        repo.commit(branch)

    repo.git("merge", "one", "-m", "Merge")

    assert len(recalled(repo, "branch")) == 2


def test_a_damaged_cache_rebuilds_itself(repo):
    repo.remember("Totals are in cents")
    for file in (repo.root / ".waypost/cache").glob("*/memory*"):
        file.write_bytes(b"garbage" * 1000)

    assert recalled(repo, "cents") == ["Totals are in cents"]


def test_pages_are_listed_shown_and_updated(repo):
    repo.run("page", "Run", "--set", "-", "--path", "cart.py", stdin="# Running\nUse make dev.\n")
    repo.run("page", "run", "--append", "The port is 8000.", env=AGENT)

    assert repo.run("page") == "run: Use make dev. (cart.py)\n"
    assert repo.run("page", "run") == "# Running\nUse make dev.\nThe port is 8000.\n"
    assert "Use make dev." in next((repo.root / ".git/waypost/trash").iterdir()).read_text()
    assert "Did you mean 'run'" in repo.refusal("page", "runn")
    assert "cannot name a page" in repo.refusal("page", "../../README", "--set", "x")
