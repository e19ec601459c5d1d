"""The team server as an ASGI application."""

from __future__ import annotations

import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from importlib import import_module

import sqlalchemy as sa
from prometheus_client import CollectorRegistry
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from waypost.base.errors import Refused
from waypost.server.access import Site
from waypost.server.database import Database
from waypost.server.limits import Limits
from waypost.server.metrics import Measured

ROUTE_MODULES = (
    "health",
    "metrics",
    "keys",
    "login",
    "items",
    "tickets",
    "handoffs",
    "verdicts",
    "shelves",
    "hosted",
)
"""In `routes/`. Each has `ROUTES`, and may have a context manager `lifespan(app)`."""


def create_app(database: Database, limits: Limits | None = None, modules: Sequence[str] = ROUTE_MODULES) -> Starlette:
    loaded = [import_module(f"waypost.server.routes.{name}") for name in modules]

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            for module in loaded:
                if hasattr(module, "lifespan"):
                    await stack.enter_async_context(module.lifespan(app))
            yield

    registry = CollectorRegistry()
    failures = (HTTPException, Refused, ClientDisconnect, sa.exc.OperationalError, sa.exc.TimeoutError)
    app = Starlette(
        routes=[route for module in loaded for route in module.ROUTES],
        middleware=[Middleware(Measured, registry)],
        exception_handlers=dict.fromkeys(failures, _failure),
        lifespan=lifespan,
    )
    app.router.redirect_slashes = False
    app.state.site, app.state.registry = Site(database, limits or Limits()), registry
    return app


async def _failure(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, Refused | ClientDisconnect):
        return JSONResponse({"error": str(error)}, 400)
    logging.getLogger("uvicorn.error").error("The database failed: %s", getattr(error, "orig", error))
    return JSONResponse({"error": "its database is busy or away. Try again soon."}, 503, {"Retry-After": "1"})
