"""`waypost mcp --http`."""

import json
import signal
import subprocess
import sys
from contextlib import asynccontextmanager

import anyio
import httpx2
import mcp_types as types
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.doors import other_server
from tests.loops.shop import Shop, place
from tests.scratch import WAYPOST

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


class Served:
    def __init__(self, repo, *words):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen([WAYPOST, "mcp", "--http", *words], cwd=repo.root, env=repo.env, **pipes)
        first = json.loads(self.process.stdout.readline())
        self.url, self.token, self.port = first["url"], first["token"], httpx2.URL(first["url"]).port

    @asynccontextmanager
    async def client(self, **options):
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {self.token}"}, timeout=60) as web,
            Client(streamable_http_client(self.url, http_client=web), **options) as client,
        ):
            yield client

    def status(self, **headers):
        usual = {"Authorization": f"Bearer {self.token}", "Accept": "application/json, text/event-stream"}
        sent = {name: value for name, value in (usual | headers).items() if value}
        request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
        return httpx2.post(self.url, json=request, headers=sent, timeout=60).status_code

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.communicate(timeout=20)


@pytest.fixture
def served(repo):
    served = Served(repo)
    yield served
    assert "Traceback" not in served.stop()[1]
    assert not repo.faults()


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_client_is_an_agent_with_every_tool_and_no_gate(repo, served, mode):
    repo.run("proxy", "add", "shop", "--", sys.executable, other_server.__file__, repo.home / "started")
    shop, asked = Shop(repo), []
    shop.to_spec_gate()

    async def user(context, params):
        asked.append(params.message)
        return types.ElicitResult(action="accept", content={"decision": "approve"})

    async def story():
        async with served.client(mode=mode, elicitation_callback=user) as client:
            assert (client.protocol_version == "2026-07-28") == (mode == "auto")
            assert {"resume", "shop__echo"} <= {tool.name for tool in (await client.list_tools()).tools}
            assert (await client.list_prompts()).prompts
            calls = [
                ("shop__echo", {"said": served.token}),
                ("run", {"operation": "remember", "arguments": {"text": "Prices are net"}}),
                ("loop", {"action": "advance"}),
            ]
            return [(await client.call_tool(*call)).content[0].text for call in calls]

    echoed, remembered, _ = anyio.run(story)

    assert served.token in echoed
    assert "Proposed" in remembered
    assert asked == []
    assert place(shop.agent("status")) == ("spec", "waiting")
    files = [file for folder in (repo.root, repo.home) for file in folder.rglob("*") if file.is_file()]
    assert not [file for file in files if served.token.encode() in file.read_bytes()]


def test_the_token_the_host_and_the_origin_are_checked(served):
    assert served.url == f"http://127.0.0.1:{served.port}/mcp"
    assert served.status() == 200
    assert served.status(Host=f"localhost:{served.port}", Origin=f"http://localhost:{served.port}") == 200
    for wrong in ("", "Bearer", f"Bearer {served.token[:-1]}", f"Basic {served.token}", "Bearer é".encode()):
        assert served.status(Authorization=wrong) == 401
    assert served.status(Host=f"shop.example:{served.port}") == 421
    for origin in ("https://shop.example", "null", "http://localhost:1"):
        assert served.status(Origin=origin) == 403


def test_each_client_is_told_that_work_waits(repo, served):
    repo.session("a").prompt("Add tax")

    async def first_reply(name):
        async with served.client(client_info=types.Implementation(name=name, version="1")) as client:
            return (await client.call_tool("recall", {"query": "vat"})).content[0].text

    assert ["Unfinished work" in anyio.run(first_reply, name) for name in ("zed", "kiro", "zed")] == [True, True, False]


def test_a_port_and_a_token_can_be_kept_across_restarts(repo):
    first = Served(repo)
    assert "already in use" in repo.refusal("mcp", "--http", "--port", first.port)
    first.stop()
    repo.env["WAYPOST_MCP_TOKEN"] = first.token

    second = Served(repo, f"--port={first.port}")

    assert first.status() == 200
    second.stop()


def test_mistakes_are_refused(repo):
    assert "32 or more" in repo.refusal("mcp", "--http", env={"WAYPOST_MCP_TOKEN": "short"})
    assert "0 to 65535" in repo.refusal("mcp", "--http", "--port", "70000")
    assert "--port goes with --http" in repo.refusal("mcp", "--port", "1")
    assert "unknown option '--host'" in repo.refusal("mcp", "--http", "--host", "0.0.0.0")
