"""The health check, which is open and so tells nothing else."""

from __future__ import annotations

import sqlalchemy as sa
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from waypost.server.access import site_of


def health(request: Request) -> Response:
    with site_of(request).database.reading() as db:
        db.execute(sa.select(1))
    return JSONResponse({"ok": True})


ROUTES = [Route("/health", health)]
