"""No door lets an agent do what only a person may. The dashboard's turn is in tests/dashboard."""

import json
import shlex

from tests.scratch import AGENT
from waypost.base.caller import Caller
from waypost.cli.main import run_command
from waypost.cli.services import COMMANDS, load_command
from waypost.gateway.requests import Step
from waypost.gateway.steps import outcome_of
from waypost.guard.shapes import why_for_a_person
from waypost.guard.shell import commands_in
from waypost.mcp.tools import definitions
from waypost.operations.spec import ANYONE, PRESENT, Call
from waypost.server.hosted.tools import TOOLS

CLOSED = [name for name in COMMANDS if load_command(name).callers != ANYONE]
CLOSED_IN_PART = {
    "init": {"user": True}, "agents add": {"name": "zed", "user": True}, "config": {"key": "app.port", "value": "1"},
    "context": {"auto": True}, "remember": {"text": "It holds", "attest": True}, "import": {},
    "loop start": {"name": "spec", "title": "Tax", "base": "main"}, "mine repo": {"model": True},
    "mine commits": {"auto": "on"}, "swarm remove": {"name": "tax", "force": True}, "proxy list": {"refresh": True},
    "app sweep": {"unsafe": True}, "app test": {"url": "/", "remote": True}, "app errors": {"listen": True},
}  # fmt: skip


def example(name):
    return shlex.split(load_command(name).example)[1:]


def stored(repo):
    """All but the journal and the caches, which any call may add to."""
    files = (file for folder in (repo.root, repo.home) for file in folder.rglob("*") if file.is_file())
    return {file: file.read_bytes() for file in files if not any(n in str(file) for n in ("cache", "journal", "queue"))}


def test_the_command_line_refuses_an_agent_even_if_it_says_that_it_is_a_person(repo, monkeypatch, capsys):
    before = stored(repo)
    monkeypatch.chdir(repo.root)
    monkeypatch.setattr("waypost.cli.main.gc", type("Untouched", (), {"disable": int, "freeze": int}))
    monkeypatch.setattr("waypost.cli.main._read_input", lambda path: "typed")
    for variables in (AGENT, AGENT | {"WAYPOST_CALLER": "person"}, {"CLAUDECODE": "", "WAYPOST_CALLER": ""}):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        for name in CLOSED:
            assert run_command(example(name)) == 2
            assert "only a person" in capsys.readouterr().err, name
    assert len(CLOSED) > 20 and stored(repo) == before


def test_a_terminal_does_not_make_an_agent_a_person_nor_a_variable_a_script_present(repo):
    for name in (name for name in CLOSED if load_command(name).callers == PRESENT):
        assert "only a person" in repo.at_terminal(*example(name), env=AGENT)
        assert "a script cannot" in repo.refusal(*example(name))


def test_mcp_and_the_gateway_refuse_whoever_started_them(repo, server):
    before, call = stored(repo), Call(Caller(False, "claude"), str(repo.root))
    for name, arguments in ({name: {} for name in CLOSED} | CLOSED_IN_PART).items():
        reply = server.request("run", {"operation": name, "arguments": arguments}, {})
        assert reply["isError"] and any(each in json.dumps(reply) for each in ("person", "unknown command")), name
        assert not outcome_of(call, Step(name, arguments), None)["ok"], name
    assert stored(repo) == before
    assert not {name.split()[0] for name in CLOSED if " " not in name} & {each["name"] for each in definitions()}
    assert {each.callers for each in TOOLS.values()} == {ANYONE}


def test_the_hook_stops_the_commands_of_an_agent_that_sets_no_marker():
    for name in CLOSED:
        assert why_for_a_person(commands_in(load_command(name).example, "/")), name
