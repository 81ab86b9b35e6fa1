"""The lasting history, and the marks on what has lost its text.

The pass at start-up writes the history that stored items, moves and jobs already tell.
"""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

revision = "0019"
down_revision = "0018"

CURRENT_TENANT = "(NULLIF(current_setting('laneway.tenant', true), ''))::uuid"
TIME = sa.DateTime(timezone=True)
# Whatever happened up to a scope's watermark has been read, so what comes after it is news.
WATCHED_SINCE = "UPDATE scope SET watched_since = watermark"
# A scope's rename changes an item's key, and leaves its title as the key that it had. An item that
# is not itself gone lost its text with its scope, which may come back.
ERASED = """
UPDATE item SET erased = true,
    purge_due_at = CASE WHEN presence NOT IN ('DELETED', 'MOVED') THEN now() + interval '7 days' END
WHERE digest = '' AND body = '' AND (title = key OR EXISTS (
    SELECT FROM former_key WHERE item_id = item.id AND former_key.key = item.title
))
"""


def upgrade() -> None:
    _events()
    _recorded_items()
    op.add_column("scope", sa.Column("watched_since", TIME))
    op.add_column("item", _flag("erased"))
    op.add_column("item", sa.Column("purge_due_at", TIME))
    op.create_index(
        "item_purge_due",
        "item",
        ["scope_id", "purge_due_at", "tenant_id"],
        postgresql_where=sa.text("purge_due_at IS NOT NULL"),
    )
    op.add_column("attempt", _flag("erased"))
    # Forced, the policy would hide every tenant's rows from their owner.
    for table in ("scope", "item", "former_key"):
        op.execute(f"ALTER TABLE {table} NO FORCE ROW LEVEL SECURITY")
    op.execute(WATCHED_SINCE)
    op.execute(ERASED)
    for table in ("scope", "item", "former_key"):
        op.execute(f"ALTER TABLE {table} FORCE ROW LEVEL SECURITY")


def _events() -> None:
    _create(
        "event",
        sa.Column("serial", sa.BigInteger, sa.Identity(), nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.Column("item_id", sa.Uuid, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("time_source", sa.Text, nullable=False),
        _flag("news"),
        sa.Column("from_lane", sa.Text),
        sa.Column("to_lane", sa.Text),
        sa.Column("completed", sa.Boolean),
        sa.Column("people", JSONB),
        sa.Column("review", sa.Text),
        sa.Column("run_id", sa.Uuid),
        sa.Column("agent", sa.Text),
        sa.Column("outcome", sa.Text),
        sa.Column("cost_usd", sa.Double),
        sa.PrimaryKeyConstraint("tenant_id", "serial"),
    )
    op.create_index("event_by_item", "event", ["item_id", "tenant_id"])
    op.create_index("event_by_time", "event", ["tenant_id", "at", "serial"])
    _create(
        "event_batch",
        sa.Column("last_serial", sa.BigInteger, nullable=False),
        sa.Column("stamp", sa.BigInteger, nullable=False),
        sa.Column("written_at", TIME, server_default=sa.text("now()"), nullable=False),
        _flag("pruned"),
        sa.PrimaryKeyConstraint("tenant_id", "last_serial"),
    )


def _recorded_items() -> None:
    _create(
        "recorded_item",
        sa.Column("item_id", sa.Uuid, primary_key=True),
        sa.Column("moved_at", TIME, nullable=False),
        sa.Column("query_version", sa.Integer, nullable=False),
        sa.Column("unwatched_read", sa.BigInteger),
        *map(_flag, ("closed", "removed", "draft", "review_requested")),
        sa.Column("assignees", JSONB, nullable=False),
        *(sa.Column(name, sa.Text) for name in ("checks", "head_sha", "review")),
        sa.Column("reviewers", ARRAY(sa.Text), server_default=sa.text("'{}'"), nullable=False),
        *(sa.Column(x, TIME) for x in ("first_requested_at", "first_reviewed_at", "reviewed_at")),
    )


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean, server_default="false", nullable=False)


def _create(table: str, *columns: sa.schema.SchemaItem) -> None:
    tenant = sa.Column("tenant_id", sa.Uuid, server_default=sa.text(CURRENT_TENANT), nullable=False)
    op.create_table(table, tenant, *columns)
    op.execute(f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
    op.execute(
        f"CREATE POLICY tenant_only ON {table} USING (tenant_id = (SELECT {CURRENT_TENANT}))"
    )
