"""Moving, removing, undoing and snapshots."""

import json
import os
import shutil

from tests.scratch import CART, Repo


def test_a_removed_folder_comes_back_whole(repo):
    repo.write("pkg/__init__.py", "")
    repo.write("pkg/run.sh", b"\0\xff").chmod(0o755)
    repo.write("pkg/.env", "KEY=hunter2\n")
    (repo.root / "pkg/empty").mkdir()
    (repo.root / "pkg/link").symlink_to("../cart.py")
    before = repo.tree()

    assert "hunter2" not in repo.run("rm", "pkg", "--json")
    assert not (repo.root / "pkg").exists()
    assert "hunter2" not in repo.run("undo", "--json")

    assert repo.tree() == before
    assert os.access(repo.root / "pkg/run.sh", os.X_OK)
    assert (repo.root / "pkg/empty").is_dir()
    assert os.readlink(repo.root / "pkg/link") == "../cart.py"


def test_a_link_is_removed_and_not_what_it_points_to(repo):
    (repo.root / "link.py").symlink_to("cart.py")

    repo.run("rm", "link.py")

    assert (os.path.lexists(repo.root / "link.py"), repo.read("cart.py")) == (False, CART)


def test_a_move_makes_its_folders_and_undo_takes_them_away(repo):
    assert "moved cart.py -> a/b/cart.py" in repo.run("mv", "cart.py", "a/b/")
    repo.run("mv", "cart.py", "basket.py", cwd="a/b")
    assert repo.read("a/b/basket.py") == CART

    repo.run("undo")
    repo.run("undo")

    assert repo.git("status", "--porcelain") == ""
    assert not (repo.root / "a").exists()


def test_moves_and_removals_that_would_lose_or_expose_something_are_refused(repo, tmp_path):
    repo.write(".env", "KEY=1\n")
    repo.write("lib/a.py", "")
    repo.write(".gitignore", "private/\n")
    repo.write("private/notes.txt", "")
    repo.git("init", "vendor/inner")
    (repo.root / "out").symlink_to(tmp_path)
    before = repo.tree()

    for destination in ("test_cart.py", "../x.py", "out/x.py", "out", ".git/hooks/x", ".mcp.json", "test_cart.py/x"):
        repo.refusal("mv", "cart.py", destination)
    assert "into itself" in repo.refusal("mv", "lib", "lib/inner")
    assert "secrets" in repo.refusal("mv", ".env", "notes.txt")
    assert "ignored" in repo.refusal("mv", "private", "public")
    for path in (".", "", "..", ".git", ".waypost", "vendor", "missing.py"):
        repo.refusal("rm", "cart.py", path)

    assert repo.tree() == before


def test_undo_refuses_to_destroy_later_work(repo):
    repo.run("patch", "cart.py|replace|sum|max")
    repo.run("rm", "test_cart.py")
    repo.write("test_cart.py", "mine\n")
    repo.replace("cart.py", "max", "min")
    before = repo.tree()

    assert "test_cart.py changed after edit 2" in repo.refusal("undo")
    assert "cart.py changed after edit 1" in repo.refusal("undo", 1)
    assert repo.tree() == before


def test_undo_does_not_write_through_a_folder_that_became_a_link(repo, tmp_path):
    repo.write("lib/a.py", "a\n")
    repo.run("rm", "lib/a.py")
    (repo.root / "lib").rmdir()
    (repo.root / "lib").symlink_to(tmp_path)

    assert "is a link" in repo.refusal("undo")
    assert not (tmp_path / "a.py").exists()


def test_any_edit_can_be_undone_by_number_and_so_can_an_undo(repo):
    repo.run("rm", "test_cart.py")
    repo.run("patch", "cart.py|replace|sum|max")

    repo.run("undo", 1)
    assert sorted(repo.tree()) == ["cart.py", "test_cart.py"]
    repo.run("undo", 3)
    assert sorted(repo.tree()) == ["cart.py"]
    assert [each["undone"] for each in repo.json("undo", "--list")["results"]] == [False, True, False, False]


def test_each_worktree_has_its_own_history_which_outlives_a_clean(repo, tmp_path):
    repo.git("worktree", "add", str(tmp_path / "other"))
    repo.run("rm", "cart.py")
    repo.git("clean", "-fdx")

    assert "no edit" in Repo(tmp_path / "other", repo.home).refusal("undo")
    repo.run("undo")
    assert repo.read("cart.py") == CART


def test_edits_work_outside_git(repo):
    shutil.rmtree(repo.root / ".git")

    repo.run("snapshot", "save")
    repo.run("patch", "cart.py|replace|sum|max")
    repo.run("snapshot", "restore")

    assert repo.read("cart.py") == CART


def test_a_newer_history_is_refused_and_left_alone(repo):
    pack = repo.write(".git/waypost/edits/main/1", json.dumps({"format": 2}) + "\n")

    assert "newer Waypost" in repo.refusal("rm", "cart.py")
    assert (json.loads(pack.read_text()), repo.read("cart.py")) == ({"format": 2}, CART)


def test_restore_takes_back_edits_and_leaves_new_files(repo):
    before = repo.tree()
    repo.run("snapshot", "save", "start")
    repo.run("rename", "total", "gross")
    repo.run("mv", "cart.py", "shop/cart.py")
    (repo.root / "test_cart.py").unlink()
    repo.write("mine.py", "mine\n")
    repo.run("rm", "mine.py")
    repo.run("undo")

    assert "left in place: mine.py" in repo.run("snapshot", "restore", "start")

    assert repo.tree() == before | {"mine.py": b"mine\n"}
    assert not (repo.root / "shop").exists()
    assert [each["name"] for each in repo.json("snapshot", "list")["results"]] == ["start"]


def test_restore_keeps_later_work_even_when_forced(repo):
    repo.run("snapshot", "save", "start")
    repo.write("cart.py", "mine\n")
    repo.run("patch", "cart.py|after|mine|and more")

    assert "cart.py changed after the snapshot" in repo.refusal("snapshot", "restore", "start")
    repo.run("snapshot", "restore", "start", "--force")
    assert repo.read("cart.py") == CART
    repo.run("undo")
    assert repo.read("cart.py") == "mine\nand more\n"


def test_a_snapshot_leaves_out_ignored_and_secret_files(repo):
    for path, text in {".gitignore": "build/\n", "build/out": "1", ".env": "KEY=1"}.items():
        repo.write(path, text)

    assert repo.json("snapshot", "save", "start")["files"] == 3
    assert "already a snapshot" in repo.refusal("snapshot", "save", "Start")
    assert "Did you mean 'start'?" in repo.refusal("snapshot", "restore", "strat")
