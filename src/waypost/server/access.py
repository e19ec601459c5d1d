"""Who gets in: the one check of a request's key, project, role and rate."""

from __future__ import annotations

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request

from waypost.server.accounts import Key, key_for, record
from waypost.server.database import Database
from waypost.server.limits import Limits, Throttle


class Site:
    """What one replica's requests share. All that matters is in the database."""

    def __init__(self, database: Database, limits: Limits) -> None:
        self.database, self.limits = database, limits
        self._by_key, self._by_address = Throttle(limits.requests), Throttle(limits.keyless_requests)

    async def admit(self, request: Request, role: str) -> Key:
        """The request's bearer key, if it has this role in the project that the path names."""
        return await self.admit_token(request, bearer_of(request), request.path_params["project"], role)

    async def admit_token(self, request: Request, token: str, project: str | None, role: str) -> Key:
        """Keys are looked up each time, so a revocation holds at once on every replica."""
        key = await run_in_threadpool(self._key_for, token) if token else None
        refusal = _refusal(key, project, role)
        if key and not refusal:
            self._by_key.count(key.id)
            return key
        self.count_keyless(request)
        if key and refusal:
            await run_in_threadpool(self._record_refusal, key, request, refusal)
        if key and not key.revoked:
            raise HTTPException(403, refusal)
        raise HTTPException(401, refusal, {"WWW-Authenticate": "Bearer"})

    def count_keyless(self, request: Request) -> None:
        self._by_address.count(address_of(request))

    def _key_for(self, token: str) -> Key | None:
        with self.database.reading() as db:
            return key_for(db, token)

    def _record_refusal(self, key: Key, request: Request, refusal: str) -> None:
        with self.database.writing() as db:
            asked = f"{request.method} {request.scope['path']}"
            record(db, key, address_of(request), "refused", f"{asked}: {refusal.partition('.')[0]}")


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def bearer_of(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def address_of(request: Request) -> str:
    return request.client.host[:64] if request.client else ""


def _refusal(key: Key | None, project: str | None, role: str) -> str:
    if key is None:
        return "the key is missing or unknown. Run `waypost login`."
    if key.revoked:
        return "the key was revoked. Run `waypost login`."
    if project not in (None, key.project):
        return "the key is for another project. Run `waypost login` for this one."
    return "" if key.may(role) else f"this takes the {role} role, and the key has {key.role}. Ask an admin."
