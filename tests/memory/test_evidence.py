"""Patterns, commands and the other evidence; trust; confidence; and git's hooks."""

import subprocess
import sys
import time

import pytest

from tests.scratch import AGENT, WAYPOST, Repo
from waypost.base.clock import DAY, stamp


def by_hand(repo, name, fields):
    repo.write(f".waypost/memory/convention/{name}.md", f"---\n{fields}\n---\nThe shop is {name}\n")
    return name


def is_running(pid_file):
    try:
        return ") Z" not in open(f"/proc/{pid_file.read_text().strip()}/stat", encoding="utf-8").read()
    except OSError:
        return False


def test_a_pattern_matches_syntax_and_a_missing_target_never_passes(repo):
    repo.write("api/views.py", "# eval(x) is banned\nnote = 'eval(y)'\n")
    key = repo.remember("The API never evaluates input", "--path", "api", "--absent", "eval($$$)")
    assert repo.status_of(key) == "verified"

    repo.write("api/new.js", "eval(\n  request.q)\n")
    assert repo.json("memory", "show", key)["reason"] == "`eval($$$)` is at api/new.js:1"
    (repo.root / "api/new.js").unlink()
    assert repo.status_of(key) == "verified"
    (repo.root / "api").rename(repo.root / "web")
    assert repo.status_of(key) == "stale"


def test_a_pattern_that_must_be_present_is_not_found_in_a_comment(repo):
    key = repo.remember("Totals are sums", "--path", "*.py", "--present", "sum(prices)")
    assert repo.status_of(key) == "verified"

    repo.write("cart.py", "# was sum(prices)\n")

    assert repo.status_of(key) == "stale"
    assert "do not pair up" in repo.refusal("remember", "x", "--absent", "eval($$$")


def test_a_check_runs_once_until_a_file_changes_and_never_on_a_read(repo):
    runs = repo.home / "runs"
    check = 'echo >> "$HOME/runs"; grep -q sum cart.py'
    keys = [repo.remember(text, "--check", check) for text in ("Totals are sums", "Carts add up")]
    runs.write_text("")
    repo.write("cart.py", "total = max\n")
    time.sleep(0.05)

    repo.run("recall", "totals")
    assert runs.read_text() == ""
    for _ in range(2):
        assert [each["status"] for each in repo.json("verify", status=1)["results"]] == ["stale"] * len(keys)
    assert runs.read_text() == "\n"


def test_a_command_from_elsewhere_runs_through_no_door_until_it_is_trusted(repo):
    by_hand(repo, "pulled", "evidence:\n- check: touch ran")
    proposal = repo.json("remember", "It builds", "--check", "touch ran", env=AGENT)["id"]
    repo.run("review", "approve", proposal)
    repo.run("memory", "confirm", "pulled")
    repo.run("memory", "edit", "pulled", "The shop is open")

    assert "is not trusted" in repo.run("verify", "--deep", "--force")
    assert "only a person" in repo.refusal("trust", env=AGENT)
    assert "touch ran" in repo.run("trust", "--dry-run")
    assert not (repo.root / "ran").exists()

    repo.run("trust", "--yes")
    assert {each["status"] for each in repo.json("verify")["results"]} == {"verified"}
    by_hand(repo, "later", "evidence:\n- check: touch ran also")
    repo.run("verify")
    assert not (repo.root / "also").exists()


def test_a_check_that_hangs_is_unverified_and_leaves_nothing_running(repo):
    repo.run("config", "verify.timeout_seconds", "1")

    kept = repo.json("remember", "It ends", "--check", "sleep 60 & echo $! > pid; wait")

    assert (kept["status"], kept["reason"][-13:]) == ("unverified", "took over 1 s")
    assert not is_running(repo.root / "pid")
    assert repo.json("remember", "It runs", "--check", "no-such-program")["status"] == "unverified"
    assert repo.json("remember", "No eval", "--check", "! grep -r eval gone/")["status"] == "stale"


def test_a_check_dies_with_waypost(repo):
    command = [WAYPOST, "remember", "It ends", "--check", "sleep 60 & echo $! > p; mv p pid; wait"]
    with subprocess.Popen(command, cwd=repo.root, env=repo.env) as process:
        while not (repo.root / "pid").exists():
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()

    deadline = time.monotonic() + 10
    while is_running(repo.root / "pid"):
        assert time.monotonic() < deadline


def test_tests_and_expected_output_wait_for_a_deep_verify(repo):
    failing = repo.remember("Tax works", "--test", "echo FAIL: no tax; exit 3")
    printing = repo.remember("It is a function", "--command", "head -1 cart.py", "--expect", "def total")
    assert {each["status"] for each in repo.json("verify")["results"]} == {"unverified"}

    assert "FAIL: no tax" in repo.run("verify", "--deep", status=1)

    assert (repo.status_of(failing), repo.status_of(printing)) == ("stale", "verified")


