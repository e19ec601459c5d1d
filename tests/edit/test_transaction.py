"""All or nothing: under a kill, a failing write, and other callers."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from waypost.base.caller import Caller
from waypost.operations.spec import Call
from waypost.operations.table import load

# The real program, stopped just before its nth change to a file.
STOPPED = """
import os, signal, sys
from waypost.cli.main import run_command

left, how = int(sys.argv[1]), sys.argv[2]

def count(event, arguments):
    global left
    if event in ("os.rename", "os.remove", "os.chmod", "os.rmdir") and (left := left - 1) == 0:
        if how == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        raise OSError(28, "No space left on device")

sys.addaudithook(count)
sys.exit(run_command(sys.argv[3:]))
"""


def stopped(repo, moment, how, *command):
    program = [sys.executable, "-c", STOPPED, str(moment), how, *command]
    return subprocess.run(program, cwd=repo.root, env=repo.env, capture_output=True).returncode


@pytest.mark.parametrize("how", ["kill", "fail"])
@pytest.mark.parametrize("command", [("mv", "lib", "src/lib"), ("patch", "lib/a|after|a|x\nlib/b|after|b|x")])
def test_an_edit_stopped_at_any_moment_is_taken_back(repo, command, how):
    repo.write("lib/a", "a\n")
    repo.write("lib/b", "b\n")
    repo.run(*command, "--preview")  # so that caches are made before the counting starts
    before = repo.tree()
    moment = 1 if how == "kill" else 2  # a history that cannot be written goes to the spool instead

    while status := stopped(repo, moment, how, *command):
        assert status == (-signal.SIGKILL if how == "kill" else 2), repo.faults()
        if how == "kill":
            repo.run("undo", "--list")
        assert repo.tree() == before
        moment += 1

    assert moment > 6
    repo.run("undo")
    assert repo.tree() == before


def test_undo_after_a_kill_takes_back_only_that_edit_and_keeps_later_work(repo):
    repo.write("a", "a\n")
    repo.write("b", "b\n")
    repo.run("rm", "cart.py")
    stopped(repo, 8, "kill", "patch", "a|after|a|x\nb|after|b|x")
    assert repo.read("b") == "b\nx\n"
    repo.write("a", "mine\n")

    assert "was cut short" in repo.run("undo")

    assert (repo.read("a"), repo.read("b"), "cart.py" in repo.tree()) == ("mine\n", "b\n", False)


def test_an_edit_recorded_while_git_was_read_only_is_undone_later(repo):
    before = repo.tree()

    repo.run("rm", "cart.py", "--preview")
    assert stopped(repo, 1, "fail", "rm", "cart.py") == 0
    assert (repo.root / ".waypost/spool/edits/main/1").exists()
    repo.run("undo")

    assert repo.tree() == before


def test_callers_at_once_lose_no_edit(repo):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: repo.run("patch", f"cart.py|after|sum(prices)|# {number}"), range(8)))

    assert sorted(repo.read("cart.py").splitlines()[2:]) == [f"# {number}" for number in range(8)]


def test_history_and_snapshots_are_bounded(repo):
    call = Call(Caller(True, "person"), str(repo.root))
    repo.write("n", "0\n")

    for number in range(205):
        load("patch").run(call, {"file": f"n|replace|{number}|{number + 1}"})
    for number in range(21):
        saved = load("snapshot save").run(call, {"name": f"s{number}"})

    assert len(repo.json("undo", "--list", "--limit", 999)["results"]) == 200
    assert (saved.dropped, len(repo.json("snapshot", "list")["results"])) == (["s0"], 20)
