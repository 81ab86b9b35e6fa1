"""Grows a mirror in SQL, to what ingesting more of the dataset would have made of it.

Tables and columns come from the catalog: whatever hangs on an item is copied with it.
"""

import asyncio
from hashlib import md5
from uuid import UUID

from tests.bench.dataset import SPACING, id_of
from tests.bench.postgres import connected, tidy

# The largest mirror is ten times `--items`, of which a tenth is ingested.
LARGEST_FACTOR = 100

# The change log is left as it is: it would soon be pruned.
_TABLES = """
SELECT name, array_agg(id) FROM (
    SELECT 'item' AS name, 'id' AS id
    UNION
    SELECT tablename::text, 'item_id' FROM pg_tables
    JOIN information_schema.columns ON table_name = tablename AND column_name = 'item_id'
    WHERE tablename <> 'change'
    UNION
    SELECT conrelid::regclass::text, attname::text
    FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
    WHERE confrelid = 'item'::regclass
) AS naming_items GROUP BY name
"""
_COLUMNS = """
SELECT column_name, data_type FROM information_schema.columns
WHERE table_schema = 'public' AND table_name = $1 AND is_generated = 'NEVER' AND is_identity = 'NO'
"""
_MULTIPLY_FACETS = """
UPDATE facet_count
SET cards = (SELECT jsonb_object_agg(key, value::int * $1) FROM jsonb_each(cards))
WHERE cards <> '{}' AND (facet <> 'parent' OR members = '{}')
"""
_COPY_PARENTS = """
INSERT INTO facet_count (tenant_id, facet, kind, members, cards)
SELECT tenant_id, facet, kind, ARRAY[md5(members[1] || copy)::uuid::text], cards
FROM facet_count, generate_series(1, $1 - 1) AS copy WHERE facet = 'parent' AND members <> '{}'
"""
# Building an index afterwards is far quicker. It is not dropped, since functions may name it.
_SUSPEND_INDEXES = """
UPDATE pg_index SET indisready = false, indisvalid = false WHERE indrelid = $1::text::regclass
RETURNING indexrelid::regclass::text
"""


class Copies:
    """The provider ids that `multiply` gives, worked out only as far as they are asked for."""

    def __init__(self, base):
        self._base = base
        self._factor = 1
        self._originals = []
        self._indexes = {}

    def index_of(self, id):
        """Its place in the dataset, or None if no copy has that id."""
        self._originals = self._originals or list(map(id_of, range(self._base)))
        while id not in self._indexes and self._factor < LARGEST_FACTOR:
            for index, original in enumerate(self._originals, self._factor * self._base):
                digest = md5(f"{original}{self._factor}".encode(), usedforsecurity=False)
                self._indexes[str(UUID(bytes=digest.digest()))] = index
            self._factor += 1
        return self._indexes.get(id)


async def multiply(url, base, factor):
    """The mirror holds the dataset's first `base` items, and no server runs on it."""
    async with connected(url) as database:
        tables = await database.fetch(_TABLES)
        await database.execute("UPDATE card_count SET cards = cards * $1", factor)
        await database.execute(_MULTIPLY_FACETS, factor)
        await database.execute(_COPY_PARENTS, factor)
    await asyncio.gather(*(_copy(url, name, ids, base, factor) for name, ids in tables))
    await tidy(url)


async def _copy(url, table, ids, base, factor):
    number = f"(number + copy * {base})"
    other_number = f"(other_number + copy * {base})"
    own = {
        "item.provider_id": "md5(provider_id || copy)::uuid::text",
        "item.parent_provider_id": "md5(parent_provider_id || copy)::uuid::text",
        "item.number": number,
        "item.key": f"repo || sigil || {number}",
        "item.url": f"regexp_replace(url, number || '(?=/issue$|$)', {number}::text)",
        "link.other_number": other_number,
        "link.other_key": f"regexp_replace(other_key, '[0-9]+$', {other_number}::text)",
        # Every copy is in the same cycles.
        "card.cycle_turns_at": "cycle_turns_at",
    }

    def copied(name, type):
        if f"{table}.{name}" in own:
            return own[f"{table}.{name}"]
        if type == "uuid" and name in (*ids, "id", "unit_id", "parent", "other_id"):
            return f"md5({name}::text || copy)::uuid"
        if type == "timestamp with time zone":
            return f"\"{name}\" - copy * interval '{base * SPACING.total_seconds()} seconds'"
        return f'"{name}"'

    async with connected(url) as database:
        columns = await database.fetch(_COLUMNS, table)
        # Foreign keys go unchecked, since the tables are filled side by side.
        await database.execute(
            "SET session_replication_role = replica; SET maintenance_work_mem = '512MB'"
        )
        indexes = await database.fetch(_SUSPEND_INDEXES, table)
        await database.execute(f"""
            WITH original AS MATERIALIZED (SELECT * FROM {table})
            INSERT INTO {table} ({", ".join(f'"{name}"' for name, _ in columns)})
            SELECT {", ".join(copied(*column) for column in columns)}
            FROM generate_series(1, {factor - 1}) AS copy, original
        """)
        for [index] in indexes:
            await database.execute(f"REINDEX INDEX {index}")
