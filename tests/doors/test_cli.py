"""The command line's contract."""

import json
import re
import shlex
import subprocess
from pathlib import Path
from unittest.mock import Mock

import pytest

from tests.scratch import AGENT
from waypost.cli.help import explain
from waypost.cli.main import run_command
from waypost.cli.reference import reference
from waypost.cli.services import COMMANDS, load_command
from waypost.operations.command_line import parse


@pytest.mark.parametrize("name", COMMANDS)
def test_each_commands_example_parses(name):
    words, prefix = shlex.split(load_command(name).example), ["waypost", *name.split()]

    assert words[: len(prefix)] == prefix
    assert parse(name, load_command(name), words[len(prefix) :], str)["json"] is False


def test_the_command_reference_is_current():
    assert (Path(__file__).parents[2] / "docs/commands.md").read_text() == reference()


def test_help_names_every_command_briefly(repo):
    overview = repo.run("--help")

    assert all(re.search(rf"(?m)^  (\.\.\. .*\b)?{name.split()[0]}\b", overview) for name in COMMANDS)
    assert len(overview.splitlines()) <= 50
    assert "journal stats" in repo.run("journal", "--help")
    assert "example: waypost journal search" in repo.run("journal", "search", "--help")


def test_mistakes_get_one_line_of_advice(repo):
    assert "Did you mean 'resume'?" in repo.refusal("resmue")
    assert "Did you mean 'journal stats'?" in repo.refusal("journal", "stat")
    assert "waypost recall --help" in repo.refusal("recall", "tax", "--limit", "many")
    assert "error" in json.loads(repo.call("recall", "--json").stdout)


def test_help_names_related_commands_and_breaks_nothing_that_is_copied(monkeypatch):
    monkeypatch.setenv("COLUMNS", "70")
    for name in COMMANDS:
        command, shown = load_command(name), explain([*name.split(), "--help"])
        copied = [command.example, *re.findall("`.*?`", command.description)]
        related = [f"\n  {other} " for other in COMMANDS if other.startswith(f"{name} ")]
        assert all(each in shown for each in copied + related), name


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("recall tax --limt=3", "unknown option '--limt'. Did you mean '--limit'?"),
        ("init --yse", "Did you mean '--yes'?"),
        ("--verison", "Did you mean '--version'?"),
        ("--limit 3 recall", "Options go after the command."),
        ("server admn shop", "'admn' is one argument too many. See `waypost server --help`."),
        ("reject", "Did you mean 'loop reject' or 'review reject'?"),
        ("review --limt 2", "Did you mean '--limit'?"),
    ],
)
def test_a_slip_gets_a_suggestion(typed, advice, capsys, monkeypatch):
    monkeypatch.setattr("waypost.cli.main.gc", Mock())

    assert run_command(typed.split()) == 2
    assert advice in capsys.readouterr().err


def test_bash_completes_commands_and_options(repo):
    asking = """
        eval "$(waypost completion bash)"
        for line in 'waypost jour' 'waypost loop ap' 'waypost memory list --st' 'waypost symbols car' \\
                    'waypost init --agent gem' 'waypost ticket connect lin'; do
            COMP_WORDS=($line); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _shtab_waypost; echo "${COMPREPLY[*]}"
        done
    """
    done = subprocess.run(["bash", "-c", asking], cwd=repo.root, env=repo.env, capture_output=True, text=True)

    assert done.stdout.split("\n") == ["journal", "approve", "--status", "cart.py", "gemini", "linear", ""]


def test_who_is_calling_comes_from_the_door(repo):
    assert "Remembered" in repo.at_terminal("remember", "Typed at a terminal")
    assert "Proposed" in repo.at_terminal("remember", "An agent with a terminal", env={"CODEX_THREAD_ID": "1"})
    assert "Proposed" in repo.run("remember", "A plain script", env={"WAYPOST_CALLER": ""})
    assert "Proposed" in repo.run("remember", "An agent posing", env={"GEMINI_CLI": "1", "WAYPOST_CALLER": "person"})
    assert "only a person" in repo.refusal("uninstall", "--yes", env=AGENT)
    assert "only a person" in repo.refusal("config", "journal.retention_days", "1", env=AGENT)


def test_init_asks_a_person_first(plain_repo):
    assert "Nothing was changed" in plain_repo.at_terminal("init", "--agent", "codex", typed="n\n")
    assert plain_repo.git("status", "--porcelain", "--ignored") == ""

    assert plain_repo.at_terminal("init", "--agent", "codex", typed="\n").count(".codex/hooks.json") == 1
    assert (plain_repo.root / ".codex/hooks.json").exists()


def test_a_misspelt_setting_is_an_error_but_does_not_stop_the_hooks(repo):
    repo.write(".waypost/config.toml", "format = 1\n[journal]\nretention_day = 3\n")
    repo.session("a").prompt("Add tax")

    error = repo.refusal("status")

    assert "config.toml:3: unknown key 'journal.retention_day'. Did you mean 'journal.retention_days'?" in error
    assert "Add tax" in repo.session("b").start()


def test_changing_a_setting_keeps_the_files_comments(repo):
    repo.write(".waypost/config.toml", "\ufeff# ours\r\n[Journal]\r\nRetention_Days = 3 # short\r\n")

    assert repo.json("config", "journal.retention_days", "9")["value"] == 9
    assert "# short" in repo.read(".waypost/config.toml")
    assert "whole number" in repo.refusal("config", "journal.retention_days", "soon")


def test_the_demo_shows_a_handoff_and_leaves_nothing_behind(plain_repo):
    brief = plain_repo.json("demo")["brief"]

    assert "> Add 20% tax" in brief
    assert "got 3.5999" in brief
    assert not (plain_repo.root / ".git/waypost").exists()
