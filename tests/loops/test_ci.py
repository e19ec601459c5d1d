"""`check --base` in a fresh clone, which has only what was committed."""

import json

import pytest

from tests.loops.shop import JOB, TAXED, TESTS
from tests.scratch import Repo


def in_ci(repo, *, trusting=True, merged=False):
    """The blocking findings' messages."""
    repo.git("clone", "--no-local", ".", "../ci")
    clone = Repo(repo.root.parent / "ci", repo.home)
    clone.git("switch", "--detach", "origin/main" if merged else "HEAD")
    if merged:
        clone.git("merge", "--no-ff", "origin/tax")
    if trusting:
        clone.run("trust", "--yes", "--base", "origin/main")
    done = clone.call("check", "--base", "origin/main", "--json", env={"WAYPOST_CALLER": ""})
    blocking = [each["message"] for each in json.loads(done.stdout)["results"] if each["severity"] == "critical"]
    assert done.returncode == bool(blocking)
    return blocking


def test_an_approved_job_passes_as_the_merge_that_a_forge_makes(shop, repo):
    shop.skip_to("release")
    repo.commit("Add tax")
    repo.git("switch", "main")
    repo.write("other.py", "pass\n")
    repo.commit("Move on")

    assert in_ci(repo, merged=True) == []


def test_a_rebase_over_other_lines_of_the_same_file_keeps_the_approval(shop, repo):
    shop.skip_to("release")
    repo.commit("Add tax")
    repo.git("switch", "main")
    repo.write("test_cart.py", "# Run by CI\n" + TESTS.format(30))
    repo.commit("Move on")
    repo.git("rebase", "main", "tax")

    assert in_ci(repo) == []


@pytest.mark.parametrize("by_a_person", [False, True])
def test_only_a_persons_cancel_excuses_a_job(shop, repo, by_a_person):
    shop.skip_to("dev")
    shop.build()
    (shop.person if by_a_person else shop.agent)("cancel")
    repo.commit("Add tax")

    assert ["cancelled by an agent" in each for each in in_ci(repo)] == [True] * (not by_a_person)


def test_untrusted_validators_do_not_pass(shop, repo):
    shop.skip_to("release")
    repo.commit("Add tax")

    (finding,) = in_ci(repo, trusting=False)
    assert "see `waypost trust --base`" in finding


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("cart.py", TAXED + "# more\n", ["lapsed: cart.py changed after the diff was approved"]),
        (f"{JOB}/tasks.md", "## A\n- [x] Do anything (AC1, AC2)\n", ["lapsed: tasks.md changed", "left tasks.md"]),
        (f"{JOB}/record.json", '{"format": 1, "approvals": 7}', ["not a record"]),
    ],
)
def test_what_changed_after_its_approval_is_reported(shop, repo, path, text, expected):
    shop.skip_to("release")
    repo.write(path, text)
    repo.commit("Add tax")

    for finding, words in zip(in_ci(repo), expected, strict=True):
        assert words in finding


def test_the_bases_loops_and_test_command_judge_the_branch(shop, repo):
    shop.skip_to("dev")
    shop.build()
    repo.write("test_cart.py", TESTS.format(37))
    repo.write(".waypost/loops/dev.yaml", "name: dev")
    repo.write(".waypost/validators/tests_pass.py", "def validate(context): return {'fine': True}")
    repo.run("config", "commands.test", "true")
    repo.commit("Add tax")

    found = "\n".join(in_ci(repo))

    assert "no person has approved the diff" in found
    assert "36 != 37" in found


@pytest.mark.parametrize("has_policy", [False, True])
def test_a_branch_without_a_job_fails_only_under_the_bases_policy(shop, repo, has_policy):
    repo.git("switch", "main")
    repo.run("config", "workflow.require_plan", str(has_policy).lower())
    repo.commit("Set the policy")
    repo.git("switch", "-C", "tax")
    repo.run("config", "workflow.require_plan", "false")
    repo.write("cart.py", TAXED)
    repo.commit("Add tax")

    assert in_ci(repo) == ["this project needs an approved plan, and no job is here"] * has_policy
