"""Declaring a project's endpoint, so that none can forget its key, its limits, its transaction or the audit log."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, Any, TypeVar, get_type_hints

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError
from pydantic_core import to_json
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from waypost.base.record import Record
from waypost.server.access import Site, address_of, site_of
from waypost.server.accounts import Key, record
from waypost.server.limits import read_body

PREFIX = "/v1/projects/{project}"

Text = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")]
"""PostgreSQL stores no NUL."""
Name = Annotated[str, StringConstraints(pattern=r"^[^\x00-\x1f\x7f-\x9f]*$", max_length=200)]


class Input(BaseModel):
    """A request's JSON body or, for a GET, its query. Unknown fields pass, since clients may be newer."""

    model_config = ConfigDict(allow_inf_nan=False)


Given = TypeVar("Given", bound=Input)


class Visit(Record):
    """An admitted request."""

    site: Site
    key: Key
    address: str
    path: dict[str, Any]
    db: sa.Connection
    subject: str = ""
    """What the audit log says that the action was about."""


def endpoint(method: str, path: str, *, role: str, audit: str = "") -> Callable[[Callable[..., Any]], Route]:
    """Serve `handler(visit)` or `handler(visit, given: SomeInput)` in a thread, and send its answer as JSON.

    Anything but a GET is one transaction, committed before the reply. `audit` names the action in the log.
    """

    def declare(handler: Callable[..., Any]) -> Route:
        model = get_type_hints(handler).get("given")

        def run(request: Request, key: Key, body: bytes) -> bytes:
            site = site_of(request)
            given = [parsed(model, dict(request.query_params) if method == "GET" else body)] if model else []
            with site.database.reading() if method == "GET" else site.database.writing() as db:
                visit = Visit(site, key, address_of(request), request.path_params, db)
                answer = to_json(handler(visit, *given))
                if audit:
                    record(db, key, visit.address, audit, visit.subject)
            return answer

        async def respond(request: Request) -> Response:
            site = site_of(request)
            key = await site.admit(request, role)
            if "\0" in request.scope["path"]:
                raise HTTPException(400, "the path holds a NUL.")
            body = await read_body(request, site.limits.body)
            return Response(await run_in_threadpool(run, request, key, body), media_type="application/json")

        return Route(PREFIX + path, respond, methods=[method], name=handler.__name__)

    return declare


def parsed(model: type[Given], given: bytes | dict[str, str]) -> Given:
    try:
        return model.model_validate_json(given or b"{}") if isinstance(given, bytes) else model.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        raise HTTPException(400, f"{'.'.join(map(str, first['loc']))[:80] or 'the body'}: {first['msg']}.") from None
