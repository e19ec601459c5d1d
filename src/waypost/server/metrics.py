"""Counting and timing requests, for Prometheus."""

from __future__ import annotations

import time

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_BUCKETS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Measured:
    """Labels name the route and not its path, so they tell of no project and stay few."""

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        self._count = Counter("waypost_requests", "Requests answered", ("route", "status"), registry=registry)
        self._time = Histogram(
            "waypost_request_seconds", "Time to answer", ("route",), buckets=_BUCKETS, registry=registry
        )
        ProcessCollector(registry=registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        status, start = 500, time.perf_counter()

        async def note_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, note_status)
        finally:
            if scope["type"] == "http":
                route = getattr(scope.get("route"), "name", None) or "unknown"
                self._count.labels(route, status).inc()
                self._time.labels(route).observe(time.perf_counter() - start)
