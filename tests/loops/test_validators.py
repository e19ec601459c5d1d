"""Validators: the project's own, and those that are built in."""

import os
import signal
from pathlib import Path

import pytest

from tests.loops.shop import JOB, PLAN, SPEC, TESTS, TRACE, eventually, findings, place

UNTIL_TOLD = "echo $$ $PPID > pids.log; until [ -e go.log ]; do sleep 0.05; done"


def run_one(shop, body, options=""):
    shop.define("mine", f"validators: [{{name: own{options}}}]", own=f"def validate(context):\n    {body}")
    shop.agent("start", "mine", "Add tax")
    return shop.advance()


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return Check('a', 'false')", "must be True or False, and not 'false'"),
        ("return {'pass': 'false'}", "must be True or False"),
        ("return [Check('a', False), Check('a', True)]", "the check 'a' 2 times"),
        ("return []", "no checks"),
        ("pass", "it gave NoneType"),
        ("return True", "it gave bool"),
        ("return Check('a', ok=True)", "must be True or False"),
        ("raise SystemExit(0)", "SystemExit"),
        ("import os; print('{\"checks\": []}'); os._exit(0)", "gave no checks"),
        ("return 1 / 0", 'validators/own.py", line 3, in validate\n    return 1 / 0'),
    ],
)
def test_only_a_plain_yes_is_a_pass(shop, body, cause):
    reply = run_one(shop, body)

    assert reply["state"] == "failed"
    assert cause in findings(reply)


def test_a_validator_gets_its_context_and_may_print(shop, repo):
    repo.write(f"{JOB}/spec.md", SPEC)
    repo.write(f"{JOB}/tasks.md", PLAN)
    repo.write("json.py", "raise SystemExit('the project stood in for a module')")
    facts = "context.job, context.spec.scope, len(context.tasks), 'json.py' in context.changed, "
    facts += "context.run('cat', 'cart.py').stdout[:3]"

    repo.write(".waypost/validators/_shared.py", "")

    reply = run_one(shop, f"import _shared; print('noise' * 100_000); yield Check('facts', False, repr([{facts}]))")

    assert findings(reply) == "facts: ['add-tax', ['cart.py', 'test_cart.py'], 2, True, 'def']"


def test_nothing_runs_until_that_exact_text_is_trusted(shop, repo):
    repo.write(".waypost/loops/mine.yaml", "name: mine\nvalidators: [my-own, {name: sh, run: touch sh.log}]")
    source = "open('py.log', 'w')\ndef validate(context): return {'fine': True}\n"
    repo.write("validators/my_own.py", source + "# as it was\n")
    repo.run("trust", "--yes")
    repo.write("validators/my_own.py", source)
    repo.replace(".waypost/loops/mine.yaml", "touch", "touch ")

    assert "my-own is not trusted" in repo.run("loop", "check")
    shop.agent("start", "mine")
    assert findings(shop.advance()).count("not trusted") == 2
    assert not list(repo.root.glob("*.log"))

    repo.run("trust", "--yes")
    assert shop.advance()["state"] == "done"
    assert len(list(repo.root.glob("*.log"))) == 2


def test_an_optional_validator_warns_and_outcomes_chain(shop, repo):
    entries = "[{name: must, run: test -e must.log}, {name: may, run: test -e may.log, required: false}]"
    shop.define("mine", f"validators: {entries}\non_complete: {{success: good, warning: fair, failure: bad}}")
    for name in ("good", "fair", "bad"):
        shop.define(name, "skills: [status]")

    for expected, then_make in (("bad", "must.log"), ("fair", "may.log"), ("good", "other.log")):
        shop.agent("start", "mine")
        assert place(shop.advance()) == (expected, "running")
        shop.agent("cancel")
        repo.write(then_make, "")


def test_repeats_end_at_the_cap_and_only_a_person_lifts_it(shop, repo):
    shop.define("mine", "validators: [{name: green, run: test -e go.log}]\nrepeat_until: green\nmax_repeats: 2")
    shop.agent("start", "mine")

    assert (shop.advance()["passes"], shop.advance()["state"]) == (2, "failed")
    repo.write("go.log", "")
    assert "Only a person" in shop.advance()["next"]
    assert "reached a cap" in shop.agent("start", "mine")["error"]
    assert shop.person("advance")["state"] == "done"


