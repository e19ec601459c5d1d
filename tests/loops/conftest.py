import pytest

from tests.loops.shop import Shop


@pytest.fixture
def shop(repo):
    yield Shop(repo)
    assert not repo.faults()
