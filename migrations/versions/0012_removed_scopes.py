"""The scopes that a person removed, and those that were switched off with their `owner/*`."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

CURRENT_TENANT = "(NULLIF(current_setting('laneway.tenant', true), ''))::uuid"

# Who disabled a scope was not stored. One under a disabled `owner/*` comes back with it, as before.
DISABLED_WITH = """
UPDATE scope SET disabled_with = (
    SELECT pattern.repo FROM scope pattern
    WHERE pattern.connection_id = scope.connection_id AND pattern.id <> scope.id
      AND NOT pattern.enabled AND right(pattern.repo, 2) = '/*'
      AND starts_with(scope.repo, left(pattern.repo, -1))
    ORDER BY length(pattern.repo) LIMIT 1
)
WHERE NOT enabled AND NOT left_out
"""


def upgrade() -> None:
    op.create_table(
        "removed_scope",
        sa.Column("tenant_id", sa.Uuid, server_default=sa.text(CURRENT_TENANT), nullable=False),
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column(
            "connection_id",
            sa.Uuid,
            sa.ForeignKey("connection.id", ondelete="CASCADE"),
            nullable=False,
        ),
        sa.Column("repos", sa.ARRAY(sa.Text), server_default=sa.text("'{}'"), nullable=False),
        sa.Column("provider_id", sa.Text),
    )
    op.execute("ALTER TABLE removed_scope ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
    op.execute(f"CREATE POLICY tenant_only ON removed_scope USING (tenant_id = {CURRENT_TENANT})")

    op.add_column("scope", sa.Column("disabled_with", sa.Text))
    # Forced, the policy would hide every tenant's rows from their owner.
    op.execute("ALTER TABLE scope NO FORCE ROW LEVEL SECURITY")
    op.execute(DISABLED_WITH)
    op.execute("ALTER TABLE scope FORCE ROW LEVEL SECURITY")
