import pytest

from tests.mock_service import Mock


@pytest.fixture
def new_mock():
    mocks = []
    yield lambda: mocks.append(Mock()) or mocks[-1]
    for each in mocks:
        each.stop()


@pytest.fixture
def mock(new_mock):
    return new_mock()
