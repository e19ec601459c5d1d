"""Giving out and revoking keys, and reading the audit log."""

from __future__ import annotations

import time
from typing import Any

import sqlalchemy as sa
from pydantic import Field
from starlette.exceptions import HTTPException

from waypost.server.accounts import ADMIN, MEMBER, READER, add_key
from waypost.server.endpoint import Input, Name, Visit, endpoint
from waypost.server.tables import audit, keys

_SHOWN = (keys.c.id, keys.c.name, keys.c.role, keys.c.created, keys.c.revoked)


class NewKey(Input):
    name: Name
    role: Name = MEMBER


class Holder(Input):
    key: Name
    """A key's id, or a holder's name."""


class Window(Input):
    limit: int = Field(50, ge=1, le=10_000)


@endpoint("GET", "/me", role=READER)
def me(visit: Visit) -> dict[str, Any]:
    return {"id": visit.key.id, "name": visit.key.name, "role": visit.key.role}


@endpoint("POST", "/logout", role=READER, audit="logout")
def logout(visit: Visit) -> dict[str, Any]:
    return {"keys": _revoke(visit, keys.c.id == visit.key.id)}


@endpoint("GET", "/keys", role=ADMIN)
def list_keys(visit: Visit) -> dict[str, Any]:
    query = sa.select(*_SHOWN).where(keys.c.project_id == visit.key.project_id).order_by(keys.c.created)
    return {"keys": [row._asdict() for row in visit.db.execute(query)]}


@endpoint("POST", "/keys", role=ADMIN, audit="key.add")
def new_key(visit: Visit, given: NewKey) -> dict[str, Any]:
    key_id, token = add_key(visit.db, visit.key.project_id, given.name, given.role)
    visit.subject = f"{key_id} for {given.name} as {given.role}"
    return {"id": key_id, "token": token}


@endpoint("POST", "/keys/revoke", role=ADMIN, audit="key.revoke")
def revoke_keys(visit: Visit, given: Holder) -> dict[str, Any]:
    revoked = _revoke(visit, (keys.c.id == given.key.lower()) | (keys.c.name == given.key))
    if not revoked:
        raise HTTPException(404, f"no key in use has the id or holder {given.key!r}. `waypost team keys` lists them.")
    return {"keys": revoked}


@endpoint("GET", "/audit", role=ADMIN)
def read_audit(visit: Visit, given: Window) -> dict[str, Any]:
    ours = audit.c.project_id == visit.key.project_id
    columns = (audit.c.at, audit.c.key_id, audit.c.name, audit.c.address, audit.c.action, audit.c.subject)
    latest = visit.db.execute(sa.select(*columns).where(ours).order_by(audit.c.id.desc()).limit(given.limit)).all()
    total = visit.db.execute(sa.select(sa.func.count()).where(ours)).scalar_one()
    return {"entries": [row._asdict() for row in latest], "omitted": total - len(latest)}


def _revoke(visit: Visit, which: sa.ColumnElement[bool]) -> list[dict[str, Any]]:
    in_use = keys.update().where(keys.c.project_id == visit.key.project_id, keys.c.revoked.is_(None), which)
    revoked = [row._asdict() for row in visit.db.execute(in_use.values(revoked=time.time()).returning(*_SHOWN))]
    visit.subject = ", ".join(f"{key['id']} of {key['name']}" for key in revoked)
    return revoked


ROUTES = [me, logout, list_keys, new_key, revoke_keys, read_audit]
