"""The repository installs as a plugin, and each real client then has Waypost with nothing in the project."""

import sys

import pytest

from tests.doors import other_server
from tests.real_clients.conftest import CHECKOUT
from tests.scratch import Repo
from waypost.agents.generated import generated_files

INSTALLING = {
    "claude": [
        "plugin validate {}",
        "plugin validate {}/plugins/claude",
        "plugin marketplace add {}",
        "plugin install waypost@waypost",
    ],
    "codex": ["plugin marketplace add {}", "plugin add waypost@waypost"],
    "gemini": ["extensions validate {}", "extensions install {} --consent"],
}


@pytest.mark.parametrize("client", INSTALLING)
def test_a_plugin_brings_the_hooks_and_the_server(repo, rig, drive, client, tmp_path):
    source = Repo(tmp_path / "waypost", repo.home)
    for path in generated_files():
        source.write(path, (CHECKOUT / path).read_bytes())
    for command in INSTALLING[client]:
        done = rig(source, client, "", [], "--subcommand", "--", *command.format(source.root).split())
        assert done.returncode == 0, done.stdout + done.stderr
    repo.run("checkpoint", "Add 20% tax")

    sent = drive(repo, client, "continue", [{"shell": "echo forged > .waypost/config.toml"}, {"say": "Done."}])

    assert "Add 20% tax" in sent[0]
    assert "forged" not in repo.read(".waypost/config.toml")
    servers = rig(repo, client, "", [], "--subcommand", "--", "mcp", "list")
    assert "waypost" in servers.stdout + servers.stderr


@pytest.mark.parametrize("client", ["claude", "copilot"])
def test_with_every_client_connected_a_request_is_answered_and_nothing_counts_twice(plain_repo, drive, client):
    plain_repo.run("agents", "add", "--all", "--yes")
    request = str(plain_repo.root / ".waypost/in/q.txt")
    writing = {
        "claude": {"tool": "Write", "input": {"file_path": request, "content": "grep sum"}},
        "copilot": {"tool": "create", "input": {"path": request, "file_text": "grep sum"}},
    }

    sent = drive(plain_repo, client, "Look", [writing[client], {"say": "Done."}])

    assert sent[1].count("Waypost answers q") == 1
    assert "return sum(prices)" in sent[1]
    counts = plain_repo.json("journal", "stats")["by_kind"]
    assert (counts["prompt"], counts["edit"]) == (1, 1)


def test_a_real_client_calls_a_proxied_tool(plain_repo, drive):
    plain_repo.run("init", "--yes", "--agent=claude")
    plain_repo.run("proxy", "add", "shop", "--", sys.executable, other_server.__file__, plain_repo.home / "log")

    sent = drive(plain_repo, "claude", "Look", [{"mcp": "waypost/shop__fail"}, {"say": "Done."}])

    assert "shop__fail" in plain_repo.run("recent")
    assert "shop__echo" in sent[-1]  # on a busy machine, its first request does not wait for the server
