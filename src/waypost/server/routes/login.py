"""Asking for a key, and approving that by command or on a page."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl

import jinja2
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from waypost.base.errors import Refused
from waypost.base.team_server import checked_project
from waypost.server import device_codes
from waypost.server.access import address_of, site_of
from waypost.server.accounts import ADMIN, MEMBER, ROLES, Key, record
from waypost.server.endpoint import PREFIX, Given, Input, Name, Visit, endpoint, parsed
from waypost.server.limits import read_body

_LARGEST_BODY = 4096
_APPROVED = "login.approve"
_PAGE = jinja2.Environment(loader=jinja2.PackageLoader("waypost.server", "."), autoescape=True).get_template(
    "device.html"
)
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'"
_PAGE_HEADERS = {"Content-Security-Policy": _POLICY, "Cache-Control": "no-store"}


class Asking(Input):
    name: Name


class Waiting(Input):
    device_code: Name


class Approval(Input):
    code: Name
    role: Name = MEMBER
    name: Name = ""


def _keyless(path: str, model: type[Given], handler: Callable[[Request, Given], dict[str, Any]]) -> Route:
    async def respond(request: Request) -> Response:
        site_of(request).count_keyless(request)
        given = parsed(model, await read_body(request, _LARGEST_BODY))
        return JSONResponse(await run_in_threadpool(handler, request, given))

    return Route(PREFIX + path, respond, methods=["POST"], name=handler.__name__)


def start_login(request: Request, given: Asking) -> dict[str, Any]:
    project = checked_project(request.path_params["project"])
    with site_of(request).database.writing() as db:
        return device_codes.start(db, project, given.name, address_of(request))


def poll_login(request: Request, given: Waiting) -> dict[str, Any]:
    with site_of(request).database.reading() as db:
        return {"approved": device_codes.is_approved(db, given.device_code)}


@endpoint("POST", "/login/approve", role=ADMIN, audit=_APPROVED)
def approve_login(visit: Visit, given: Approval) -> dict[str, str]:
    approval = device_codes.approve(visit.db, visit.key, given.code, given.role, given.name)
    visit.subject = device_codes.described(approval)
    return approval


async def device_page(request: Request) -> Response:
    """The key is typed into the form and there is no cookie, so another site has nothing to ride on."""
    if request.method != "POST":
        return _page({})
    form = dict(parse_qsl((await read_body(request, _LARGEST_BODY)).decode(errors="replace")))
    try:
        admin = await site_of(request).admit_token(request, form.pop("key", "").strip(), None, ADMIN)
        return _page({}, approved=await run_in_threadpool(_approve, request, admin, parsed(Approval, form)))
    except HTTPException as error:
        return _page(form, error.status_code, error=error.detail)
    except Refused as error:
        return _page(form, 400, error=str(error))


def _approve(request: Request, admin: Key, given: Approval) -> dict[str, str]:
    with site_of(request).database.writing() as db:
        approval = device_codes.approve(db, admin, given.code, given.role, given.name)
        record(db, admin, address_of(request), _APPROVED, device_codes.described(approval))
    return approval


def _page(form: dict[str, str], status: int = 200, **outcome: object) -> Response:
    return HTMLResponse(_PAGE.render(form=form, roles=ROLES, **outcome), status, _PAGE_HEADERS)


ROUTES = [
    _keyless("/login/start", Asking, start_login),
    _keyless("/login/poll", Waiting, poll_login),
    approve_login,
    Route("/device", device_page, methods=["GET", "POST"]),
]
