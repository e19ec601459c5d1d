"""The organisation's shelves. Every project may read them, and a name belongs to the first that publishes it."""

from __future__ import annotations

import json
import time
from typing import Any

import sqlalchemy as sa
from starlette.exceptions import HTTPException

from waypost.server.accounts import ADMIN, READER
from waypost.server.endpoint import Input, Visit, endpoint
from waypost.server.tables import metadata
from waypost.team.shelves.edition import Edition

shelves = sa.Table(
    "shelves",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("project_id", sa.Integer, sa.ForeignKey("projects.id"), nullable=False),
)

editions = sa.Table(
    "editions",
    metadata,
    sa.Column("name", sa.Text, sa.ForeignKey("shelves.name"), primary_key=True),
    sa.Column("version", sa.Text, primary_key=True),
    sa.Column("sha256", sa.Text, nullable=False),
    sa.Column("publisher", sa.Text, nullable=False),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("files", sa.Text, nullable=False),
)

# The idle update locks the row, so two publishers of one shelf take turns.
_CLAIM = sa.text("""
    INSERT INTO shelves (name, project_id) VALUES (:name, :project_id)
    ON CONFLICT (name) DO UPDATE SET project_id = shelves.project_id RETURNING project_id
""")


class NewEdition(Input):
    edition: Edition


@endpoint("GET", "/shelves", role=READER)
def list_editions(visit: Visit) -> dict[str, Any]:
    query = sa.select(editions.c.name, editions.c.version, editions.c.sha256).order_by(editions.c.at)
    return {"editions": [row._asdict() for row in visit.db.execute(query)]}


@endpoint("GET", "/shelves/{name}/{version}", role=READER)
def read_edition(visit: Visit) -> dict[str, Any]:
    name, version = visit.path["name"], visit.path["version"]
    if not (files := visit.db.scalar(sa.select(editions.c.files).filter_by(name=name, version=version))):
        raise HTTPException(404, "that version is not published. `waypost shelf list` shows those that are.")
    return {"name": name, "version": version, "files": json.loads(files)}


@endpoint("POST", "/shelves", role=ADMIN, audit="shelf.publish")
def publish_edition(visit: Visit, given: NewEdition) -> dict[str, Any]:
    db, edition = visit.db, given.edition
    visit.subject = f"{edition.name}@{edition.version}"
    if db.scalar(_CLAIM, {"name": edition.name, "project_id": visit.key.project_id}) != visit.key.project_id:
        raise HTTPException(403, f"another project publishes {edition.name}. Choose another name.")
    known = db.scalar(sa.select(editions.c.sha256).filter_by(name=edition.name, version=edition.version))
    if known not in (None, edition.sha256):
        raise HTTPException(409, f"{visit.subject} is published, and a version never changes. Choose a new one.")
    if not known:
        about = {"sha256": edition.sha256, "publisher": visit.key.name, "at": time.time()}
        db.execute(editions.insert(), edition.model_dump() | about | {"files": json.dumps(edition.files)})
    return {}


ROUTES = [list_editions, read_edition, publish_edition]
