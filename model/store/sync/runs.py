"""Records runs, and reads how runs, deliveries and the queue are doing."""

from collections.abc import Collection
from uuid import UUID

from model.items.keys import Provider
from model.store.db.database import Store
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.sync.run import Run
from model.sync.scope import Connection

sql = Statements(__file__)


async def record(store: Store, connection: Connection, run: Run) -> None:
    async with store.nondurable() as tx:
        await tx.rows(sql.record, connection.id, connection.provider, run)


async def names(tx: Transaction, ids: Collection[UUID]) -> list[str]:
    return await tx.column(sql.names, list(ids))


async def runs(
    tx: Transaction,
    provider: Provider | None,
    names: list[str] | None,
    failed: bool | None,
    first: int,
) -> list[Row]:
    return await tx.rows(sql.runs, provider, names, failed, first)


async def node_stats(tx: Transaction) -> dict[str, dict[str, Row]]:
    """Return the statistics by provider, then by node."""
    stats: dict[str, dict[str, Row]] = {}
    for row in await tx.rows(sql.node_stats):
        stats.setdefault(row["provider"], {})[row["node"]] = row
    return stats


async def unknown_states(tx: Transaction, provider: Provider) -> list[Row]:
    return await tx.rows(sql.unknown_states, provider)


async def deliveries(
    tx: Transaction, provider: Provider | None, names: list[str] | None, first: int
) -> list[Row]:
    return await tx.rows(sql.deliveries, provider, names, first)


async def set_aside(tx: Transaction, first: int) -> list[Row]:
    return await tx.rows(sql.set_aside, first)


async def queued(tx: Transaction, names: list[str]) -> list[Row]:
    return await tx.rows(sql.queued, names)


async def tombstone(tx: Transaction, names: list[str]) -> Row | None:
    return await tx.row(sql.tombstone, names)


async def origin(tx: Transaction, id: UUID) -> Row | None:
    """Return where a mirrored item is read from, and when it last was."""
    return await tx.row(sql.origin, id)


async def queue_depth(tx: Transaction) -> list[Row]:
    return await tx.rows(sql.queue_depth)
