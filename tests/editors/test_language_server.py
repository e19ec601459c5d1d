import os
import subprocess

import pytest
from lsprotocol import types

from tests.editors.editor import Editor
from tests.scratch import WAYPOST, Repo

COMMENT = ((4, 0), (5, 0))


@pytest.fixture(scope="module")
def shared_editor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("editor")
    first = Repo.create(folder / "first", folder / "home")
    editor = Editor(first.env, [first.root], options={"asksForText": True})
    yield editor
    editor.close()


@pytest.fixture
def editor(shared_editor, repo):
    """One server for all, with each test's repository as another workspace folder."""
    shared_editor.messages.clear()
    shared_editor.change_folders(added=[repo.root])
    yield shared_editor
    shared_editor.change_folders(removed=[repo.root])
    assert not repo.faults()


def test_memories_stand_on_their_lines_and_follow_typing(repo, do, retries, editor):
    do("remember", text="Keep [modules](command:x) <b>small</b>", path="*.py")
    buffer = editor.open(repo.root / "upload.py")
    assert {line: lens.title for line, lens in buffer.lenses().items()} == {
        0: "This file · convention: Keep [modules](command:x) <b>small</b>",
        5: "gotcha: `upload` makes 3 attempts",
    }
    assert buffer.hover(5) == f"**Gotcha** · verified · {retries}\n\n`upload` makes 3 attempts"
    assert r"Keep \[modules\](command:x) \<b\>small\</b\>" in buffer.hover(0)
    assert buffer.hover(1) == ""
    buffer.replace("import time\n", "import os\n\f\nimport time  # \u2028\n")
    assert list(buffer.lenses()) == [0, 7]


def test_a_lens_opens_the_memory_that_the_user_picks(repo, do, editor):
    files = [do("remember", text=text, path=".").file for text in ("Ask before a release", "Write short commits")]
    lens = editor.open(repo.root / "cart.py").lenses()[0]
    assert lens.title.endswith("(+1 more)")
    editor.execute(lens)
    [picked] = [each for each in files if lens.arguments[-1] in each]
    editor.until(lambda: editor.shown == [(repo.root / picked).as_uri()])


def test_an_edit_puts_a_memory_in_doubt_until_it_is_saved_and_confirmed(repo, do, retries, editor):
    buffer = editor.open(repo.root / "upload.py")
    buffer.replace("range(3)", "range(5)")
    [doubt] = buffer.problems(1)
    assert (doubt.range.start.line, doubt.severity, doubt.code) == (5, types.DiagnosticSeverity.Warning, retries)
    assert "```diff\n- for attempt in range(3):\n+ for attempt in range(5):\n```" in buffer.hover(5)
    [confirm] = buffer.actions((5, 0), (5, 0))
    assert "save upload.py first" in editor.execute(confirm)
    repo.write("upload.py", buffer.text)
    assert editor.execute(confirm) == f"Waypost: Confirmed {retries}. It rests on upload."
    buffer.problems(0)
    assert do("memory show", id=retries).status == "verified"


def test_a_violation_is_marked_in_utf16_columns_until_it_is_committed(repo, no_eval, editor):
    buffer = editor.open(repo.write("calc.py", "def run(text):\r\n    return text\r\n"))
    buffer.replace("return text", 'return eval("😀" + text)')
    [error] = buffer.problems(1)
    assert (error.severity, error.code) == (types.DiagnosticSeverity.Error, no_eval)
    assert error.range == types.Range(types.Position(1, 4), types.Position(1, 28))
    repo.write("calc.py", buffer.text)
    repo.commit("Evaluate all the same")
    buffer.problems(0)


def test_closing_a_file_clears_its_diagnostics(repo, no_eval, editor):
    buffer = editor.open(repo.write("calc.py", "eval(a)\n"))
    buffer.problems(1)
    buffer.close()
    buffer.problems(0)


def test_a_memory_follows_its_code_to_another_file(repo, retries, editor):
    repo.write("storage.py", f"LIMIT = 1\n{repo.read('upload.py')}")
    repo.write("upload.py", "from storage import upload\n")
    storage = editor.open(repo.root / "storage.py")
    assert list(editor.until(storage.lenses)) == [6]
    assert editor.open(repo.root / "upload.py").lenses() == {}


