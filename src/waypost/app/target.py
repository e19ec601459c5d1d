"""Who may reach what. Every request to an app starts from a `Target`, and only `aim` makes one."""

from __future__ import annotations

import re
import socket
from collections.abc import Sequence

import httpx2

from waypost.app.ports import configured_port
from waypost.base.addresses import is_loopback
from waypost.base.caller import Caller
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.record import Record

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_DESTRUCTIVE = re.compile(
    r"(?i)(?<![a-z])(?:(?:log|sign)[-_ ]?(?:out|off)"
    r"|delete|destroy|remove|unsubscribe|deactivate|revoke|purge|shutdown)"
    r"(?-i:(?![a-z]))"
)
_TO_CONNECT = 2.0


class Target(Record):
    """One origin that the caller may reach, and where something listens."""

    base: httpx2.URL
    address: str
    """The loopback address that answered. Empty for a host that is not local."""
    is_configured: bool

    @property
    def origin(self) -> str:
        return str(self.base).rstrip("/")

    def holds(self, url: str | httpx2.URL) -> bool:
        return same_origin(url, self.base)


def aim(
    project: Project, caller: Caller, typed: Sequence[str], *, remote: bool = False
) -> tuple[Target, list[httpx2.URL]]:
    """The target and the whole URLs. No connection is tried, and no name looked up, before the caller is cleared."""
    if remote and not caller.is_person:
        raise Refused("only a person may reach a host that is not local. Ask the user to run it at a terminal.")
    app, stated_in = configured_app(project)
    urls = [_whole(each.strip(), app) for each in typed]
    base = urls[0].copy_with(raw_path=b"/", fragment=None)
    if not all(same_origin(url, base) for url in urls):
        raise Refused("these URLs are of several origins. Give those of one at a time.")
    is_configured = app is not None and same_origin(base, app)
    name = str(base).rstrip("/")
    if not is_configured and not caller.is_person:
        own = f"the project's app is {str(app).rstrip('/')}" if app else "no file of the project states its port"
        raise Refused(f"an agent may reach only the project's own app, and not {name}: {own}. Ask the user.")
    if not is_local(base.host):
        if not remote:
            raise Refused(f"{base.host} is not local. If it is yours to test, add --remote.")
        return Target(base, "", False), urls
    if not (address := listening_address(base)):
        source = f" (the port is from {stated_in})" * is_configured
        raise Refused(f"nothing is listening at {name}{source}. Start the app, then try again.")
    return Target(base, address, is_configured), urls


def configured_app(project: Project) -> tuple[httpx2.URL | None, str]:
    port, file = configured_port(project)
    if port > 65_535:
        raise Refused(f"{file}: app.port must be at most 65535.")
    return (httpx2.URL(f"http://localhost:{port}/") if port else None), file


def is_local(host: str) -> bool:
    return is_loopback(host) or host.endswith(".localhost")


def same_origin(one: str | httpx2.URL, other: httpx2.URL) -> bool:
    """An app calls itself by any of loopback's three usual names."""
    try:
        url = httpx2.URL(one)
        is_one_host = url.host == other.host or {url.host, other.host} <= set(LOOPBACK_NAMES)
    except (httpx2.InvalidURL, ValueError):
        return False
    return is_one_host and url.scheme == other.scheme and port_of(url) == port_of(other)


def port_of(url: httpx2.URL) -> int:
    return url.port if url.port is not None else 443 if url.scheme == "https" else 80


def looks_destructive(text: str) -> bool:
    """Many apps log out, or delete, on a GET."""
    return bool(_DESTRUCTIVE.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)))


def _whole(typed: str, app: httpx2.URL | None) -> httpx2.URL:
    if typed.startswith("/"):
        if app is None:
            raise Refused(
                "no file of the project states the app's port. A person can run `waypost config app.port N`, "
                "or give a whole URL."
            )
        typed = str(app).rstrip("/") + typed
    try:
        url = httpx2.URL(typed if re.match(r"[A-Za-z][\w+.-]*://", typed) else f"http://{typed}")
        is_sound = url.scheme in ("http", "https") and bool(url.host) and 0 < port_of(url) < 65_536
    except (httpx2.InvalidURL, ValueError):
        is_sound = False
    if not is_sound:
        raise Refused("that is not an HTTP URL. Give a path such as /health, or a URL such as http://localhost:8000/.")
    if url.userinfo:
        raise Refused("a URL cannot hold a name or a password. Use --token, --cookie or the login file.")
    return url


def listening_address(url: httpx2.URL) -> str:
    """A name is never looked up, so no resolver can lead it off this machine."""
    for address in LOOPBACK_NAMES[1:] if url.host.endswith("localhost") else [url.host]:
        try:
            socket.create_connection((address, port_of(url)), _TO_CONNECT).close()
        except OSError:
            continue
        return address
    return ""
