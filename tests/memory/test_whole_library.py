"""Listing and counting all of memory, from the command line and from a server that keeps its answers."""

import json

from tests.scratch import AGENT


def test_a_new_memory_has_its_date_and_no_source(repo):
    shown = repo.json("memory", "show", repo.remember("Uploads retry 3 times"))
    assert shown["created"].endswith("Z") and not shown["source"]


def test_health_is_counted_by_folder_and_a_list_is_narrowed(repo):
    repo.write("src/net/upload.py", "RETRIES = 3\n")
    doubted = repo.remember("Uploads retry 3 times: RETRIES", "--path", "src/net/upload.py")
    repo.remember("Sources have no side effects on import", "--path", "src")
    repo.remember("Releases go out on Tuesdays")
    repo.replace("src/net/upload.py", "3", "5")
    assert repo.run("memory", "health").splitlines() == [
        "In all: 2 unverified, 1 recheck",
        "src: 1 unverified, 1 recheck",
        ".: 1 unverified",
    ]
    inside = repo.json("memory", "health", "src")
    assert [each["name"] for each in inside["results"]] == ["src/net", "src"]
    assert inside["days"][0]["counts"] == inside["months"][0]["counts"] == {"unverified": 2, "recheck": 1}
    for narrowing in (["--status", "doubtful"], ["upload", "retries"], ["--path", "src", "--status", "Recheck"]):
        assert [each["id"] for each in repo.json("memory", "list", *narrowing)["results"]] == [doubted]
    second = repo.json("memory", "list", "--offset", 1, "--limit", 1)
    assert (second["results"], second["omitted"]) == (repo.json("memory", "list")["results"][1:2], 1)


def test_a_server_answers_as_a_fresh_process_does_after_each_change(repo, server):
    repo.write("upload.py", "RETRIES = 3\n")
    claims = [{"text": "Uploads retry 3 times: RETRIES", "paths": ["upload.py"]}, {"text": "Nobody deploys on Fridays"}]
    anchored, plain = repo.json("remember", "--from", "-", stdin="\n".join(map(json.dumps, claims)))["results"]
    repo.run("propose", "Invoices are rounded half up", env=AGENT)
    answers = []
    for change in (
        lambda: None,
        lambda: repo.replace("upload.py", "3", "5"),
        lambda: repo.replace(plain["file"], "Nobody deploys on Fridays", "Invoices are never rounded half up"),
        lambda: repo.run("memory", "confirm", anchored["id"]),
        lambda: (repo.root / plain["file"]).unlink(),
    ):
        change()
        answers.append([server.call("run", operation=name) for name in ("memory health", "review list")])
        assert answers[-1] == [repo.run(*name.split()).strip() for name in ("memory health", "review list")]
    assert "1 recheck" in answers[1][0] and "contradicts" in answers[2][1] and "contradicts" not in answers[4][1]


def test_code_that_was_searched_for_is_found_when_it_turns_up_in_another_file(repo, server):
    function = "def upload_backoff(attempt):\n    return min(2**attempt, 30)\n"
    repo.write("upload.py", function)
    repo.remember("`upload_backoff` waits 30 seconds at most")
    for file, text, status in (
        ("upload.py", "pass\n", "stale"),
        ("cart.py", "TAX = 0.2\n", "stale"),
        ("cart.py", function, "verified"),
        ("cart.py", "TAX = 0.2\n", "stale"),
        ("net/new.py", function, "verified"),
    ):
        repo.write(file, text)
        assert f"In all: 1 {status}" in server.call("run", operation="memory health"), file
        assert f"In all: 1 {status}" in repo.run("memory", "health")
