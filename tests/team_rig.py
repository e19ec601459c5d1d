"""Team servers for tests. One runs on each database for the whole session, and each test gets a new project."""

import secrets
import threading
from contextlib import contextmanager

import pytest

from tests.postgres import INITDB, Postgres
from tests.scratch import require


class Running:
    """A server on a thread of this process."""

    def __init__(self, database_url, limits=None, **settings):
        from waypost.base.listening import listen, web_server
        from waypost.server.app import create_app
        from waypost.server.database import Database

        self.database_url, self.database = database_url, Database(database_url)
        self.app = create_app(self.database, limits)
        listener = listen(settings.pop("port", 0))
        self.port = listener.getsockname()[1]
        self.url = f"http{'s' * ('ssl_certfile' in settings)}://127.0.0.1:{self.port}"
        self._server = web_server(self.app, **settings)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.should_exit = True
        self._thread.join()
        self.database.close()


class Team:
    """A new project on a running server."""

    def __init__(self, running):
        from waypost.server.accounts import ensure_project

        self.running, self.url, self.project = running, running.url, f"shop-{secrets.token_hex(4)}"
        self.base = f"{self.url}/v1/projects/{self.project}"
        with running.database.writing() as db:
            self.project_id = ensure_project(db, self.project)

    def key(self, role="member", name="ana"):
        """A new key's token."""
        from waypost.server.accounts import add_key

        with self.running.database.writing() as db:
            return add_key(db, self.project_id, name, role)[1]

    def client(self, role="member", name="ana"):
        from waypost.base.team_server import TeamServer

        return TeamServer(self.url, self.project, self.key(role, name))

    def log_in(self, repo, role="member", name="ana"):
        """Leave the repository as `waypost login` does, with its settings changed and not committed."""
        from waypost.base import config
        from waypost.base.logins import Login
        from waypost.base.project import Project

        project, token = Project(str(repo.root)), self.key(role, name)
        config.save(project, {"team.url": self.url, "team.project": self.project})
        with at_home(repo):
            Login(self.url, self.project, token, [*Login.of(project).clones, project.private]).save()
        return token


@contextmanager
def at_home(repo):
    """For calls in this process that use the user's state folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(repo.home))
        yield


def shared_server(database_url):
    from waypost.server.limits import Limits

    return Running(database_url, Limits(requests=1_000_000, keyless_requests=1_000_000))


@pytest.fixture(scope="session")
def postgres():
    require(INITDB, "PostgreSQL")
    cluster = Postgres()
    yield cluster
    cluster.stop()


@pytest.fixture(scope="session")
def server_on_sqlite(tmp_path_factory):
    with shared_server(f"sqlite:///{tmp_path_factory.mktemp('server')}/team.db") as running:
        yield running


@pytest.fixture(scope="session")
def server_on_postgres(postgres):
    with shared_server(postgres.new_database()) as running:
        yield running


@pytest.fixture(params=["sqlite", "postgres"])
def backend(request):
    return request.param


@pytest.fixture
def database_url(backend, request, tmp_path):
    """An empty database of each kind."""
    is_sqlite = backend == "sqlite"
    return f"sqlite:///{tmp_path}/team.db" if is_sqlite else request.getfixturevalue("postgres").new_database()


@pytest.fixture
def team(backend, request):
    """A project on each database in turn."""
    return Team(request.getfixturevalue(f"server_on_{backend}"))


@pytest.fixture
def sqlite_team(server_on_sqlite):
    """For tests of the client, which the server's database does not bear on."""
    return Team(server_on_sqlite)
