"""`agents add`, `remove` and `list`, for every row of the table."""

import json
import tomllib
from pathlib import Path

import pytest
import yaml

from tests.scratch import AGENT
from waypost.agents.clients import CLIENTS
from waypost.agents.generated import generated_files
from waypost.mcp.tools import definitions

BY_HAND = {
    ".zed/settings.json": '// mine\r\n{\r\n\t"theme": "One", // dark\r\n}\r\n',
    ".vscode/mcp.json": '\ufeff{"servers": {"db": {"command": "db"}} /* keep */}',
    ".grok/config.toml": "# mine\n[ui]\ncolour = true",
    ".aider.conf.yml": "# mine\nread: CONVENTIONS.md  # always\nmodel: x\n",
    ".windsurf/hooks.json": '{"hooks": {"pre_run_command": [{"command": "audit"}]}}\n',
    "AGENTS.md": "# Rules\n",
}


def home_files(repo):
    files = (each for each in repo.home.rglob("*") if each.is_file() and ".local" not in each.parts)
    return {str(each.relative_to(repo.home)): each.read_bytes() for each in files}


def test_all_are_added_once_and_removed_to_the_byte(plain_repo):
    for path, text in BY_HAND.items():
        plain_repo.write(path, text)
    before, at_home = plain_repo.tree(), home_files(plain_repo)

    plain_repo.run("agents", "add", "--all", "--yes")
    added = plain_repo.tree()
    again = plain_repo.json("agents", "add", "--all")

    assert (plain_repo.tree(), {each["action"] for each in again["results"]}) == (added, {"unchanged"})
    assert all(
        mark in plain_repo.read(path)
        for path, text in BY_HAND.items()
        for mark in ("mine", "keep", "audit")
        if mark in text
    )
    assert not [path for path, content in added.items() if str(plain_repo.root.parent).encode() in content]
    assert home_files(plain_repo) == at_home
    assert sum(each["connected"] for each in plain_repo.json("agents", "list")["results"]) == len(CLIENTS) == 25
    plain_repo.run("agents", "remove", "--all", "--yes")
    assert plain_repo.tree() == before


def test_what_another_client_shares_stays(plain_repo):
    plain_repo.run("agents", "add", "Command Code", "--yes")
    alone = plain_repo.tree()

    plain_repo.run("agents", "add", "claude", "zed", "--yes")
    plain_repo.run("agents", "remove", "claude", "zed", "--yes")

    assert plain_repo.tree() == alone


def test_the_home_folder_needs_user_and_a_person(plain_repo):
    settings = plain_repo.home / ".hermes/config.yaml"
    settings.parent.mkdir()
    settings.write_text("# mine\nmcp_servers:\n    db:  # first\n        command: db\nmodel: x\n")
    before = home_files(plain_repo)

    assert "only a person" in plain_repo.refusal("agents", "add", "hermes", "--user", env=AGENT)
    plain_repo.run("agents", "add", "--all", "--user", "--yes")

    assert sorted(yaml.safe_load(settings.read_text())["mcp_servers"]) == ["db", "waypost"]
    desktop = json.loads((plain_repo.home / ".config/Claude/claude_desktop_config.json").read_text())
    assert [each["args"] for each in desktop["mcpServers"].values()] == [["-C", str(plain_repo.root), "mcp"]]
    plain_repo.run("agents", "remove", "--all", "--user", "--yes")
    assert home_files(plain_repo) == before


@pytest.mark.parametrize(
    "text", ["", "read: A.md", "read: [A.md]  # c\n", "read:\n- A.md\nx: 1\n", "read:\r\nx: 1\r\n"]
)
def test_each_form_of_a_yaml_list_is_extended(plain_repo, text):
    plain_repo.write(".aider.conf.yml", text)

    plain_repo.run("agents", "add", "aider", "--yes")

    listed = yaml.safe_load(plain_repo.read(".aider.conf.yml"))["read"]
    assert sorted(listed) == ["./.waypost/status.md", "./AGENTS.md", *["A.md"] * ("A.md" in text)]
    plain_repo.run("agents", "remove", "aider", "--yes")
    assert plain_repo.read(".aider.conf.yml") == text


def test_no_clients_settings_can_be_changed_through_waypost(repo):
    paths = {path for each in CLIENTS.values() for path in (*each.mcp, *each.hooks.get("files", ()))}
    for path in paths:
        repo.write(path, "")
    repo.session("a").edit(".waypost/in/q", json.dumps([f"rm {path}" for path in paths]))

    assert [path for path in paths if not (repo.root / path).exists()] == []
    assert repo.read(".waypost/out/q.txt").count("Refused") == len(paths)


def test_codex_approves_only_waypost_s_own_tools(plain_repo):
    plain_repo.run("agents", "add", "codex", "--yes")

    entry = tomllib.loads(plain_repo.read(".codex/config.toml"))["mcp_servers"]["waypost"]

    assert (entry.keys(), entry["tools"].keys()) == (
        {"command", "args", "tools"},
        {each["name"] for each in definitions()},
    )


def test_the_manifests_and_the_table_are_current():
    assert {path: (Path(__file__).parents[2] / path).read_text() for path in generated_files()} == generated_files()


@pytest.mark.parametrize(
    "entry", [{"command": "uv", "args": ["run", "waypost", "mcp"]}, {"command": "waypost", "args": ["mcp"], "env": {}}]
)
def test_an_entry_that_the_user_wrote_stays(plain_repo, entry):
    plain_repo.write(".roo/mcp.json", json.dumps({"mcpServers": {"waypost": entry}}))
    before = plain_repo.tree()

    plain_repo.run("agents", "add", "roo", "--yes")

    assert "settings of your own" in plain_repo.run("agents", "remove", "roo", "--yes")
    assert plain_repo.tree() == before
