import os
import shutil
from functools import cache

import pytest
from hypothesis import settings

from tests.scratch import CACHES, Repo, Server, add_waypost, home_variables

pytest_plugins = ["tests.team_rig"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The longest go first, so that the workers finish together."""
    items.sort(key=lambda item: item.path.parent.name != "real_clients")


@pytest.fixture(autouse=True)
def scratch_environment(tmp_path, monkeypatch):
    """No test sees the real home, or the markers of an agent that happens to run the tests."""
    for name in set(os.environ) - {"PATH", "CI", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for name, value in home_variables(tmp_path / "home dir").items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("KF_RULE_CACHE_DIR", str(CACHES / "kingfisher"))


@pytest.fixture(scope="session")
def prepared(tmp_path_factory):
    """`prepared(*steps)` calls each step with a new repository, only once. Tests `become` the result."""

    @cache
    def after(*steps):
        folder = tmp_path_factory.mktemp("prepared")
        repo = Repo.create(folder / "my shop", folder / "home dir")
        for step in steps:
            step(repo)
        shutil.rmtree(repo.root / ".waypost/cache", ignore_errors=True)  # a copy would not read it
        for sample in repo.root.glob(".git/hooks/*.sample"):
            sample.unlink()
        return repo

    return after


@pytest.fixture
def no_repo(tmp_path):
    """An empty folder, and a home."""
    return Repo.empty(tmp_path / "my shop", tmp_path / "home dir")


@pytest.fixture
def plain_repo(no_repo, prepared):
    """A committed repository that has never seen Waypost."""
    return no_repo.become(prepared())


@pytest.fixture
def repo(no_repo, prepared):
    return no_repo.become(prepared(add_waypost))


@pytest.fixture
def server(repo):
    server = Server(repo)
    yield server
    server.process.communicate(timeout=20)
    assert not repo.faults()
