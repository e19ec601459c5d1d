"""This replica's metrics. They span projects, so no project's key opens them."""

from __future__ import annotations

import os
from hmac import compare_digest

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from waypost.server.access import bearer_of, site_of

_TOKEN = "WAYPOST_METRICS_TOKEN"


async def metrics(request: Request) -> Response:
    token = os.environ.get(_TOKEN, "")
    if not token or not compare_digest(bearer_of(request).encode(), token.encode()):
        site_of(request).count_keyless(request)
        raise HTTPException(401, f"metrics need the server's {_TOKEN}.", {"WWW-Authenticate": "Bearer"})
    return Response(generate_latest(request.app.state.registry), media_type=CONTENT_TYPE_LATEST)


ROUTES = [Route("/metrics", metrics)]
