"""Opening one page and noting what goes wrong on it, within a time, a size and a number of messages."""

from __future__ import annotations

import asyncio
from collections import Counter
from contextlib import suppress
from typing import Any

import httpx2
from playwright.async_api import BrowserContext, ConsoleMessage, Error, Page, Request, Response

from waypost.app.browser_errors import ERROR, EXCEPTION, FAILED_REQUEST, REJECTION, UNFINISHED, WARNING
from waypost.app.client import Reply
from waypost.app.fence import Fence
from waypost.base.files import MEGABYTE

_LARGEST_DOCUMENT = 10 * MEGABYTE
_MOST_EVENTS = 2_000
_MOST_BODIES, _FOR_A_BODY = 5, 0.5
_LONGEST_MESSAGE = 10_000
_LINKS = """() => [...document.querySelectorAll("a[href], area[href]")].slice(0, 2000)
    .filter((link) => typeof link.href === "string" && !link.matches("[download], [data-method], [data-turbo-method]"))
    .map((link) => [link.href.slice(0, 4000), [link, ...link.querySelectorAll("*")].slice(0, 10).flatMap((part) =>
        ["aria-label", "title", "alt", "class", "onclick", "data-confirm"].map((name) => part.getAttribute(name) ?? "")
    ).concat(link.textContent.trim()).map((words) => words.slice(0, 200)).join(" ")])"""


