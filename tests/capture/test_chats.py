"""`mine chats`. The five command line clients' own transcripts are covered in `real_clients`."""

import json
import re

from tests.handoff.test_transcripts import write_transcript
from tests.scratch import AGENT

CORRECTION = "No, we always use `Decimal` in cart.py, because floats lose cents."
LEARNED = "We always use `Decimal` in cart.py, because floats lose cents."


def test_corrections_decisions_and_dead_ends_are_kept_and_chatter_is_not(repo):
    chat = [
        ("user", "Add tax to the cart. Don't touch that."),
        ("assistant", "I used floats. We always aim for clean code."),
        ("user", CORRECTION),
        ("assistant", "Rounding with `round()` didn't work because it rounds half to even. Let me check the tests."),
        ("user", "Let's go with Postgres for the queue, because we run no broker.\n\n> We never use tabs in YAML"),
        ("user", "Should we always use Redis? For now, never run the slow tests."),
        ("user", "<system-reminder>We always use the TodoWrite tool.</system-reminder>"),
    ]
    write_transcript(repo, "first", chat)
    write_transcript(repo, "other", [("user", "We never deploy on a Friday.")], cwd=repo.root.with_name("other"))

    found = {each["kind"]: each for each in repo.json("mine", "chats")["results"]}

    assert {kind: each["text"] for kind, each in found.items()} == {
        "convention": LEARNED,
        "failed-approach": "Rounding with `round()` didn't work because it rounds half to even.",
        "decision": "Let's go with Postgres for the queue, because we run no broker.",
    }
    assert found["convention"]["paths"] == ["cart.py"]
    assert found["convention"]["source"].startswith("Claude Code session first")
    assert len(repo.json("review", "list")["results"]) == 3
    assert repo.json("mine", "chats")["read"] == "0 new or changed chats"


def test_a_passing_correction_counts_once_it_has_had_to_be_repeated(repo):
    write_transcript(repo, "a", [("user", "Don't mock the database in the tests.")])
    assert repo.json("mine", "chats")["results"] == []
    for session in "bc":
        write_transcript(repo, session, [("user", "Please don't mock the database in tests.")])

    (proposal,) = repo.json("mine", "chats")["results"]

    assert "+0.20 it was said 3 times" in proposal["reasons"]


def test_cursor_and_vs_code(repo):
    def write(path, *records):
        (repo.home / path).parent.mkdir(parents=True, exist_ok=True)
        (repo.home / path).write_text("\n".join(map(json.dumps, records)))

    slug, workspace = re.sub(r"\W+", "-", str(repo.root)).strip("-"), ".config/Code/User/workspaceStorage/1f"
    said = {
        "role": "user",
        "message": {"content": [{"type": "text", "text": f"<user_query>\n{CORRECTION}</user_query>"}]},
    }
    write(f".cursor/projects/{slug}/agent-transcripts/a/a.jsonl", said)
    write(f"{workspace}/workspace.json", {"folder": repo.root.as_uri()})
    write(f"{workspace}/chatSessions/b.json", {"requests": [{"message": {"text": "We never deploy on a Friday."}}]})
    write(
        f"{workspace}/chatSessions/c.jsonl",
        {"kind": 0, "v": {"requests": [{"message": {"text": "We always take this one back."}}]}},
        {"kind": 2, "k": ["requests"], "i": 0, "v": [{"message": {"text": ""}}]},
        {"kind": 1, "k": ["requests", 0, "message", "text"], "v": "From now on, sign each tag with GPG."},
        {"kind": 1, "k": ["missing", 3], "v": 1},
    )

    assert {each["source"][:17]: each["text"] for each in repo.json("mine", "chats")["results"]} == {
        "Cursor session a,": LEARNED,
        "VS Code session b": "We never deploy on a Friday.",
        "VS Code session c": "From now on, sign each tag with GPG.",
    }


def test_an_agent_is_asked_for_lessons_and_hands_in_an_excerpt(repo, server):
    assert "mine chats --excerpt" in repo.run("done", "Added tax", env=AGENT)

    excerpt = f"Assistant: We always use floats for speed.\n**User:** {CORRECTION}"
    reply = server.call("run", operation="mine chats", arguments={"excerpt": excerpt})

    assert "1 proposal" in reply
    assert [each["text"] for each in repo.json("review", "list")["results"]] == [LEARNED]
