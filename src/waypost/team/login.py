"""Getting a key to the team server, and giving it up."""

from __future__ import annotations

import getpass
import time
from collections.abc import Callable

from waypost.base import config
from waypost.base.budget import one_line
from waypost.base.errors import Refused
from waypost.base.git import git
from waypost.base.jsonlines import text_at
from waypost.base.logins import Login
from waypost.base.project import Project
from waypost.base.redact import printable
from waypost.base.result import Result
from waypost.base.team_server import Denied, TeamServer
from waypost.memory.scope_table import synced_edition
from waypost.memory.synced.replica import Replica

_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 3
_NO_SUCH_KEY = 401


class Identity(Result):
    url: str
    project: str
    id: str
    name: str
    role: str
    note: str = ""

    def render(self) -> str:
        return f"Logged in to {self.project} at {self.url} as {self.name} ({self.role}).\n{self.note}".strip()


class LoggedOut(Result):
    revoked: bool
    note: str

    def render(self) -> str:
        return f"Logged out. {self.note}"


def identity_at(server: TeamServer) -> Identity:
    key_id, name, role = _texts(server.get("/me"), "id", "name", "role")
    return Identity(server.url, server.project, key_id, name, role)


def log_in(project: Project, url: str, name: str, key: str, show: Callable[[str, str], None]) -> Identity:
    """With the key, with one that this user has from another clone, or by a code that `show` puts before them."""
    settings = config.load(project)
    url, name = url or settings["team.url"], name or settings["team.project"]
    if not url or not name:
        raise Refused("name the server and the project, as in `waypost login https://waypost.example --project shop`.")
    login = Login.at(url, name)
    login.token = key.strip() or _still_valid(login) or _by_device_code(project, login, show)
    identity = identity_at(TeamServer(login.url, login.project, login.token))
    login.clones = sorted({*login.clones, project.private})
    login.save()
    wanted = {"team.url": login.url, "team.project": login.project}
    if not wanted.items() <= settings.items():
        config.save(project, wanted)
        identity.note = f"{config.PATH} now names the server. Commit it, and teammates need only `waypost login`."
    return identity


def log_out(project: Project) -> LoggedOut:
    login = Login.of(project)
    if not login.token:
        raise Refused(f"this machine is not logged in to {login.project} at {login.url}.")
    outcome = LoggedOut(True, "The key is revoked.")
    try:
        TeamServer(login.url, login.project, login.token).post("/logout")
    except Refused as error:
        if not (isinstance(error, Denied) and error.status == _NO_SUCH_KEY):
            outcome = LoggedOut(False, f"The key is gone from here, but an admin should revoke it: {error}")
    login.forget()
    if synced_edition(project):
        replica = Replica(project)
        replica.clear()
        replica.announce()
    return outcome


def _still_valid(login: Login) -> str:
    try:
        return login.token if login.token and TeamServer(login.url, login.project, login.token).get("/me") else ""
    except Denied as refusal:
        if refusal.status != _NO_SUCH_KEY:
            raise
        return ""


def _by_device_code(project: Project, login: Login, show: Callable[[str, str], None]) -> str:
    server = TeamServer(login.url, login.project)
    holder = one_line(git(project, "config", "user.name").strip() or getpass.getuser(), 80)
    secret, code = _texts(server.post("/login/start", {"name": holder}), "device_code", "user_code")
    show(code, f"{login.url}/device")
    pause = _FIRST_PAUSE
    while not server.post("/login/poll", {"device_code": secret}).get("approved"):  # it is refused once it expires
        time.sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE)
    return secret


def _texts(answer: dict[str, object], *keys: str) -> list[str]:
    return [one_line(printable(text_at(answer, key)), 200) for key in keys]
