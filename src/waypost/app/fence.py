"""What the browser may ask for. A page's scripts, frames, pop-ups and redirects are held to the caller's authority."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from waypost.app.target import (
    LOOPBACK_NAMES,
    SAFE_METHODS,
    Target,
    is_local,
    looks_destructive,
    port_of,
)
from waypost.base.caller import is_for_the_gateway

if TYPE_CHECKING:
    from playwright.async_api import CDPSession

_A_FILE = re.compile(r"(?i)\.(?:[cm]?[jt]sx?|vue|svelte|css|map|svg|png|gif|jpe?g|webp|avif|ico|woff2?)$")


class Fence:
    def __init__(self, target: Target, *, is_person: bool, remote: bool) -> None:
        self.target, self._is_person, self._remote = target, is_person, remote
        self.asked_for: set[str] = set()
        """The URLs that the caller gave, which are opened whatever they look like."""
        self.stopped: dict[str, bool] = {}
        """For each URL, whether a page wanted it as a part, such as a script, from where only `--remote` reaches."""

    def switches(self) -> list[str]:
        """The resolver's rules also hold for WebSockets and preconnects, which no interception sees."""
        if self._remote:
            return []
        port, address = port_of(self.target.base), _bracketed(self.target.address)
        names = dict.fromkeys(map(_bracketed, (self.target.base.host, *LOOPBACK_NAMES)))
        rules = [f"MAP {name}:{port} {address}:{port}" for name in names]
        if self._is_person:
            rules = [f"EXCLUDE {name}" for name in (*LOOPBACK_NAMES, "*.localhost", self.target.base.host)]
        return ["--no-proxy-server", f"--host-resolver-rules={', '.join([*rules, 'MAP * ~NOTFOUND'])}"]

    async def put_up(self, session: CDPSession) -> None:
        """On the whole browser and through its own protocol, since Playwright's routes miss redirects."""
        from playwright.async_api import Error

        async def decide(paused: dict[str, Any]) -> None:
            request, answer = paused["request"], {"requestId": paused["requestId"]}
            with suppress(Error):  # its page was closed meanwhile
                url, is_navigation = request["url"], paused["resourceType"] == "Document"
                if self._allows(url, request["method"], is_navigation):
                    await session.send("Fetch.continueRequest", answer)
                else:
                    if paused.get("frameId"):  # the browser's own requests have no frame
                        self.stopped[url] = not (is_navigation or self._lets_load(url))
                    # An aborted navigation leaves the page as it is, and shows no error page.
                    await session.send("Fetch.failRequest", answer | {"errorReason": "Aborted"})

        session.on("Fetch.requestPaused", decide)
        await session.send("Fetch.enable")

    def _lets_load(self, url: str) -> bool:
        is_here = is_local(urlsplit(url).hostname or "")
        return self.target.holds(url) or self._remote or (self._is_person and is_here)

    def _allows(self, url: str, method: str, is_navigation: bool) -> bool:
        parts = urlsplit(url)
        # Pages fetch their links in advance. An icon or a script that is named `delete` does no harm.
        is_a_file = not is_navigation and _A_FILE.search(parts.path)
        if url not in self.asked_for and not is_a_file and looks_destructive(unquote(f"{parts.path}?{parts.query}")):
            return False
        if is_navigation and not self.target.holds(url):
            return False
        return self._lets_load(url) and (method in SAFE_METHODS or not is_for_the_gateway())


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
