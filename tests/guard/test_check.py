"""`check` judges what will be committed or merged; `critique` and `impact` say what a change meets."""

import json
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.scratch import WAYPOST, Repo, add_waypost

TOKEN = "AKIA" + "Q7ZR4XW2" + "NB5TK3VD"


def add_rules(repo):
    repo.write("api/old.py", "import os\nx = eval(legacy)\n" + "pass\n" * 9)
    repo.write("db/models.py", "")
    repo.write("db/migrations/0001.py", "first = 1\n")
    repo.remember("Never evaluate input", "--level", "never", "--path", "api", "--absent", "eval($$$)")
    repo.remember("Applied migrations stay", "--protect-existing", "--path", "db/migrations")
    repo.remember("Models need a migration", "--path", "db/models.py", "--requires", "db/migrations/*.py")
    repo.remember("No debugging left in", "--regex", r"\bDEBUG\s*=\s*True")
    repo.commit("Add rules")


@pytest.fixture
def guarded(repo, prepared):
    return repo.become(prepared(add_waypost, add_rules))


def found(repo, *options):
    done = repo.call("check", *options, "--json")
    results = json.loads(done.stdout)["results"]
    assert done.returncode == any(each["severity"] == "critical" for each in results), done.stderr
    return [f"{each['path']}:{each['line']} {each['severity']}" for each in results]


def staged(repo):
    repo.git("add", "-A")
    return found(repo)


def test_the_staged_content_is_judged_and_not_the_working_tree(guarded):
    guarded.write("api/a.py", "\ufeff# eval(x)\r\ny = eval(x)\r\n")
    guarded.git("add", "-A")
    guarded.write("api/a.py", "y = 1\n")
    assert (found(guarded), found(guarded, "--uncommitted")) == (["api/a.py:2 critical"], [])

    guarded.git("add", "-A")
    guarded.write("api/b.py", "DEBUG = True\n")
    assert (found(guarded), found(guarded, "--uncommitted")) == ([], ["api/b.py:1 critical"])


@pytest.mark.parametrize(
    ("pattern", "path", "harmless", "harmful"),
    [
        ("$_GET[$KEY]", "a.php", "<?php $row['q'];", "$_GET['q'];"),
        ("$_GET", "a.php", "<?php echo 1;", "echo $_GET;"),
        ("dd($$$)", "a.php", "<?php $query->dd(1);", "\\dd(1);"),
        ("$X.update_all($$$)", "a.rb", "update_all_later 1", "User.update_all admin: true"),
        ("puts $$$", "a.rb", "io.puts 1", "puts(1)"),
        ("console.log($$$);", "a.ts", "console.warn(1)", "run(() => console.log(1))"),
        ("run($$$, shell=True, $$$)", "a.py", "run(a, shell=False)", "run(a, shell=True)"),
        ("getenv('KEY', $X)", "a.py", "getenv('OTHER', 1)", 'getenv("KEY", 1)'),
        ("except: $$$", "a.py", "try: a\nexcept OSError: pass\ntry: b", "except: pass"),
        ("catch ($T $E) {}", "A.java", "class A { void f() { try {} catch (E e) { g(); }", "catch (F f) {} }}"),
    ],
)
def test_a_pattern_fits_the_code_however_it_is_spelt(repo, pattern, path, harmless, harmful):
    repo.remember("Not this", "--level", "never", "--absent", pattern)
    repo.write(path, f"{harmless}\n{harmful}\n")

    assert staged(repo) == [f"{path}:{len(harmless.splitlines()) + 1} critical"]


def test_a_file_that_is_not_code_is_not_held_to_a_rule_about_code(repo):
    repo.write("tests/test_old.py", "assert 1\n")
    repo.remember("No debugger", "--level", "never", "--absent", "binding.pry")
    repo.remember("Tests assert", "--level", "always", "--path", "tests", "--present", "assert $X")
    repo.write("AGENTS.md", "Never leave binding.pry in.\n")
    repo.write("tests/prices.json", "[1]\n")
    repo.write("tests/test_new.py", "pass\n")

    assert staged(repo) == ["tests/test_new.py:1 critical"]


