"""What each checkout last found on each branch."""

from __future__ import annotations

import json
import time
from typing import Any

import sqlalchemy as sa
from pydantic import Field

from waypost.base.clock import DAY
from waypost.server.accounts import MEMBER, READER
from waypost.server.database import upsert
from waypost.server.endpoint import Input, Text, Visit, endpoint
from waypost.server.tables import metadata
from waypost.team.consensus.reports import Hash, Line, Sheet

_KEPT_DAYS = 30
_MOST_ON_A_BRANCH, _MOST_EACH = 25, 50

reports = sa.Table(
    "reports",
    metadata,
    sa.Column("project_id", sa.Integer, sa.ForeignKey("projects.id"), primary_key=True),
    sa.Column("branch", sa.Text, primary_key=True),
    sa.Column("holder", sa.Text, primary_key=True),
    sa.Column("checkout", sa.Text, primary_key=True),
    sa.Column("commit", sa.Text, nullable=False),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("sheet", sa.Text, nullable=False),
    sa.Column("verdicts", sa.Text, nullable=False),
    sa.Index("reports_by_sheet", "project_id", "sheet"),
)


class Wanted(Input):
    branches: Text = Field("", max_length=6000)
    """With spaces between, which no branch has in its name."""


class NewReport(Input):
    checkout: Hash
    branch: Line
    commit: Hash
    sheet: Sheet


def latest_reports(db: sa.Connection, project_id: int, branches: list[str]) -> list[dict[str, Any]]:
    """For each of the branches that has any, the newest first."""
    column = reports.c
    place = sa.func.row_number().over(partition_by=column.branch, order_by=column.at.desc()).label("place")
    total = sa.func.count().over(partition_by=column.branch).label("total")
    ranked = (
        sa.select(column.branch, column.holder, column.checkout, column.commit, column.at, column.sheet, place, total)
        .where(column.project_id == project_id, column.branch.in_(branches), _is_recent())
        .subquery()
    )
    rows = db.execute(sa.select(ranked).where(ranked.c.place <= _MOST_ON_A_BRANCH).order_by(ranked.c.place)).all()
    return [
        {"name": name, "reports": [row._asdict() for row in latest], "omitted": latest[0].total - len(latest)}
        for name in dict.fromkeys(branches)
        if (latest := [row for row in rows if row.branch == name])
    ]


def sheet_in(db: sa.Connection, project_id: int, sheet: str) -> dict[str, str]:
    text = db.scalar(sa.select(reports.c.verdicts).filter_by(project_id=project_id, sheet=sheet).limit(1))
    return dict(json.loads(text or "{}"))


@endpoint("GET", "/verdicts", role=READER)
def list_reports(visit: Visit, given: Wanted) -> dict[str, Any]:
    branches = latest_reports(visit.db, visit.key.project_id, given.branches.split())
    return {"branches": branches, "may_report": visit.key.may(MEMBER)}


@endpoint("GET", "/verdicts/{sheet}", role=READER)
def read_sheet(visit: Visit) -> dict[str, Any]:
    return {"verdicts": sheet_in(visit.db, visit.key.project_id, visit.path["sheet"])}


@endpoint("POST", "/verdicts", role=MEMBER)
def report(visit: Visit, given: NewReport) -> dict[str, Any]:
    """The holder is part of the row's key, so nobody can vote in another's name."""
    who = {"project_id": visit.key.project_id, "holder": visit.key.name, "checkout": given.checkout}
    what = {"branch": given.branch, "commit": given.commit, "sheet": given.sheet.hash, "verdicts": given.sheet.text}
    upsert(visit.db, reports, [who | what | {"at": time.time()}])
    theirs = (reports.c.project_id == visit.key.project_id, reports.c.holder == visit.key.name)
    too_old = visit.db.scalar(
        sa.select(reports.c.at).where(*theirs).order_by(reports.c.at.desc()).offset(_MOST_EACH).limit(1)
    )
    visit.db.execute(reports.delete().where(*theirs, ~_is_recent() | (reports.c.at <= (too_old or 0))))
    return {}


def _is_recent() -> sa.ColumnElement[bool]:
    return reports.c.at > time.time() - _KEPT_DAYS * DAY


ROUTES = [list_reports, read_sheet, report]
