"""The lists of tenants and their connections."""

from uuid import UUID

from model.errors import Refused
from model.items.keys import Provider
from model.store.access import tokens
from model.store.db.changes import changing
from model.store.db.database import Database, Store
from model.store.db.statements import Statements
from model.sync.scope import Connection
from model.tables import metadata

sql = Statements(__file__)

BOOTSTRAP = "default"


async def by_name(database: Database) -> dict[str, UUID]:
    async with database.directory() as tx:
        return {row["name"]: row["tenant_id"] for row in await tx.rows(sql.all)}


async def create(database: Database, name: str) -> bool:
    """False if it exists."""
    async with database.directory() as tx:
        if not await tx.value(sql.create, name):
            return False
        await tx.rows(sql.start_log)
        return True


async def delete(store: Store) -> None:
    """All or nothing. Row-level security confines each statement to the tenant."""
    async with changing(store, "the tenant was deleted") as change:
        await change.tx.rows("SET LOCAL statement_timeout = 0")
        for table in reversed(metadata.sorted_tables):
            await change.tx.perform(table.delete().where(table.c.tenant_id == store.tenant_id))
        change.tx.notify(*tokens.BELL)


async def connect(
    store: Store, provider: Provider, name: str, host: str, has_webhook_secret: bool
) -> Connection:
    """Register a connection, or find it again."""
    async with store.transaction() as tx:
        [row] = await tx.rows(sql.connect, provider, name, host, has_webhook_secret)
        if row["host"] != host:
            if await tx.value(sql.has_items, row["id"]):
                raise Refused(
                    f"the {provider.lower()} connection {name!r} has mirrored {row['host']}, and is"
                    f" now set to {host}; set it back, or give the new host a connection of"
                    " another name"
                )
            await tx.rows(sql.move_host, row["id"], host)
        await tx.rows(sql.open_gate, row["id"])
    return Connection(row["id"], store.tenant_id, provider, name, host, has_webhook_secret)
