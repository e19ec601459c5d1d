"""Where tokens are kept, and where they may go."""

import os
import pty
import shutil
import subprocess

import pytest

from tests.scratch import WAYPOST, Repo
from waypost.base.errors import Refused


def kept_files(repo):
    return list(repo.home.glob(".local/state/waypost/trusted-trackers/*"))


def test_a_piped_token_is_tried_kept_privately_and_forgotten(repo, tracker):
    tracker.has_issue("ABC-12")
    words = ("ticket", "connect", "Jira Cloud", "--url", f"{tracker.url}/", "--user", "ann@example.com", "--token", "-")

    said = repo.run(*words, stdin=f"\ufeff{tracker.token}\r\n")

    assert said == f"Connected to Jira Cloud at {tracker.url}, with a token kept for this clone.\n"
    assert [path for path, _, _ in tracker.requests] == ["/rest/api/2/myself"]
    (kept,) = kept_files(repo)
    assert kept.stat().st_mode & 0o077 == 0
    assert "Fix login" in repo.run("ticket", "show", "ABC-12")
    assert not [file for file in repo.root.rglob("*") if file.is_file() and b"s3cret" in file.read_bytes()]
    assert "ann@" not in repo.read(".waypost/config.toml")

    assert "still name the tracker" in repo.run("ticket", "disconnect")
    assert not kept_files(repo)
    assert not list((repo.root / ".git/waypost/tickets-1").iterdir())


def test_a_terminal_asks_for_what_is_missing(repo, tracker, do):
    tracker.has_issue("ABC-12")
    keyboard, terminal = pty.openpty()
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal, "start_new_session": True}
    process = subprocess.Popen([WAYPOST, "ticket", "connect"], cwd=repo.root, env=repo.env, **streams)
    os.close(terminal)
    screen = ""
    answers = {"Tracker:": "jira-dc", "Address": tracker.url, "keys": "abc", f"token for {tracker.url}:": tracker.token}
    for question, answer in (answers | {"Connected to": ""}).items():
        while question not in screen:
            screen += os.read(keyboard, 4096).decode()
        os.write(keyboard, f"{answer}\n".encode() * bool(answer))

    assert process.wait(30) == 0
    os.close(keyboard)
    assert tracker.token not in screen
    assert do("ticket show", id="12").title == "Fix login"


def test_a_refused_token_leaves_nothing_behind(repo, tracker, do):
    tracker.answer = lambda *_: ({}, 401, {})
    with pytest.raises(Refused, match="refused the token"):
        do("ticket connect", tracker="jira-dc", url=tracker.url, token=tracker.token)
    assert not kept_files(repo)
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("credential", ["kept", "variable"])
def test_changed_settings_send_nothing_anywhere(credential, repo, do, tracker, new_tracker, monkeypatch):
    other = new_tracker()
    tracker.has_issue("ABC-12")
    monkeypatch.setenv("WAYPOST_TICKET_TOKEN", "from-the-variable")
    given = tracker.token * (credential == "kept")
    assert do("ticket connect", tracker="jira-dc", url=tracker.url, token=given).credential == credential
    assert tracker.requests[-1][1]["Authorization"] == f"Bearer {given or 'from-the-variable'}"
    assert "from-the-variable" not in kept_files(repo)[0].read_text()
    repo.git("switch", "-c", "ABC-12")
    do("propose", text="Sessions live in Redis, because workers share them.", as_agent=True)
    tracker.requests.clear()

    for old, new in ((tracker.url, other.url), (tracker.url, f"{tracker.url}/~eve"), ("jira-dc", "youtrack")):
        repo.replace(".waypost/config.toml", old, new)
        with pytest.raises(Refused, match="nothing was sent"):
            do("ticket show")
        assert not do("ticket status", check=True).connected
        assert "nothing was sent" in do("review list").warnings[0]
        repo.replace(".waypost/config.toml", new, old)

    repo.replace(".waypost/config.toml", tracker.url, other.url)
    with pytest.raises(Refused, match=f"If the token is for that, run .* --url {other.url}"):
        do("ticket connect", tracker="jira-dc")
    assert other.requests == tracker.requests == []


def test_a_new_clone_uses_the_variable_only_where_the_environment_says(repo, jira, do, tmp_path, monkeypatch):
    clone = Repo(shutil.copytree(repo.root, tmp_path / "clone"), repo.home)
    monkeypatch.setenv("WAYPOST_TICKET_TOKEN", "from-the-variable")
    for address in ("", "jira.example.test"):
        monkeypatch.setenv("WAYPOST_TICKET_URL", address)
        with pytest.raises(Refused, match="only if WAYPOST_TICKET_URL names it"):
            do("ticket show", id="ABC-12", at=clone)
    assert jira.requests == []

    monkeypatch.setenv("WAYPOST_TICKET_URL", f"{jira.url.upper()}/")
    assert do("ticket show", id="ABC-12", at=clone).title == "Fix login"
    assert jira.requests[0][1]["Authorization"] == "Bearer from-the-variable"


def test_the_repository_comes_from_the_remote_and_a_public_one_needs_no_token(repo, do, tracker):
    repo.git("remote", "add", "origin", f"{tracker.url}/acme/shop.git")
    tracker.pages["GET /api/v3/repos/acme/shop"] = {}
    status = do("ticket connect", tracker="github", url=tracker.url)
    assert (status.project, status.credential, status.writes) == ("acme/shop", "none", False)
    assert "Authorization" not in tracker.requests[0][1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"tracker": ""}, "name the tracker, one of: jira,"),
        ({"tracker": "Pivotal Tracker"}, "shut down"),
        ({"tracker": "gihub"}, "Did you mean 'github'"),
        ({"tracker": "jira"}, r"needs the address .*--url"),
        ({"tracker": "jira", "url": "https://ann:pw@jira.test"}, "no password"),
        ({"tracker": "jira", "url": "jira.test", "token": "t"}, "needs the account's email"),
        ({"tracker": "linear", "project": "ENG"}, "API key is missing"),
        ({"tracker": "linear", "project": "ENG", "token": "two words"}, "has a space"),
        ({"tracker": "github", "project": "../x"}, "needs the repository"),
        ({"tracker": "asana", "project": "x"}, "takes no project"),
    ],
)
def test_bad_input_names_its_cause(do, repo, arguments, cause):
    with pytest.raises(Refused, match=cause):
        do("ticket connect", no_check=True, **arguments)
    assert not kept_files(repo)


def test_a_changed_project_is_read_but_not_written_to(repo, do, tracker):
    tracker.has_issue("ABC-12")
    do("ticket connect", tracker="jira-dc", url=tracker.url, project="ABC", token=tracker.token)
    repo.replace(".waypost/config.toml", '"ABC"', '"abc,OPS"')
    assert do("ticket status").writes

    repo.replace(".waypost/config.toml", "abc,OPS", "EVE,ABC")
    tracker.requests.clear()
    for operation, arguments in {
        "create": {"title": "Plans"},
        "comment": {"id": "12", "text": "Hi"},
        "share": {},
    }.items():
        with pytest.raises(Refused, match="'eve', but this clone was connected to 'abc'"):
            do(f"ticket {operation}", **arguments)
    assert tracker.requests == []
    assert do("ticket show", id="ABC-12").title == "Fix login"
    assert "nothing is written" in do("ticket status").render()
    assert do("ticket connect", tracker="jira-dc", url=tracker.url).writes
