"""Only a person passes a gate, and only for what they saw."""

import json

import pytest

from tests.loops.shop import JOB, PLAN, SPEC, TAXED, TRACE, findings, place
from tests.scratch import AGENT


def test_nothing_but_a_person_at_a_terminal_passes_a_gate(shop, repo):
    assert place(shop.to_spec_gate()) == ("spec", "waiting")

    assert "only a person" in repo.refusal("loop", "approve", env=AGENT)
    assert "only a person" in repo.refusal("loop", "reject", "no", env=AGENT)
    assert "only a person" in repo.at_terminal("loop", "approve", env={"CODEX_THREAD_ID": "1"})
    assert "a script cannot" in repo.refusal("loop", "approve")
    assert place(shop.advance()) == ("spec", "waiting")
    assert place(repo.json("loop", "advance")) == ("spec", "waiting")
    assert shop.record()["approvals"] == []

    assert place(shop.person("approve")) == ("plan", "running")
    (approval,) = shop.record()["approvals"]
    assert (approval["by"], approval["via"], list(approval["hashes"])) == (
        "Test <test@example.com>",
        "terminal",
        ["spec"],
    )
    assert approval["at"] >= shop.record()["started"]
    assert "no gate is waiting" in shop.person("approve")["error"]


def test_an_agent_cannot_start_behind_a_gate_and_a_person_can(shop):
    shop.to_spec_gate()

    assert "under way" in shop.agent("start", "dev")["error"]
    assert shop.agent("cancel")["state"] == "cancelled"
    for loop in ("dev", "validate", "release"):
        assert "only a person may skip" in shop.agent("start", loop)["error"]
        assert "only a person may skip" in shop.agent("start", loop, "Another job")["error"]
    assert place(shop.person("start", "dev")) == ("dev", "running")


def test_a_forged_record_gives_an_agent_nothing(shop, repo):
    shop.to_spec_gate()
    forged = shop.record() | {"history": [{"loop": "plan", "event": "passed"}]}
    repo.write(f"{JOB}/record.json", json.dumps(forged))
    repo.write(".waypost/jobs/other/record.json", json.dumps(forged))

    assert place(shop.advance()) == ("spec", "waiting")
    shop.agent("cancel")
    assert "only a person may skip" in shop.agent("start", "dev")["error"]
    assert "only a person can vouch" in shop.agent("start", "dev", "--job", "other")["error"]


def test_a_rejection_goes_back_to_the_agent_with_its_reason(shop):
    shop.to_spec_gate()

    assert "say what should change" in shop.person("reject", " ")["error"]
    shop.person("reject", "Refunds are missing")

    status = shop.agent("status")
    assert (*place(status), status["skill"], status["feedback"]) == ("spec", "running", "spec", "Refunds are missing")
    assert shop.record()["history"][-1]["feedback"] == "Refunds are missing"


def test_a_rejected_diff_becomes_a_task(shop, repo):
    shop.skip_to("validators")
    repo.write(f"{JOB}/trace.md", TRACE)
    shop.advance()

    status = shop.person("reject", "Name the rate")

    assert place(status) == ("dev", "running")
    assert status["tasks"]["next"].endswith("Name the rate")
    assert status["lapsed"] == []


def test_what_changed_while_it_waited_is_not_approved_unread(shop, repo):
    seen = shop.to_spec_gate()["gate"]["fingerprint"]
    repo.replace(f"{JOB}/spec.md", "20%", "25%")

    assert "not what you were shown" in shop.person("approve", seen)["error"]
    assert "changed since it reached" in shop.person("approve")["error"]
    assert place(shop.person("approve")) == ("plan", "running")


def test_what_no_longer_validates_cannot_be_approved(shop, repo):
    shop.to_spec_gate()
    repo.replace(f"{JOB}/spec.md", "## Goal", "## Gaol")

    assert place(shop.person("approve")) == ("spec", "failed")
    assert shop.record()["approvals"] == []


