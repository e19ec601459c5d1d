"""Running the team server, and the commands that need its database and no key."""

from __future__ import annotations

import os

from waypost.base.errors import Refused
from waypost.base.result import Listing, Result
from waypost.cli.services import Stopped
from waypost.operations.spec import PERSON, Call, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from waypost.server.database import Database


class FirstKey(Result):
    project: str
    id: str
    token: str

    def render(self) -> str:
        return (
            f"{self.token}\nThat is an admin key for {self.project}. It is not shown again.\n"
            f"In a clone, run `waypost login URL --project {self.project} --key -`, paste it, then Enter and Ctrl-D."
        )


class ProjectLine(Result):
    name: str
    keys: int

    def render(self) -> str:
        return f"{self.name}  keys in use: {self.keys:,}"


@operation(callers=PERSON, checks_config=False, reaches_out=True)
def server(
    call: Call,
    *,
    host: str = "127.0.0.1",
    port: int = 7420,
    database_url: str | None = None,
    tls_cert: str | None = None,
    tls_key: str | None = None,
    proxy: str | None = None,
    rate: int = 1200,
) -> Result:
    """Run the team server until it is stopped.

    Make a project with `waypost server admin PROJECT`. Beyond loopback it needs --tls-cert or --proxy.

    Args:
        host: the address to listen on (default 127.0.0.1)
        port: the port, or 0 for a free one
        database_url: postgresql://... or sqlite:///FILE (default $WAYPOST_DATABASE_URL, or SQLite in your state folder)
        tls_cert: a file with the certificate chain
        tls_key: a file with its private key
        proxy: the addresses or networks of a proxy that does the TLS, with commas between
        rate: requests a minute for each key

    Example: waypost server --host 0.0.0.0 --tls-cert chain.pem --tls-key key.pem
    """
    from waypost.base.addresses import is_loopback
    from waypost.base.listening import listen, web_server

    if not (is_loopback(host) or tls_cert or proxy):
        raise Refused(
            f"on {host}, keys would cross the network in the clear. Give --tls-cert and --tls-key, or --proxy."
        )
    if rate < 1:
        raise Refused("--rate must be 1 or more.")
    settings = _tls(tls_cert, tls_key) | ({"proxy_headers": True, "forwarded_allow_ips": proxy} if proxy else {})

    from waypost.server.app import create_app
    from waypost.server.limits import Limits

    database = _database(database_url)
    app = create_app(database, Limits(requests=rate))
    listener = listen(port, host)
    url = f"{'https' if tls_cert else 'http'}://{host}:{listener.getsockname()[1]}"
    print(f"{url}\nServing {database.name}. Ctrl-C stops it.", flush=True)
    web_server(app, timeout_graceful_shutdown=8, **settings).run([listener])
    return Stopped()


@operation(callers=PERSON, checks_config=False, reaches_out=True)
def admin(call: Call, project: str, *, name: str = "admin", database_url: str | None = None) -> Result:
    """Print a new admin key for a project, and make the project if it is new. Run it beside the server.

    Args:
        project: the project's name
        name: who will hold the key (default admin)
        database_url: as for `waypost server`

    Example: waypost server admin shop --name ana
    """
    from waypost.base.team_server import checked_project
    from waypost.server.accounts import ADMIN, Key, add_key, ensure_project, record

    project = checked_project(project)
    with _database(database_url).writing() as db:
        project_id = ensure_project(db, project)
        key_id, token = add_key(db, project_id, name, ADMIN)
        operator = Key("", "the server's operator", ADMIN, project_id, project)
        record(db, operator, "", "key.add", f"{key_id} for {name} as {ADMIN}")
    return FirstKey(project, key_id, token)


@operation(callers=PERSON, checks_config=False, read_only=True, reaches_out=True)
def projects(call: Call, *, database_url: str | None = None) -> Result:
    """List the server's projects. Run it beside the server.

    Args:
        database_url: as for `waypost server`

    Example: waypost server projects
    """
    from waypost.server.accounts import keys_by_project

    with _database(database_url).reading() as db:
        return Listing([ProjectLine(*each) for each in keys_by_project(db).items()])


def _database(url: str | None) -> Database:
    from waypost.server.database import Database

    return Database(url or os.environ.get("WAYPOST_DATABASE_URL", ""))


def _tls(certificate: str | None, key: str | None) -> dict[str, Any]:
    import ssl

    if not (certificate or key):
        return {}
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate or "", key, password="")
    except OSError as error:
        advice = "Give --tls-cert and --tls-key a matching pair of PEM files, with no password."
        raise Refused(f"the certificate cannot be used: {error.strerror}. {advice}") from None
    return {"ssl_certfile": certificate, "ssl_keyfile": key}
