"""`branch`, and the naming rule in real git hooks."""

import subprocess

import pytest

from waypost.base.errors import Refused


def git(repo, *arguments):
    return subprocess.run(["git", *arguments], cwd=repo.root, env=repo.env, capture_output=True, text=True)


def test_a_branch_is_named_after_its_ticket_and_found_again(repo, do, jira):
    jira.has_issue("ABC-12", title="Crème brûlée: it's $(broken) -- when a customer's cart is empty")
    name = "fix/ABC-12-creme-brulee-its-broken-when-a-customers"
    assert do("branch", ticket="abc-12", as_agent=True).branch == name == repo.git("branch", "--show-current").strip()

    repo.git("switch", "main")
    jira.has_issue("ABC-12", title="Another title")
    assert (do("branch", ticket="12").action, repo.git("branch", "--show-current").strip()) == ("switched", name)

    jira.has_issue("ABC-13", title="ログイン", kind="Story")
    assert do("branch", ticket="13", base="main").branch == "feature/ABC-13"
    with pytest.raises(Refused, match="has no ABC-14"):
        do("branch", ticket="14")


def test_a_branch_can_be_made_without_a_tracker_or_its_answer(repo, do, connect, tracker):
    assert do("branch", ticket="PAY-7", title="Add tax").branch == "feature/PAY-7-add-tax"
    do("config", key="branch.format", value="{user}/{title}_{id}")
    connect("github", "acme/shop")
    tracker.answer = lambda *_: ({}, 400, {})

    made = do("branch", ticket="#8", title="404 page")

    assert made.branch == "test/404-page_8"
    assert "was not read" in made.warnings[0]
    assert do("ticket status").ticket.id == "#8"


def test_which_names_the_rule_allows(do, jira):
    allowed = ["fix/ABC-1", "feature/abc-12-x_y", "main", "release/2.1", "dependabot/npm/a"]
    misnamed = ["ABC-1-x", "wip/ABC-1-x", "fix/OPS-1-x", "fix/ABC-1x", "fix/login", "mainline"]
    do("config", key="branch.rule", value="Block")
    assert [each for each in allowed + misnamed if do("branch check", name=each).has_findings()] == misnamed
    assert "lacks the git hooks" in do("ticket status").render()


def test_the_rule_warns_after_a_checkout_and_blocks_before_a_push(repo, do, tmp_path):
    repo.git("init", "--bare", str(tmp_path / "remote"))
    repo.git("remote", "add", "origin", str(tmp_path / "remote"))
    own_hook = "#!/bin/sh\ncat > .git/pushed\n"
    repo.write(".git/hooks/pre-push", own_hook).chmod(0o755)

    do("branch rule", level="warn")
    assert "the branch wip breaks the team's rule" in git(repo, "switch", "-c", "wip").stderr
    assert git(repo, "push", "origin", "wip").returncode == 0

    do("branch rule", level="block")
    refused = git(repo, "push", "origin", "main:oops$HOME", "main")
    assert refused.returncode == 1
    assert "the branch oops$HOME cannot be pushed" in refused.stdout + refused.stderr

    do("branch", ticket="PAY-7", rename=True)
    repo.git("tag", "v1")
    repo.git("push", "origin", "HEAD", "v1", ":wip")
    seen = sorted(line.split()[2] for line in repo.read(".git/pushed").splitlines())
    assert seen == ["refs/heads/feature/PAY-7", "refs/heads/wip", "refs/tags/v1"]

    do("branch rule", level="off")
    repo.git("push", "origin", "main:anything")
    do("uninstall")
    assert repo.read(".git/hooks/pre-push") == own_hook


def test_bad_settings_and_names_are_refused(repo, do):
    with pytest.raises(Refused, match="Did you mean 'block'"):
        do("branch rule", level="blok")
    with pytest.raises(Refused, match="is for the branch of a piece of work"):
        do("branch", ticket="PAY-7", rename=True)
    for form, cause in (("{type}/{ticket}", "must have {id}"), ("a..b/{id}", "would not do")):
        do("config", key="branch.format", value=form)
        with pytest.raises(Refused, match=cause):
            do("branch", ticket="PAY-7")
