"""Sharing a tracker's credential, and asking the tracker for members who hold none."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from typing import Any

from anyio import CapacityLimiter, to_thread
from pydantic import Field
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from waypost.base.errors import Refused
from waypost.base.record import plain
from waypost.server import trackers
from waypost.server.access import address_of, site_of
from waypost.server.accounts import ADMIN, MEMBER, READER, Key, record
from waypost.server.endpoint import PREFIX, Input, Name, Text, Visit, endpoint, parsed
from waypost.server.limits import read_body
from waypost.tickets.apis.api import Api, BadToken, api_for
from waypost.tickets.ids import Ids
from waypost.tickets.outgoing import checked_text, checked_title
from waypost.tickets.shapes import IN_A_REPOSITORY, KEYED
from waypost.tickets.site import Site, checked_site
from waypost.tickets.source import Offer
from waypost.tickets.ticket import Missing, Ticket

_AT_ONCE = 16
_LARGEST_BODY = 256 * 1024


class Named(Input):
    tracker: Name
    url: Text = Field(max_length=1_000)
    project: Text = Field("", max_length=2_000)


class Credential(Named):
    secret: str = Field(pattern=r"^[!-~]*$", max_length=4_000)
    writes: bool = False


class Asked(Named):
    """The tracker that it names is only compared with the admin's. No request goes there."""

    id: Text = ""
    title: Text = ""
    text: Text = ""
    type: Name = ""
    status: Name = ""


@asynccontextmanager
async def lifespan(app: Starlette) -> AsyncIterator[None]:
    """A slow tracker must not take the threads that everything else needs."""
    app.state.for_trackers = CapacityLimiter(_AT_ONCE)
    yield


@endpoint("GET", "/tracker", role=READER)
def offered(visit: Visit) -> dict[str, Any]:
    return {"offer": plain(trackers.offer_of(visit.db, visit.key.project_id)[0])}


@endpoint("POST", "/tracker", role=ADMIN, audit="tracker.share")
def share(visit: Visit, given: Credential) -> dict[str, Any]:
    site = checked_site(given.tracker, given.url, given.project)
    offer = Offer(site.tracker.name, site.url, site.project, given.writes and site.tracker.writes)
    trackers.keep(visit.site.database, visit.db, visit.key.project_id, offer, given.secret)
    visit.subject = f"{site.name}, to {'write' if offer.writes else 'read'}"
    return {"offer": plain(offer)}


@endpoint("POST", "/tracker/remove", role=ADMIN, audit="tracker.remove")
def withdraw(visit: Visit) -> dict[str, Any]:
    trackers.drop(visit.db, visit.key.project_id)
    return {"offer": None}


def _relay(action: str, role: str) -> Route:
    """Not an `endpoint`, whose transaction would stay open for as long as the tracker takes."""

    async def respond(request: Request) -> Response:
        key = await site_of(request).admit(request, role)
        asked = parsed(Asked, await read_body(request, _LARGEST_BODY))
        limiter = request.app.state.for_trackers
        return JSONResponse(await to_thread.run_sync(_answer, request, key, action, asked, limiter=limiter))

    return Route(f"{PREFIX}/tickets/{action}", respond, methods=["POST"], name=f"ticket_{action}")


def _answer(request: Request, key: Key, action: str, asked: Asked) -> dict[str, Any]:
    database = site_of(request).database
    with database.reading() as db:
        offer, sealed = trackers.offer_of(db, key.project_id)
    if not offer:
        raise Refused("it holds no credential for a tracker. An admin can run `waypost ticket share`.")
    site = checked_site(offer.tracker, offer.url, offer.project)
    if (asked.tracker, asked.url, asked.project.lower()) != (offer.tracker, offer.url, offer.project.lower()):
        raise Refused(f"its tracker is {site.name}, with other settings than here. Run `waypost ticket connect team`.")
    if action != "read" and not offer.writes:
        raise HTTPException(
            403, "its credential is only for reading. An admin can run `waypost ticket share --writes`."
        )
    try:
        ticket_id = "" if action == "create" else _within(site, asked.id)
        with closing(api_for(site, trackers.opened(database, key.project_id, offer, sealed))) as api:
            if action != "read":  # first, since the tracker shows only the shared account, and may fail to answer
                with database.writing() as db:
                    record(db, key, address_of(request), f"ticket.{action}", ticket_id or asked.title[:300])
            ticket, changed = _carry_out(api, action, ticket_id, asked)
    except Missing as error:
        return {"missing": str(error)}
    except BadToken:
        raise Refused(f"{site.tracker.title} refused the shared token. An admin can share another.") from None
    return {"ticket": plain(ticket), "changed": changed}


def _within(site: Site, typed: str) -> str:
    """The credential may see much more than the project that it was shared for."""
    key = Ids(site).typed(typed)
    shape = Ids(site).shape_of(key)
    if shape is IN_A_REPOSITORY or (site.keys and (shape is not KEYED or key.rpartition("-")[0] not in site.keys)):
        raise Missing(f"the team's credential is shared only for {site.project}, and {key} is not there.")
    return key


def _carry_out(api: Api, action: str, key: str, asked: Asked) -> tuple[Ticket, bool]:
    if action == "create":
        return api.create(checked_title(asked.title), checked_text("description", asked.text), asked.type), True
    if action == "comment":
        return api.comment(key, checked_text("comment", asked.text, 1)), True
    return api.transition(key, asked.status) if action == "transition" else (api.read(key), False)


ROUTES = [
    *(offered, share, withdraw, _relay("read", READER)),
    *(_relay(action, MEMBER) for action in ("create", "comment", "transition")),
]
