"""The record that the server can be reached from outside, and the runners that are connected."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

CURRENT_TENANT = "(NULLIF(current_setting('laneway.tenant', true), ''))::uuid"


def upgrade() -> None:
    op.create_table(
        "exposure",
        sa.Column("tenant_id", sa.Uuid, server_default=sa.text(CURRENT_TENANT), primary_key=True),
        sa.Column("webhook_path", sa.Text, nullable=False),
        sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "runner",
        sa.Column("agent", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("tenant_id", sa.Uuid, server_default=sa.text(CURRENT_TENANT), primary_key=True),
        sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("present_until", sa.DateTime(timezone=True), nullable=False),
        sa.Column("paused_until", sa.DateTime(timezone=True)),
        sa.Column("pause_reason", sa.Text),
    )
    for table in ("exposure", "runner"):
        op.execute(f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
        op.execute(f"CREATE POLICY tenant_only ON {table} USING (tenant_id = {CURRENT_TENANT})")
