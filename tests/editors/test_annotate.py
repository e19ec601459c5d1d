import pytest

from waypost.base.errors import Refused


def places(annotated):
    return {each.memory.text: each.lines[:1] for each in annotated.memories}


def lines_broken(annotated):
    return [each.line for each in annotated.violations]


def test_the_command_shows_memories_and_violations_in_unsaved_text(repo, retries, no_eval):
    shown = repo.run("annotate", "upload.py", "--text", "-", stdin=f"eval(x)\n{repo.read('upload.py')}", status=1)
    assert "upload.py:1: critical: it adds code that matches `eval($$$)`" in shown
    assert f"upload.py:7: {retries}  [gotcha] `upload` makes 3 attempts" in shown


@pytest.mark.parametrize("path", ["../elsewhere.py", ".", "missing.py"])
def test_only_a_file_of_the_project_is_annotated(do, path):
    with pytest.raises(Refused, match=r"outside the project|not a file"):
        do("annotate", path=path)


def test_a_verdict_on_unsaved_text_is_not_kept(repo, do, retries):
    [placed] = do("annotate", path="upload.py", text=repo.read("upload.py").replace("(3)", "(5)")).memories
    assert (placed.memory.status, placed.in_doubt, placed.lines[0]) == ("recheck", True, 6)
    assert do("memory show", id=retries).status == "verified"


def test_a_bom_crlf_and_another_encoding_are_no_unsaved_change(repo, do, retries):
    text = repo.read("upload.py").replace("\n", "\r\n")
    repo.write("upload.py", f"{text}# café".encode("latin-1"))
    annotated = do("annotate", path="upload.py", text=f"\ufeff{text}# café\r\n")
    assert not annotated.unsaved
    assert places(annotated) == {"`upload` makes 3 attempts": [6]}


def test_replaced_and_refuted_memories_are_not_shown(do, retries):
    do("memory refute", id=do("remember", text="Uploads are slow", path="*.py").id)
    do("memory edit", id=retries, text="`upload` stops after 3 attempts")
    assert places(do("annotate", path="upload.py")) == {"`upload` stops after 3 attempts": [6]}


def test_the_limit_counts_only_wider_scopes_and_says_what_it_left_out(do, retries):
    for text in ("Ask before a release", "Write short commits", "Prefer plain words"):
        do("remember", text=text, path=".")
    annotated = do("annotate", path="upload.py", limit=1)
    assert (len(annotated.memories), annotated.omitted) == (2, 2)
    assert annotated.memories[0].memory.id == retries


def test_a_folders_memory_is_in_doubt_only_in_the_file_that_causes_it(repo, do):
    repo.write("api/a.py", "x = 1\n")
    repo.write("api/b.py", "y = 1\n")
    do("remember", text="The API never prints", path="api", absent="print($$$)")
    repo.write("api/b.py", "y = 1\nprint(y)\n")
    found = [do("annotate", path=f"api/{name}.py").memories[0] for name in "ab"]
    assert [(each.in_doubt, each.lines) for each in found] == [(False, []), (True, [2])]


def test_a_violation_that_was_committed_or_only_moved_is_not_new(repo, do, no_eval):
    repo.write("old.py", "eval(a)\n")
    repo.commit("Evaluate")
    assert lines_broken(do("annotate", path="old.py", text="\neval(a)\neval(b)  # eval(c)\n")) == [3]
    repo.git("mv", "old.py", "new.py")
    assert lines_broken(do("annotate", path="new.py")) == []


def test_an_ignored_file_breaks_no_guardrail(repo, do, no_eval):
    repo.write(".gitignore", "build/\n")
    assert lines_broken(do("annotate", path="build/out.py", text="eval(a)\n")) == []
    assert lines_broken(do("annotate", path="src/out.py", text="eval(a)\n")) == [1]


def test_a_commit_message_and_a_utf16_file_break_no_guardrail(repo, do, no_eval):
    repo.write("wide.py", "eval(a)\n".encode("utf-16"))
    repo.commit("Add it")
    assert lines_broken(do("annotate", path="wide.py", text="eval(a)\n")) == []
    assert lines_broken(do("annotate", path=".git/COMMIT_EDITMSG", text="Drop eval(a)\n")) == []


def test_a_protected_file_is_marked_once_it_is_changed(repo, do):
    do("remember", text="Leave the cart alone", path="cart.py", protect=True, level="ask-first")
    assert do("annotate", path="cart.py", text=repo.read("cart.py")).violations == []
    assert [each.severity for each in do("annotate", path="cart.py", text="x = 1\n").violations] == ["important"]
