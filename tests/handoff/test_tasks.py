"""Which task a session belongs to, and which one "continue" means."""

import time

import pytest

from tests.scratch import Repo
from waypost.handoff.prompts import continuation

REQUEST = "Add 20% tax to the cart total"


def request_of(repo, *arguments):
    task = repo.json("resume", *arguments)["task"]
    return task and task["request"]


@pytest.mark.parametrize(
    "prompt",
    [
        "continue",
        "Continue.",
        "ok, please go on",
        "CONTINUE where you left off",
        "pick up where Claude stopped",
        "继续",
        "Claude hit its rate limit, please continue",
        "Claude crashed. Continue.",
        "read the handoff and continue",
        "Finish the remaining steps",
    ],
)
def test_ways_of_saying_continue(prompt):
    assert continuation(prompt) == []


@pytest.mark.parametrize(
    "prompt",
    [
        "Resume uploads after a crash",
        "Finish the login page",
        "Continue button on the checkout page is misaligned",
        "Proceed to checkout button is broken",
        "Continue-on-error should be false",
        "If validation fails, continue",
        "Finish the task list page",
        "Continuous deployment is broken",
        "Retry failed webhooks",
    ],
)
def test_new_requests_that_only_sound_like_continue(prompt):
    assert continuation(prompt) is None


def test_continue_never_replaces_the_goal_along_a_chain(repo):
    repo.session("a").prompt(REQUEST)
    for name, prompt in (("b", "continue"), ("c", "Please continue, but keep the old signature"), ("d", "go on")):
        session = repo.session(name, "codex")
        assert REQUEST in session.start()
        assert session.prompt(prompt) == ""  # it has the brief already
        session.edit(f"{name}.py")

    task = repo.json("resume")["task"]

    assert (task["request"], task["follow_ups"]) == (REQUEST, ["Please continue, but keep the old signature"])
    assert task["sessions"] == ["a", "b", "c", "d"]


def test_a_new_request_is_a_new_task_and_the_old_one_is_listed(repo):
    repo.session("a").prompt(REQUEST)
    repo.session("b").prompt("Rename the shop")

    brief = repo.run("resume")

    assert "> Rename the shop" in brief
    assert f"just now): {REQUEST}" in brief


def test_a_question_in_between_does_not_take_the_place_of_the_work(repo):
    worker, asker = repo.session("a"), repo.session("b")
    worker.prompt(REQUEST)
    worker.edit("cart.py")
    asker.prompt("What does total() return?")
    asker.stop("A sum.")

    assert request_of(repo) == REQUEST
    assert REQUEST in asker.prompt("continue")


def test_a_clients_own_notices_are_not_the_users_words(repo):
    session = repo.session("a")
    for prompt in ("hi", "/model opus", REQUEST, "<task-notification>build ended</task-notification>", "yes"):
        session.prompt(prompt)

    task = repo.json("resume")["task"]

    assert (task["request"], task["follow_ups"]) == (REQUEST, [])


def test_parallel_sessions_stay_apart_and_can_be_picked(repo):
    tax, logo = repo.session("tax-session"), repo.session("logo-session", "codex")
    tax.prompt(REQUEST)
    logo.prompt("Make the logo blue")
    tax.edit("cart.py")
    logo.edit("logo.css")

    picked = repo.json("resume", "tax-session")

    assert [file["path"] for file in picked["files"]] == ["cart.py"]
    assert [file["path"] for file in repo.json("resume")["files"]] == ["logo.css"]
    assert f"> {REQUEST}" in repo.session("c").prompt(f"continue {picked['task']['id']}")
    assert repo.json("resume", picked["task"]["id"])["task"]["follow_ups"] == []
    assert "no task or session" in repo.refusal("resume", "nothing")


def test_the_session_that_was_cut_short_comes_before_one_still_working(repo):
    tax, logo = repo.session("a"), repo.session("b")
    tax.prompt(REQUEST)
    logo.prompt("Make the logo blue")
    tax.hook("StopFailure", error="rate_limit")
    logo.edit("logo.css")

    assert request_of(repo) == REQUEST


