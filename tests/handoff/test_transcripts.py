"""Awkward transcripts. The real clients' own are covered in `real_clients`."""

import json
import re
from datetime import UTC, datetime


def write_transcript(repo, session, contents, cwd=None, ending=""):
    cwd = str(cwd or repo.root)
    file = repo.home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", cwd) / f"{session}.jsonl"
    file.parent.mkdir(parents=True, exist_ok=True)
    about = {"cwd": cwd, "gitBranch": "main"}
    with file.open("a") as lines:
        for role, content in contents:
            now = datetime.now(UTC).isoformat()
            print(json.dumps(about | {"type": role, "timestamp": now, "message": {"content": content}}), file=lines)
        lines.write(ending)
    return file


def test_half_written_and_foreign_lines_are_skipped(plain_repo):
    call = {"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "make deploy"}}
    contents = [("user", "Add tax"), ("user", [7, None]), ("assistant", {"odd": 1}), ("assistant", [call])]
    write_transcript(plain_repo, "a", contents, ending='[]\n\x00\x00\n{"type": "user", "mess')

    brief = plain_repo.run("resume")

    assert "> Add tax" in brief
    assert "still runs):\n- `make deploy`" in brief
    assert plain_repo.git("status", "--porcelain", "--ignored") == ""


def test_a_transcript_that_grows_is_read_again_without_duplicates(repo):
    write_transcript(repo, "a", [("user", "Add tax")])
    repo.run("resume")
    write_transcript(repo, "a", [("user", "Use Decimal instead")])

    assert "> Use Decimal instead" in repo.run("resume")
    assert repo.json("journal", "stats")["by_kind"] == {"prompt": 2}


def test_a_neighbour_or_a_nested_repository_is_another_project(repo):
    neighbour, nested = repo.root.with_name("my shop-two"), repo.root / "vendor"
    for folder in (neighbour, nested):
        (folder / ".git").mkdir(parents=True)
        write_transcript(repo, folder.name, [("user", "Someone else's task")], cwd=folder)

    assert repo.json("resume")["task"] is None


def test_hooks_switched_on_in_mid_session_still_get_the_request(repo):
    write_transcript(repo, "a", [("user", "Add tax")])
    repo.session("a").edit("cart.py")

    task = repo.json("resume")["task"]

    assert (task["request"], task["edited"]) == ("Add tax", ["cart.py"])


def test_a_secret_in_a_transcript_is_not_copied(repo):
    secret = "ghp_" + "a1B2" * 9
    write_transcript(repo, "a", [("user", f"Push with {secret}"), ("assistant", f"Using {secret}")])

    assert secret not in repo.run("resume")
    assert not [file for file in repo.root.rglob("*") if file.is_file() and secret.encode() in file.read_bytes()]


def test_retries_that_hold_only_continue_do_not_hide_the_task(plain_repo):
    write_transcript(plain_repo, "a", [("user", "Add tax")])
    for number in range(8):
        write_transcript(plain_repo, f"retry-{number}", [("user", "continue")])

    assert plain_repo.json("resume")["task"]["request"] == "Add tax"
