"""Each project's tracker, with its sealed credential."""

import sqlalchemy as sa
from alembic import op

revision = "trackers"
down_revision = "core"


def upgrade() -> None:
    op.create_table(
        "trackers",
        sa.Column("project_id", sa.Integer, sa.ForeignKey("projects.id"), primary_key=True, autoincrement=False),
        sa.Column("tracker", sa.Text, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("project", sa.Text, nullable=False),
        sa.Column("writes", sa.Boolean, nullable=False),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
    )
