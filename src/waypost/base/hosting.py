"""Where a repository is hosted, and how GitHub and GitLab want to be asked."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

import httpx2

from waypost.base.errors import Refused
from waypost.base.git import git
from waypost.base.project import Project
from waypost.base.web import LONGEST_PAUSE, patience_until, seconds_to_wait, seconds_until

GITHUB_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
patience_of_gitlab = patience_until("ratelimit-reset")


def remote_of(project: Project, name: str = "") -> tuple[str, str, str]:
    """A remote's name, its web origin and the repository's path there. Only the name, if there is no such remote."""
    remotes = git(project, "remote").split()
    name = name or next((each for each in ("upstream", "origin", *remotes) if each in remotes), "origin")
    if name not in remotes:
        return name, "", ""
    return name, *_parsed(git(project, "remote", "get-url", "--", name).strip())


def github_api(origin: str) -> str:
    host = origin.partition("://")[2]
    return f"https://api.{host}" if host == "github.com" or host.endswith(".ghe.com") else f"{origin}/api/v3"


def patience_of_github(reply: httpx2.Response) -> float | None:
    if reply.status_code not in (403, 429):
        return 0 if reply.is_server_error else None
    if (seconds := seconds_to_wait(reply)) is not None:
        return seconds
    if reply.headers.get("x-ratelimit-remaining") == "0":
        return seconds_until(reply.headers.get("x-ratelimit-reset", ""))
    return LONGEST_PAUSE if reply.status_code == 429 or "rate limit" in reply.text.lower() else None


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
