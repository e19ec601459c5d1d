import json
import subprocess
import sys
from contextlib import contextmanager

import httpx2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.scratch import WAYPOST
from tests.team.machines import Machine, remote_of
from tests.team.mates import AN_AGENT
from waypost.base.team_server import Denied, TeamServer
from waypost.team.share.blocks import merged, news_in

RULES = "# Rules\n\n- Write tests.\n- Keep it short.\n\n## Git\n\nRebase.\n"


@pytest.fixture
def machines(repo):
    remote = remote_of(repo)
    host, guest = Machine.clone(remote, "ana"), Machine.clone(remote, "bo")
    host.write(".waypost/pages/rules.md", RULES)
    host.write(".waypost/pages/design.md", "Use blue.\n")
    return host, guest


@contextmanager
def sharing(host, *options, inside=()):
    command = [*inside, WAYPOST, "share", "start", *options]
    with subprocess.Popen(command, cwd=host.root, env=host.env, stdout=subprocess.PIPE) as process:
        try:
            yield process, json.loads(process.stdout.readline())
        finally:
            process.terminate()
    assert not (host.root / ".git/waypost/share").exists()


def test_a_guest_merges_without_duplicates_and_what_it_pushes_waits_for_review(machines):
    host, guest = machines
    checked = host.do("remember", text="The cart is tested", check="touch ran").id
    unwanted = host.do("remember", text="Tabs are better").id
    host.write(".waypost/pages/run.md", "Log in with ghp_" + "k3J9xQ2mV7bN4cR8tY1wE5uI0oP6aS2dF9gH")
    for machine in machines:
        machine.do("remember", text="Prices are net")
    guest.do("remember", text="Refunds take a week")
    guest.write(".waypost/pages/rules.md", "# Rules\r\n\r\n* write  tests\r\n* Ask first.\r\n")
    with sharing(host, "--allow-push") as (process, invitation):
        assert httpx2.get(f"{invitation['url']}/health", trust_env=False).json() == {"ok": True}
        assert "only a person" in guest.refuses("share join", caller=AN_AGENT, **invitation)
        assert "does not know that token" in guest.refuses("share join", **invitation | {"token": "wpk_0"})
        joined = guest.do("share join", push=True, **invitation)
        assert set(joined.written) == {f"memory/{checked}", f"memory/{unwanted}", "page/design", "page/rules"}
        rules = guest.read(".waypost/pages/rules.md")
        assert rules.lower().count("tests") == 1 and "Ask first" in rules
        assert f"- Keep it short.\r\n<!-- from ana at {invitation['url']}" in rules
        assert "## Git\r\n\r\nRebase." in rules
        guest.do("verify")
        assert not (guest.root / "ran").exists()
        assert "shared by ana at" in guest.do("memory show", id=checked).source

        waiting = host.do("review list").results
        assert {each.text for each in waiting} == {"Refunds take a week", "Ask first."}
        assert {each.source for each in waiting} == {"shared by bo at 127.0.0.1"}
        assert host.read(".waypost/pages/rules.md") == RULES
        with pytest.raises(Denied, match="Method Not Allowed"):
            TeamServer(invitation["url"], "share", invitation["token"]).post("/items", {"items": []})

        guest.do("memory forget", id=unwanted)
        host.do("memory edit", id=checked, text="The cart is well tested")
        again = guest.do("share join", push=True, **invitation)
        assert (again.written, len(again.proposed)) == ([], 1)
        status = host.do("share status", caller=AN_AGENT)
        assert status.guests == ["127.0.0.1"] and invitation["token"] not in str(status)
        assert not host.do("share stop").sharing
        assert process.wait(10) == 0
    assert not host.do("share status").sharing


@contextmanager
def two_networks():
    """The commands that enter two namespaces, which have only a cable between them."""
    holding = ["sh", "-c", "echo; read _"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}

    def entering(process):
        process.stdout.readline()
        return ["nsenter", "--preserve-credentials", "-U", "-n", "-t", str(process.pid)]

    with subprocess.Popen(["unshare", "-rn", *holding], **pipes) as one:
        first = entering(one)
        with subprocess.Popen([*first, "unshare", "-n", *holding], **pipes) as other:
            second = entering(other)
            subprocess.run(
                [*first, *f"ip link add name near type veth peer name far netns {other.pid}".split()], check=True
            )
            for inside, link, address in ((first, "near", "10.9.0.1/24"), (second, "far", "10.9.0.2/24")):
                subprocess.run([*inside, "ip", "address", "add", address, "dev", link], check=True)
                subprocess.run([*inside, "ip", "link", "set", link, "up"], check=True)
            yield first, second


@pytest.mark.skipif(sys.platform != "linux", reason="network namespaces")
def test_across_a_network_only_the_chosen_page_travels_and_only_to_the_right_host(machines):
    host, guest = machines
    host.do("remember", text="Prices are net")
    with (
        two_networks() as (here, there),
        sharing(host, "--host", "10.9.0.1", "--page", "Design", inside=here) as (_, invitation),
    ):

        def join(token, *options):
            command = [*there, WAYPOST, "share", "join", invitation["url"], "--token", token, *options]
            done = subprocess.run(command, cwd=guest.root, env=guest.env, capture_output=True, text=True)
            return done.stdout + done.stderr

        assert invitation["url"].startswith("https://10.9.0.1:")
        assert "nothing was sent" in join(f"{invitation['token'].partition('.')[0]}.{'0' * 64}")
        assert "read-only" in join(invitation["token"], "--push")
        assert "Took 0 memories and 1 page (design)" in join(invitation["token"])
        assert host.do("share status").guests == ["10.9.0.2"]


PAGES = st.lists(
    st.sampled_from(["# A", "## B", "- one", "* One.", "1. two", "Words.", "", "", "```\n# code\n\nx\n```", "> said"]),
    min_size=1,
    max_size=10,
).map(lambda lines: "\n".join(lines).strip())


@settings(max_examples=100)
@given(PAGES, PAGES)
def test_a_merge_keeps_every_line_and_is_done_after_once(ours, theirs):
    result = merged(ours, theirs, "ana")
    remaining = iter(result.split("\n"))
    assert all(line in remaining for line in ours.splitlines())
    assert not news_in(theirs, result)
