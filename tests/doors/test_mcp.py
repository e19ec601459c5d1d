"""The MCP server, through the SDK's own client, in both eras of the protocol."""

import json

import anyio
import pytest
from mcp import Client, StdioServerParameters

from tests.scratch import WAYPOST
from waypost.mcp.server import INSTRUCTIONS


@pytest.fixture(params=["auto", "legacy"])
def talk(request, repo):
    def run(conversation):
        async def connected():
            server = StdioServerParameters(command=WAYPOST, args=["mcp"], cwd=repo.root, env=repo.env)
            async with Client(server, mode=request.param) as client:
                assert (client.protocol_version == "2026-07-28") == (request.param == "auto")
                return await conversation(client)

        return anyio.run(connected)

    return run


def calling(*calls):
    async def conversation(client):
        results = [await client.call_tool(name, arguments) for name, arguments in calls]
        return [(result.content[0].text, result.is_error) for result in results]

    return conversation


def test_the_tool_list_is_small_and_annotated(talk):
    async def conversation(client):
        return await client.list_tools(), client.instructions, client.protocol_version

    listed, instructions, version = talk(conversation)

    read_only = {tool.name: tool.annotations.read_only_hint for tool in listed.tools}
    assert {name for name in read_only if read_only[name]} == {
        "resume",
        "recall",
        "check",
        "search",
        "symbols",
        "refs",
        "docs",
    }
    assert {name for name in read_only if not read_only[name]} == {"checkpoint", "propose", "loop", "run"}
    assert len(json.dumps(listed.model_dump(mode="json", by_alias=True, exclude_none=True))) <= 8000
    assert bool(listed.ttl_ms) == (version == "2026-07-28")
    assert instructions == INSTRUCTIONS
    assert len(instructions.partition("\n\n")[0]) <= 250


def test_a_client_without_hooks_is_told_that_work_waits_and_is_journalled(repo, talk):
    repo.session("a").prompt("Add tax")

    first, second, brief, _ = talk(
        calling(
            ("recall", {"query": "vat"}), ("recall", {"query": "vat"}), ("resume", {}), ("checkpoint", {"next": "Test"})
        )
    )

    assert 'Unfinished work is waiting: "Add tax"' in first[0]
    assert "waiting" not in second[0]
    assert "> Add tax" in brief[0]
    assert repo.json("resume")["task"]["next"] == "Test"
    assert repo.json("resume")["task"]["request"] == "Add tax"
    assert len(repo.json("journal", "search", "recall", "vat")["results"]) == 2


def test_the_caller_is_an_agent_whatever_the_environment_says(repo, talk):
    proposal = repo.json("propose", "Tax is 20%")["id"]

    remembered, approved = talk(
        calling(
            ("run", {"operation": "remember", "arguments": {"text": "Prices are net"}}),
            ("run", {"operation": "review approve", "arguments": {"id": [proposal]}}),
        )
    )

    assert remembered[0].startswith("Proposed")
    assert approved == ("only a person may do this. Ask the user to run it at a terminal.", True)
    assert repo.json("memory", "list")["results"] == []


def test_mistakes_are_errors_that_say_what_to_do(talk):
    replies = talk(
        calling(
            ("recall", {"qeury": "tax"}),
            ("recall", {"query": "tax", "limit": "many"}),
            ("propose", {}),
            ("resum", {}),
            ("run", {"operation": "journal serch"}),
        )
    )

    advice = ["Did you mean 'query'", "whole number", "'text' is missing", "'resume'", "'journal search'"]
    for (text, failed), expected in zip(replies, advice, strict=True):
        assert failed
        assert expected in text


def test_run_lists_and_describes_the_other_operations(talk):
    (listing, _), (described, _) = talk(calling(("run", {}), ("run", {"operation": "done", "describe": True})))

    assert "journal search: " in listing
    assert "review approve" not in listing
    assert '"summary"' in described