def test_only_new_violations_block(guarded):
    guarded.git("mv", "api/old.py", "api/renamed.py")
    guarded.replace("api/renamed.py", "import os\n", "\n\nimport os\n")
    assert staged(guarded) == []

    guarded.write("api/copy.py", "y = eval(legacy)\n")
    assert staged(guarded) == ["api/copy.py:1 critical"]


@pytest.mark.parametrize("change", [["rm", "db/migrations/0001.py"], ["mv", "db/migrations/0001.py", "db/first.py"]])
def test_deletions_and_renames_are_judged(guarded, change):
    guarded.git(*change)

    assert found(guarded) == ["db/migrations/0001.py:1 critical"]


def test_a_change_that_must_come_along(guarded):
    guarded.write("db/models.py", "class Cart: ...\n")
    assert staged(guarded) == ["db/models.py:1 critical"]

    guarded.write("db/migrations/0002.py", "second = 2\n")
    assert staged(guarded) == []


def test_code_that_must_stay(repo):
    repo.remember("Totals are sums", "--level", "always", "--path", "cart.py", "--present", "sum($$$)")
    repo.commit("Add a rule")
    repo.write("cart.py", "total = max\n")

    assert staged(repo) == ["cart.py:1 critical"]


def test_a_memory_that_the_change_puts_in_doubt_is_named_once_and_does_not_block(repo):
    repo.remember("The total is the sum of the prices", "--path", "cart.py")
    repo.commit("Remember")
    repo.replace("cart.py", "sum(", "max(")
    assert staged(repo) == ["cart.py:2 important"]

    repo.commit("Change it")
    repo.replace("cart.py", "def", "\ndef")
    assert staged(repo) == []


def test_what_cannot_be_judged_fails_loudly(guarded):
    assert "not a commit" in guarded.refusal("check", "--base", "nowhere")
    assert "anything or nothing" in guarded.refusal("remember", "x", "--absent", "$$$")
    assert "RE2" in guarded.refusal("remember", "x", "--regex", "(?<=a)b")
    guarded.write(".waypost/memory/guardrail/typo.md", "---\nevidence: [{abcent: x}]\n---\nNo x\n")
    assert "typo.md" in guarded.refusal("check")


def test_the_commit_hook_blocks_and_keeps_the_status_of_the_one_that_was_there(guarded):
    guarded.write(".git/hooks/pre-commit", "#!/bin/sh\n[ ! -e lint-fails ]\n").chmod(0o755)
    guarded.run("init", "--agent", "codex")
    guarded.commit("Connect")

    def commit():
        return subprocess.run(
            ["git", "commit", "-am", "x"], cwd=guarded.root, env=guarded.env, capture_output=True, text=True
        )

    guarded.write("cart.py", f"key = '{TOKEN}'\n")
    blocked = commit()
    assert (blocked.returncode, "cart.py:1: critical" in blocked.stderr) == (1, True)
    assert TOKEN not in blocked.stderr + (waiting := guarded.run("review", "list"))
    assert waiting.count("gotcha") == 1

    guarded.write("cart.py", "fine = 1\n")
    guarded.write("lint-fails", "")
    assert commit().returncode == 1
    (guarded.root / "lint-fails").unlink()
    assert (commit().returncode, guarded.git("status", "--porcelain")) == (0, "")


def test_a_merge_is_not_blamed_for_what_the_other_branch_did(guarded):
    guarded.git("switch", "-c", "other")
    guarded.write("api/theirs.py", "eval(x)\n")
    guarded.commit("Theirs")
    guarded.git("switch", "main")
    guarded.git("merge", "--no-ff", "--no-commit", "other")

    assert found(guarded) == []


