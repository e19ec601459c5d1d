"""Sending requests to a target, within a time and a size. No redirect is followed, and no cookie is kept."""

from __future__ import annotations

import asyncio
import time
import zlib
from collections.abc import Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import httpx2

from waypost import __version__
from waypost.app.secrecy import Secrets
from waypost.app.target import Target
from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE
from waypost.base.record import Record

Answer = TypeVar("Answer")
LONGEST_TIMEOUT = 120
_LARGEST_BODY = MEGABYTE
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_AT_ONCE, _MOST_SEARCHED = 16, 10_000
_ROUNDS = 6
"""All requests together get this many times the limit for one."""


class Reply(Record):
    method: str
    url: httpx2.URL
    status: int = 0
    """0 if none came."""
    headers: dict[str, str] = {}
    body: str = ""
    milliseconds: int = 0
    trouble: str = ""
    """Why there is no reply, or only a part of it."""
    is_broken: bool = False


class Client:
    def __init__(self, target: Target, *, cookie: str, token: str, timeout: float) -> None:
        self.target, self.secrets, self._timeout = target, Secrets(), checked_timeout(timeout)
        self._headers = {"User-Agent": f"waypost/{__version__}", "Accept": "*/*", "Accept-Encoding": "identity"}
        if not all(each.strip().isascii() and each.strip().isprintable() for each in (cookie, token)):
            raise Refused("a cookie or token is one line of ASCII. Check that it was copied whole.")
        if cookie := cookie.strip().removeprefix("Cookie:").strip():
            self._headers["Cookie"] = cookie
            self.secrets.add_cookies(cookie)
        if token := token.strip():
            self._headers["Authorization"] = token if " " in token else f"Bearer {token}"
            self.secrets.add(token.split()[-1])

    def send(self, requests: Sequence[tuple[str, httpx2.URL]], body: str = "") -> list[Reply]:
        replies = [Reply(method, url) for method, url in requests]
        run_to_end(self._send_all(replies, body))
        for each in (body, *(reply.body for reply in replies)):
            self.secrets.add_fields(each[:_MOST_SEARCHED])
        return replies

    async def _send_all(self, replies: list[Reply], body: str) -> None:
        waiting, deadline = iter(replies), time.monotonic() + _ROUNDS * self._timeout
        # On loopback a proxy would only leak the cookie, and a development certificate is self-signed.
        is_remote = not self.target.address

        async def work(client: httpx2.AsyncClient) -> None:
            for reply in waiting:
                if time.monotonic() < deadline:
                    await self._fill(client, reply, body)
                else:
                    reply.trouble = f"not tried, since the others took {_ROUNDS * self._timeout:g} s"

        # A connection that is kept may be closed by a server that has just failed, which would blame the next route.
        limits = httpx2.Limits(max_keepalive_connections=0)
        async with httpx2.AsyncClient(trust_env=is_remote, verify=is_remote, timeout=None, limits=limits) as client:
            await asyncio.gather(*(work(client) for _ in range(_AT_ONCE)))

    async def _fill(self, client: httpx2.AsyncClient, reply: Reply, body: str) -> None:
        started, content = time.monotonic(), bytearray()
        try:
            async with asyncio.timeout(self._timeout):
                response = await client.send(self._request(reply.method, reply.url, body), stream=True)
                try:
                    await self._read(response, reply, content)
                finally:
                    await response.aclose()
        except TimeoutError:
            reply.trouble = f"{'the reply had not ended' if reply.status else 'no answer'} after {self._timeout:g} s"
        except (httpx2.HTTPError, httpx2.InvalidURL, zlib.error) as error:
            reply.trouble, reply.is_broken = f"{type(error).__name__}: {error}".rstrip(": ."), True
        reply.body = content[:_LARGEST_BODY].decode(errors="replace")
        reply.milliseconds = round(1000 * (time.monotonic() - started))

    async def _read(self, response: httpx2.Response, reply: Reply, content: bytearray) -> None:
        reply.status, reply.headers = response.status_code, dict(response.headers)
        for cookie in response.headers.get_list("set-cookie"):
            self.secrets.add_cookies(cookie.partition(";")[0])
        if reply.headers.get("content-type", "").startswith("text/event-stream"):
            return  # it is meant to have no end
        encoding = reply.headers.get("content-encoding", "identity").lower()
        if encoding not in ("identity", "gzip", "deflate"):
            reply.trouble = f"the body was not read, since it came as {encoding[:20]} unasked"
            return
        # The library would unpack each piece whole, which can be a thousand times its size.
        unpacker = zlib.decompressobj(_GZIP_OR_ZLIB)
        async for piece in response.aiter_raw():
            content += piece if encoding == "identity" else unpacker.decompress(piece, _LARGEST_BODY + 1)
            if unpacker.eof and len(content) <= _LARGEST_BODY:
                return
            if len(content) > _LARGEST_BODY:
                reply.trouble = f"only the first {_LARGEST_BODY // MEGABYTE} MB of the reply was read"
                return

    def _request(self, method: str, url: httpx2.URL, body: str) -> httpx2.Request:
        if not self.target.holds(url):
            raise Refused(f"a request would leave {self.target.origin}. Give paths that start with /.")
        headers = self._headers | {"Host": url.netloc.decode()}
        if body:
            is_json = body.lstrip().startswith(("{", "["))
            headers["Content-Type"] = "application/json" if is_json else "application/x-www-form-urlencoded"
        pinned = url.copy_with(host=self.target.address or url.host)
        return httpx2.Request(method, pinned, headers=headers, content=body, extensions={"sni_hostname": url.host})


def checked_timeout(seconds: float) -> float:
    if not 0 < seconds <= LONGEST_TIMEOUT:
        raise Refused(f"the timeout is in seconds, above 0 and at most {LONGEST_TIMEOUT}.")
    return seconds


def run_to_end(work: Coroutine[Any, Any, Answer]) -> Answer:
    """The MCP server calls operations from inside its own event loop, where another cannot start."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return asyncio.run(work)
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, work).result()
