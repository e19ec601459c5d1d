from itertools import cycle

import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.team.machines import Machine, remote_of
from tests.team_rig import Team, shared_server


def talk(team, token, *calls, mode="auto", ports=()):
    """The replies' texts. With `ports`, each request goes to the next, as behind a load balancer."""
    turns = cycle(ports or [team.running.port])

    async def balance(request):
        request.url = request.url.copy_with(port=next(turns))

    async def run():
        options = {"headers": {"Authorization": f"Bearer {token}"}, "event_hooks": {"request": [balance]}}
        async with (
            httpx2.AsyncClient(verify=False, trust_env=False, timeout=60, **options) as web,
            Client(streamable_http_client(f"{team.base}/mcp", http_client=web), mode=mode) as client,
        ):
            assert [tool.name for tool in (await client.list_tools()).tools] == ["recall", "propose", "resume"]
            replies = [await client.call_tool(*call) for call in calls]
        return ["error: " * reply.is_error + reply.content[0].text for reply in replies]

    return anyio.run(run)


@pytest.fixture
def ana(repo):
    return Machine.clone(remote_of(repo), "ana")


def test_a_hosted_agent_recalls_proposes_and_resumes(team, ana):
    team.log_in(ana)
    old = ana.do("remember", text="Uploads retry 3 times").id
    ana.do("memory edit", id=old, text="Uploads retry 5 times")
    ana.do("remember", text="total() returns the sum of prices", path="cart.py")
    ana.do("page", name="run", set="Start it with make.\n\nUploads need the minio container.")
    ana.replace("cart.py", "sum(prices)", "max(prices)")
    ana.commit("Charge less")
    ana.do("sync")
    ana.do("checkpoint", goal="Add tax", next="use Decimal", share=True)
    token, proposal = team.key(name="bot"), {"text": "The sandbox drops every tenth upload", "path": "cart.py"}
    uploads, cart, proposed, again, later, brief = talk(
        team,
        token,
        ("recall", {"query": 'upload "retries'}),
        ("recall", {"path": "./cart.py"}),
        ("propose", proposal),
        ("propose", proposal),
        ("recall", {"query": "sandbox"}),
        ("resume", {"branch": "main"}),
    )
    assert "5 times" in uploads and "3 times" not in uploads and "minio" in uploads and "make" not in uploads
    assert "recheck: 0 of 1 verify it on main] total()" in cart and "Uploads" not in cart
    assert proposed.startswith("Proposed") and "proposed before" in again
    assert "unreviewed, from hosted agent via bot" in later
    assert "ana shared handoff" in brief and "Next: use Decimal" in brief

    ana.do("sync")
    [waiting] = ana.do("review list").results
    ana.do("review reject", id=waiting.id)
    ana.do("sync")
    assert talk(team, token, ("recall", {"query": "sandbox"})) == ["Nothing found."]
    elsewhere = Team(team.running)
    replies = talk(elsewhere, elsewhere.key(), ("recall", {"query": "uploads"}), ("resume", {}))
    assert replies == ["Nothing found.", "No shared task matches."]


def test_any_replica_answers_any_request_in_both_eras(sqlite_team):
    with shared_server(sqlite_team.running.database_url) as second:
        for mode in ("legacy", "auto"):
            calls = [("propose", {"text": f"Clients in {mode} mode work"}), *[("recall", {"query": mode})] * 2]
            replies = talk(
                sqlite_team, sqlite_team.key(), *calls, mode=mode, ports=[sqlite_team.running.port, second.port]
            )
            assert replies[1] == replies[2] and f"in {mode} mode" in replies[1]


def test_what_is_refused_says_why(sqlite_team):
    [reply] = talk(sqlite_team, sqlite_team.key("reader"), ("propose", {"text": "Readers write"}))
    assert reply.startswith("error: this key is a reader's")
    causes = {
        "unknown tool": ("run", {}),
        "give some words": ("recall", {}),
        "whole number": ("recall", {"query": "x", "limit": "many"}),
        "not a usable path": ("propose", {"text": "x", "path": "a/../../b"}),
        "a secret": ("propose", {"text": f"Log in with {sqlite_team.key()}"}),
    }
    for cause, reply in zip(causes, talk(sqlite_team, sqlite_team.key(), *causes.values()), strict=True):
        assert reply.startswith("error: ") and cause in reply
