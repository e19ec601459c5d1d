import os
import shutil

import pytest
from hypothesis import settings

from tests.scratch import Repo, Server

pytest_plugins = ["tests.team_rig"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def scratch_environment(tmp_path, monkeypatch):
    """No test sees the real home, or the markers of an agent that happens to run the tests."""
    for name in set(os.environ) - {"PATH", "CI", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home dir"))


@pytest.fixture
def plain_repo(tmp_path):
    """A committed repository that has never seen Waypost."""
    return Repo.create(tmp_path / "my shop", tmp_path / "home dir")


@pytest.fixture(scope="session")
def bare_set_up(tmp_path_factory):
    """What `init --bare` writes. Running it for each test would add minutes."""
    folder = tmp_path_factory.mktemp("bare")
    first = Repo.create(folder / "shop", folder / "home")
    first.run("init", "--bare")
    return first.root / ".waypost"


@pytest.fixture
def repo(plain_repo, bare_set_up):
    shutil.copytree(bare_set_up, plain_repo.root / ".waypost", copy_function=shutil.copy)
    plain_repo.commit("Add Waypost")
    return plain_repo


@pytest.fixture
def server(repo):
    server = Server(repo)
    yield server
    server.process.communicate(timeout=20)
    assert not repo.faults()
