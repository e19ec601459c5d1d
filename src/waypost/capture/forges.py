"""Merged pull requests and their review threads, from GitHub or GitLab."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from waypost.base.errors import Refused
from waypost.base.hosting import GITHUB_HEADERS, github_api, patience_of_github, patience_of_gitlab, remote_of
from waypost.base.jsonlines import dig, text_at
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.base.web import Service

_MOST_PAGES = 100


class PullRequest(Record):
    number: int
    author: str
    url: str
    updated: str


class Remark(Record):
    author: str
    text: str
    is_bot: bool


class Thread(Record):
    path: str
    url: str
    remarks: list[Remark]
    line_changed: bool
    """The line that it is about was changed afterwards."""


class Forge:
    def __init__(self, service: Service, repository: str, key_variable: str) -> None:
        self.name = f"{service.name}/{repository}"
        self._service, self._repository, self._key_variable = service, repository, key_variable

    def merged(self) -> Iterator[PullRequest]:
        """The most recently updated first."""
        raise NotImplementedError

    def threads(self, request: PullRequest) -> Iterator[Thread]:
        raise NotImplementedError

    def _items(self, path: str) -> Iterator[dict[str, Any]]:
        for _ in range(_MOST_PAGES):
            reply = self._service.ask(path)
            if reply.status_code in (401, 404):
                cause = "refused the token" if reply.status_code == 401 else "is not there, or is private"
                raise Refused(f"{self.name} {cause}. Set {self._key_variable} to a token that can read it.")
            items = self._service.json_in(reply)
            if not isinstance(items, list):
                raise Refused(f"{self.name} did not answer with a list.")
            yield from (each for each in items if isinstance(each, dict))
            if not (path := reply.links.get("next", {}).get("url", "")):
                return


class GitHub(Forge):
    def merged(self) -> Iterator[PullRequest]:
        for each in self._items(
            f"repos/{self._repository}/pulls?state=closed&sort=updated&direction=desc&per_page=100"
        ):
            if each.get("merged_at") and isinstance(each.get("number"), int):
                author = str(dig(each, "user", "login"))
                yield PullRequest(each["number"], author, text_at(each, "html_url"), text_at(each, "updated_at"))

    def threads(self, request: PullRequest) -> Iterator[Thread]:
        threads: dict[str, Thread] = {}
        for each in self._items(f"repos/{self._repository}/pulls/{request.number}/comments?per_page=100"):
            # A remark on a whole file has no line either, and had none before.
            is_outdated = each.get("line") is None and each.get("original_line") is not None
            new = Thread(text_at(each, "path"), text_at(each, "html_url") or request.url, [], is_outdated)
            remark = Remark(str(dig(each, "user", "login")), text_at(each, "body"), dig(each, "user", "type") == "Bot")
            threads.setdefault(str(each.get("in_reply_to_id") or each.get("id")), new).remarks.append(remark)
        yield from threads.values()


class GitLab(Forge):
    def merged(self) -> Iterator[PullRequest]:
        for each in self._items(f"{self._requests()}?state=merged&order_by=updated_at&sort=desc&per_page=100"):
            if isinstance(each.get("iid"), int):
                author = str(dig(each, "author", "username"))
                yield PullRequest(each["iid"], author, text_at(each, "web_url"), text_at(each, "updated_at"))

    def threads(self, request: PullRequest) -> Iterator[Thread]:
        for discussion in self._items(f"{self._requests()}/{request.number}/discussions?per_page=100"):
            notes = [each for each in discussion.get("notes") or () if isinstance(each, dict)]
            said = [each for each in notes if not each.get("system")]
            if said and isinstance(path := dig(said[0], "position", "new_path"), str):
                authors = [str(dig(each, "author", "username")) for each in said]
                remarks = [
                    Remark(author, text_at(each, "body"), bool(re.search(r"(?:^|[_-])bot(?:$|[_\d-])", author)))
                    for author, each in zip(authors, said, strict=True)
                ]
                changed = any(each.get("system") and text_at(each, "body").startswith("changed this") for each in notes)
                yield Thread(path, f"{request.url}#note_{said[0].get('id')}", remarks, changed)

    def _requests(self) -> str:
        return f"projects/{quote(self._repository, safe='')}/merge_requests"


def forge_of(project: Project, remote: str) -> Forge:
    """A token goes only to the host that it is for, so a changed remote cannot send it elsewhere."""
    remote, origin, repository = remote_of(project, remote)
    if not origin:
        raise Refused(f"there is no git remote {remote[:80]!r}, so there are no pull requests to read.")
    host = origin.partition("://")[2]
    if host == "github.com" or _is_named(origin, "GH_HOST"):
        variables = ("GITHUB_TOKEN", "GH_TOKEN")
        if host != "github.com":
            variables = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
        headers = GITHUB_HEADERS | _bearer(*variables)
        service = Service(host, github_api(origin), headers, patience_of_github, timeout=30)
        return GitHub(service, quote(repository), variables[0])
    if host == "gitlab.com" or _is_named(origin, "GITLAB_HOST"):
        is_its_token = _is_named(origin, "GITLAB_HOST") or not os.environ.get("GITLAB_HOST")
        base = "https://gitlab.com" if host == "gitlab.com" else origin
        service = Service(
            host, f"{base}/api/v4", _bearer("GITLAB_TOKEN") if is_its_token else {}, patience_of_gitlab, timeout=30
        )
        return GitLab(service, repository, "GITLAB_TOKEN")
    advice = "If it is GitHub Enterprise or GitLab, set GH_HOST or GITLAB_HOST to it."
    raise Refused(f"the remote {remote} is on {host or 'this machine'}. {advice}")


def _is_named(origin: str, variable: str) -> bool:
    """Plain HTTP has to be named as such."""
    named = os.environ.get(variable, "").strip().rstrip("/").lower()
    return bool(named) and origin == (named if "://" in named else f"https://{named}")


def _bearer(*variables: str) -> dict[str, str]:
    token = next(filter(None, (os.environ.get(each, "").strip() for each in variables)), "")
    return {"Authorization": f"Bearer {token}"} if token else {}
