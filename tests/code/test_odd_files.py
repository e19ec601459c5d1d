"""What real repositories hold besides source, and what must never be read."""

import os

import pytest

from tests.scratch import Repo


def test_odd_files_are_indexed_or_listed_as_skipped(plain_repo, tmp_path):
    repo = plain_repo
    Repo.create(repo.root / "nested", repo.home).write("inner.py", "walrus = 1\n")
    indexed = {
        "broken.py": "def walrus(:\n  ]]] class\n",
        "latin.py": "# café\nwalrus = 1\n".encode("latin-1"),
        "windows.py": "\ufeffdef walrus():\r\n    pass\r\n",
        "deep.js": "walrus = " + "[\n" * 3000 + "]\n" * 3000,
        "sp ace/ü 'q\" -x*[1].py": "walrus = 1\n",
        "-dash.txt": "walrus\n",
        ":colon/a.yml": "walrus: 1",
    }
    skipped = {
        "image.png": b"\x89PNG\0walrus",
        "app.min.js": "walrus=1",
        "one-line.json": '{"walrus": 1}' * 9000,
        "huge.txt": "walrus\n" * 700_000,
        ".env": "walrus=secret\n",
    }
    for path, content in (indexed | skipped | {"empty.py": ""}).items():
        repo.write(path, content)
    (tmp_path / "outside.txt").write_text("walrus\n")
    (repo.root / "loop").symlink_to("loop")
    (repo.root / "out").symlink_to(tmp_path)
    os.mkfifo(repo.root / "pipe.py")
    repo.write("new\nline.py", "walrus = 1\n")
    repo.write(os.fsdecode(b"bad\xff.py"), "walrus = 1\n")

    for command in (["search", "walrus"], ["grep", "walrus"], ["refs", "walrus", "--all"]):
        assert {hit["path"] for hit in repo.json(*command, "--limit", 50)["results"]} == set(indexed)
    listed = {each["path"] for each in repo.json("index", "--skipped")["results"]}
    assert listed == {*skipped, "loop", "out", "nested", "new\\nline.py", "bad\\udcff.py"}
    assert "--skipped lists them" in repo.run("index")
    assert repo.json("symbols", "windows.py")["results"][0]["signature"] == "def walrus()"
    assert repo.git("status", "--porcelain", ".waypost") == ""


@pytest.mark.parametrize("command", ["read", "symbols", "ls"])
def test_no_path_leads_outside(repo, tmp_path, command):
    (tmp_path / "outside.py").write_text("secret = 1\n")
    (repo.root / "link.py").symlink_to(tmp_path / "outside.py")
    (repo.root / "up").symlink_to(tmp_path)

    for path in ("../outside.py", tmp_path / "outside.py", "link.py", "up/outside.py"):
        assert "outside the project" in repo.refusal(command, path)


def test_ignored_and_secret_files_are_not_read(repo):
    repo.write(".gitignore", ".env\nlocal/\n")
    repo.write(".waypost/ignore", "tracked.py\n")
    for path in (".env", "local/settings.py", "tracked.py", "deploy/.env.production", "key.pem"):
        repo.write(path, "PASSWORD = 'hunter2'\n")
    repo.write(".env.example", "PASSWORD=\n")
    (repo.root / "innocent.py").symlink_to(".env")
    repo.commit("Add settings")

    for path in (".env", "local/settings.py", "tracked.py", "deploy/.env.production", "innocent.py", ".git/config"):
        assert "hunter2" not in repo.refusal("read", path)
    assert [hit["path"] for hit in repo.json("grep", "PASSWORD")["results"]] == [".env.example"]
    assert repo.json("search", "hunter2")["results"] == []


def test_a_folder_that_became_a_link_is_not_followed(repo, tmp_path):
    repo.write("lib/a.py", "walrus = 1\n")
    repo.commit("Add lib")
    repo.run("index")
    (repo.root / "lib").rename(tmp_path / "elsewhere")
    (repo.root / "lib").symlink_to(tmp_path / "elsewhere")

    assert repo.json("grep", "walrus")["results"] == []


def test_a_project_outside_git_is_searched(tmp_path):
    folder = Repo(tmp_path / "notes", tmp_path)
    folder.write("a.py", "def walrus(): pass\n")
    folder.write("out/b.py", "def walrus(): pass\n")
    folder.write(".gitignore", "out\n")
    folder.run("init", "--bare")

    assert [hit["path"] for hit in folder.json("search", "walrus")["results"]] == ["a.py"]


def test_a_module_in_the_repository_is_never_imported_by_a_worker(repo):
    repo.write("pickle.py", "open('ran', 'w')\n")
    for number in range(200):
        repo.write(f"file{number}.py", "x = 1\n")

    assert repo.json("index")["files"] == 203
    assert not (repo.root / "ran").exists()
