import pytest

from tests.mock_service import Mock
from waypost.base.caller import Caller
from waypost.operations.spec import Call
from waypost.operations.table import load

TOKEN = "s3cret-t0ken-for-the-mock"


class Tracker(Mock):
    """It answers from `pages`, by method and path. A list of answers is given out in turn."""

    token = TOKEN

    def __init__(self):
        super().__init__()
        self.pages, self.changes, self.answer = {}, [], self._answer

    def _answer(self, path, body):
        place = f"{self.method} {path.partition('?')[0]}"
        self.changes += [(place, body)] * (self.method != "GET")
        page = self.pages.get(place, ({"message": "Not Found"}, 404, {}))
        return page(body) if callable(page) else page.pop(0) if isinstance(page, list) else page

    def has_issue(self, key, title="Fix login", kind="Bug", status="Open", description="It fails."):
        """As Jira would."""
        fields = {"summary": title, "issuetype": {"name": kind}, "status": {"name": status}, "description": description}
        self.pages["GET /rest/api/2/myself"] = {"name": "ann"}
        self.pages[f"GET /rest/api/2/issue/{key}"] = {"key": key, "fields": fields}


@pytest.fixture
def new_tracker():
    made = []
    yield lambda: made.append(Tracker()) or made[-1]
    for each in made:
        each.stop()


@pytest.fixture
def tracker(new_tracker):
    return new_tracker()


@pytest.fixture
def do(repo):
    """Call an operation in this process, as a person unless told otherwise."""

    def run(name, /, *, as_agent=False, at=repo, **arguments):
        return load(name).run(Call(Caller(not as_agent, "claude" if as_agent else "person"), str(at.root)), arguments)

    return run


@pytest.fixture
def connect(do, tracker):
    def connected(name, project="", **more):
        return do("ticket connect", tracker=name, url=tracker.url, project=project, token=TOKEN, no_check=True, **more)

    return connected


@pytest.fixture
def jira(tracker, connect):
    """Connected, with the bug ABC-12."""
    tracker.has_issue("ABC-12")
    connect("jira-dc", "ABC")
    return tracker