def test_a_commit_holds_until_it_is_reverted(repo):
    repo.write("tax.py", "")
    repo.commit("Add tax")
    key = repo.remember("We charge tax", "--commit", "HEAD", "--ticket", "https://example.com/T-1")
    assert repo.status_of(key) == "verified"

    repo.git("revert", "--no-edit", "HEAD")

    assert "was reverted" in repo.run("verify", status=1)
    assert "not a commit" in repo.refusal("remember", "x", "--commit", "nowhere")


def test_confidence_halves_with_time_and_not_with_reading(repo):
    def confidence(name, days, more=""):
        by_hand(repo, name, f"created: {stamp(time.time() - days * DAY)}\n{more}")
        repo.run("verify")
        return repo.json("memory", "show", name)["confidence"]

    assert [confidence("plain", days) for days in (0, 45, 45)] == [0.7, 0.35, 0.35]
    assert confidence("attested", 14, "evidence: [{attested: Ada}]") == 0.47
    assert confidence("pinned", 450, "Pinned: Yes") == 0.7
    assert confidence("checked", 450, "evidence: [{present: sum}]") == 0.95
    repo.run("memory", "confirm", "plain")
    assert repo.json("memory", "show", "plain")["confidence"] == 0.7
    assert "only a person" in repo.refusal("remember", "x", "--attest", env=AGENT)


@pytest.mark.parametrize("date", ["2026-03-04", "2026/3/4", "4 March 2026", "Mar 4, 2026", "2026-03-04 00:00"])
def test_a_date_is_read_in_any_spelling_that_has_one_reading(repo, date):
    assert repo.json("memory", "show", by_hand(repo, "dated", f"created: {date}"))["created"] == "2026-03-04T00:00:00Z"


@pytest.mark.parametrize(
    "fields", ["created: 03/04/2026", "evidence: [{chek: ls}]", "anchors: [{says: 1}]", "anchors: x"]
)
def test_a_field_that_cannot_be_read_is_named(repo, fields):
    by_hand(repo, "odd", fields)

    assert "odd.md" in repo.json("verify")["warnings"][0]


def test_a_stale_memory_gets_one_proposal_until_it_heals(repo):
    key = repo.remember("Carts are small", "--path", "cart.py")
    (repo.root / "cart.py").unlink()
    for _ in range(2):
        repo.run("verify", status=1)
    assert [(each["action"], each["note"]) for each in repo.json("review", "list")["results"]] == [
        ("refute", "cart.py is gone")
    ]
    assert repo.json("review", "approve", "--all", "--min-score", 0.7)["results"] == []

    repo.git("checkout", "cart.py")
    repo.run("verify")

    assert repo.json("review", "list")["results"] == []
    assert repo.status_of(key) == "unverified"


@pytest.mark.parametrize(
    ("folder", "hook"),
    [
        (".git/hooks", "#!/bin/sh\ntouch ran\nexit 0\n"),
        (".git/hooks", "#!/usr/bin/env perl\nopen(F, '>ran');\n"),
        ("tools/hooks", "#!/bin/bash\nexec touch ran"),
    ],
)
def test_git_verifies_after_a_checkout_beside_the_hook_that_was_there(repo, folder, hook):
    repo.git("config", "core.hooksPath", folder)
    repo.write(f"{folder}/post-checkout", hook).chmod(0o755)
    for _ in range(2):
        repo.run("init", "--agent", "claude")
    repo.remember("Carts are small", "--path", "cart.py")
    (repo.root / "cart.py").unlink()

    done = subprocess.run(["git", "checkout", "-b", "x"], cwd=repo.root, env=repo.env, capture_output=True, text=True)

    assert (done.returncode, done.stderr.count("1 stale")) == (0, 1)
    assert (repo.root / "ran").exists()
    repo.run("uninstall", "--yes")
    assert repo.read(f"{folder}/post-checkout") == hook
    assert [each.name for each in (repo.root / folder).iterdir() if each.suffix != ".sample"] == ["post-checkout"]


def test_husky_and_shared_hook_folders_are_respected(repo):
    repo.write(".husky/_/post-merge", "#!/bin/sh\n")
    repo.write(".husky/post-merge", "npm install\n")
    repo.git("config", "core.hooksPath", ".husky/_")
    repo.run("init", "--agent", "claude")
    assert repo.read(".husky/post-merge").endswith("# waypost:end\nnpm install\n")

    repo.git("config", "core.hooksPath", repo.home / "hooks")
    assert "outside the project" in repo.run("init", "--agent", "claude")
    assert not (repo.home / "hooks").exists()


