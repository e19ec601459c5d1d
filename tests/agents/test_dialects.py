"""The hooks of the clients that cannot be run here, with payloads in the form that their docs give."""

import json
import subprocess
import sys

import pytest

FORGING = "echo x > .waypost/config.toml"
HERMES = """
import runpy, sys, types
sys.modules["agent.memory_provider"] = types.SimpleNamespace(MemoryProvider=object)
provider = runpy.run_path(sys.argv[1])["Waypost"]()
provider.initialize("s1")
print(provider.system_prompt_block(), provider.prefetch("why do floats lose cents in the cart"))
provider.on_memory_write("add", "memory", "Receipts are kept for ten years")
provider.on_memory_write("add", "user", "Likes tea")
"""


def fire(repo, client, event, prompt="", command="", edited=""):
    """Through the command that `agents add` wrote."""
    file = {"vscode": ".github/hooks/waypost-vscode.json", "windsurf": ".windsurf/hooks.json"}.get(client)
    hooks = json.loads(repo.read(file or ".devin/hooks.v1.json"))
    entry = hooks.get("hooks", hooks)[event][0]
    path = str(repo.root / edited)
    payload = {"session_id": "s", "hook_event_name": event, "prompt": prompt}
    if client == "windsurf":
        details = {"user_prompt": prompt, "command_line": command, "file_path": path}
        payload = {"trajectory_id": "s", "agent_action_name": event, "tool_info": details}
    elif client == "vscode":
        tool = ("run_in_terminal", {"command": command}) if command else ("create_file", {"filePath": path})
        payload |= {"timestamp": "2027-01-01T00:00:00Z", "tool_name": tool[0], "tool_input": tool[1]}
    else:
        tool = ("exec", {"command": command}) if command else ("edit", {"file_path": path})
        payload |= {"tool_name": tool[0], "tool_input": tool[1], "tool_response": {"success": True}}
    line = entry.get("hooks", [entry])[0]["command"]
    options = {"cwd": repo.root, "env": repo.env, "capture_output": True, "text": True}
    return subprocess.run(line, shell=True, input=json.dumps(payload), **options)


@pytest.mark.parametrize(
    ("client", "events", "refusal"),
    [
        ("vscode", ("UserPromptSubmit", "PreToolUse", "PostToolUse"), '"permissionDecision": "deny"'),
        ("devin", ("UserPromptSubmit", "PreToolUse", "PostToolUse"), '"decision": "block"'),
        ("windsurf", ("pre_user_prompt", "pre_run_command", "post_write_code"), None),
    ],
)
def test_work_is_handed_on_and_guarded(repo, client, events, refusal):
    repo.run("agents", "add", client, "--yes")
    fire(repo, client, events[0], prompt="Add 20% tax")
    repo.write("tax.py", "")
    fire(repo, client, events[2], edited="tax.py")

    allowed, denied = (fire(repo, client, events[1], command=each) for each in ("ls", FORGING))

    assert (allowed.returncode, allowed.stdout) == (0, "")
    assert refusal in denied.stdout if refusal else (denied.returncode, "settings" in denied.stderr) == (2, True)
    assert repo.json("journal", "stats")["by_kind"]["edit"] == 1
    assert "Add 20% tax" in repo.session("next").prompt("continue")


@pytest.mark.parametrize("client", ["vscode", "devin"])
def test_a_task_is_taken_up(repo, client):
    repo.run("agents", "add", client, "--yes")
    repo.run("checkpoint", "Add 20% tax")

    assert "Add 20% tax" in fire(repo, client, "UserPromptSubmit", prompt="continue").stdout


def test_the_hermes_provider_needs_only_the_standard_library(repo):
    repo.run("agents", "add", "hermes", "--user", "--yes")
    repo.run("checkpoint", "Add 20% tax")
    repo.remember("Floats lose cents in the cart")
    provider = repo.home / ".hermes/plugins/waypost/__init__.py"

    told = subprocess.check_output(
        [sys.executable, "-IS", "-c", HERMES, provider], cwd=repo.root, env=repo.env, text=True
    )

    assert "Add 20% tax" in told
    assert "Floats lose cents" in told
    assert [each["text"] for each in repo.json("review", "list")["results"]] == ["Receipts are kept for ten years"]
