"""Handoffs that wait for another machine."""

from __future__ import annotations

import json
import time
from hashlib import sha256
from typing import Any

import sqlalchemy as sa
from pydantic import Field
from starlette.exceptions import HTTPException

from waypost.base.clock import DAY
from waypost.base.errors import Refused
from waypost.server.accounts import ADMIN, MEMBER, READER
from waypost.server.database import upsert
from waypost.server.endpoint import Input, Text, Visit, endpoint
from waypost.server.tables import metadata
from waypost.team.handoffs.parcel import KEPT_DAYS, LARGEST_HANDOFF, LARGEST_PATCH, Handoff, Label

_MOST_EACH = 200

handoffs = sa.Table(
    "handoffs",
    metadata,
    sa.Column("project_id", sa.Integer, sa.ForeignKey("projects.id"), primary_key=True),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("holder", sa.Text, nullable=False),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("label", sa.Text, nullable=False),
    sa.Column("handoff", sa.Text, nullable=False),
    sa.Column("patch", sa.Text, nullable=False),
)


class Shared(Input):
    handoff: Handoff
    patch: Text = Field("", max_length=LARGEST_PATCH)


def labels_in(db: sa.Connection, project_id: int) -> list[Label]:
    """The newest first."""
    query = sa.select(handoffs.c.label).where(_waiting(project_id)).order_by(handoffs.c.at.desc())
    return [Label.model_validate_json(label) for label in db.scalars(query)]


def stored(db: sa.Connection, project_id: int, key: str, part: str) -> str:
    found = db.scalar(sa.select(handoffs.c[part]).where(_waiting(project_id), handoffs.c.id == key))
    if found is None:
        raise HTTPException(404, f"there is no handoff {key[:40]!r}. `waypost handoff list` shows the ids.")
    return str(found)


@endpoint("GET", "/handoffs", role=READER)
def list_handoffs(visit: Visit) -> dict[str, Any]:
    return {"labels": labels_in(visit.db, visit.key.project_id)}


@endpoint("GET", "/handoffs/{id}", role=READER)
def read_handoff(visit: Visit) -> Any:
    return json.loads(stored(visit.db, visit.key.project_id, visit.path["id"], "handoff"))


@endpoint("GET", "/handoffs/{id}/patch", role=READER)
def read_patch(visit: Visit) -> dict[str, Any]:
    return {"patch": stored(visit.db, visit.key.project_id, visit.path["id"], "patch")}


@endpoint("POST", "/handoffs", role=MEMBER, audit="handoff.share")
def share_handoff(visit: Visit, given: Shared) -> dict[str, Any]:
    """The key says who the author is, and the server's clock says when."""
    db, project_id, holder = visit.db, visit.key.project_id, visit.key.name
    handoff = given.handoff.model_copy(update={"author": holder, "at": time.time()})
    content, visit.subject = handoff.model_dump_json(), f"{handoff.id} on {handoff.branch}"
    if len(content) > LARGEST_HANDOFF:
        raise HTTPException(413, f"the handoff is over {LARGEST_HANDOFF:,} characters.")
    if handoff.patch != (given.patch and sha256(given.patch.encode()).hexdigest()):
        raise Refused("the patch is not the one that the handoff names.")
    db.execute(handoffs.delete().where(handoffs.c.project_id == project_id, ~_waiting(project_id)))
    if _holder_of(visit, handoff.id) not in (None, holder):
        raise HTTPException(409, f"handoff {handoff.id} is someone else's. Ask them or an admin to drop it.")
    theirs = (_waiting(project_id), handoffs.c.holder == holder, handoffs.c.id != handoff.id)
    if db.execute(sa.select(sa.func.count()).where(*theirs)).scalar_one() >= _MOST_EACH:
        raise Refused(f"{holder} has {_MOST_EACH} handoffs waiting. Remove some with `waypost handoff drop`.")
    label = handoff.model_dump_json(include=set(Label.model_fields))
    row = {"project_id": project_id, "id": handoff.id, "holder": holder, "at": handoff.at}
    upsert(db, handoffs, [row | {"label": label, "handoff": content, "patch": given.patch}])
    return {}


@endpoint("POST", "/handoffs/{id}/drop", role=MEMBER, audit="handoff.drop")
def drop_handoff(visit: Visit) -> dict[str, Any]:
    key = visit.subject = visit.path["id"]
    if _holder_of(visit, key) not in (None, visit.key.name) and not visit.key.may(ADMIN):
        raise HTTPException(403, "only its author or an admin may drop a handoff.")
    visit.db.execute(handoffs.delete().where(handoffs.c.project_id == visit.key.project_id, handoffs.c.id == key))
    return {}


def _holder_of(visit: Visit, key: str) -> str | None:
    which = (_waiting(visit.key.project_id), handoffs.c.id == key)
    holder: str | None = visit.db.scalar(sa.select(handoffs.c.holder).where(*which))
    return holder


def _waiting(project_id: int) -> sa.ColumnElement[bool]:
    return (handoffs.c.project_id == project_id) & (handoffs.c.at > time.time() - KEPT_DAYS * DAY)


ROUTES = [list_handoffs, read_handoff, read_patch, share_handoff, drop_handoff]
