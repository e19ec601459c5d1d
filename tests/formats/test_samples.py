"""What each version stored still opens, whole."""

import json
import shutil

import pytest

from tests.formats.sampling import SAMPLES
from tests.team_rig import Running
from waypost.base.team_server import TeamServer
from waypost.server.accounts import add_key, ensure_project
from waypost.team.handoffs.parcel import Handoff, Patch, unpacked

pytestmark = pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda folder: folder.name)


def texts(repo, *command):
    return sorted(each["text"] for each in repo.json(*command)["results"])


def test_a_clones_files_and_stores_open(plain_repo, sample):
    repo = plain_repo
    repo.git("switch", "-c", "tax")
    for path, text in json.loads((sample / "tree.json").read_text()).items():
        repo.write(path, text)
    shutil.copytree(sample / "private", repo.root / ".git/waypost")

    assert {each["text"]: each["status"] for each in repo.json("memory", "list")["results"]} == {
        "`total` is the sum of the prices": "verified",
        "Never evaluate input": "verified",
        "Releases go out on Tuesdays": "unverified",
    }
    assert repo.run("page", "rules") == "Run the tests first.\n"
    assert texts(repo, "review", "list") == [
        "Prices in `cart.py` are whole cents, because floats drift",
        "To test a change, run `python -B -m unittest`.",
    ]
    assert repo.json("propose", "Carts are never empty", "--path", "cart.py")["status"] == "rejected"
    assert texts(repo, "scratch") == ["Staging is down"]
    assert "30 != 36" in repo.run("resume", "first") and "make queued" in repo.run("recent")
    assert repo.json("loop", "status")["loop"] == "dev"
    (repo.root / ".git/waypost/jobs.db").unlink()
    assert repo.json("loop", "start", "dev", "--job", "add-tax")["tasks"]["total"] == 2
    assert "before" in repo.run("snapshot", "list")
    repo.run("undo")
    assert "test_empty" in repo.read("test_cart.py")
    repo.run("mine", "repo")
    repo.run("app", "history")
    repo.run("agents", "remove", "zed", "--yes")
    assert repo.read(".zed/settings.json") == '// ours\n{"tab_size": 2}\n'
    assert not repo.faults()


def test_a_servers_database_opens(sample, tmp_path):
    shutil.copy(sample / "server.db", tmp_path)
    project = (sample / "server-project").read_text()
    with Running(f"sqlite:///{tmp_path}/server.db") as running:
        with running.database.writing() as db:
            client = TeamServer(running.url, project, add_key(db, ensure_project(db, project), "bo", "admin")[1])
        assert any("on Tuesdays" in each["content"] for each in client.get("/items")["items"])
        assert "ana" in str(client.get("/keys")) and "sync.push" in str(client.get("/audit"))
        with running.database.reading() as db:  # the routes would hide one that has expired
            handoff, patch = db.exec_driver_sql("SELECT handoff, patch FROM handoffs").one()
    assert unpacked(Handoff, handoff).notes.request == "Add tax to the cart total"
    assert "test_cart.py" in [each.path for each in unpacked(Patch, patch).files]