class Visit:
    def __init__(self, fence: Fence, url: str) -> None:
        self._fence, self.url, self.landed_on = fence, url, url
        self.status, self.is_finished = 0, True
        self.links: list[tuple[str, str]] = []
        """Each one's URL and its words."""
        self.sightings = Counter[tuple[str, str, str]]()
        self.replies: list[Reply] = []
        self.cookies: list[str] = []
        """Each that was set, since the jar has only the last of a name."""
        self._thrown: list[str] = []
        self._failures: list[tuple[Reply, Response]] = []
        self._events, self._document, self._received = 0, "", 0
        self._why_stopped, self._is_over = "", False

    async def run(self, context: BrowserContext, wait: float, timeout: float) -> None:
        page = await context.new_page()
        try:
            async with asyncio.timeout(timeout + wait) as self._deadline:
                await self._listen(context, page)
                response = await page.goto(self.url, timeout=0, wait_until="commit")
                self.status = response.status if response else 0
                await _loaded(page)
                await asyncio.sleep(wait)
                await self._read_links(page)
                await self._read_failures()
        except TimeoutError:
            self.is_finished = False
            self.sightings[UNFINISHED, self._why_stopped or f"still loading or busy after {timeout:g} s", ""] += 1
        except Error as error:
            # A failed request has been noted, and a download or a stopped redirect is no fault.
            if "net::" not in error.message and "Download is starting" not in error.message:
                self.sightings[UNFINISHED, error.message.partition("\n")[0], ""] += 1
        # Only Playwright hears a worker's exceptions.
        heard = " ".join(message for kind, message, _ in self.sightings if kind in (EXCEPTION, REJECTION))
        self.sightings.update((EXCEPTION, each, "") for each in self._thrown if each.partition(": ")[2] not in heard)
        self._is_over = True
        for each in context.pages:  # its pop-ups too
            await each.close()

    def short(self, url: str) -> str:
        """Without the origin, if it is the app's own."""
        return f"/{''.join(url.split('/', 3)[3:])}" if self._fence.target.holds(url) else url

    async def _listen(self, context: BrowserContext, page: Page) -> None:
        page.on("console", self._on_console)
        page.on("response", self._on_response)
        page.on("requestfailed", self._on_failure)
        page.on("pageerror", self._on_page_error)
        page.on("crash", lambda _: self._stop("the page crashed"))
        # Playwright tells neither a rejection from an exception, nor how much has arrived.
        session = await context.new_cdp_session(page)
        session.on("Runtime.exceptionThrown", self._on_exception)
        session.on("Network.responseReceived", self._on_headers)
        session.on("Network.responseReceivedExtraInfo", self._on_cookies)
        session.on("Network.dataReceived", self._on_data)
        await asyncio.gather(session.send("Runtime.enable"), session.send("Network.enable"))

    async def _read_links(self, page: Page) -> None:
        with suppress(Error):  # it is on its way to another page
            self.links = [(str(url), str(words)) for url, words in await page.evaluate(_LINKS)]
        self.landed_on = page.url

    async def _read_failures(self) -> None:
        """A server error's body names its cause. The browser hands one over whole, so it must state a small size."""
        for reply, response in self._failures[:_MOST_BODIES]:
            size = reply.headers.get("content-length", "")
            if size.isdecimal() and len(size) <= 6 and "content-encoding" not in reply.headers:
                with suppress(Error, TimeoutError):
                    reply.body = (await asyncio.wait_for(response.body(), _FOR_A_BODY)).decode(errors="replace")

    def _stop(self, why: str) -> None:
        if not (self._is_over or self._why_stopped or self._deadline.expired()):
            self._why_stopped = why
            self._deadline.reschedule(0)

    def _has_room(self) -> bool:
        self._events += 1
        if self._events > _MOST_EVENTS:
            self._stop(f"stopped after {_MOST_EVENTS:,} messages and calls")
        return not self._is_over and self._events <= _MOST_EVENTS

    def _note(self, kind: str, message: str, url: str = "", line: int = 0) -> None:
        if self._has_room():
            self.sightings[kind, message[:_LONGEST_MESSAGE], f"{self.short(url)}:{line + 1}" * bool(url)] += 1

    def _on_console(self, message: ConsoleMessage) -> None:
        kind = {"error": ERROR, "assert": ERROR, "warning": WARNING}.get(message.type)
        if not kind:
            self._has_room()
        elif not message.text.startswith("Failed to load resource"):
            self._note(kind, message.text, message.location["url"], message.location["lineNumber"])

    def _on_exception(self, event: dict[str, Any]) -> None:
        details = event["exceptionDetails"]
        thrown = details.get("exception", {})
        message = str(thrown.get("description") or thrown.get("value") or details["text"]).partition("\n    at ")[0]
        if message == "Object":
            fields = thrown.get("preview", {}).get("properties", ())
            message = "{" + ", ".join(f"{each['name']}: {each.get('value')}" for each in fields) + "}"
        kind = REJECTION if "(in promise)" in details["text"] else EXCEPTION
        self._note(kind, message, details.get("url", ""), details["lineNumber"])

    def _on_response(self, response: Response) -> None:
        request = response.request
        if response.status >= 400:
            self._note(FAILED_REQUEST, f"{request.method} {self.short(request.url)} answered {response.status}")
        is_worth_keeping = response.status >= 400 or request.resource_type in ("document", "xhr", "fetch")
        if is_worth_keeping and self._fence.target.holds(request.url) and self._has_room():
            took = max(round(request.timing["responseStart"]), 0)
            self.replies.append(
                Reply(request.method, httpx2.URL(request.url), response.status, response.headers, "", took)
            )
            self._failures += [(self.replies[-1], response)] * (response.status >= 500)

    def _on_failure(self, request: Request) -> None:
        if request.failure != "net::ERR_ABORTED":  # by the fence, or by the page itself
            self._note(FAILED_REQUEST, f"{request.method} {self.short(request.url)} failed: {request.failure}")

    def _on_page_error(self, error: Error) -> None:
        if error.name and len(self._thrown) < _MOST_BODIES:
            self._thrown.append(f"{error.name}: {error.message}"[:_LONGEST_MESSAGE])

    def _on_cookies(self, event: dict[str, Any]) -> None:
        stated = (value for name, value in event["headers"].items() if name.lower() == "set-cookie")
        self.cookies += [line.partition(";")[0] for each in stated for line in each.split("\n")][:_MOST_EVENTS]

    def _on_headers(self, event: dict[str, Any]) -> None:
        if event["type"] == "Document":
            self._document, self._received = event["requestId"], 0

    def _on_data(self, event: dict[str, Any]) -> None:
        self._received += event["dataLength"] * (event["requestId"] == self._document)
        if self._received > _LARGEST_DOCUMENT:
            self._stop(f"stopped after {_LARGEST_DOCUMENT // MEGABYTE} MB of one document")


async def _loaded(page: Page) -> None:
    """No load event comes on a page whose script tried to go where the fence does not let it."""
    while True:
        with suppress(Error):  # it is on its way to another page
            if await page.evaluate("document.readyState") == "complete":
                return
        await asyncio.sleep(0.02)
