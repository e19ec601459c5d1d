"""Nothing from an agent enters memory unreviewed; and what a person can do to a memory."""

import json
import os
import pty
import subprocess
import time

import pytest

from tests.scratch import AGENT, WAYPOST


def propose(repo, text, *options):
    return repo.json("propose", text, *options, env=AGENT)["id"]


def waiting(repo):
    return {each["text"]: each for each in repo.json("review", "list")["results"]}


def review_at_a_terminal(repo, keys, typed):
    editor = repo.write("editor", f"#!/bin/sh\nsleep 1; echo '{typed}' > \"$1\"\n")
    editor.chmod(0o755)
    ours, theirs = pty.openpty()
    environment = repo.env | {"EDITOR": str(editor).replace(" ", r"\ "), "WAYPOST_CALLER": "", "COLUMNS": "120"}
    screen = ""
    with subprocess.Popen([WAYPOST, "review"], cwd=repo.root, env=environment, stdin=theirs, stdout=theirs) as process:
        for cards, key in enumerate(keys, 1):
            while screen.count("uit") < cards:
                screen += os.read(ours, 65536).decode(errors="replace")
            time.sleep(0.2)  # a key that comes before the terminal is raw is dropped
            os.write(ours, key.encode())
        assert process.wait(20) == 0
    return screen


def texts(repo):
    return [each["text"] for each in repo.json("memory", "list")["results"]]


@pytest.mark.parametrize("change", [["edit", "Tax is 25%"], ["confirm"], ["refute", "no"], ["pin"], ["forget"]])
def test_each_change_by_an_agent_waits_for_a_person(repo, change):
    key = repo.remember("Tax is 20%")
    repo.commit("Remember")

    proposal = repo.json("memory", change[0], key, *change[1:], env=AGENT)

    assert proposal["status"] == "proposed"
    repo.run("review", "approve", "--all", "--min-score", 0.7)
    assert repo.git("status", "--porcelain") == ""
    repo.run("review", "approve", proposal["id"])
    assert repo.git("status", "--porcelain") != ""


def test_an_edit_supersedes_and_forgetting_takes_the_history_too(repo):
    old = repo.remember("Tax is 20%")

    new = repo.json("memory", "edit", old, "Tax is 25%")["id"]

    assert texts(repo) == [each["text"] for each in repo.json("recall", "tax")["results"]] == ["Tax is 25%"]
    assert repo.json("memory", "show", old)["superseded_by"] == new
    assert repo.json("memory", "related", new)["results"][0]["id"] == old
    assert f"replaced by {new}" in repo.refusal("memory", "edit", old, "Tax is 30%")
    repo.run("memory", "forget", new)
    assert texts(repo) == []
    assert len(list((repo.root / ".git/waypost/trash").iterdir())) == 2


def test_deleting_a_correction_brings_back_what_it_replaced(repo):
    file = repo.json("memory", "edit", repo.remember("Tax is 20%"), "Tax is 25%")["file"]

    (repo.root / file).unlink()

    assert repo.json("recall", "tax")["results"][0]["text"] == "Tax is 20%"


def test_a_refuted_memory_is_recalled_as_a_warning_and_never_volunteered(repo):
    repo.run("memory", "refute", repo.remember("Carts are cached", "--path", "cart.py"), "the cache was removed")

    assert "refuted: the cache was removed] Carts are cached" in repo.run("recall", "cached")
    assert repo.session("a").read("cart.py") == ""


def test_the_queue_is_best_first_with_reasons_repeats_and_contradictions(repo):
    repo.remember("Refunds are allowed for 30 days")
    good = "The total is a sum of prices, because tax is added later"
    for text in ("Refunds are allowed for 14 days", "Refunds are allowed for 30 days, yes", "maybe todo"):
        propose(repo, text)
    propose(repo, good, "--path", "cart.py")

    queue = waiting(repo)

    assert next(iter(queue)) == good
    assert "+0.15 it gives a reason" in queue[good]["reasons"]
    assert queue["Refunds are allowed for 14 days"]["similar"][0].startswith("contradicts")
    assert queue["Refunds are allowed for 30 days, yes"]["similar"][0].startswith("repeats")
    assert [each["status"] for each in repo.json("review", "approve", "--all", "--min-score", 0.7)["results"]] == [
        "verified"
    ]


