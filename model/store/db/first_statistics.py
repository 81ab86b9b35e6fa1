"""Gathers a table's first statistics as soon as it has rows, where autovacuum may take a minute.

Without them the planner takes any column for as selective as a key. It then reads a whole index for
each row of a batch, and a cold start slows down as it goes.
"""

from contextlib import suppress

from model.errors import DatabaseDown, Refused
from model.store.db.database import Database

# Statistics of this many rows still fit the table when it is far larger.
ENOUGH_ROWS = 2000
# No plan is slow on a table of fewer pages.
_FEW_PAGES = 8

# Batches find rows by these columns. The others are left to autovacuum.
_COLUMNS = {
    "item": "provider, host, provider_id, key, holds_key, parent_provider_id",
    "link": "source_id, target_id, other_key, other_host, other_workspace, origin, relation",
    "card": "parent",
    "event": "item_id",
}
_OUTGROWN = """
SELECT ARRAY(
    SELECT relname::text FROM pg_class
    WHERE oid = ANY($1::text[]::regclass[]) AND reltuples < $2 AND pg_has_role(relowner, 'USAGE')
      AND pg_relation_size(oid) / current_setting('block_size')::int > greatest(3 * relpages, $3)
)
"""


async def gather(database: Database) -> None:
    """Ignore a failure, and a table that this user does not own: autovacuum comes by later."""
    with suppress(DatabaseDown, Refused):
        outgrown = await database.as_owner(_OUTGROWN, list(_COLUMNS), ENOUGH_ROWS, _FEW_PAGES)
        if tables := ", ".join(f"{name} (tenant_id, {_COLUMNS[name]})" for name in outgrown):
            await database.as_owner(f"ANALYZE (SKIP_LOCKED) {tables}")
