"""Prunes everything that would otherwise only grow."""

from datetime import timedelta

from model.store.db.database import Store
from model.store.db.statements import Statements

sql = Statements(__file__)

RUNS_KEPT = 500
DELIVERIES_KEPT = 1000
LOG_KEPT_FOR = timedelta(days=1)
LOG_ENTRIES_KEPT = 100_000
TOMBSTONES_KEPT_FOR = timedelta(days=90)
# This counts from when an event was written, so an old one that a backfill brings is kept as long.
EVENTS_KEPT_FOR = timedelta(days=400)
MOST_EVENT_BATCHES_AT_ONCE = 200


async def prune(store: Store) -> None:
    """Prune runs and deliveries to a limit per connection, and the rest per tenant."""
    async with store.nondurable() as tx:
        await tx.rows(sql.prune_runs, RUNS_KEPT)
        await tx.rows(sql.prune_deliveries, DELIVERIES_KEPT)
        await tx.rows(sql.prune_tombstones, TOMBSTONES_KEPT_FOR)
        await tx.rows(sql.prune_rested)
        await tx.rows(sql.prune_facet_counts)
        await tx.rows(sql.prune_events, EVENTS_KEPT_FOR, MOST_EVENT_BATCHES_AT_ONCE)
        floor = await tx.value(sql.new_floor, LOG_KEPT_FOR, LOG_ENTRIES_KEPT)
    if floor:
        # The floor rises first, in a transaction of its own, because that takes the tenant's lock.
        async with store.transaction() as tx:
            await tx.rows(sql.raise_floor, floor)
        async with store.nondurable() as tx:
            await tx.rows(sql.prune_log, floor)
