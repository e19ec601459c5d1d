"""How much, and how often, the server may be asked."""

from __future__ import annotations

import math
import time
from collections import OrderedDict

from starlette.exceptions import HTTPException
from starlette.requests import Request

from waypost.base.files import MEGABYTE
from waypost.base.record import Record

_MOST_TRACKED = 100_000


class Limits(Record):
    requests: int = 1200
    """A minute, for each key, on each replica."""
    keyless_requests: int = 300
    """A minute, for each address: logins, and requests that are refused."""
    body: int = 8 * MEGABYTE
    items: int = 500_000
    """In a project, deleted ones included."""


class Throttle:
    """A token bucket for each caller, which holds a minute's worth. Only the event loop uses it."""

    def __init__(self, a_minute: int) -> None:
        self._size = a_minute
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def count(self, caller: str) -> None:
        now = time.monotonic()
        left, then = self._buckets.pop(caller, (self._size, now))
        left = min(self._size, left + (now - then) * self._size / 60)
        self._buckets[caller] = (left - (left >= 1), now)
        if len(self._buckets) > _MOST_TRACKED:
            self._buckets.popitem(last=False)
        if left < 1:
            wait = math.ceil((1 - left) * 60 / self._size)
            message = f"over {self._size:,} requests a minute. Wait {wait} s."
            raise HTTPException(429, message, {"Retry-After": str(wait)})


async def read_body(request: Request, limit: int) -> bytes:
    too_large = HTTPException(413, f"the request is over {limit:,} bytes. Send less at a time.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
    return bytes(body)