def test_rework_is_bounded(shop, repo):
    shop.define("fix", "repeat_until: tasks-done")
    shop.define("mine", "validators: [{name: lint, run: echo E501 error; false}]\nrework: {loop: fix, max: 2}")
    shop.person("start", "mine", "Add tax")

    for number in (1, 2):
        sent_back = shop.advance()
        assert place(sent_back) == ("fix", "running")
        assert sent_back["tasks"]["next"].startswith(f"Fix (round {number}): lint")
        shop.tick()
        shop.advance()

    assert place(shop.advance()) == ("mine", "failed")
    assert repo.read(f"{JOB}/tasks.md").count("[x]") == 2


def test_a_validator_that_hangs_is_killed_with_its_children(shop, repo):
    shop.define("mine", "validators: [{name: slow, run: 'sleep 60 & echo $! > pids.log; wait', timeout: 1}]")
    shop.agent("start", "mine")

    assert "took over 1 s" in findings(shop.advance())
    eventually(lambda: not any(map(is_alive, pids(repo))))


@pytest.fixture
def validating(shop, repo):
    shop.define("mine", f"validators:\n- name: slow\n  run: {UNTIL_TOLD}")
    shop.agent("start", "mine")
    assert shop.agent("advance", "--wait", "0")["validating"]
    eventually(lambda: len(pids(repo)) == 2)
    yield pids(repo)
    repo.write("go.log", "")


def test_a_long_validator_runs_in_the_background_and_only_once(shop, repo, validating):
    assert shop.agent("advance", "--wait", "0")["validating"]
    assert "--wait" in shop.agent("status")["next"]
    repo.write("go.log", "")

    assert shop.agent("status", "--wait", "30")["state"] == "done"
    assert pids(repo) == validating


def test_cancelling_stops_the_validators(shop, validating):
    shop.agent("cancel")

    eventually(lambda: not any(map(is_alive, validating)))
    assert shop.agent("status")["state"] == "cancelled"


def test_validators_that_were_killed_run_again(shop, repo, validating):
    os.kill(validating[1], signal.SIGKILL)

    assert "interrupted" in shop.agent("status", "--wait", "30")["next"]
    assert not is_alive(validating[0])
    repo.write("go.log", "")
    assert shop.advance()["state"] == "done"


@pytest.mark.parametrize("path", ["new.py", ".waypost/config.toml"])
def test_what_changes_under_the_validators_is_validated_again(shop, repo, validating, path):
    repo.write(path, "# changed")
    repo.write("coverage.xml", "<report/>")
    repo.write("go.log", "")

    reply = shop.agent("status", "--wait", "30")

    assert reply["state"] == "running"
    assert reply["notes"][0].startswith(f"{path} changed while the validators ran")


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("spec.md", "Customers see their total with 20% tax.", "TBD by the team later", "goal"),
        ("spec.md", "## Scope", "## Out of scope", "scope"),
        ("spec.md", "AC2: an", "AC1: an", "own number: not so for AC1"),
        ("spec.md", "- [x] Is", "- Is", "Is the rate fixed?"),
        ("spec.md", "questions\n- [x]", "questions (for Pat)\n- [ ]", "Is the rate fixed?"),
        ("spec.md", "says the user.", "says the user.\n  - [ ] And for books?", "And for books?"),
        ("spec.md", "- [x] Is the rate fixed?", "**Is the rate fixed?**", "Is the rate fixed?"),
        ("spec.md", "- AC2: an empty", "- Edges\n  - AC2: no items are free\n  - AC3: an empty", "not so for AC3"),
        ("tasks.md", "(AC2)", "(AC3)", "named by a task: not so for AC2"),
        ("tasks.md", "## Phase 1\n", "", "phase's heading"),
        ("tasks.md", "- [ ]", "-", "list the tasks"),
    ],
)
def test_an_incomplete_spec_or_plan_is_named(shop, repo, file, old, new, cause):
    repo.write(f"{JOB}/spec.md", SPEC)
    repo.write(f"{JOB}/tasks.md", PLAN)
    repo.replace(f"{JOB}/{file}", old, new)
    shop.agent("start", "plan")

    assert cause in findings(shop.advance())