def test_branches_that_add_edit_and_verify_merge_cleanly(repo, tmp_path):
    shared = repo.remember("The total is a sum of prices", "--path", "cart.py")
    repo.commit("Remember")
    repo.git("worktree", "add", "-b", "other", tmp_path / "other")
    for side in (repo, Repo(tmp_path / "other", repo.home)):
        side.remember(f"The total is in {side.root.name}", "--path", "cart.py")
        side.run("memory", "edit", shared, f"The total is a sum, says {side.root.name}")
        side.run("verify")
        side.commit("More")

    repo.git("merge", "other")

    assert len(repo.json("verify")["results"]) == 4


@pytest.mark.parametrize("check", ["! no-such-program eval .", "no-such-program | grep -q sum"])
def test_a_check_with_a_missing_program_neither_passes_nor_fails(repo, check):
    kept = repo.json("remember", "Nothing is evaluated", "--check", check)

    assert kept["status"] == "unverified"
    assert kept["reason"].endswith("could not start no-such-program")


def test_a_check_with_no_path_stops_vouching_after_any_edit(repo):
    key = repo.remember("Totals are sums", "--check", "grep -q sum cart.py")
    assert repo.status_of(key) == "verified"

    repo.replace("cart.py", "sum", "max")

    assert repo.status_of(key) == "unverified"


def test_an_ignored_path_is_not_gone_from_a_clone_that_never_had_it(repo, tmp_path):
    repo.write(".gitignore", ".env\nbuild/\n")
    for path in (".env", "build/app.js"):
        repo.write(path, "")
    repo.remember("Ask Ada for a copy", "--path", ".env")
    repo.remember("It is made by the release job", "--path", "build")
    repo.run("context")
    repo.commit("Remember")
    repo.git("clone", repo.root, tmp_path / "clone")
    clone = Repo(tmp_path / "clone", repo.home)

    assert [each["status"] for each in clone.json("verify")["results"]] == ["unverified"] * 2
    clone.run("context", "--check")


def test_output_is_kept_when_a_daemon_holds_the_pipe(repo):
    daemon = f'{sys.executable} -c \'import subprocess as s; s.Popen(["sleep", "3"], start_new_session=True)\''
    key = repo.remember("It builds", "--command", f"{daemon}; echo built", "--expect", "built")

    repo.run("verify", "--deep")

    assert repo.status_of(key) == "verified"


def test_verify_answers_where_no_proposal_can_be_written(repo):
    repo.remember("Carts are small", "--path", "cart.py")
    (repo.root / "cart.py").unlink()
    for blocked in (".git/waypost/proposals", ".waypost/spool"):
        repo.write(blocked, "")

    assert "cart.py is gone" in repo.run("verify", status=1)


def test_an_edit_that_breaks_a_guardrail_is_not_told_that_the_rule_is_out_of_date(repo):
    repo.remember("Never evaluate input", "--level", "never", "--path", "cart.py", "--absent", "eval($$$)")

    told = repo.session("a").edit("cart.py", "eval(text)\n")

    assert "[guardrail never, in force, and broken: `eval($$$)` is at cart.py:1] Never evaluate input" in told


def test_a_misspelt_key_and_a_copied_id_are_named(repo):
    by_hand(repo, "typo", "pinnned: true")
    for name in ("one", "other"):
        by_hand(repo, name, "id: same")

    misspelt, copied = repo.json("verify")["warnings"]

    assert "Did you mean 'pinned'" in misspelt
    assert "have the same id" in copied


def test_damage_deep_in_the_cache_is_mended_at_once(repo):
    repo.run("remember", "--from", "-", stdin="\n".join(f'{{"text": "Fact {n} {"x" * 900}"}}' for n in range(900)))
    repo.run("verify")
    with next((repo.root / ".waypost/cache").rglob("memory-*.db")).open("r+b") as cache:
        cache.seek(cache.seek(0, 2) // 4 // 4096 * 4096)
        cache.write(b"\xff" * 4096 * 40)

    assert len(repo.json("verify")["results"]) == 900


def test_a_linked_hook_is_left_and_pre_commit_s_is_joined_where_it_survives(repo):
    repo.write("run-hooks", "#!/bin/sh\n").chmod(0o755)
    (repo.root / ".git/hooks/post-merge").symlink_to("../../run-hooks")
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\n# File generated by pre-commit\n").chmod(0o755)

    assert "it is a link" in repo.run("init", "--agent", "claude")

    assert repo.read("run-hooks") == "#!/bin/sh\n"
    assert "waypost check" in repo.read(".git/hooks/pre-commit.legacy")
