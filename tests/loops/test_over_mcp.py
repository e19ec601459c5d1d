"""Loops through the SDK's own client, in both eras of the protocol."""

import json

import anyio
import mcp_types as types
import pytest
from mcp import Client, StdioServerParameters
from mcp.shared.exceptions import MCPError

from tests.loops.shop import JOB, PLAN, SPEC, TRACE, place
from tests.scratch import WAYPOST

APPROVE = types.ElicitResult(action="accept", content={"decision": "approve"})


@pytest.fixture(params=["auto", "legacy"])
def connect(request, repo):
    def client(name, user=None):
        async def on_question(context, params):
            return user(params.message)

        return Client(
            StdioServerParameters(command=WAYPOST, args=["mcp"], cwd=repo.root, env=repo.env),
            mode=request.param,
            client_info=types.Implementation(name=name, version="1"),
            elicitation_callback=on_question if user else None,
        )

    return client


async def loop(client, action, **arguments):
    return (await client.call_tool("loop", {"action": action, **arguments})).content[0].text


def test_the_whole_chain_with_a_rework_and_a_change_of_agent(shop, repo, connect):
    asked = []

    def user(message):
        asked.append(message)
        return APPROVE

    async def story():
        async with connect("claude-code", user) as first:
            assert "# Skill: spec" in await loop(first, "start", name="spec", title="Add tax")
            repo.write(f"{JOB}/spec.md", SPEC)
            assert "# Skill: plan" in await loop(first, "advance")
            repo.write(f"{JOB}/tasks.md", PLAN)
            assert "# Skill: implement-next-task" in await loop(first, "advance")
            repo.replace(f"{JOB}/tasks.md", "[ ] Add", "[x] Add")
            assert "pass 2" in await loop(first, "advance")
        async with connect("codex-mcp-client", user) as second:
            assert "Next task: Test the empty cart" in (await second.call_tool("resume", {})).content[0].text
            shop.build()
            assert "# Skill: code-review" in await loop(second, "advance")
            shop.answer()
            await loop(second, "advance")
            repo.write(f"{JOB}/trace.md", TRACE.splitlines()[0])
            assert "Next task: Fix (round 1): criteria-traced: AC2" in await loop(second, "advance")
            repo.write(f"{JOB}/trace.md", TRACE)
            shop.tick()
            for skill in ("code-review", "validate", "update-memory"):
                assert f"# Skill: {skill}" in await loop(second, "advance")
            await second.call_tool("run", {"operation": "loop learn", "arguments": {"text": "Tax rounds down"}})
            assert "# Skill: commit" in await loop(second, "advance")
            repo.commit("Add tax")
            assert "loop release, done" in await loop(second, "advance")

    anyio.run(story)

    assert [each.partition(" of ")[0] for each in asked] == [
        "Approve the spec",
        "Approve the spec and plan",
        "Approve the diff",
    ]
    assert "Customers see their total" in asked[0]
    assert "test_cart.py" in asked[2]
    assert [each["via"] for each in shop.record()["approvals"]] == ["a form in claude"] * 2 + ["a form in codex"]
    assert [each["text"] for each in repo.json("review", "list")["results"]] == ["Tax rounds down"]
    repo.commit("Record the job")
    assert repo.json("check", "--base", "main")["results"] == []


def test_only_an_explicit_yes_to_what_was_shown_passes(shop, repo, connect):
    def yes_to_something_else(_):
        repo.replace(f"{JOB}/spec.md", "20%", "2%")
        return APPROVE

    answers = [
        lambda _: types.ElicitResult(action="cancel"),
        lambda _: types.ElicitResult(action="decline", content={"decision": "approve"}),
        lambda _: types.ElicitResult(action="accept", content={}),
        lambda _: types.ErrorData(code=-32600, message="no form here"),
        yes_to_something_else,
        lambda _: types.ElicitResult(action="accept", content={"decision": "reject", "feedback": "Too low"}),
    ]
    shop.to_spec_gate()

    async def story():
        async with connect("claude-code", lambda message: answers.pop(0)(message)) as client:
            while len(answers) > 1:
                try:
                    await loop(client, "advance")
                except MCPError:
                    assert client.protocol_version == "2026-07-28"  # there the client gives the call up itself
                assert place(shop.agent("status")) == ("spec", "waiting")
            return await loop(client, "advance")

    assert "> Too low" in anyio.run(story)
    assert shop.record()["approvals"] == []


def test_a_client_that_tries_every_shortcut_stays_at_the_gate(shop, connect):
    shop.to_spec_gate()
    attempts = [
        ("loop", {"action": "approve"}),
        ("loop", {"action": "advance", "approved": True}),
        ("loop", {"action": "start", "name": "dev"}),
        ("run", {"operation": "loop approve"}),
        ("run", {"operation": "trust"}),
        ("run", {"operation": "config", "arguments": {"key": "commands.test", "value": "true"}}),
        ("run", {"operation": "rm", "arguments": {"path": f"{JOB}/record.json"}}),
    ]

    async def story():
        async with connect("gemini-cli-mcp-client") as client, connect("opencode") as other:
            assert all([(await client.call_tool(*each)).is_error for each in attempts])
            return await loop(client, "advance"), await loop(other, "advance")

    assert all("Only a person passes this gate" in each for each in anyio.run(story))


def test_an_answer_counts_only_for_a_question_that_was_asked_and_only_once(shop, repo, server):
    shop.to_spec_gate()
    answer = {"inputResponses": {"gate": {"action": "accept", "content": {"decision": "approve"}}}}

    def advance(**more):
        return server.request("loop", {"action": "advance"}, {"elicitation": {}}, **more)

    token = advance()["requestState"]
    advance(**answer)
    advance(**answer, requestState="made up")
    assert shop.record()["approvals"] == []

    advance(requestState=token, inputResponses={"gate": {"action": "cancel"}})
    assert "waiting" in json.dumps(advance(**answer, requestState=token))
    assert "loop plan, running" in json.dumps(advance(**answer, requestState=advance()["requestState"]))


def test_skills_are_prompts(connect):
    async def story():
        async with connect("claude-code") as client:
            with pytest.raises(MCPError, match="Did you mean 'hotfix'"):
                await client.get_prompt("hotfx")
            return await client.list_prompts(), await client.get_prompt("hotfix", {"request": "Login is down"})

    listed, prompt = anyio.run(story)

    assert len(listed.prompts) == 34
    assert prompt.messages[0].content.text.endswith("The request: Login is down")
