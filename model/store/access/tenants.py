"""Stores tenants and their connections."""

from uuid import UUID

from sqlalchemy.dialects.postgresql import insert

from model.items.keys import Provider
from model.store.access import tokens
from model.store.db.changes import locked
from model.store.db.database import Database, Store
from model.store.db.log_guard import UNLOGGED
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.sync.scope import Connection
from model.tables import metadata
from model.tables.scopes import SweepStateRow
from model.tables.tenants import RateGateRow

sql = Statements(__file__)

BOOTSTRAP = "default"


async def by_name(database: Database) -> dict[str, UUID]:
    async with database.directory() as tx:
        return {row["name"]: row["tenant_id"] for row in await tx.rows(sql.all)}


async def create(database: Database, name: str) -> bool:
    """Return False if the tenant already exists."""
    async with database.directory() as tx:
        if not await tx.value(sql.create, name):
            return False
        await tx.rows(sql.start_log)
        return True


async def delete(store: Store) -> None:
    """Delete all of the tenant or nothing. Row-level security confines each statement to it."""
    async with locked(store, "the tenant was deleted") as change:
        await change.tx.rows("SET LOCAL statement_timeout = 0")
        for table in reversed(metadata.sorted_tables):
            statement = (
                f'{UNLOGGED} the log goes too.\nDELETE FROM "{table.name}" WHERE tenant_id = $1'
            )
            await change.tx.rows(statement, store.tenant_id)
        change.tx.notify(*tokens.CHANGED)


def connection_of(row: Row) -> Connection:
    return Connection(
        row["connection_id"],
        row["tenant_id"],
        Provider(row["provider"]),
        row["name"],
        row["host"],
        row["has_webhook_secret"],
    )


async def put_connection(
    tx: Transaction, provider: Provider, name: str, host: str, has_webhook_secret: bool
) -> Connection:
    """Return the connection as it is stored. One that existed keeps its host."""
    [row] = await tx.rows(sql.put_connection, provider, name, host, has_webhook_secret)
    for table in (SweepStateRow, RateGateRow):
        await tx.perform(insert(table).values(connection_id=row["id"]).on_conflict_do_nothing())
    return connection_of(row)


async def has_items(tx: Transaction, connection_id: UUID) -> bool:
    return bool(await tx.value(sql.has_items, connection_id))


async def move_host(tx: Transaction, connection_id: UUID, host: str) -> None:
    await tx.rows(sql.move_host, connection_id, host)
