"""The dashboard's addresses. Each view's own gives an empty frame, and its content needs the token."""

from __future__ import annotations

import asyncio
from concurrent.futures import ThreadPoolExecutor

from sse_starlette import EventSourceResponse
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from waypost.app.collector import collector_routes
from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE
from waypost.base.jsonlines import as_object
from waypost.base.record import plain
from waypost.dashboard import pulse
from waypost.dashboard.admission import Admission
from waypost.dashboard.desk import Desk
from waypost.dashboard.rendering import Renderer
from waypost.dashboard.views import VIEWS
from waypost.dashboard.visit import Visit

_VIEWERS, _RUNNERS = 3, 6
"""Threads that last, since each keeps its own hold on the caches."""


def application(desk: Desk, admission: Admission) -> Starlette:
    renderer = Renderer(desk, admission.origin)
    viewers, runners = ThreadPoolExecutor(_VIEWERS), ThreadPoolExecutor(_RUNNERS)

    async def frame(request: Request) -> Response:
        return HTMLResponse(renderer.frame())

    async def session(request: Request) -> Response:
        return PlainTextResponse(admission.token_for(request.query_params.get("invitation", "")))

    async def view(request: Request) -> Response:
        admission.require_token(request)
        visit = Visit(desk, f"/{request.path_params['path']}", dict(request.query_params))
        if visit.path not in VIEWS:
            raise HTTPException(404)
        return HTMLResponse(await asyncio.wrap_future(viewers.submit(renderer.view, visit)))

    async def counts(request: Request) -> Response:
        admission.require_token(request)
        return HTMLResponse(await asyncio.wrap_future(viewers.submit(renderer.counts)))

    async def events(request: Request) -> Response:
        admission.require_token(request)
        return EventSourceResponse(pulse.changes(desk))

    async def run(request: Request) -> Response:
        admission.require_token(request)
        arguments = as_object((await request.body()).decode(errors="replace"))
        is_from_a_page = request.headers.get("sec-fetch-site") == "same-origin"
        try:
            there = desk.in_worktree(request.query_params.get("worktree", ""))
            running = runners.submit(there.run, request.path_params["name"], arguments, is_from_a_page=is_from_a_page)
            ran = await asyncio.wrap_future(running)
        except Refused as error:
            return JSONResponse({"error": str(error)}, 403)
        said = {"text": ran.result.render(), "result": plain(ran.result)} if ran.result else {"error": ran.error}
        return JSONResponse(said)

    own = [
        *(Route(path, frame) for path in VIEWS),
        Route("/session", session, methods=["POST"]),
        Route("/view/{path:path}", view),
        Route("/counts", counts),
        Route("/events", events),
        Route("/run/{name}", run, methods=["POST"], max_body_size=MEGABYTE),
        Mount("/static", StaticFiles(packages=[(__package__, "static")])),
    ]
    viewers.submit(renderer.warm_up)
    collecting = collector_routes(desk.project) if renderer.collects else []
    return Starlette(routes=[*collecting, Mount("", admission.around(Starlette(routes=own)))])
