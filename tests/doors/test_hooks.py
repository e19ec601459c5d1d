"""The hook door never gets in an agent's way, and speaks each client's dialect."""

import json

import pytest

from waypost.clients.payloads import HOOKS


@pytest.mark.parametrize("stdin", ["", "{broken", "[]", "null", "[" * 100_000], ids=range(5))
def test_a_bad_payload_is_logged_and_the_agent_goes_on(repo, stdin):
    done = repo.call("hook", "claude", "PostToolUse", stdin=stdin)

    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert "hook claude PostToolUse" in repo.run("doctor", status=1)


@pytest.mark.parametrize("arguments", [("claude", "BrandNewEvent"), ("newcomer", "Stop"), ("claude",), ()])
def test_an_unknown_event_is_ignored(repo, arguments):
    assert repo.run("hook", *arguments, stdin="{}") == ""
    assert not repo.faults()


@pytest.mark.parametrize("client", HOOKS)
def test_fields_of_the_wrong_type_do_no_harm(repo, client):
    odd = {"session_id": 7, "cwd": [], "prompt": {}, "tool_name": "Bash", "tool_input": [1], "error": 3, "output": "x"}
    for event in HOOKS[client]:
        repo.run("hook", client, event, stdin=json.dumps(odd))

    assert not repo.faults()


def test_a_huge_result_is_stored_small(repo):
    session = repo.session("a")
    session.prompt("Add tax \ud83d")
    session.shell("make", "noise\n" * 3_500_000 + "error: at the very end", status=2)
    session.shell("cat bundle.js", "x" * 20_000_000)

    assert "error: at the very end" in repo.run("resume")
    assert repo.json("journal", "stats")["bytes"] < 500_000


def test_a_repository_that_never_chose_waypost_is_left_alone(plain_repo):
    plain_repo.session("a").prompt("Add tax")

    assert not (plain_repo.root / ".git/waypost").exists()
    assert not (plain_repo.root / ".waypost").exists()


def test_a_tool_call_imports_nothing_heavy(repo):
    repo.remember("The logo is blue", "--path", "*.css")
    payload = json.dumps({"session_id": "a", "tool_name": "Read", "tool_input": {"file_path": "cart.py"}})

    done = repo.call("hook", "claude", "PostToolUse", stdin=payload, env={"PYTHONPROFILEIMPORTTIME": "1"})

    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "waypost.hooks.respond" in imported
    assert not imported & {"apsw", "argparse", "dataclasses", "subprocess", "tomllib", "typing", "yaml"}


def test_a_files_notes_are_told_once_a_session_and_again_after_compaction(repo):
    repo.write("web/site.css", "")
    repo.remember("Totals are in cents", "--path", "cart.py", "--path", "test_cart.py")
    repo.run("page", "design", "--set", "Calm colours.")
    repo.run("propose", "An unreviewed guess", "--path", "cart.py")
    session = repo.session("a")

    assert session.read("cart.py") == "Waypost knows about cart.py:\n- [convention] Totals are in cents"
    assert session.edit("cart.py") == session.read("test_cart.py") == ""
    assert "Calm colours." in session.edit("web/site.css")
    assert "in cents" in repo.session("b").shell("sed -n '1,9p' cart.py")
    assert "Calm colours." in repo.session("c").shell("cd web && cat site.css")
    session.start("compact")
    assert "in cents" in session.read("cart.py")


def test_a_memory_that_git_brings_in_mid_session_is_told(repo):
    session = repo.session("a")
    repo.remember("The logo is blue", "--path", "*.css")
    assert session.read("cart.py") == ""

    repo.write(".waypost/memory/gotcha/cents.md", "---\npaths: [cart.py]\n---\nTotals are in cents\n")

    assert "in cents" in session.read("cart.py")


def test_after_compaction_the_agent_gets_its_own_task_and_one_nudge(repo):
    session = repo.session("a")
    session.prompt("Add tax")
    repo.session("b").prompt("Make the logo blue")

    session.hook("PreCompact")
    first, second = session.start("compact"), session.start("compact")

    assert "> Add tax" in first
    assert "> Add tax" in second
    assert ("checkpoint" in first, "checkpoint" in second) == (True, False)


def test_geminis_compaction_shows_as_a_much_smaller_request(repo, tmp_path):
    transcript = tmp_path / "chat.jsonl"
    session = repo.session("a", "gemini")
    session.common["transcript_path"] = str(transcript)
    session.hook("BeforeAgent", prompt="Add tax")
    told = []
    for tokens in (400_000, 500_000, 90_000, 95_000):
        transcript.write_text(json.dumps({"type": "gemini", "tokens": {"input": tokens}}))
        told.append("> Add tax" in session.hook("AfterTool", tool_name="glob"))

    assert told == [False, False, True, False]


def test_cursor_hands_over_and_takes_over(repo):
    repo.run("init", "--agent", "cursor")

    def cursor(event, conversation, configured_for="cursor", **payload):
        common = {"conversation_id": conversation, "cursor_version": "3", "workspace_roots": [str(repo.root)]}
        reply = repo.run("hook", configured_for, event, stdin=json.dumps(common | payload), cwd="..")
        return json.loads(reply or "{}")

    cursor("beforeSubmitPrompt", "a", prompt="Add tax")
    cursor("UserPromptSubmit", "a", configured_for="claude", prompt="Add tax")
    result = json.dumps({"exitCode": 2, "stdout": "error: no rate"})
    cursor("postToolUse", "a", tool_name="Shell", tool_input={"command": "make"}, tool_output=result)
    cursor("afterAgentResponse", "a", text="I will add the rate.")
    cursor("stop", "a", status="aborted")

    brief = cursor("sessionStart", "b")["additional_context"]

    for fact in ("> Add tax", "`make` failed (exit 2)", "no rate", "I will add the rate.", "it was interrupted"):
        assert fact in brief
    assert repo.json("journal", "stats")["by_kind"]["prompt"] == 1


def test_copilot_running_only_claudes_hooks_is_answered_in_its_own_shape(repo):
    repo.session("a").prompt("Add tax")
    payload = json.dumps({"session_id": "b", "timestamp": "2027-01-01T00:00:00Z", "source": "new"})

    reply = repo.run("hook", "claude", "SessionStart", stdin=payload, env={"COPILOT_CLI": "1"})

    assert "Add tax" in json.loads(reply)["additionalContext"]
