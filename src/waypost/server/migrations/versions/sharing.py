"""Handoffs, each checkout's verdicts, and the organisation's shelves."""

import sqlalchemy as sa
from alembic import op

revision = "sharing"
down_revision = "core"


def upgrade() -> None:
    op.create_table(
        "handoffs",
        sa.Column("project_id", sa.Integer, sa.ForeignKey("projects.id"), primary_key=True),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("holder", sa.Text, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("handoff", sa.Text, nullable=False),
        sa.Column("patch", sa.Text, nullable=False),
    )
    op.create_table(
        "reports",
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
    op.create_table(
        "shelves",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("project_id", sa.Integer, sa.ForeignKey("projects.id"), nullable=False),
    )
    op.create_table(
        "editions",
        sa.Column("name", sa.Text, sa.ForeignKey("shelves.name"), primary_key=True),
        sa.Column("version", sa.Text, primary_key=True),
        sa.Column("sha256", sa.Text, nullable=False),
        sa.Column("publisher", sa.Text, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("files", sa.Text, nullable=False),
    )
