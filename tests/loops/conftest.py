import pytest

from tests.loops.shop import TEST_COMMAND, Shop
from tests.scratch import add_waypost
from waypost.base.project import Project
from waypost.base.trust import trust

_STAGES = {
    "start": Shop,
    "dev": lambda repo: Shop(repo).to_dev(),
    "validators": lambda repo: Shop(repo).to_validators(),
    "release": lambda repo: Shop(repo).to_release(),
}


class CopiedShop(Shop):
    """The way to a stage takes seconds, so a test that has changed nothing yet can skip to a copy of its end."""

    def __init__(self, repo, prepared):
        self.repo, self._prepared = repo, prepared
        self.skip_to("start")
        trust(Project(str(repo.root)), TEST_COMMAND)

    def skip_to(self, stage):
        self.repo.become(self._prepared(add_waypost, _STAGES[stage]))


@pytest.fixture
def shop(repo, prepared):
    yield CopiedShop(repo, prepared)
    assert not repo.faults()
