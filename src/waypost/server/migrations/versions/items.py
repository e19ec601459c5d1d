"""Synced items, and the pushes that order them."""

import sqlalchemy as sa
from alembic import op

revision = "items"
down_revision = "core"


def upgrade() -> None:
    op.create_table(
        "items",
        sa.Column("project_id", sa.Integer, sa.ForeignKey("projects.id"), primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("seq", sa.BigInteger, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("file", sa.Text, nullable=False),
        sa.Column("by", sa.Text, nullable=False),
        sa.Column("history", sa.Text, nullable=False),
        sa.Column("content", sa.Text),
    )
    op.create_index("items_in_order", "items", ["project_id", "seq"], unique=True)
    op.create_table(
        "pushes",
        sa.Column("project_id", sa.Integer, sa.ForeignKey("projects.id"), primary_key=True),
        sa.Column("last_seq", sa.BigInteger, primary_key=True),
        sa.Column("mark", sa.Text, nullable=False),
        sa.Column("total", sa.Integer, nullable=False),
    )
