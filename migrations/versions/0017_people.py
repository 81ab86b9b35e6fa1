"""People's tokens, their sign-ins and sessions, and the history of who changed what."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

revision = "0017"
down_revision = "0016"

CURRENT_TENANT = "(NULLIF(current_setting('laneway.tenant', true), ''))::uuid"
TIME = sa.DateTime(timezone=True)
# These are read before a request's tenant is known, as tokens are.
DIRECTORY = ("admission", "session")


def upgrade() -> None:
    op.add_column("token", sa.Column("person", sa.Text))
    op.add_column("token", sa.Column("expires_at", TIME))
    _create(
        "admission",
        sa.Column("issuer", sa.Text, nullable=False),
        _texts("members"),
        _texts("admins"),
        sa.Column("session_seconds", sa.Float, nullable=False),
        sa.PrimaryKeyConstraint("tenant_id"),
    )
    _create(
        "sign_in",
        sa.Column("id", sa.Uuid, server_default=sa.text("gen_random_uuid()"), primary_key=True),
        sa.Column("issuer", sa.Text, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("email", sa.Text),
        _now("signed_in_at"),
        sa.UniqueConstraint("subject", "issuer", "tenant_id"),
    )
    _create(
        "session",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column(
            "sign_in_id", sa.Uuid, sa.ForeignKey("sign_in.id", ondelete="CASCADE"), nullable=False
        ),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("email", sa.Text),
        _texts("groups"),
        _now("created_at"),
        sa.Column("expires_at", TIME, nullable=False),
    )
    _create(
        "history_entry",
        sa.Column("serial", sa.BigInteger, sa.Identity(), nullable=False),
        _now("at"),
        sa.Column("author_key", sa.Text, nullable=False),
        sa.Column("author_name", sa.Text, nullable=False),
        sa.Column("author_role", sa.Text),
        sa.Column("author_account", sa.Text),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("arguments", JSONB, nullable=False),
        sa.Column("subject", sa.Text),
        sa.Column("outcome", sa.Text, nullable=False),
        sa.Column("reason", sa.Text),
        sa.PrimaryKeyConstraint("tenant_id", "serial"),
    )
    op.create_index("history_entry_by_time", "history_entry", ["at"])


def _texts(name: str) -> sa.schema.SchemaItem:
    return sa.Column(name, ARRAY(sa.Text), server_default=sa.text("'{}'"), nullable=False)


def _now(name: str) -> sa.schema.SchemaItem:
    return sa.Column(name, TIME, server_default=sa.text("now()"), nullable=False)


def _create(table: str, *columns: sa.schema.SchemaItem) -> None:
    tenant = sa.Column("tenant_id", sa.Uuid, server_default=sa.text(CURRENT_TENANT), nullable=False)
    op.create_table(table, tenant, *columns)
    visible = f"tenant_id = (SELECT {CURRENT_TENANT})"
    if table in DIRECTORY:
        visible += " OR current_setting('laneway.directory', true) = 'on'"
    op.execute(f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
    op.execute(f"CREATE POLICY tenant_only ON {table} USING ({visible})")
