"""Linear's workspaces, ambiguous keys in branches, scopes that are left out, and paused reads."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.types import TypeEngine

revision = "0005"
down_revision = "0004"

LINK_KEY = ["owner_id", "other_key", "other_host", "origin", "relation", "inbound"]

ITEMS_CALLED = """
CREATE FUNCTION items_called(wanted_key text, wanted_host text, wanted_workspace text)
RETURNS uuid[] LANGUAGE sql STABLE AS $$
SELECT CASE WHEN wanted_workspace = '' OR EXISTS (
    SELECT FROM scope WHERE wanted_workspace = ANY(workspaces)
) THEN coalesce(
    (SELECT array_agg(id) FROM item
     WHERE key = wanted_key AND holds_key AND wanted_host IN ('', host)),
    (SELECT array_agg(id) FROM (
        SELECT DISTINCT ON (provider, host) id
        FROM former_key JOIN item ON item.id = former_key.item_id
        WHERE former_key.key = wanted_key AND wanted_host IN ('', host)
        ORDER BY provider, host, left_at DESC
    ) latest),
    '{}'
) ELSE '{}' END
$$
"""
ANY_IS_A_SCOPE = """
CREATE FUNCTION any_is_a_scope(names text[]) RETURNS boolean LANGUAGE sql STABLE STRICT AS $$
SELECT CASE WHEN names = '{}' THEN false ELSE EXISTS (
    SELECT FROM scope WHERE provider_id IS NOT NULL AND (former_repos || repo) && names
) END
$$
"""

# Until its next sweep asks Linear, a team is in the workspaces that its issues' URLs name.
WORKSPACES = """
UPDATE scope SET workspaces = ARRAY(
    SELECT DISTINCT lower(split_part(url, '/', 4)) FROM item
    WHERE scope_id = scope.id AND split_part(url, '/', 5) = 'issue'
)
WHERE connection_id IN (SELECT id FROM connection WHERE provider = 'LINEAR')
"""
# A scope that is newer than an `owner/*` above it was added by that one's sweep. If the scope
# flags name it too, the next boot says so.
FOUND_BY_A_PATTERN = """
UPDATE scope SET named = false
WHERE right(repo, 2) <> '/*' AND EXISTS (
    SELECT FROM scope pattern
    WHERE pattern.connection_id = scope.connection_id AND right(pattern.repo, 2) = '/*'
      AND starts_with(scope.repo, left(pattern.repo, -1)) AND pattern.created_at < scope.created_at
)
"""
# These costs came from a misread rate limit, and would keep sweeps hours apart.
FORGET_GITLABS_COSTS = """
UPDATE scope SET spent_seconds = NULL
WHERE connection_id IN (SELECT id FROM connection WHERE provider = 'GITLAB')
"""


def _add(table: str, name: str, kind: TypeEngine[Any], default: str) -> None:
    op.add_column(table, sa.Column(name, kind, server_default=sa.text(default), nullable=False))


def upgrade() -> None:
    _add("scope", "workspaces", ARRAY(sa.Text()), "'{}'")
    _add("scope", "named", sa.Boolean(), "true")
    _add("scope", "left_out", sa.Boolean(), "false")
    _add("link", "other_workspace", sa.Text(), "''")
    _add("link", "longer_prefixes", ARRAY(sa.Text()), "'{}'")
    op.drop_constraint("link_pkey", "link")
    op.create_primary_key("link_pkey", "link", [*LINK_KEY, "other_workspace"])
    op.add_column("rate_gate", sa.Column("reads_paused_until", sa.DateTime(timezone=True)))
    op.add_column("rate_gate", sa.Column("pause_seconds", sa.Float()))
    op.execute("DROP FUNCTION items_called")
    op.execute(ITEMS_CALLED)
    op.execute(ANY_IS_A_SCOPE)
    # Forced, the policy would hide every tenant's rows from their owner.
    tables = ("scope", "item", "connection")
    for table in tables:
        op.execute(f"ALTER TABLE {table} NO FORCE ROW LEVEL SECURITY")
    for statement in (WORKSPACES, FOUND_BY_A_PATTERN, FORGET_GITLABS_COSTS):
        op.execute(statement)
    for table in tables:
        op.execute(f"ALTER TABLE {table} FORCE ROW LEVEL SECURITY")