def test_an_agent_that_picks_a_task_then_works_on_that_task(repo):
    repo.session("tax-session").prompt(REQUEST)
    repo.session("logo-session").prompt("Make the logo blue")
    third = repo.session("c")
    third.prompt("continue")
    repo.run("resume", "tax-session", env={"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "c"})
    third.shell("make tax", "error: no rate", status=2)

    assert "make tax" in repo.run("resume", "tax-session")
    assert "make tax" not in repo.run("resume", "logo-session")


def test_a_task_stays_with_its_branch_through_renames(repo):
    repo.git("checkout", "-b", "tax")
    repo.session("a").prompt(REQUEST)
    repo.git("checkout", "main")
    assert request_of(repo) is None
    assert "on the branch tax" in repo.run("resume")

    repo.git("branch", "-m", "tax", "feature/tax")
    repo.git("branch", "-m", "feature/tax", "feature/vat")
    repo.git("checkout", "feature/vat")
    assert request_of(repo) == REQUEST
    assert "on feature/vat" in repo.run("resume")


def test_a_task_follows_the_branch_that_its_agent_makes(repo):
    session = repo.session("a")
    session.prompt(REQUEST)
    repo.git("checkout", "-b", "tax")
    session.shell("git checkout -b tax")

    assert request_of(repo) == REQUEST


def test_worktrees_share_the_journal_but_not_their_tasks(repo, tmp_path):
    repo.git("worktree", "add", str(tmp_path / "other"), "-b", "logo")
    other = Repo(tmp_path / "other", repo.home)
    repo.session("a").prompt(REQUEST)
    other.session("b").prompt("Make the logo blue")

    assert request_of(repo) == REQUEST
    assert request_of(other) == "Make the logo blue"
    assert REQUEST in other.run("journal", "search", "tax")


def test_git_clean_loses_nothing(repo):
    repo.session("a").prompt(REQUEST)
    repo.run("propose", "Tax is 20%")
    repo.git("clean", "-fdx")

    assert request_of(repo) == REQUEST
    assert "Tax is 20%" in repo.run("review", "list")


def test_handoff_works_outside_git(tmp_path):
    (tmp_path / "notes/deep").mkdir(parents=True)
    folder = Repo(tmp_path / "notes", tmp_path / "home")
    assert "waypost init" in folder.refusal("resume")
    folder.run("init", "--bare")
    session = folder.session("a")
    session.prompt(REQUEST)
    session.edit("cart.py")

    assert "cart.py (edited)" in folder.run("resume", cwd="deep")


def test_handoff_works_before_the_first_commit(tmp_path):
    (tmp_path / "new").mkdir()
    repo = Repo(tmp_path / "new", tmp_path / "home")
    repo.git("init")
    repo.run("init", "--bare")
    session = repo.session("a")
    session.prompt(REQUEST)
    session.edit("cart.py")

    assert "cart.py (new)" in repo.run("resume")


def test_a_new_request_on_a_new_branch_leaves_the_task_where_it_was(repo):
    session = repo.session("a")
    session.prompt(REQUEST)
    session.edit("cart.py")
    repo.commit("Half of it")
    repo.git("checkout", "-b", "hotfix", "HEAD~1")
    session.prompt("Fix the login typo")
    assert request_of(repo) == "Fix the login typo"

    repo.git("checkout", "main")
    assert request_of(repo) == REQUEST


def test_a_task_is_found_at_home_after_its_agent_died_on_another_branch(repo):
    repo.git("branch", "release")
    time.sleep(1.1)  # the reflog counts whole seconds
    session = repo.session("a")
    session.prompt(REQUEST)
    repo.git("checkout", "release")
    session.shell("git checkout release")
    assert request_of(repo) == REQUEST

    repo.git("checkout", "main")
    assert request_of(repo) == REQUEST


def test_continue_on_a_branch_made_to_keep_the_work(repo):
    first = repo.session("a")
    first.prompt(REQUEST)
    first.edit("cart.py")
    repo.git("checkout", "-b", "tax")

    assert f"> {REQUEST}" in repo.session("b").prompt("continue")
    assert request_of(repo) == REQUEST


def test_yes_to_the_agents_offer_joins_the_task(repo):
    repo.session("a").prompt(REQUEST)
    second = repo.session("b")
    second.prompt("hi")
    second.prompt("yes")
    second.edit("cart.py")

    assert [task["title"] for task in repo.json("status")["results"]] == [REQUEST]


def test_an_agents_resume_repairs_a_request_that_looked_back(repo):
    repo.session("a").prompt(REQUEST)
    repo.session("b").prompt("Look at the earlier attempt and make it work")

    repo.run("resume", env={"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "b"})

    assert [task["title"] for task in repo.json("status")["results"]] == [REQUEST]
    assert "> Look at the earlier attempt" in repo.run("resume")


def test_an_agent_that_only_looked_at_a_task_is_not_tied_to_it(repo):
    repo.session("a").prompt(REQUEST)
    repo.run("resume", env={"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "b"})
    repo.session("b").prompt("Make the logo blue")

    assert request_of(repo) == "Make the logo blue"


@pytest.mark.parametrize("reply", ["go ahead", "yes", "No, it should be 19%"])
def test_a_reply_after_done_reopens_the_sessions_own_task(repo, reply):
    repo.session("old").prompt("Migrate to Postgres")
    session = repo.session("a")
    session.prompt(REQUEST)
    repo.run("done", "Added")
    session.stop("Done. Shall I update the receipt too?")
    session.prompt(reply)

    assert request_of(repo) == REQUEST


def test_work_that_was_cut_off_comes_before_later_work_that_finished(repo):
    tax, docs = repo.session("a"), repo.session("b")
    tax.prompt(REQUEST)
    tax.edit("cart.py")
    docs.prompt("Fix the docs")
    docs.edit("README.md")
    docs.stop("Docs fixed.")

    assert request_of(repo) == REQUEST
