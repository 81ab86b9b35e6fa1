"""The webhooks that Laneway has installed."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

CURRENT_TENANT = "(NULLIF(current_setting('laneway.tenant', true), ''))::uuid"


def upgrade() -> None:
    op.create_table(
        "installed_hook",
        sa.Column("tenant_id", sa.Uuid, server_default=sa.text(CURRENT_TENANT), nullable=False),
        sa.Column(
            "connection_id",
            sa.Uuid,
            sa.ForeignKey("connection.id", ondelete="CASCADE"),
            primary_key=True,
        ),
        sa.Column("target_kind", sa.Text, primary_key=True),
        sa.Column("hook_id", sa.Text, primary_key=True),
        sa.Column("target_name", sa.Text, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("secret_digest", sa.Text, nullable=False),
        sa.Column(
            "installed_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
    )
    op.execute("ALTER TABLE installed_hook ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
    op.execute(f"CREATE POLICY tenant_only ON installed_hook USING (tenant_id = {CURRENT_TENANT})")