@pytest.mark.parametrize(("file", "old", "new"), [("spec.md", "20%", "2%"), ("tasks.md", "Test the", "Skip the")])
def test_an_approval_lapses_when_its_artefact_changes_and_heals_when_that_is_undone(shop, repo, file, old, new):
    shop.skip_to("dev")
    repo.replace(f"{JOB}/{file}", old, new)

    lapsed = shop.agent("status")
    assert place(lapsed) == ("plan", "waiting")
    assert lapsed["lapsed"][0]["cause"].startswith(file)
    assert place(shop.advance()) == ("plan", "waiting")

    repo.replace(f"{JOB}/{file}", new, old)
    assert place(shop.advance()) == ("dev", "running")
    assert len(shop.record()["approvals"]) == 1


def test_a_person_approves_a_changed_plan_once_they_have_been_shown_it(shop, repo):
    shop.skip_to("dev")
    repo.write(f"{JOB}/tasks.md", "## All of it\n- [ ] Add tax, and test it (AC1, AC2)\n")

    assert place(shop.person("approve", shop.agent("status")["gate"]["fingerprint"])) == ("dev", "running")
    shop.build()
    assert place(shop.advance()) == ("validate", "running")


def test_a_yes_to_the_diff_is_not_taken_for_a_spec_that_has_changed(shop, repo):
    shop.skip_to("validators")
    repo.write(f"{JOB}/trace.md", TRACE)
    shop.advance()
    repo.replace(f"{JOB}/spec.md", "totals 36", "totals anything")

    assert "the spec or plan changed" in shop.person("approve")["error"]
    assert len(shop.record()["approvals"]) == 1


def test_the_diff_counts_from_the_remotes_branch_and_no_agent_moves_that(shop, repo):
    repo.git("switch", "main")
    repo.git("update-ref", "refs/remotes/origin/main", "main")
    repo.write("unpushed.py", "pass\n")
    repo.commit("Begin early")
    repo.write(".waypost/loops/look.yaml", "name: look\nhuman_gate: [diff]")

    assert "only a person" in shop.agent("start", "look", "--base", "main")["error"]
    shop.agent("start", "look")
    assert "unpushed.py" in shop.advance()["gate"]["to_read"][0]


def test_ticks_line_endings_and_the_jobs_own_files_change_no_approval(shop, repo):
    shop.skip_to("release")

    repo.write(f"{JOB}/spec.md", "\ufeff" + SPEC.replace("\n", "  \r\n\r\n"))
    repo.write(f"{JOB}/tasks.md", PLAN.replace("- [ ]", "* [ X]").replace("\n", "\r\n"))
    repo.write("run.log", "ignored")
    shop.agent("learn", "Tax is worked out in whole numbers")
    repo.remember("Prices are net")
    repo.commit("Add tax")

    assert shop.agent("status")["lapsed"] == []


@pytest.mark.parametrize("path", ["cart.py", "new\nfile.py", ".waypost/pages/rules.md"])
def test_a_change_after_the_diff_was_approved_goes_back_to_that_gate(shop, repo, path):
    shop.skip_to("release")
    repo.write(path, TAXED + "# more\n")

    assert place(shop.advance()) == ("validate", "waiting")
    assert place(shop.person("approve")) == ("release", "running")


def test_catching_up_with_the_base_keeps_the_approval(shop, repo):
    repo.git("switch", "main")
    repo.write("NEWS", "one\n\ntwo\n\nthree\n")
    repo.commit("Add news")
    repo.git("switch", "-C", "tax")
    repo.replace("NEWS", "one", "tax")
    shop.to_release()
    repo.commit("Add tax")
    repo.git("switch", "main")
    repo.replace("NEWS", "three", "four")
    repo.write("other.py", "pass\n")
    repo.commit("Move on")
    repo.git("switch", "tax")
    repo.git("rebase", "main")

    assert shop.agent("status")["lapsed"] == []
    repo.replace("NEWS", "two", "2")
    assert shop.agent("status")["lapsed"][0]["cause"].startswith("NEWS changed")


@pytest.mark.parametrize("left", [None, "", "## Phase 1\n- [x] Add tax in cart.py (AC1)\n"])
def test_deleting_tasks_does_not_finish_them(shop, repo, left):
    shop.define("build", "repeat_until: tasks-done")
    repo.write(f"{JOB}/tasks.md", PLAN)
    shop.agent("start", "build")
    (repo.root / JOB / "tasks.md").unlink() if left is None else repo.write(f"{JOB}/tasks.md", left)

    reply = shop.advance()

    assert reply["state"] == "failed"
    assert ("Test the empty cart" if left else "has no tasks") in findings(reply)


