"""Agents' pull requests, the feedback that starts follow-ups, and what each run has used."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"

CURRENT_TENANT = "(NULLIF(current_setting('laneway.tenant', true), ''))::uuid"
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    _create(
        "agent_pull",
        sa.Column("id", sa.Uuid, server_default=sa.text("gen_random_uuid()"), primary_key=True),
        sa.Column("item_id", sa.Uuid, sa.ForeignKey("item.id", ondelete="CASCADE"), nullable=False),
        sa.Column("agent", sa.Text, nullable=False),
        sa.Column("is_latest", sa.Boolean, server_default="true", nullable=False),
        sa.Column("connection_id", sa.Uuid, nullable=False),
        sa.Column("scope_provider_id", sa.Text, nullable=False),
        sa.Column("branch", sa.Text, nullable=False),
        sa.Column("base", sa.Text, nullable=False),
        sa.Column("pushed_sha", sa.Text, nullable=False),
        sa.Column("pushed_at", TIME, server_default=sa.text("now()"), nullable=False),
        sa.Column("former_sha", sa.Text),
        sa.Column("sigil", sa.Text),
        sa.Column("number", sa.BigInteger),
        sa.Column("url", sa.Text),
        sa.Column("state", sa.Text),
        sa.Column("head_sha", sa.Text),
        sa.Column("base_sha", sa.Text),
        _flag("undecided"),
        _flag("after_run"),
        sa.Column("reads", sa.BigInteger, server_default="0", nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("due_at", TIME),
        sa.Column("lease_until", TIME),
    )
    op.create_index("agent_pull_by_item", "agent_pull", ["item_id"])
    op.create_index("agent_pull_by_number", "agent_pull", ["scope_provider_id", "number"])
    followed = sa.text("due_at IS NOT NULL")
    op.create_index("agent_pull_due", "agent_pull", ["due_at"], postgresql_where=followed)
    _create(
        "feedback",
        sa.Column(
            "item_id", sa.Uuid, sa.ForeignKey("item.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("pull_id", sa.Uuid),
        sa.Column("noticed_at", TIME, server_default=sa.text("now()"), nullable=False),
        _flag("confirmed"),
        sa.Column("job_id", sa.Uuid),
    )
    waiting = sa.text("job_id IS NULL")
    op.create_index("feedback_waiting", "feedback", ["item_id"], postgresql_where=waiting)
    for table, column in (
        ("job", sa.Column("cause", sa.Text, server_default="TICKET", nullable=False)),
        ("job", _flag("follows_up")),
        ("job", sa.Column("pull_id", sa.Uuid)),
        ("attempt", sa.Column("cost_usd", sa.Double)),
        ("attempt", sa.Column("input_tokens", sa.BigInteger)),
        ("attempt", sa.Column("output_tokens", sa.BigInteger)),
        ("watch", _flag("takes_feedback")),
        ("write_back", sa.Column("connection_id", sa.Uuid)),
    ):
        op.add_column(table, column)
    op.create_index("attempt_by_claim", "attempt", ["claimed_at"])


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean, server_default="false", nullable=False)


def _create(table: str, *columns: sa.schema.SchemaItem) -> None:
    tenant = sa.Column("tenant_id", sa.Uuid, server_default=sa.text(CURRENT_TENANT), nullable=False)
    op.create_table(table, tenant, *columns)
    op.execute(f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
    op.execute(
        f"CREATE POLICY tenant_only ON {table} USING (tenant_id = (SELECT {CURRENT_TENANT}))"
    )