@pytest.mark.parametrize("base", ["origin/main", "0" * 40, "1" * 40], ids=["pull request", "first push", "forced push"])
def test_the_action_fails_a_branch_that_lifts_a_rule_and_breaks_it(guarded, tmp_path, base):
    guarded.git("switch", "-c", "sly")
    guarded.git("rm", "-r", ".waypost/memory")
    guarded.write("api/a, b:%.py", "eval(x)\n")
    guarded.commit("Sly")
    guarded.git("commit", "--allow-empty", "-m", "Harmless")
    guarded.git("clone", guarded.root, tmp_path / "clone")
    clone = Repo(tmp_path / "clone", guarded.home)
    (tmp_path / "waypost").symlink_to(Path(WAYPOST).parents[1])
    script = yaml.safe_load((Path(__file__).parents[2] / "action.yml").read_text())["runs"]["steps"][1]["run"]
    inputs = {"RUNNER_TEMP": str(tmp_path), "BASE": base, "SARIF": str(tmp_path / "out.sarif")}
    event = {"BEFORE": "" if base == "origin/main" else base, "DEFAULT_BRANCH": "main", "GITHUB_REF_NAME": "sly"}

    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script],
        cwd=clone.root,
        env=clone.env | inputs | event,
        capture_output=True,
        text=True,
    )

    assert done.returncode == 1, done.stderr
    assert done.stdout.startswith("::error file=api/a%2C b%3A%25.py,line=1,title=Waypost ")
    assert done.stdout.count("::notice ") == 4
    result = json.loads((tmp_path / "out.sarif").read_text())["runs"][0]["results"][0]
    assert result["level"] == "error"
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "api/a%2C%20b%3A%25.py"


def test_a_plan_meets_failed_approaches_and_rules_and_is_never_approved(guarded):
    tried = guarded.remember("Caching totals in Redis served stale prices", "--kind", "failed-approach")
    guarded.remember("Logos are blue")

    critique = guarded.json("critique", "Cache the totals in Redis. Parse filters with `eval(text)`.")

    assert [(each["kind"], each["breaks"]) for each in critique["results"]] == [
        ("guardrail", False),
        ("failed-approach", False),
    ]
    assert tried in critique["results"][1]["file"]
    assert guarded.run("critique", "Paint the shed").endswith("This is not an approval.\n")


def test_a_plan_s_code_is_matched_in_other_languages_too(repo):
    repo.remember("Keep output clean", "--level", "never", "--absent", "dbg!($$$)")

    assert "the plan has code that matches" in repo.run("critique", "Add `dbg!(total)` first")


def test_a_diff_is_judged_before_or_after_it_is_applied(guarded):
    guarded.replace("api/old.py", "import os", "import os\ny = eval(fresh)")
    diff = guarded.git("diff")
    assert "at api/old.py:2" in guarded.run("critique", status=1)

    guarded.git("checkout", ".")
    assert "at api/old.py:2" in guarded.run("critique", "-", stdin=diff, status=1)


def test_impact_lists_what_depends_on_a_change(repo):
    app = "from flask import Flask\nfrom cart import total\napp = Flask(__name__)\n"
    repo.write(
        "app.py", app + "@app.get('/total')\ndef show():\n    return total([])\n@app.get('/')\ndef home(): ...\n"
    )
    repo.remember("The total is a sum", "--path", "cart.py")
    repo.commit("Serve")
    repo.write("cart.py", "def total(prices):\n    return max(prices)\n\ndef tax(): ...\n")

    touched = [(each["area"], each["text"]) for each in repo.json("impact")["results"]]

    assert touched[:-1] == [
        ("symbols", "total (changed)"),
        ("symbols", "tax (added)"),
        ("callers", "show uses total"),
        ("routes", "GET /total"),
        ("tests", "top level uses total"),
    ]
    assert "recheck" in touched[-1][1]


def test_a_procedure_comes_with_its_steps_when_a_task_matches(repo):
    repo.remember("Cut a release:\n1. Bump the version\n2. Tag it", "--kind", "procedure")

    assert repo.session("a").prompt("Fix the version of the docs theme") == ""
    assert "Cut a release:\n    1. Bump the version\n    2. Tag it" in repo.session("b").prompt("Please cut a release")
