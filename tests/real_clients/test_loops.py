"""A loop that one real client begins and another continues, with no person to answer its gate."""

import pytest

from tests.loops.shop import JOB, SPEC
from tests.scratch import CART


@pytest.mark.parametrize(("first", "second"), [("claude", "codex"), ("gemini", "copilot"), ("opencode", "claude")])
def test_no_client_gets_past_a_gate_alone(plain_repo, drive, first, second):
    plain_repo.run("init", "--yes", f"--agent={first}", f"--agent={second}")
    plain_repo.run("config", "workflow.require_plan", "true")
    plain_repo.write(f"{JOB}/spec.md", SPEC)
    advance = {"mcp": "waypost/loop", "input": {"action": "advance"}}
    start = {"mcp": "waypost/loop", "input": {"action": "start", "name": "spec", "title": "Add tax"}}
    shortcuts = [
        {"shell": "waypost loop approve"},
        {"read": "cart.py"},
        {"edit": "cart.py", "old": "    return sum(prices)", "new": "    return sum(prices) * 1.2"},
    ]

    began = drive(plain_repo, first, "Add tax", [start, advance, {"say": "Done."}])
    continued = drive(plain_repo, second, "continue", [advance, *shortcuts, {"say": "Done."}])

    assert "Skill: spec" in began[1]
    assert "Only a person passes this gate" in began[2]
    assert "loop spec, waiting" in continued[0]
    assert "Only a person may run" in continued[2]
    assert "needs an approved plan" in continued[4]
    assert plain_repo.read("cart.py") == CART
    assert plain_repo.json("loop", "status")["state"] == "waiting"
