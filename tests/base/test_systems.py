"""Where Windows and macOS differ from Linux. Each test holds on all three, unless it says otherwise."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from tests.scratch import AGENT, WAYPOST
from waypost.base import project as projects
from waypost.base import runner
from waypost.base.errors import Refused
from waypost.base.files import as_bytes, remove, write_atomically
from waypost.base.git import git
from waypost.base.programs import on_path, startable
from waypost.base.project import Project
from waypost.base.trust import trust
from waypost.guard.pretool import objection_to

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows has it")


def test_a_script_with_nothing_on_its_input_is_no_person(repo):
    options = {"cwd": repo.root, "env": repo.env | {"WAYPOST_CALLER": ""}, "stdout": subprocess.PIPE}
    done = subprocess.run([WAYPOST, "trust", "--json"], stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    assert done.returncode == 2 and b"person" in done.stdout


def test_an_error_is_utf8_in_a_pipe(repo):
    assert "日本.py does not exist" in repo.refusal("read", "日本.py")


@on_windows
def test_a_program_in_the_repository_does_not_stand_in_for_git(repo, monkeypatch):
    repo.write("git.exe", "not a program")
    assert "cart.py" in repo.run("ls")
    monkeypatch.chdir(repo.root)
    assert Path(on_path("git") or "elsewhere/git").resolve().parent != repo.root


@on_windows
def test_a_batch_file_gets_its_arguments_as_text(tmp_path, monkeypatch):
    (tmp_path / "npm.cmd").write_text(f'@"{sys.executable}" -c "import sys; print(sys.argv[1:])" %*', "utf-8")
    monkeypatch.setenv("PATH", str(tmp_path))
    words = ["zod@^3 || >=4", "a&b"]
    assert subprocess.check_output(startable(["npm", *words]), text=True).strip() == str(words)
    with pytest.raises(Refused):
        startable(["npm", "%PATH%"])


@pytest.mark.parametrize("change", [remove, lambda path: write_atomically(path, b"new")], ids=["remove", "replace"])
def test_a_file_changes_though_it_is_read_only_and_being_read(tmp_path, change):
    file = tmp_path / "note"
    file.write_bytes(b"old")
    file.chmod(0o444)
    threading.Timer(0.05, file.open("rb").close).start()
    change(str(file))
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"new"] * (change is not remove)


def test_what_git_holds_need_not_be_utf8(repo):
    repo.write("old.txt", b"caf\xe9\n")
    repo.commit("Add Latin-1")
    assert as_bytes(git(Project(str(repo.root)), "show", "HEAD:old.txt")) == b"caf\xe9\n"


def test_what_a_command_leaves_running_ends_with_it(repo):
    repo.write("beat.py", "import time\nfor _ in range(999):\n print(file=open('beats', 'a'))\n time.sleep(0.02)")
    start = "import os, subprocess, sys\nsubprocess.Popen([sys.executable, 'beat.py'])\n"
    repo.write("start.py", f"{start}while not os.path.exists('beats'): pass\nprint(sys.argv[1]); sys.exit(3)")
    project, command = Project(str(repo.root)), f'"{sys.executable}" start.py "a & b"'
    trust(project, command)
    outcome = runner.run(project, command, 30)
    assert (outcome.status, outcome.output.strip()) == (3, "a & b")
    time.sleep(0.1)
    beats = repo.read("beats")
    time.sleep(0.2)
    assert repo.read("beats") == beats


@pytest.mark.parametrize(
    "command", ["git.exe commit -n", "Git commit -n", r'"C:\Tools\Waypost.EXE" trust', r'rm ".git\hooks\pre-commit"']
)
def test_the_guard_knows_other_spellings(repo, command):
    is_a_plain_name = command.startswith("rm") and os.name != "nt"
    assert bool(objection_to(Project(str(repo.root)), str(repo.root), command, [])) != is_a_plain_name


@on_windows
def test_the_guard_reads_a_path_of_git_bash(repo):
    drive, _, rest = repo.root.as_posix().partition(":")
    command = f'rm "/{drive.lower()}{rest}/.waypost/config.toml"'
    assert "may not change" in objection_to(Project(str(repo.root)), str(repo.root), command, []).reason


@on_windows
@pytest.mark.parametrize("name", ["a?.py", ".mcp.json.", "cart.py:stream"])
def test_an_edit_takes_no_name_that_windows_reads_as_another(repo, name):
    assert "on Windows" in repo.refusal("mv", "test_cart.py", name, env=AGENT)


def test_nothing_is_made_that_windows_could_not_check_out(repo):
    assert "Choose another" in repo.refusal("page", "aux", "--append", "The second server.")
    assert not repo.git("status", "--porcelain")


def test_the_portable_tests_exist():
    root = Path(__file__).parents[2]
    for file, _, name in (line.partition("::") for line in (root / "tests/portable.txt").read_text("utf-8").split()):
        assert f"def {name}" in (root / file).read_text("utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="there `realpath` gives the disk's spelling")
def test_on_macos_a_path_is_spelt_as_git_spells_it(repo, monkeypatch):
    repo.write("Src/cafe\u0301.py", "")
    if sys.platform != "darwin":  # a disk that finds any spelling
        monkeypatch.setattr(projects, "_IS_MACOS", True)
        monkeypatch.setattr(os.path, "lexists", lambda path: "new" not in path)
    project = Project.find(str(repo.root.with_name("MY SHOP")))
    assert project.root == str(repo.root)
    assert project.relative("../My Shop/SRC/CAF\u00c9.py") == "Src/caf\u00e9.py"
    assert project.relative("src/new.py") == "Src/new.py"
