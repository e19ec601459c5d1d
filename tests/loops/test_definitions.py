"""Loop files, their faults, and skills."""

import json
import re
import shlex
from pathlib import Path

import jsonschema
import pytest
import yaml

from waypost.loops.built_in import VALIDATORS
from waypost.loops.definitions import BUILT_IN
from waypost.loops.shelves import SHIPPED
from waypost.operations.command_line import help_for
from waypost.operations.table import NAMES, load

FAULTY = """\
name: other
skills: [spec, comit]
validator: [tests-pass]
validators:
  - name: tests-pas
  - name: lint
    run: ruff check
    required: "false"
    timeuot: 3
  - in-scope
  - in_scope
human_gate: [spec, code]
repeat_until: tasks-done
max_repeats: 0
rework: {loop: relase}
on_complete:
  sucess: plan
  failure: plna
skills: []
"""


def test_the_shipped_loops_follow_the_published_schema(repo):
    schema = json.loads(repo.run("loop", "check", "--schema"))

    jsonschema.Draft202012Validator.check_schema(schema)
    for file in Path(SHIPPED, "loops").iterdir():
        jsonschema.validate(yaml.safe_load(file.read_text()), schema)
    chain = {each["name"]: each["steps"][-1] for each in repo.json("loop", "check")["loops"]}
    assert chain == {"spec": "plan", "plan": "dev", "dev": "validate", "validate": "release", "release": "end"}
    assert {*VALIDATORS, "tests-pass"} == set(BUILT_IN)


def test_check_names_every_fault_with_its_line(repo):
    repo.write(".waypost/loops/mine.yaml", FAULTY)
    repo.write(".waypost/validators/broken.py", "\ndef validate(:\n")
    repo.write(".waypost/validators/nameless.py", "def check(context): ...\n")
    repo.write(".waypost/skills/bare/SKILL.md", "Just text\n")
    repo.write("validators/email.py", "def is_email(text): ...\n")

    faults = [
        (each["path"].rpartition("/")[2], each["line"], each["message"])
        for each in repo.json("loop", "check", status=1)["results"]
    ]

    expected = [
        (1, "must be 'mine'"),
        (2, "Did you mean 'commit'?"),
        (3, "unknown key 'validator'. Did you mean 'validators'?"),
        (5, "Did you mean 'tests-pass'?"),
        (8, "without quotes"),
        (9, "Did you mean 'timeout'?"),
        (11, "twice"),
        (12, "one of spec, plan and diff"),
        (14, "from 1 to 1000"),
        (15, "Did you mean 'release'?"),
        (17, "Did you mean 'success'?"),
        (18, "Did you mean 'plan'?"),
        (19, "'skills' is there twice"),
    ]
    for (file, line, message), (wanted_line, wanted) in zip(faults, expected, strict=False):
        assert (file, line) == ("mine.yaml", wanted_line)
        assert wanted in message
    assert [each[:2] for each in faults[len(expected) :]] == [("SKILL.md", 1), ("broken.py", 2), ("nameless.py", 1)]
    assert "mine.yaml:1: " in repo.refusal("loop", "start", "spec")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "- a list",
        "skills: []",
        "name: dev\nhuman_gate:",
        "name: dev\nhuman_gate: 'true'",
        "name: dev\nskills: spec",
        "name: dev\nvalidators: [{run: 'true'}]",
        "name: dev\nvalidators: [{name: a, run: ''}]",
        "name: dev\nvalidators: [{name: a, run: 'true', timeout: .nan}]",
        "name: dev\nrepeat_until: 7",
        "name: dev\n\tskills: []",
        "name: dev\nskills: !!python/name:os.system",
        "name: dev\nskills: &a [*a]",
        "name: dev\nskills: " + "[" * 5000,
        "name: dev\n" + "".join(f"k{n}: &k{n} [{', '.join([f'*k{n - 1}' if n else '1'] * 9)}]\n" for n in range(15)),
        "name: dev\n---\nname: dev",
        b"name: d\xe9v",
    ],
    ids=lambda text: ascii(text[:40]),
)
def test_a_broken_override_never_falls_back_or_passes(repo, text):
    repo.write(".waypost/loops/dev.yaml", text)

    assert re.match(r"\.waypost/loops/dev\.yaml:\d+: ", repo.run("loop", "check", status=1))
    assert "dev.yaml" in repo.refusal("loop", "start", "dev")


def test_a_loop_as_people_save_it_overrides_the_shipped_one(repo):
    repo.write(".waypost/loops/Dev.YML", "\ufeffName: Dev\r\n\r\nSkills: [TDD]\r\nHuman-Gate: Yes\r\n")

    started = repo.json("loop", "start", "DEV")

    assert (started["loop"], started["skill"]) == ("dev", "tdd")
    assert "tdd 1" in repo.run("loop", "advance", status=1)


def test_every_command_that_a_skill_names_exists():
    quoted = [
        each
        for file in Path(SHIPPED).glob("skills/*/SKILL.md")
        for each in re.findall("`waypost ([^`]+)`", file.read_text())
    ]

    assert len(quoted) > 50
    for words in (shlex.split(each) for each in quoted if each != "review"):
        name = next(name for name in (" ".join(words[:2]), words[0]) if name in NAMES)
        usage = help_for(name, load(name)).partition("\n\n")[0]
        assert all(f"[{word}" in usage for word in words if re.match(r"--?\w", word)), words


def test_a_project_overrides_a_skill_and_gets_its_stacks_overlays(repo):
    repo.run("config", "stack.languages", "javascript,typescript,go")
    repo.write(".waypost/skills/Commit/skill.md", "---\r\ndescription: Ours.\r\n---\r\nSign it.\r\n")

    tdd = repo.json("skills", "show", "tdd")

    assert (len(tdd["questions"]), re.findall("## For (.+) code", tdd["text"])) == (3, ["typescript", "go"])
    assert repo.run("skills", "show", "commit") == "Sign it.\n"
    assert len(repo.json("skills", "list")["results"]) == 33
    assert "Did you mean 'debugging'?" in repo.refusal("skills", "show", "debuging")


def test_installed_skills_follow_the_format_and_spare_an_edit(repo):
    before = repo.tree()
    repo.run("skills", "install", "--agent", "claude", "--agent", "codex")

    files = list(repo.root.glob(".*/skills/*/SKILL.md"))
    assert len(files) == 66
    for file in files:
        fields = yaml.safe_load(file.read_text().split("---\n")[1])
        assert (fields["name"], set(fields)) == (file.parent.name, {"name", "description"})
    assert {each["action"] for each in repo.json("skills", "install", "--agent", "codex")["results"]} == {"unchanged"}

    edited = ".agents/skills/waypost-tdd/SKILL.md"
    repo.replace(edited, "one test", "two tests")
    assert "skipped" in repo.run("skills", "install", "tdd", "--agent", "codex", status=1)
    repo.run("uninstall", "--yes")
    assert repo.tree().keys() - before.keys() == {edited}
