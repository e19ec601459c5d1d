"""A job outlasts its processes, its branch's name and its agent."""

import json
import random
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from tests.loops.shop import JOB, SPEC, place
from tests.scratch import AGENT, WAYPOST, Repo


def test_starting_many_times_at_once_makes_one_job(shop, repo):
    with ThreadPoolExecutor(6) as threads:
        replies = list(threads.map(lambda _: shop.agent("start", "spec", "Add tax"), range(6)))

    assert {(each["job"], *place(each)) for each in replies} == {("add-tax", "spec", "running")}
    assert len(shop.record()["history"]) == 1
    assert "add-tax is under way" in shop.agent("start", "spec", "Something else")["error"]


def test_a_kill_at_any_moment_leaves_a_job_that_goes_on(shop, repo):
    shop.define("mine", "skills: [status, commit]\nvalidators: [{name: never, run: 'false'}]\nrepeat_until: never")
    shop.agent("start", "mine", "Add tax")
    chance = random.Random(1)

    for _ in range(12):
        process = subprocess.Popen([WAYPOST, "loop", "advance"], cwd=repo.root, env=repo.env, stdout=subprocess.DEVNULL)
        time.sleep(chance.uniform(0.02, 0.15))
        process.kill()
        process.wait()
        assert place(shop.agent("status", "--wait", "30")) == ("mine", "running")

    before = shop.agent("status")["passes"]
    assert max(shop.advance()["passes"], shop.advance()["passes"]) == before + 1
    assert shop.record()["state"] == "open"


def test_a_job_follows_its_branch_and_stays_off_others(shop, repo):
    shop.skip_to("dev")
    repo.git("branch", "-m", "vat")
    assert "under way" in shop.agent("start", "spec", "Other")["error"]
    repo.commit("Plan")
    repo.git("switch", "--detach")
    assert shop.agent("status")["job"] == "add-tax"
    repo.git("switch", "vat")
    assert shop.advance()["passes"] == 2

    repo.git("switch", "main")
    assert shop.agent("status")["state"] is None
    assert shop.agent("start", "spec", "Add tax")["job"] == "add-tax-2"
    repo.git("worktree", "add", "../second", "vat")
    assert place(Repo(repo.root.parent / "second", repo.home).json("loop", "status")) == ("dev", "running")


def test_a_finished_job_follows_a_rename_and_not_a_merge(shop, repo):
    shop.define("mine", "skills: [status]")
    shop.agent("start", "mine")
    shop.advance()
    repo.commit("Finish")
    repo.git("branch", "-m", "vat")
    assert shop.agent("status")["state"] == "done"

    repo.git("switch", "main")
    repo.git("merge", "vat")
    assert shop.agent("status")["state"] is None


def test_cleaning_the_tree_loses_no_state(shop, repo):
    shop.to_spec_gate()
    shop.person("approve")
    repo.git("clean", "-fdx")

    assert place(shop.agent("status")) == ("spec", "waiting")
    repo.write(f"{JOB}/spec.md", SPEC)
    assert place(shop.agent("status")) == ("plan", "running")


def test_a_person_takes_a_job_up_in_another_clone(shop, repo):
    shop.skip_to("dev")
    repo.commit("Plan")
    repo.git("clone", ".", "../clone")
    clone = Repo(repo.root.parent / "clone", repo.home)

    assert clone.json("loop", "start", "dev", "--job", "add-tax")["lapsed"] == []
    clone.replace(f"{JOB}/spec.md", "20%", "2%")
    assert place(clone.json("loop", "status")) == ("plan", "waiting")


def test_a_damaged_store_is_named_and_breaks_no_handoff(shop, repo):
    shop.agent("start", "spec")
    for file in repo.root.glob(".git/waypost/jobs.db*"):
        file.write_bytes(b"garbage" * 1000)

    assert "jobs.db is damaged" in shop.agent("status")["error"]
    assert "jobs.db is damaged" in repo.session("a").start()


def test_a_loop_runs_before_the_first_commit_and_outside_git(repo):
    for keeps_git in (True, False):
        shutil.rmtree(repo.root / ".git")
        if keeps_git:
            repo.git("init")
        repo.write(".waypost/loops/mine.yaml", "name: mine\nhuman_gate: [diff]")
        repo.run("loop", "start", "mine")

        assert "cart.py" in repo.json("loop", "advance")["gate"]["to_read"][0]
        assert json.loads(repo.at_terminal("loop", "approve", "--json"))["state"] == "done"
        repo.write("cart.py", f"{keeps_git}")
        assert repo.json("loop", "status")["lapsed"]


def test_the_brief_carries_the_gate_and_the_next_task(shop, repo):
    repo.session("a").prompt("Add tax")
    shop.to_spec_gate()
    assert "loop spec, waiting" in (brief := repo.session("b", "codex").start())
    assert "Only a person passes this gate" in brief

    shop.agent("cancel")
    assert "loop spec" not in repo.run("resume")
    shop.to_dev()
    assert "Next task: Add tax in cart.py" in repo.run("resume")


def test_a_loop_starts_with_the_memories_that_bear_on_it(shop, repo):
    repo.remember("Rounding the tax per line loses cents")
    repo.remember("The checkout calls this with a generator", "--path", "cart.py")
    repo.remember("Deploys happen on Tuesdays")

    assert shop.agent("start", "spec", "Fix rounding of tax")["memories"] == [
        "- [convention] Rounding the tax per line loses cents"
    ]
    shop.agent("cancel")
    repo.write(f"{JOB}/spec.md", SPEC)
    assert "generator" in "".join(shop.agent("start", "plan", "Add tax")["memories"])


def test_learnings_become_proposals_at_three_depths(shop, repo):
    repo.remember("`total` adds up with sum", "--path", "cart.py", "--present", "def total(prices)")
    repo.write(".waypost/pages/architecture.md", "`total()` is in `cart.py`.\nRefunds are in `billing/refunds.py`.\n")
    shop.to_dev()
    shop.agent("learn", "Floats lose cents", "--path", "cart.py")
    shop.agent("learn", "We quote net prices", "--kind", "decision")
    repo.run("checkpoint", "Add tax", "--dead-end", "Decimal broke the JSON reply", env=AGENT)
    shop.build()

    def waiting():
        return {(each["kind"], each["text"]) for each in repo.json("review", "list")["results"]}

    assert waiting() == set()
    repo.git("add", "cart.py")
    repo.run("check")
    assert waiting() == {("gotcha", "Floats lose cents")}
    repo.run("loop", "harvest", env=AGENT)
    assert waiting() > {("decision", "We quote net prices"), ("failed-approach", "Decimal broke the JSON reply")}
    assert len(waiting()) == 3

    repo.replace("cart.py", "total(prices)", "total(prices, rate)")
    memory, page = repo.json("loop", "harvest", "--depth", "deep", status=1)["outdated"]
    assert "stale" in memory
    assert page.startswith(".waypost/pages/architecture.md:2: the path `billing/refunds.py` does not exist")
