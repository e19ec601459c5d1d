"""The user's keys to team servers. Each is filed under its server and project, so no setting can send it elsewhere."""

from __future__ import annotations

import json
import os
from hashlib import sha256

from waypost.base import config
from waypost.base.caller import is_for_the_gateway
from waypost.base.errors import Refused
from waypost.base.files import names_in, remove, write_atomically
from waypost.base.jsonlines import object_at
from waypost.base.project import Project, user_state
from waypost.base.record import Record, plain
from waypost.base.team_server import TeamServer, checked_project, checked_url

KEY_VARIABLE, URL_VARIABLE = "WAYPOST_TEAM_KEY", "WAYPOST_TEAM_URL"
_FOLDER = "logins-1"


class Login(Record):
    url: str
    project: str
    token: str = ""
    clones: list[str] = []
    """Where a person has logged in. Any other repository could name the server in its settings."""

    @classmethod
    def at(cls, url: str, project: str) -> Login:
        login = cls(checked_url(url), checked_project(project))
        kept = object_at(login._path, token=str, clones=list)
        login.token, login.clones = kept.get("token", ""), kept.get("clones", [])
        return login

    @classmethod
    def of(cls, project: Project) -> Login:
        """For the server that the settings name or, on a branch from before they did, that this clone uses."""
        settings = config.load(project)
        if settings["team.url"] and settings["team.project"]:
            return cls.at(settings["team.url"], settings["team.project"])
        if len(logins := _made_in(project)) != 1:
            raise Refused("the settings name no team server. Run `waypost login URL --project NAME`.")
        return logins[0]

    def save(self) -> None:
        write_atomically(self._path, json.dumps(plain(self)).encode())

    def forget(self) -> None:
        remove(self._path)

    @property
    def _path(self) -> str:
        return os.path.join(user_state(), _FOLDER, sha256(f"{self.url} {self.project}".encode()).hexdigest())


def has_team_server(project: Project) -> bool:
    return bool(config.load(project)["team.url"] or _made_in(project))


def team_server(project: Project) -> TeamServer:
    """The project's server, with the user's key."""
    if is_for_the_gateway():
        raise Refused("a request in a file cannot use the network. Run the command itself.")
    login = Login.of(project)
    if token := os.environ.get(KEY_VARIABLE, "").strip():
        if not os.environ.get(URL_VARIABLE) or checked_url(os.environ[URL_VARIABLE]) != login.url:
            raise Refused(f"{KEY_VARIABLE} goes only to {URL_VARIABLE}, which is not {login.url}. Check them both.")
        return TeamServer(login.url, login.project, token)
    if project.private not in login.clones:
        raise Refused(f"this clone is not logged in to {login.project} at {login.url}. Run `waypost login`.")
    return TeamServer(login.url, login.project, login.token)


def _made_in(project: Project) -> list[Login]:
    folder = os.path.join(user_state(), _FOLDER)
    kept = (object_at(os.path.join(folder, name), url=str, project=str, clones=list) for name in names_in(folder))
    return [Login.at(each["url"], each["project"]) for each in kept if project.private in each.get("clones", ())]
