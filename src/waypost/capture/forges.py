"""Merged pull requests and their review threads, from GitHub or GitLab."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, urlsplit

import httpx2

from waypost.base.errors import Refused
from waypost.base.git import git
from waypost.base.jsonlines import dig, text_at
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.base.web import LONGEST_PAUSE, Service, seconds_to_wait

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
    remotes = git(project, "remote").split()
    remote = remote or next((each for each in ("upstream", "origin", *remotes) if each in remotes), "origin")
    if remote not in remotes:
        raise Refused(f"there is no git remote {remote[:80]!r}, so there are no pull requests to read.")
    origin, repository = _parsed(git(project, "remote", "get-url", "--", remote).strip())
    host = origin.partition("://")[2]
    if host == "github.com" or _is_named(origin, "GH_HOST"):
        base, variables = ("https://api.github.com", ("GITHUB_TOKEN", "GH_TOKEN"))
        if host != "github.com":
            base, variables = f"{origin}/api/v3", ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
        headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"} | _bearer(*variables)
        return GitHub(Service(host, base, headers, _patience_of_github, timeout=30), quote(repository), variables[0])
    if host == "gitlab.com" or _is_named(origin, "GITLAB_HOST"):
        is_its_token = _is_named(origin, "GITLAB_HOST") or not os.environ.get("GITLAB_HOST")
        base = "https://gitlab.com" if host == "gitlab.com" else origin
        service = Service(
            host, f"{base}/api/v4", _bearer("GITLAB_TOKEN") if is_its_token else {}, _patience_of_gitlab, timeout=30
        )
        return GitLab(service, repository, "GITLAB_TOKEN")
    advice = "If it is GitHub Enterprise or GitLab, set GH_HOST or GITLAB_HOST to it."
    raise Refused(f"the remote {remote} is on {host or 'this machine'}. {advice}")


def _parsed(url: str) -> tuple[str, str]:
    """The web origin and the repository's path. A password in the URL is left behind."""
    short = re.fullmatch(r"(?:[^@/]+@)?([^:/]+):(?!//)(.*)", url)
    try:
        parts = urlsplit(f"ssh://{short[1]}/{short[2]}" if short else url)
    except ValueError:
        raise Refused("the remote's URL cannot be read.") from None
    is_web = parts.scheme in ("http", "https")
    origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}" if is_web else f"https://{parts.hostname or ''}"
    return origin.lower(), parts.path.strip("/").removesuffix(".git")


def _is_named(origin: str, variable: str) -> bool:
    """Plain HTTP has to be named as such."""
    named = os.environ.get(variable, "").strip().rstrip("/").lower()
    return bool(named) and origin == (named if "://" in named else f"https://{named}")


def _bearer(*variables: str) -> dict[str, str]:
    token = next(filter(None, (os.environ.get(each, "").strip() for each in variables)), "")
    return {"Authorization": f"Bearer {token}"} if token else {}


def _patience_of_github(reply: httpx2.Response) -> float | None:
    if reply.status_code not in (403, 429):
        return 0 if reply.is_server_error else None
    if (seconds := seconds_to_wait(reply)) is not None:
        return seconds
    if reply.headers.get("x-ratelimit-remaining") == "0":
        return _until(reply.headers.get("x-ratelimit-reset", ""))
    return LONGEST_PAUSE if reply.status_code == 429 or "rate limit" in reply.text.lower() else None


def _patience_of_gitlab(reply: httpx2.Response) -> float | None:
    if reply.status_code != 429:
        return 0 if reply.is_server_error else None
    seconds = seconds_to_wait(reply)
    return _until(reply.headers.get("ratelimit-reset", "")) if seconds is None else seconds


def _until(epoch_seconds: str) -> float:
    return max(int(epoch_seconds[:12]) - time.time() + 1, 0) if epoch_seconds.isdecimal() else LONGEST_PAUSE
