"""Setting up a share's server, and running it until it is stopped."""

from __future__ import annotations

import os
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import closing
from threading import Thread

import uvicorn

from waypost.base.addresses import is_loopback
from waypost.base.budget import one_line
from waypost.base.files import write_atomically
from waypost.base.git import git
from waypost.base.listening import listen, web_server
from waypost.base.project import Project
from waypost.base.team_server import fingerprint_of
from waypost.memory.library import Library
from waypost.server.accounts import MEMBER, READER, add_key, ensure_project
from waypost.server.app import create_app
from waypost.server.database import Database
from waypost.server.share.certificate import new_certificate
from waypost.server.share.host import Host
from waypost.team.share.offering import PROJECT, Choice, described, offered
from waypost.team.share.state import Share, Status

Announce = Callable[[Status, str, list[str]], None]
"""Told the status, the token and any warnings, once guests can connect."""


def serve(project: Project, host: str, port: int, choice: Choice, allow_push: bool, announce: Announce) -> None:
    items, warnings = offered(project, choice)
    choice.demand_among([f"page/{page.name}" for page in Library(project, synced=False).pages()])
    share = Share(project)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # so that the folder is cleared
    with share.running(), closing(Database(f"sqlite:///{share.folder}/share.db")) as database:
        with database.writing() as db:
            name = one_line(git(project, "config", "user.name"), 80) or "the host"
            token = add_key(db, ensure_project(db, PROJECT), name, MEMBER if allow_push else READER)[1]
        listener, settings = listen(port, host), {}
        if not is_loopback(listener.getsockname()[0]):
            certificate, key = new_certificate()
            write_atomically(pem := os.path.join(share.folder, "tls.pem"), certificate + key)
            settings, token = {"ssl_certfile": pem}, f"{token}.{fingerprint_of(certificate.decode())}"
        url = _url_of(listener, "https" if settings else "http")
        status = Status(True, url, time.time(), described(list(items)), allow_push)
        app = create_app(database, modules=["health"])
        app.router.routes += Host(project, choice, share, status, items).routes()
        server = web_server(app, server_header=False, **settings)
        share.tell(status)
        announce(status, token, warnings)
        Thread(target=_stop_when_asked, args=(share, server), daemon=True).start()
        server.run([listener])


def _url_of(listener: socket.socket, scheme: str) -> str:
    """Listening on every address, the machine goes by its name."""
    address, port = listener.getsockname()
    return f"{scheme}://{socket.gethostname() if address == '0.0.0.0' else address}:{port}"


def _stop_when_asked(share: Share, server: uvicorn.Server) -> None:
    while not share.is_to_stop():
        time.sleep(0.1)
    server.should_exit = True