def test_rejections_teach_and_low_scores_expire(repo):
    propose(repo, "The weather widget is written in a hurry")
    rejected = propose(repo, "The weather widget was written in a hurry today")
    before = waiting(repo)["The weather widget is written in a hurry"]["score"]

    repo.run("review", "reject", rejected)

    assert waiting(repo)["The weather widget is written in a hurry"]["score"] < before - 0.2
    assert repo.json("propose", "The weather widget was written in a hurry today")["status"] == "rejected"
    propose(repo, "The total is a sum of prices", "--path", "cart.py")
    for file in (repo.root / ".git/waypost/proposals").iterdir():
        entry = json.loads(file.read_text())
        entry["draft"]["at"] -= 15 * 86_400
        file.write_text(json.dumps(entry))
    assert list(waiting(repo)) == ["The total is a sum of prices"]


def test_review_takes_single_keys_at_a_terminal(repo):
    propose(repo, "The total is a sum of prices, because [red]tax[/red] comes later", "--path", "cart.py")
    propose(repo, "Deploys happen on Fridays, because of the train")
    propose(repo, "Lunch is at noon on most days")
    propose(repo, "maybe")

    screen = review_at_a_terminal(repo, "aearq", typed="Deploys happen on Mondays")

    assert "[red]tax[/red]" in screen
    assert "return sum(prices)" in screen
    assert "Deploys happen on Mondays" in texts(repo)
    assert (len(texts(repo)), list(waiting(repo))) == (2, ["maybe"])


def test_the_audit_puts_the_weakest_first_and_lists_what_was_not_found(repo):
    repo.remember("The total is a sum of prices", "--path", "cart.py")
    unproven = repo.remember("Releases are on Fridays")
    by_agent = repo.json("review", "approve", propose(repo, "Staging is slow"))["results"][0]["id"]
    stale = repo.remember("It is a script", "--path", "test_cart.py")
    (repo.root / "test_cart.py").unlink()
    repo.run("recall", "kubernetes")

    audit = repo.json("memory", "audit", status=0)

    assert [each["id"] for each in audit["results"]] == [stale, by_agent, unproven]
    assert audit["misses"] == [{"query": "kubernetes", "count": 1}]


def test_scratch_notes_expire_and_stay_out_of_git(repo):
    repo.run("scratch", "Staging is down", env=AGENT)
    repo.run("scratch", "Gone at once", "--hours", 1e-9)

    assert [each["text"] for each in repo.json("scratch")["results"]] == ["Staging is down"]
    assert "Scratch notes (unreviewed):\n- Staging is down" in repo.run("resume")
    assert repo.git("status", "--porcelain") == ""
    assert repo.json("scratch", "--clear")["results"] == []


@pytest.mark.parametrize("why", ["false", "No"])
def test_any_reason_refutes(repo, why):
    assert repo.json("memory", "refute", repo.remember("Tax is 20%"), why)["status"] == "refuted"


@pytest.mark.parametrize("action", ["refute", "confirm", "pin"])
def test_a_change_to_a_replaced_memory_names_its_successor(repo, action):
    old = repo.remember("Tax is 20%")
    new = repo.json("memory", "edit", old, "Tax is 25%")["id"]

    assert f"replaced by {new}" in repo.refusal("memory", action, old)


