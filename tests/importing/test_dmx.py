import pytest
import yaml

from tests.importing.stores import imported, kept

SPEC = """\
---
ticket: GH-7
branch: main
summary: Totals: add tax
---
# Tax

## Context
Shops in Europe must show tax.

## Scope
- `cart.py`: the totals

## Questions
1. Which rate?
   Answer: 20%
2. Round each line?
   Answer:

---
"""
TASKS = "# Tasks\n## Phase 1: Rates\n- [x] Find the rate\n- [ ] Apply it\n"
LICENCE = """\
import json, pathlib, sys
root = pathlib.Path(json.load(sys.stdin)["loop_context"]["workspace_root"])
(root / ".git/ran").touch()
print(json.dumps({"pass": True, "checks": [{"name": "licensed", "pass": (root / "LICENSE").exists()}]}))
"""


def write_loop(repo, name, **fields):
    repo.write(f".dmx/loops/{name}.yaml", yaml.safe_dump({"name": name, "skills": ["commit"], **fields}))


def loop_of(repo, name):
    return yaml.safe_load(repo.read(f".waypost/loops/{name}.yaml"))


def test_the_memory_bank_becomes_pages(repo):
    repo.write(".dmx/systemPatterns.md", "Layers.\n")
    repo.write(".dmx/config.md", "cloud_id: 1\n")
    repo.write(".dmx/components/cart/component.yaml", "paths: [cart.py]\n")
    repo.write(".dmx/components/cart/techContext.md", "Cents only.\n")
    assert imported(repo)[".dmx/config.md"]["action"] == "left"
    assert repo.run("page", "architecture").strip() == "Layers."
    assert "Cents only." in repo.session("one").read("cart.py")


@pytest.mark.parametrize("folder", [".dmx/jobs/GH-7", ".dmx"])
def test_a_ticket_becomes_a_job_with_nothing_approved(repo, folder):
    repo.write(f"{folder}/spec.md", SPEC)
    repo.write(f"{folder}/tasks.md", TASKS)
    repo.write(f"{folder}/activeContext.md", "## Open Decisions\n- Tax is per cart\n- Old news → repo-wide, #4\n")
    repo.run("import")
    assert sorted(each.name for each in (repo.root / ".waypost/jobs/gh-7").iterdir()) == ["spec.md", "tasks.md"]
    spec = repo.read(".waypost/jobs/gh-7/spec.md")
    assert all(each in spec for each in ("## Goal", "- [x] Which rate?", "- [ ] Round each line?"))
    assert repo.json("resume")["task"]["goal"] == "Totals: add tax"
    assert [each["text"] for each in repo.json("review", "list")["results"]] == ["Tax is per cart"]
    assert repo.json("loop", "start", "spec", "--job", "gh-7")["state"] == "running"
    assert repo.read(".waypost/jobs/gh-7/spec.md") == spec


def test_a_ticket_on_another_branch_is_resumed_by_its_id(repo):
    repo.write(".dmx/jobs/GH-7/spec.md", SPEC.replace("branch: main", "branch: tax"))
    [task] = [each for each in repo.json("import")["results"] if each["what"] == "task"]
    assert repo.json("resume")["task"] is None
    assert repo.json("resume", task["target"])["task"]["branch"] == "tax"


def test_loops_keep_their_gates_and_links_and_replace_none(repo):
    tests = {"tool": "run_tests", "checks": [{"name": "tests_pass"}]}
    on_success = {"on_success": {"trigger_loop": "ship"}}
    write_loop(repo, "dev", validators=[tests], repeat_until="all_phases_complete", on_complete=on_success)
    rework = {"on_failure": {"rework": {"loop": "dev", "approve": False}}}
    write_loop(repo, "ship", validators=[{"tool": "check_pr_ready"}], on_complete=rework)
    repo.write(".dmx/skills/dmx-commit.md", "Sign each commit.\n")
    assert "stays in use" in repo.run("import")
    assert "dev (waypost:loops/dev.yaml)" in repo.run("loop", "check")
    dev, ship = loop_of(repo, "dmx-dev"), loop_of(repo, "ship")
    assert (dev["skills"], dev["repeat_until"], dev["human_gate"]) == (["dmx-commit"], "tasks-done", True)
    assert dev["on_complete"] == {"success": "ship", "warning": None, "failure": None}
    assert ship["rework"] == {"loop": "dmx-dev", "max": 2}
    assert [each["name"] for each in ship["validators"] if each["required"]] == [
        "pr-ready",
        "pr-exists",
        "memory-updated",
    ]
    before = kept(repo)
    assert {each["action"] for each in imported(repo).values()} == {"unchanged"}
    assert kept(repo) == before


def test_a_gate_after_coding_shows_the_code(repo):
    write_loop(repo, "build", on_complete={"on_success": {"trigger_loop": "validate"}})
    repo.run("import")
    assert loop_of(repo, "build")["human_gate"] == ["diff"]


def test_a_loop_that_would_be_weaker_is_not_imported(repo):
    write_loop(repo, "audit", validators=[{"tool": "nowhere"}])
    write_loop(repo, "before", on_complete={"on_success": {"trigger_loop": "audit"}})
    write_loop(repo, "odd", skills=["unheard-of"])
    write_loop(repo, "typed", human_gate="later")
    write_loop(repo, "extended")
    write_loop(repo, "fine")
    repo.write(".dmx/components/cart/component.yaml", "paths: [cart.py]\nvalidators: {extended: [no_floats]}\n")
    repo.write(".dmx/loops/broken.yaml", "skills: [")
    found = imported(repo, status=1)
    assert [source for source, each in found.items() if each["action"] == "imported"] == [".dmx/loops/fine.yaml"]
    assert "'audit', which is not imported" in found[".dmx/loops/before.yaml"]["notes"][0]
    assert "No faults" in repo.run("loop", "check")


def test_a_projects_own_validator_still_judges_once_it_is_trusted(repo):
    repo.write("validators/licence.py", LICENCE)
    write_loop(repo, "audit", human_gate=False, validators=[{"tool": "licence", "checks": [{"name": "licensed"}]}])
    repo.run("import")
    repo.run("loop", "start", "audit")
    assert "trust" in repo.call("loop", "advance").stdout
    assert not (repo.root / ".git/ran").exists()
    repo.run("trust", "--yes")
    assert repo.json("loop", "advance", status=1)["state"] == "failed"
    assert (repo.root / ".git/ran").exists()
    repo.write("LICENSE", "Apache-2.0\n")
    assert repo.json("loop", "advance")["state"] == "done"
