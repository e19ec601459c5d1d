"""The routes that serve the development script and take its posts, for any local server to mount."""

from __future__ import annotations

import time
from collections import Counter, deque
from collections.abc import Callable
from importlib.resources import files

from httpx2 import URL
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from waypost.app.browser_errors import KINDS, UNFINISHED, BrowserError, cleaned, save
from waypost.app.secrecy import Secrets
from waypost.app.target import LOOPBACK_NAMES, configured_app, same_origin
from waypost.base.errors import Refused
from waypost.base.jsonlines import as_object
from waypost.base.project import Project

SCRIPT = "/errors.js"
_LARGEST_POST = 16 << 10
_MOST_IN_A_MINUTE = 120


def app_to_collect_from(project: Project) -> URL:
    app, _ = configured_app(project)
    if app is None:
        raise Refused("posts are taken only from the project's app. Run `waypost config app.port N` to name it.")
    return app


def collector_routes(project: Project, on_error: Callable[[BrowserError], None] | None = None) -> list[Route]:
    text = files(__package__).joinpath("collector.js").read_text("utf-8")
    taken_at: deque[float] = deque(maxlen=_MOST_IN_A_MINUTE)

    async def script(request: Request) -> Response:
        return Response(text, media_type="text/javascript", headers={"Cache-Control": "no-store"})

    async def take(request: Request) -> Response:
        origin = request.headers.get("origin", "")
        try:
            app = app_to_collect_from(project)
        except Refused as error:
            return PlainTextResponse(str(error), 403)
        if request.url.hostname not in LOOPBACK_NAMES or not same_origin(origin, app):
            return PlainTextResponse(f"Only pages of {app} may post here.", 403)
        status, why = await store(request)
        return PlainTextResponse(why, status, {"Access-Control-Allow-Origin": origin})

    async def store(request: Request) -> tuple[int, str]:
        if len(taken_at) == _MOST_IN_A_MINUTE and time.monotonic() - taken_at[0] < 60:
            return 429, f"The limit is {_MOST_IN_A_MINUTE} posts a minute."
        taken_at.append(time.monotonic())
        if (body := await _body_of(request)) is None:
            return 413, f"The limit is {_LARGEST_POST >> 10} KB."
        posted = as_object(body.decode(errors="replace"))
        kind, message, place, page = fields = [posted.get(key, "") for key in ("kind", "message", "place", "page")]
        if not all(isinstance(each, str) for each in fields) or kind not in KINDS or kind == UNFINISHED:
            return 400, "Send JSON with a kind, a message, a place and a page."
        sighting = cleaned((kind, message, place, page), Secrets())
        await run_in_threadpool(save, project, "script", Counter([sighting]))
        if on_error:
            on_error(BrowserError(*sighting[:3], 1, [sighting[3]]))
        return 202, ""

    return [Route(SCRIPT, script), Route("/errors", take, methods=["POST"])]


async def _body_of(request: Request) -> bytes | None:
    body = b""
    try:
        async for piece in request.stream():
            body += piece
            if len(body) > _LARGEST_POST:
                return None
    except ClientDisconnect:
        return b""
    return body
