"""A pattern over a whole project is looked for again only in the files that changed."""

import time

from waypost.base.project import Project
from waypost.memory.checks import on_pattern
from waypost.memory.tree import Tree


def test_an_edit_is_noticed_and_the_other_files_are_not_read(repo, monkeypatch):
    def judged():
        time.sleep(0.03)  # until the files' times can be trusted
        read.clear()
        verdict = on_pattern(Tree(Project(str(repo.root))), {"absent": "eval($$$)"}, ["src"])
        return verdict and verdict.reason

    read, text = [], Tree.text
    monkeypatch.setattr(Tree, "text", lambda tree, path: read.append(path) or text(tree, path))
    for number in range(40):
        repo.write(f"src/file{number}.py", "pass\n")
    assert (judged(), len(read)) == (None, 40)

    repo.write("src/file7.py", "eval(x)\n")
    assert (judged(), read) == ("`eval($$$)` is at src/file7.py:1", ["src/file7.py"])
    repo.write("src/file7.py", "pass\n")
    assert judged() is None
