"""`swarm`."""

import shutil
from pathlib import Path

import pytest

from tests.scratch import AGENT, Repo


def member(repo, name, task=""):
    return Repo(Path(repo.json("swarm", "create", name, task, env=AGENT)["path"]), repo.home)


def test_each_member_has_its_own_task_and_shares_proposals(repo):
    repo.session("main").prompt("Tidy the receipt")
    tax, ship = member(repo, "Tax", "Add 20% tax"), member(repo, "ship", "Charge for shipping")

    assert list(tax.root.glob(".waypost/cache/*/index-*"))
    brief = tax.session("a", "codex").prompt("continue")
    assert "Add 20% tax" in brief
    assert "shipping" not in brief
    tax.run("propose", "Tax is rounded per line", env=AGENT)
    assert "rounded per line" in ship.run("recall", "tax", "rounded")
    assert [(each["name"], each["branch"]) for each in ship.json("swarm", "list")["results"]] == [
        ("ship", "swarm/ship"),
        ("tax", "swarm/tax"),
    ]
    assert [(each["task"], each["client"]) for each in repo.json("swarm", "status")["results"]] == [
        ("Tidy the receipt", "claude"),
        ("Charge for shipping", "claude"),
        ("Add 20% tax", "codex"),
    ]
    assert repo.git("status", "--porcelain") == ""


def test_an_agent_is_warned_once_of_a_file_that_another_is_changing(repo):
    tax, ship = member(repo, "tax"), member(repo, "ship")

    assert tax.session("a").edit("cart.py", "taxed\n") == ""
    assert "cart.py is also being changed by tax" in ship.session("b").edit("cart.py")
    assert ship.session("b").edit("cart.py") == ship.session("b").edit("other.py") == ""
    assert "also being changed by tax" in ship.run("patch", "cart.py|replace|changed|free")
    tax.commit("Tax")
    assert "by tax" in ship.session("c").edit("cart.py")
    assert repo.json("swarm", "status")["warnings"] == ["cart.py is being changed by ship and tax"]


@pytest.mark.parametrize("merge", [("merge", "swarm/tax"), ("merge", "--squash", "swarm/tax")])
def test_remove_waits_until_the_work_is_merged(repo, merge):
    repo.write(".gitignore", ".env\nbuild/\n")
    repo.commit("Ignore")
    tax = member(repo, "tax")
    tax.git("update-index", "--skip-worktree", "cart.py")
    for path in ("tax.py", "build/.env", "build/out", "cart.py"):
        tax.write(path, "x\n")

    assert "(tax.py, build/.env, cart.py)" in repo.refusal("swarm", "remove", "tax")
    (tax.root / "build/.env").unlink()
    tax.git("update-index", "--no-skip-worktree", "cart.py")
    tax.commit("Tax")
    assert "not merged" in repo.refusal("swarm", "remove", "tax")
    assert "only a person" in repo.refusal("swarm", "remove", "tax", "--force", env=AGENT)
    assert "own worktree" in tax.refusal("swarm", "remove", "tax")
    repo.git(*merge)
    repo.git("commit", "--allow-empty", "-m", "Take tax")
    repo.write("tax.py", "later\n")
    repo.commit("Go on")
    repo.run("swarm", "remove", "tax", env=AGENT)

    assert (tax.root.exists(), repo.git("branch"), repo.json("swarm", "list")["results"]) == (False, "* main\n", [])


@pytest.mark.parametrize("state", ["on its branch", "detached", "deleted"])
def test_force_keeps_unmerged_commits_on_a_branch(repo, state):
    tax = member(repo, "tax")
    tax.git("checkout", *["--detach"] * (state == "detached"))
    tax.write("tax.py", "x\n")
    tax.commit("Tax")
    if state == "deleted":
        shutil.rmtree(tax.root)
        assert "gone" in repo.run("swarm", "status")
        assert "worktree repair" in repo.refusal("swarm", "remove", "tax")
        repo.git("worktree", "prune")

    assert "not merged" in repo.refusal("swarm", "remove", "tax")
    kept = repo.json("swarm", "remove", "tax", "--force")["kept_branch"]

    assert repo.git("show", f"{kept}:tax.py") == "x\n"
    assert member(repo, "tax").root.exists()


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["../x"], "letters"), (["TAX"], "already"), (["b", "--base", "nope"], "not a commit")]
)
def test_a_bad_member_is_refused(repo, arguments, cause):
    member(repo, "tax")

    assert cause in repo.refusal("swarm", "create", *arguments)
