import os

import pytest

from tests.importing.stores import TOKEN, imported, kept

WIP = """\
# Work In Progress
started: 2025-03-01 10:00
task: Add tax to totals

## Plan
1. [x] Find the rate
2. [ ] Apply it

## Files modified
- `cart.py` (half done)

## Current state
Rounding is undecided.
"""
MISTAKES = """\
# Mistakes

## 1. Floats in totals
- when: 2025-02-01
- file: cart.py
- rule: keep cents as integers

## 2. Auto-captured: edits on cart.py
- rule: TODO
- auto_captured: true
"""


@pytest.mark.parametrize("folder", [".lex", ".dmag"])
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_pages_work_and_sessions_come_over(repo, folder, saved):
    repo.write(f"{folder}/wip.md", saved(WIP))
    repo.write(f"{folder}/pages/Mistakes.md", saved(MISTAKES))
    repo.write(f"{folder}/sessions/2020-01-02.md", saved("# Coupons\n" + "More was said. " * 600 + "Zanzibar won."))
    before = repo.tree()
    repo.run("import")
    brief = repo.json("resume")
    assert all(each in brief["text"] for each in ("Add tax to totals", "1 of 2 done", "Rounding is undecided"))
    assert brief["task"]["edited"] == ["cart.py"]
    assert repo.read(".waypost/pages/mistakes.md") == MISTAKES
    [proposal] = repo.json("review", "list")["results"]
    assert (proposal["text"], proposal["paths"]) == ("Floats in totals. Rule: keep cents as integers.", ["cart.py"])
    assert len(repo.json("journal", "search", "zanzibar")["results"]) == 1
    assert repo.tree() == before


def test_what_was_finished_or_deleted_stays_so(repo):
    repo.write(".lex/wip.md", WIP)
    repo.write(".lex/pages/design.md", "Buttons are square.\n")
    repo.run("import")
    repo.run("done", "Tax is in")
    (repo.root / ".waypost/pages/design.md").unlink()
    repo.write(".lex/pages/run.md", "Use make.\n")
    assert "Imported 1 page; 2 here already." in repo.run("import")
    assert "Apply it" not in repo.run("resume")
    assert not (repo.root / ".waypost/pages/design.md").exists()


def test_work_under_way_stays_what_continue_means(repo):
    repo.run("checkpoint", "Fix the login")
    repo.write(".lex/wip.md", WIP)
    repo.run("import")
    assert repo.json("resume")["task"]["goal"] == "Fix the login"


def test_a_page_replaces_none_and_a_renamed_store_adds_nothing(repo):
    repo.write(".waypost/pages/rules.md", "Ours.\n")
    for folder in (".dmag", ".lex"):
        repo.write(f"{folder}/pages/run.md", "Use make.\n")
        repo.write(f"{folder}/wip.md", WIP)
    repo.write(".lex/pages/rules.md", f"Theirs, with {TOKEN}\n")
    found = imported(repo)
    assert found[".lex/pages/run.md"]["action"] == found[".lex/wip.md"]["action"] == "unchanged"
    assert repo.read(".waypost/pages/rules.md") == "Ours.\n"
    assert "Theirs" in repo.run("page", "lex-rules")
    assert TOKEN not in str(kept(repo))


def test_two_stores_that_disagree_about_a_task_say_so(repo):
    repo.write(".dmag/wip.md", WIP)
    repo.write(".lex/wip.md", WIP.replace("[ ]", "[x]"))
    assert "differs from .dmag/wip.md" in repo.run("import")
    assert imported(repo)[".dmag/wip.md"]["notes"] == []


def test_the_status_gives_the_task_when_no_work_is_under_way(repo):
    repo.write(".lex/STATUS.md", "# Status\nproject: PROJECT_NAME\nnext: Ship coupons\n\n## Limits\n- No new tables\n")
    repo.run("import")
    assert repo.json("resume")["task"]["goal"] == "Ship coupons"
    assert "No new tables" in repo.run("page", "status")
    assert "PROJECT_NAME" not in repo.run("page", "status")


def test_every_file_is_accounted_for(repo, tmp_path):
    (tmp_path / "private.md").write_text("Not the project's.\n")
    repo.write(".lex/pages/good.md", "Kept.\n")
    repo.write(".lex/pages/blank.md", "# Run\n- Database:\n```\n(commands)\n```\n")
    repo.write(".lex/pages/latin.md", "café".encode("latin-1"))
    repo.write(".lex/pages/merge.md", "<<<<<<< ours\na\n")
    repo.write(".lex/pages/plan.png", b"\x89")
    repo.write(".lex/trash/a/b.py", "")
    (repo.root / ".lex/pages/linked.md").symlink_to(tmp_path / "private.md")
    (repo.root / ".lex/sessions").symlink_to(tmp_path)
    os.mkfifo(repo.root / ".lex/wip.md")
    found = imported(repo, status=1)
    assert {source.removeprefix(".lex/"): each["action"] for source, each in found.items()} == {
        "pages/good.md": "imported",
        **dict.fromkeys(("pages/blank.md", "pages/plan.png", "trash"), "left"),
        **dict.fromkeys(("pages/latin.md", "pages/merge.md", "pages/linked.md", "sessions", "wip.md"), "failed"),
    }
    assert "outside the project" in found[".lex/pages/linked.md"]["notes"][0]


def test_sources_are_chosen_by_name_or_folder(repo):
    assert "Nothing to import" in repo.run("import")
    repo.write(".lex/pages/run.md", "Use make.\n")
    repo.write(".dmx/techContext.md", "Python.\n")
    assert "Did you mean 'dmx'" in repo.refusal("import", "dmxx")
    assert "no .aidimag/" in repo.refusal("import", "AI Dimag")
    assert list(imported(repo, "./.lex/")) == [".lex/pages/run.md"]


def test_init_points_to_import_and_a_terminal_asks_first(plain_repo):
    plain_repo.write(".dmag/pages/run.md", "Use make.\n")
    assert "`waypost import` brings in what is stored in .dmag/" in plain_repo.run("init", "--bare")
    assert "Nothing was changed" in plain_repo.at_terminal("import", typed="n\n")
    assert not (plain_repo.root / ".waypost/pages").exists()
