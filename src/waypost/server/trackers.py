"""The tracker that an admin has shared with a project's members."""

from __future__ import annotations

import sqlalchemy as sa

from waypost.base.record import plain
from waypost.server.database import Database, upsert
from waypost.server.sealing import seal, unseal
from waypost.server.tables import metadata
from waypost.tickets.source import Offer

trackers = sa.Table(
    "trackers",
    metadata,
    sa.Column("project_id", sa.Integer, sa.ForeignKey("projects.id"), primary_key=True, autoincrement=False),
    sa.Column("tracker", sa.Text, nullable=False),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("project", sa.Text, nullable=False),
    sa.Column("writes", sa.Boolean, nullable=False),
    sa.Column("sealed", sa.LargeBinary, nullable=False),
)


def keep(database: Database, db: sa.Connection, project_id: int, offer: Offer, secret: str) -> None:
    sealed = seal(database, secret, _purpose(project_id, offer))
    upsert(db, trackers, [{"project_id": project_id, "sealed": sealed, **plain(offer)}])


def drop(db: sa.Connection, project_id: int) -> None:
    db.execute(trackers.delete().where(trackers.c.project_id == project_id))


def offer_of(db: sa.Connection, project_id: int) -> tuple[Offer | None, bytes]:
    """Also its sealed credential."""
    row = db.execute(trackers.select().where(trackers.c.project_id == project_id)).first()
    return (Offer(row.tracker, row.url, row.project, row.writes), row.sealed) if row else (None, b"")


def opened(database: Database, project_id: int, offer: Offer, sealed: bytes) -> str:
    return unseal(database, sealed, _purpose(project_id, offer))


def _purpose(project_id: int, offer: Offer) -> str:
    """So whoever can write the database still cannot send the token to another host, or lend it to another project."""
    return f"tracker {project_id} {offer.tracker} {offer.url} {offer.project} {offer.writes}"