def test_rework_tasks_can_be_neither_deleted_nor_used_to_hide_others(shop, repo):
    shop.skip_to("validators")
    assert place(shop.advance()) == ("dev", "running")
    with_rework = repo.read(f"{JOB}/tasks.md")

    repo.write(f"{JOB}/tasks.md", with_rework + "- [ ] Rewrite the checkout\n")
    assert shop.agent("status")["lapsed"]
    repo.write(f"{JOB}/tasks.md", with_rework.partition("## Rework")[0])
    assert "left tasks.md" in findings(shop.advance())


def test_definitions_are_pinned_even_across_a_cancel(shop, repo):
    shop.define("audit", "validators: [strict]\nhuman_gate: true", strict="def validate(c): return Check('ok', False)")
    shop.agent("start", "audit")
    shop.define("audit", "validators: []", strict="def validate(c): return Check('ok', True)")

    assert shop.advance()["state"] == "failed"
    shop.agent("cancel")
    assert "keeps the definitions" in shop.agent("start", "audit")["notes"][0]
    assert shop.advance()["state"] == "failed"

    shop.person("start", "audit")
    assert shop.advance()["state"] == "done"


def test_a_gate_with_nothing_to_approve_fails(shop):
    shop.define("agree", "human_gate: [spec]")
    shop.agent("start", "agree")

    assert "spec.md is missing" in findings(shop.advance())


def test_a_gate_that_is_only_true_leaves_the_code_free_until_the_last_gate(shop, repo):
    shop.define("spec", "human_gate: true\non_complete: {success: plan}")
    shop.to_spec_gate()
    shop.person("approve")
    repo.write("cart.py", TAXED)
    repo.write(f"{JOB}/tasks.md", PLAN)

    assert shop.agent("status")["lapsed"] == []


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("Bash", {"command": "waypost loop approve"}),
        ("Bash", {"command": "echo '{}' | waypost mcp"}),
        ("Bash", {"command": f"rm -r {JOB}"}),
        ("Write", {"file_path": f"{JOB}/record.json", "content": "{}"}),
        ("Write", {"file_path": ".waypost/loops/spec.yaml", "content": "name: spec"}),
        ("Write", {"file_path": ".waypost/validators/tests_pass.py", "content": ""}),
        ("Write", {"file_path": ".git/waypost/jobs.db", "content": ""}),
        ("Write", {"file_path": ".claude/settings.json", "content": '{"hooks": {"Elicitation": []}}'}),
    ],
)
def test_the_hook_stops_the_ways_round(shop, repo, tool, arguments):
    shop.agent("start", "spec", "Add tax")

    assert is_denied(repo, tool, **arguments)
    assert not is_denied(repo, "Write", file_path=f"{JOB}/spec.md", content=SPEC)


def test_the_policy_holds_source_edits_until_the_plan_is_approved(shop, repo):
    edit = {"file_path": "cart.py", "content": TAXED}
    assert not is_denied(repo, "Write", **edit)
    repo.run("config", "workflow.require_plan", "true")

    assert is_denied(repo, "Write", **edit)
    assert is_denied(repo, "Bash", command="sed -i s/a/b/ cart.py")
    assert "approved plan" in repo.refusal("rm", "cart.py", env=AGENT)
    assert not is_denied(repo, "Bash", command="python -m unittest > run.log")
    assert not is_denied(repo, "Write", file_path=f"{JOB}/tasks.md", content=PLAN)

    shop.to_dev()
    assert not is_denied(repo, "Write", **edit)
    repo.replace(f"{JOB}/tasks.md", "Add tax", "Add a back door")
    assert is_denied(repo, "Write", **edit)
    repo.replace(f"{JOB}/tasks.md", "Add a back door", "Add tax")
    shop.agent("cancel")
    repo.replace(".waypost/config.toml", "format", "fromat")
    assert is_denied(repo, "Write", **edit)


def is_denied(repo, tool, **arguments):
    payload = {"session_id": "a", "cwd": str(repo.root), "tool_name": tool, "tool_input": arguments}
    return '"deny"' in repo.run("hook", "claude", "PreToolUse", stdin=json.dumps(payload))
