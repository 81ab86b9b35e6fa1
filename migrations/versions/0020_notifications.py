"""Notification rules, and outbox entries that belong to a rule and not to an item."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

revision = "0020"
down_revision = "0019"

CURRENT_TENANT = "(NULLIF(current_setting('laneway.tenant', true), ''))::uuid"
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "notification_rule",
        sa.Column("tenant_id", sa.Uuid, server_default=sa.text(CURRENT_TENANT), nullable=False),
        sa.Column("id", sa.Uuid, server_default=sa.text("gen_random_uuid()"), primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("destination", sa.Text, nullable=False),
        sa.Column("filter", JSONB, nullable=False),
        sa.Column("events", ARRAY(sa.Text), server_default=sa.text("'{}'"), nullable=False),
        sa.Column("review_wait_hours", sa.Double),
        sa.Column("failing_scopes", sa.Boolean, server_default="false", nullable=False),
        sa.Column("digest", JSONB),
        sa.Column("paused", sa.Boolean, server_default="false", nullable=False),
        sa.Column("saved_at", TIME, nullable=False),
        sa.Column("news_cursor", sa.Text, nullable=False),
        sa.Column("digest_cursor", sa.Text, nullable=False),
        sa.Column("digest_due_at", TIME),
        sa.Column("told_reviews", ARRAY(sa.Uuid), nullable=False),
        sa.Column("failures", JSONB, nullable=False),
    )
    op.execute("ALTER TABLE notification_rule ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
    op.execute(
        "CREATE POLICY tenant_only ON notification_rule"
        f" USING (tenant_id = (SELECT {CURRENT_TENANT}))"
    )

    op.alter_column("write_back", "item_id", nullable=True)
    rule = sa.ForeignKey("notification_rule.id", ondelete="CASCADE")
    op.add_column("write_back", sa.Column("rule_id", sa.Uuid, rule))
    op.add_column("write_back", sa.Column("message", JSONB))
    op.create_check_constraint(
        "write_back_has_one_owner", "write_back", "num_nonnulls(item_id, rule_id) = 1"
    )
    op.create_index(
        "write_back_by_rule",
        "write_back",
        ["rule_id", "position"],
        postgresql_where=sa.text("rule_id IS NOT NULL"),
    )