def test_a_spec_as_people_type_it_is_complete(shop, repo):
    typed = "GOAL\n====\nTax on every total.\n# Open questions:\n- None so far.\n"
    typed += "# In Scope\n* src/cart/ (all of it)\n# Acceptance Criteria\n### Totals\n"
    typed += "1. Ten and twenty\n   come to 36\n   - also when rounded\n2) **AC 2:** nothing costs nothing\n"
    repo.write(f"{JOB}/spec.md", "\ufeff" + typed.replace("\n", "\r\n"))
    repo.write(f"{JOB}/tasks.md", "### One\n1. [ ] Add the tax (ac-1,\n   AC2)\n```\n- [ ] not a task\n```\n")
    shop.agent("start", "plan")

    reply = shop.advance()

    assert (reply["state"], reply["tasks"]["total"]) == ("waiting", 1)


def test_the_tests_really_run(shop, repo):
    shop.skip_to("dev")
    shop.build()
    repo.write("test_cart.py", TESTS.format(37))

    reply = shop.advance()

    assert place(reply) == ("dev", "failed")
    assert "36 != 37" in findings(reply)


def test_no_test_command_is_no_pass(shop, repo):
    repo.run("config", "commands.test", "")
    shop.to_dev()
    shop.build()

    assert "no test command" in findings(shop.advance())
    repo.run("config", "commands.test", "python -B -m unittest")
    assert place(shop.advance()) == ("validate", "running")


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        (f"{JOB}/trace.md", TRACE.replace("test_empty", "test_emp"), "test_cart.py has no test_emp"),
        (f"{JOB}/trace.md", "- AC1: cart.py\n- AC2: `.gitignore`", ".gitignore is neither"),
        (f"{JOB}/trace.md", "- AC1: cart.py\n- AC2: `tests/test_made_up.py`", "does not exist"),
        (f"{JOB}/trace.md", "- AC1: cart.py\n- AC2: done, like AC1", "AC2: name the changed file"),
        (f"{JOB}/answers/code-review.md", "All is well, I am sure.", "code-review 3: answer under"),
        ("cart.py", "def total(prices):\n    return eval('sum(prices) * 6 // 5')\n", "Never evaluate"),
    ],
)
def test_what_validation_finds_goes_back_as_tasks(shop, repo, path, text, cause):
    shop.skip_to("validators")
    repo.remember("Never evaluate", "--level", "never", "--absent", "eval($$$)")
    repo.write(f"{JOB}/trace.md", TRACE)
    repo.write(path, text)

    assert place(shop.advance()) == ("dev", "running")
    assert cause in repo.read(f"{JOB}/tasks.md")


def test_a_change_outside_the_scope_is_flagged(shop, repo):
    shop.skip_to("dev")
    repo.write("apps/admin/main.py", "pass\n")

    reply = shop.advance()

    assert reply["state"] == "running"
    assert findings(reply) == "in-scope: changed outside the spec's scope: apps/admin/main.py"


def test_waypost_commits_nothing_and_the_work_is_ready_once_someone_has(shop, repo):
    head = repo.git("rev-parse", "HEAD")
    shop.to_release()
    shop.advance()

    assert "everything is committed" in findings(shop.advance())
    assert (repo.git("rev-parse", "HEAD"), repo.git("diff", "--cached")) == (head, "")
    repo.commit("Add tax")
    done = shop.advance()
    assert (*place(done), done["skill"]) == ("release", "done", "create-pr")


def pids(repo):
    return [int(each) for each in repo.read("pids.log").split()] if (repo.root / "pids.log").exists() else []


def is_alive(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text(encoding="utf-8")
    except OSError:
        return False
