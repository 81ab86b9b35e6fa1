"""Sweeps of a whole connection, bulk work apart from them, and how far back each scope goes."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

CURRENT_TENANT = "(NULLIF(current_setting('laneway.tenant', true), ''))::uuid"
TIME = sa.DateTime(timezone=True)

# No release recorded how far back a cold start went, so each scope claims only what is sure.
CARRY_OVER = """
UPDATE scope SET requests = 0, audit_requests = audit_requested::int, finished_since = watermark,
    backlog_since = CASE WHEN watermark IS NOT NULL THEN created_at END
"""
START_STATES = """
INSERT INTO sweep_state (tenant_id, connection_id, delivered_at)
SELECT tenant_id, id, (SELECT max(last_delivery_at) FROM scope WHERE connection_id = connection.id)
FROM connection
"""


def _required(name: str, kind: Any, default: str | None = None, *more: Any) -> sa.Column[Any]:
    server_default = sa.text(default) if default else None
    return sa.Column(name, kind, *more, server_default=server_default, nullable=False)


def _create(table: str, *parts: Any) -> None:
    connection = sa.ForeignKey("connection.id", ondelete="CASCADE")
    op.create_table(
        table,
        _required("tenant_id", sa.Uuid, CURRENT_TENANT),
        _required("connection_id", sa.Uuid, None, connection),
        *parts,
    )
    op.execute(f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
    op.execute(
        f"CREATE POLICY tenant_only ON {table} USING (tenant_id = (SELECT {CURRENT_TENANT}))"
    )


def _add(table: str, *columns: sa.Column[Any]) -> None:
    for column in columns:
        op.add_column(table, column)


def upgrade() -> None:
    _create(
        "sweep_state",
        sa.Column("interval_seconds", sa.Float),
        sa.Column("cost_seconds", sa.Float),
        sa.Column("swept_at", TIME),
        sa.Column("delivered_at", TIME),
        sa.Column("bad_signature_at", TIME),
        sa.Column("unannounced_at", TIME),
        _required("check_requests", sa.BigInteger, "0"),
        sa.Column("check_requested_at", TIME),
        sa.Column("loss_checked_at", TIME),
        sa.PrimaryKeyConstraint("connection_id"),
    )
    _create(
        "connection_lease",
        _required("work", sa.Text),
        _required("owner", sa.Uuid),
        _required("until", TIME),
        sa.PrimaryKeyConstraint("connection_id", "work"),
    )
    _add(
        "scope",
        sa.Column("unannounced_watermark", TIME),
        _required("audit_requests", sa.BigInteger, "0"),
        _required("outage", sa.Boolean, "false"),
        sa.Column("finished_since", TIME),
        sa.Column("backlog_since", TIME),
        sa.Column("finished_wanted_since", TIME),
        _required("backlog_wanted", sa.Boolean, "false"),
        _required("bulk_due_at", TIME, "now()"),
        sa.Column("bulk_error", sa.Text),
        _required("bulk_failures", sa.BigInteger, "0"),
    )
    _add("walk", sa.Column("until", TIME))
    _add("rate_gate", sa.Column("sweep_share", sa.Float), sa.Column("trouble", sa.Text))
    _add(
        "pending_read",
        _required("only_checks", sa.Boolean, "false"),
        sa.Column("checks_due_at", TIME),
        _required("check_reads", sa.Integer, "0"),
    )
    op.drop_index("pending_read_in_order")
    op.drop_column("pending_read", "background")
    op.create_index(
        "pending_read_in_order",
        "pending_read",
        ["connection_id", "feed", "due_at"],
        postgresql_where=sa.text("waiting"),
    )
    op.create_index(
        "item_open_pull",
        "item",
        ["connection_id"],
        postgresql_where=sa.text("kind = 'PULL_REQUEST' AND stage = 'OPEN'"),
    )
    # Forced, the policy would hide every tenant's rows from their owner.
    tables = ("scope", "connection", "sweep_state")
    for table in tables:
        op.execute(f"ALTER TABLE {table} NO FORCE ROW LEVEL SECURITY")
    op.execute(CARRY_OVER)
    op.execute(START_STATES)
    for table in tables:
        op.execute(f"ALTER TABLE {table} FORCE ROW LEVEL SECURITY")
    for column in ("audit_requested", "interval_seconds", "spent_seconds"):
        op.drop_column("scope", column)