def test_a_selected_comment_is_remembered_and_code_gets_a_draft(repo, do, retries, editor):
    buffer = editor.open(repo.root / "upload.py")
    [remember] = buffer.actions(*COMMENT)
    assert "Waypost: Remembered" in editor.execute(remember)
    kept = do("memory list", kind="convention").results
    assert [(each.text, each.paths) for each in kept] == [("The storage API drops every tenth request.", ["upload.py"])]
    assert buffer.actions((8, 8), (8, 21))[0].arguments[1] == "`upload` "
    buffer.replace("The storage", "😀😀 The storage")
    assert buffer.actions((4, 11), (4, 26))[0].arguments[1] == "The storage API"


def test_changed_memory_files_show_without_a_word_from_the_editor(repo, editor):
    buffer = editor.open(repo.root / "cart.py")
    assert buffer.lenses() == {}
    editor.until(lambda: editor.changes and str(repo.root) in editor.changes[-1])
    editor.lens_refreshes.clear()
    repo.write(".waypost/memory/gotcha/cents.md", "---\npaths: [cart.py]\n---\nPrices are in cents\n")
    assert editor.until(buffer.lenses)[0].title == "This file · gotcha: Prices are in cents"
    editor.until(lambda: editor.lens_refreshes)
    repo.replace(".waypost/memory/gotcha/cents.md", "cents", "pence")
    editor.until(lambda: "pence" in buffer.hover(0))


def test_broken_settings_are_named_once(repo, editor):
    repo.write(".waypost/config.toml", "colour = 1\n")
    buffer = editor.open(repo.root / "cart.py")
    for old, new in (("sum", "max"), ("max", "min")):
        buffer.replace(old, new)
        assert buffer.lenses() == {}
    assert ["colour" in each for each in editor.messages] == [True]
    assert "colour" in editor.execute(types.Command("", "waypost.remember", arguments=[buffer.uri, "A claim"]))


def test_files_outside_the_workspace_or_outside_waypost_are_left_alone(repo, retries, editor, tmp_path):
    plain = Repo.create(tmp_path / "plain", repo.home)
    editor.change_folders(added=[plain.root], removed=[repo.root])
    assert editor.open(repo.root / "upload.py").lenses() == {}
    assert editor.open(plain.root / "cart.py").actions((0, 0), (1, 0)) == []
    assert not (plain.root / ".waypost").exists()


def test_the_server_reads_on_while_a_page_is_being_made(repo, retries, editor):
    gate = repo.root / ".git/gate"
    os.mkfifo(gate)
    repo.git("config", "core.fsmonitor", "cat .git/gate; false")  # git waits there, as it would on a slow disk
    slow = editor.open(repo.root / "upload.py")
    with gate.open("w"):
        for count in range(3, 200):
            slow.replace(f"range({count})", f"range({count + 1})")
        editor.open(repo.write("other.py", "")).close()
        editor.until(lambda: (repo.root / "other.py").as_uri() in editor.diagnostics)
        assert slow.uri not in editor.diagnostics
        gate.unlink()
    assert "range(200)" in slow.hover(5)


@pytest.mark.parametrize(("env", "author"), [({"CLAUDECODE": "1"}, "claude"), ({"WAYPOST_CALLER": ""}, "editor")])
def test_an_agent_or_an_unknown_program_only_proposes(repo, do, retries, env, author):
    repo.replace("upload.py", "range(3)", "range(5)")
    editor = Editor(repo.env | env, [repo.root], capabilities=types.ClientCapabilities())
    buffer = editor.open(repo.root / "upload.py")
    assert buffer.hover(5).startswith(f"{retries}  [gotcha, recheck")
    for action in buffer.actions(*COMMENT) + buffer.actions((5, 0), (6, 0)):
        assert "Proposed" in editor.execute(action)
    editor.close()
    assert {(each.action, each.author) for each in do("review list").results} == {("add", author), ("confirm", author)}
    assert [each.status for each in do("memory list").results] == ["recheck"]


def test_it_ends_with_its_editor_and_does_not_wait_at_a_terminal(repo):
    assert subprocess.run([WAYPOST, "lsp", "--stdio"], input=b"", env=repo.env, timeout=60).returncode == 0
    assert "an editor starts this command" in repo.at_terminal("lsp")