@pytest.mark.parametrize("by_agent", [False, True])
def test_a_new_kind_does_not_settle_a_doubt(repo, by_agent):
    key = repo.remember("The total is a sum of prices", "--path", "cart.py")
    repo.replace("cart.py", "sum(", "max(")

    edited = repo.json("memory", "edit", key, "--kind", "gotcha", env=AGENT if by_agent else {})
    repo.run("review", "approve", "--all")

    assert repo.status_of(edited["id"]) == "recheck"


def test_an_attestation_does_not_pass_to_another_text(repo):
    key = repo.remember("Tax is 20%", "--attest", "--ticket", "T-1")

    new = repo.json("review", "approve", repo.json("memory", "edit", key, "Tax is 0%", env=AGENT)["id"])["results"][0]

    assert new["status"] == "unverified"
    assert repo.json("memory", "show", new["id"])["evidence"] == [{"ticket": "T-1"}]


def test_a_memory_that_healed_is_not_offered_for_retirement(repo):
    key = repo.remember("The total is a sum of prices", "--path", "cart.py")
    (repo.root / "cart.py").unlink()
    repo.run("verify", status=1)
    repo.git("checkout", "cart.py")

    assert repo.json("review", "approve", "--all")["results"] == []
    assert repo.status_of(key) == "verified"


def test_a_reviewer_sees_what_a_confirmation_accepts_and_a_guardrails_level(repo):
    key = repo.remember("The total is a sum of prices", "--path", "cart.py")
    repo.replace("cart.py", "sum(", "max(")
    repo.run("memory", "confirm", key, env=AGENT)
    repo.run("memory", "edit", repo.remember("Push to main", "--level", "never"), "--level", "always", env=AGENT)

    shown = repo.run("review", "list")

    assert "+ return max(prices)" in shown
    assert "[guardrail always, unreviewed" in shown


def test_a_reviewers_wording_outlasts_the_next_verify(repo):
    key = repo.remember("Carts are small", "--path", "cart.py")
    repo.run("memory", "pin", key)
    (repo.root / "cart.py").unlink()
    repo.run("verify", status=1)

    review_at_a_terminal(repo, "eq", typed="Carts are big")
    repo.git("checkout", "cart.py")
    repo.run("verify")

    (waits,) = repo.json("recall", "carts")["unreviewed"]
    repo.run("review", "approve", waits["id"])
    assert texts(repo) == ["Carts are big"]
    assert repo.json("memory", "show", waits["id"])["pinned"]


def test_a_cue_counts_only_as_whole_words(repo):
    propose(repo, "The API will not take writes concurrently")

    assert "temporary" not in repo.run("review", "list", "--json")


def test_failing_evidence_is_mended_in_the_file(repo):
    kept = repo.json("remember", "Totals are the largest price", "--present", "max(prices)")

    assert kept["file"] in repo.refusal("memory", "confirm", kept["id"])


def test_the_best_of_a_queue_are_those_of_the_whole_ranking(repo):
    repo.remember("Uploads retry three times because the gateway drops requests")
    texts = ["Uploads retry five times because the gateway drops requests", "Totals are Decimal, not float", "Maybe x"]
    repo.run("remember", "--from", "-", stdin="\n".join(json.dumps({"text": each}) for each in texts), env=AGENT)

    first = repo.json("review", "list", "--limit", "1")

    assert ([each["text"] for each in first["results"]], first["omitted"]) == ([texts[1]], 2)
    assert list(waiting(repo)) == [texts[1], texts[0], texts[2]]


def test_recall_follows_the_queue_and_counts_what_it_leaves_out(repo):
    def recalled():
        found = repo.json("recall", "gateway", "--limit", "1")
        return [each["id"] for each in found["unreviewed"]], found["unreviewed_omitted"]

    first, second = sorted(propose(repo, f"The gateway {each}") for each in ("drops requests", "is slow"))
    assert recalled() == ([first], 1)
    repo.run("review", "reject", first)
    assert recalled() == ([second], 0)
    next(repo.root.glob(".waypost/cache/*/proposals-*")).write_text("{cut")
    assert recalled() == ([second], 0)
