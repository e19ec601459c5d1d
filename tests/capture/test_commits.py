"""`mine commits`."""

from tests.loops.shop import eventually
from tests.scratch import AGENT, Repo

QUIRK = "Fix dates (#12)\n\nSafari cannot parse dates with a space, so they get a T.\n\nSigned-off-by: A"


def change(repo, message, path="cart.py"):
    repo.write(
        path, (repo.read(path) if (repo.root / path).exists() else "") + f"value_{len(message)} = 'a new line'\n"
    )
    repo.commit(message)


def revert(repo, why=""):
    repo.git("revert", "--no-edit", "HEAD")
    repo.git("commit", "--amend", "-m", repo.git("log", "-1", "--format=%B") + why)


def test_reverts_causes_and_decisions_are_found_and_nothing_else(repo):
    change(repo, "Cache totals in Redis", "cache.py")
    revert(repo, "Stale totals broke the checkout when two tabs were open.")
    change(repo, QUIRK)
    change(repo, "Switch to integer cents\n\nWe chose them because sums are then exact.")
    change(repo, "Let users revert their cart to the last saved one")
    change(repo, "Fix typo\n\nIt was wrong because I mistyped it.")
    change(repo, "Add coupons\n\nThis adds coupons so that marketing can run a campaign.")

    found = {each["kind"]: each for each in repo.json("mine", "commits")["results"]}

    assert {kind: each["text"] for kind, each in found.items()} == {
        "failed-approach": 'Tried and reverted: "Cache totals in Redis". '
        "Stale totals broke the checkout when two tabs were open.",
        "gotcha": "Fix dates. Safari cannot parse dates with a space, so they get a T.",
        "decision": "Switch to integer cents. We chose them because sums are then exact.",
    }
    assert (found["gotcha"]["paths"], found["gotcha"]["source"][-5:]) == (["cart.py"], "(#12)")
    assert len({each["score"] for each in found.values()}) == 3
    assert len(repo.json("review", "list")["results"]) == 3


def test_what_came_back_or_was_undone_teaches_nothing(repo):
    change(repo, "Cache totals in Redis")
    revert(repo, "It broke the checkout.")
    revert(repo)
    change(repo, "Round per line")
    revert(repo, "It broke the receipt.")
    change(repo, "Round per line")
    change(repo, QUIRK)
    revert(repo, "Pushed by mistake.")

    assert repo.json("mine", "commits")["results"] == []


def test_only_new_commits_are_read_and_a_shallow_clone_catches_up(repo):
    change(repo, QUIRK)
    change(repo, "Add a line")
    repo.git("clone", "--depth=1", repo.root.as_uri(), "../shallow")
    clone = Repo(repo.root.parent / "shallow", repo.home)

    first = clone.json("mine", "commits")
    clone.git("fetch", "--unshallow")
    second = clone.json("mine", "commits")

    assert (first["results"], "--unshallow" in first["warnings"][0]) == ([], True)
    assert (second["read"], len(second["results"]), second["warnings"]) == ("3 new commits", 1, [])
    assert clone.json("mine", "commits")["read"] == "0 new commits"


def test_each_commit_can_be_mined_as_it_is_made(repo):
    assert "only a person" in repo.refusal("mine", "commits", "--auto", "on", env=AGENT)
    repo.run("mine", "commits", "--auto", "on")

    change(repo, QUIRK)

    eventually(lambda: repo.json("review", "list")["results"])
    repo.run("mine", "commits", "--auto", "off")
    assert not (repo.root / ".git/hooks/post-commit").exists()


def test_no_history_is_a_clear_refusal(repo):
    repo.git("switch", "--orphan", "empty")

    assert "no commit to mine" in repo.refusal("mine", "commits")


def test_reasons_are_found_as_people_write_them(repo):
    change(repo, "Pool connections", "pool.py")
    revert(repo, "Reasons:\n- pgbouncer breaks prepared statements\n- it hangs on restart")
    change(repo, "Cache prices", "cache.py")
    revert(repo, "#412 showed that stale prices caused wrong invoices.")
    change(repo, "Switch to httpx\n\nWe decided to use httpx instead of requests because we need async.")
    change(repo, "Fix duplicate emails\n\nRoot cause: Celery redelivers a task when its timeout is short.")
    change(repo, "Fix crash on empty cart\n\nThe crash was caused by Stripe rejecting zero-amount payments.")

    found = "\n".join(each["text"] for each in repo.json("mine", "commits")["results"])

    for reason in (
        "prepared statements. It hangs",
        "#412 showed",
        "need async",
        "Celery redelivers",
        "Stripe rejecting",
    ):
        assert reason in found
