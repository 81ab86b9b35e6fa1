"""Each item's figures, which the pass at start-up fills in, and users' theme rules."""

from uuid import UUID

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

revision = "0018"
down_revision = "0017"

CURRENT_TENANT = "(NULLIF(current_setting('laneway.tenant', true), ''))::uuid"
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    # The columns of fixed width come first, where a scan reaches them without walking the row.
    op.create_table(
        "item_figures",
        _tenant(),
        sa.Column("item_id", sa.Uuid, primary_key=True),
        sa.Column("unit_id", sa.Uuid, nullable=False),
        *(sa.Column(name, TIME, nullable=False) for name in ("created_at", "updated_at")),
        *(sa.Column(name, TIME) for name in ("completed_at", "ended_at", "started_at")),
        *(sa.Column(x, TIME) for x in ("in_progress_from", "review_asked_at", "first_reviewed_at")),
        *(sa.Column(name, sa.Uuid) for name in ("team", "parent")),
        sa.Column("reverts_number", sa.BigInteger),
        sa.Column("is_counted", sa.Boolean, server_default="false", nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("theme", sa.Text),
        sa.Column("repos", ARRAY(sa.Text)),
        sa.Column("changed_lines", ARRAY(sa.BigInteger)),
        sa.Column("active_hours", ARRAY(sa.Double)),
        *(sa.Column(name, sa.Text) for name in ("repository", "project", "agent", "reverts_title")),
        sa.Column("theme_source", sa.Text, nullable=False),
        *(sa.Column(name, sa.Text) for name in ("theme_match", "start_source")),
    )
    op.create_table(
        "theme_rule",
        _tenant(),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("theme", sa.Text, nullable=False),
        *(sa.Column(x, sa.Text) for x in ("label", "type", "project", "repo", "title_contains")),
        sa.PrimaryKeyConstraint("tenant_id", "position"),
    )
    for table in ("item_figures", "theme_rule"):
        op.execute(f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
        op.execute(
            f"CREATE POLICY tenant_only ON {table} USING (tenant_id = (SELECT {CURRENT_TENANT}))"
        )


def _tenant() -> sa.Column[UUID]:
    return sa.Column("tenant_id", sa.Uuid, server_default=sa.text(CURRENT_TENANT), nullable=False)
