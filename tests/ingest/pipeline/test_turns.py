import asyncio
from dataclasses import replace

from model.services.changes import changing
from model.store.db.database import Database
from tests.support import eventually

WAITING = (
    "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
)


async def test_a_small_batch_goes_before_a_large_one_that_was_waiting(rig_for, linear):
    rig, order = await rig_for(linear), []
    mirror = rig.worker.context.mirror

    async def store(size):
        async with mirror.changing_batch("a test", is_small=size == "small"):
            order.append(size)

    async def is_waiting():
        return len(await rig.sql(WAITING)) == 1

    async with asyncio.TaskGroup() as batches, mirror.changing_batch("a test", is_small=False):
        batches.create_task(store("large"))
        batches.create_task(store("small"))
        await eventually(is_waiting)
    assert order == ["small", "large"]


async def test_a_small_batch_does_not_queue_behind_a_large_one_of_another_process(rig_for, linear):
    rig, order = await rig_for(linear), []

    async def store(store, size):
        async with changing(store, "a test", bulk=size == "large"):
            order.append(size)

    async def are_waiting(count):
        return len(await rig.sql(WAITING)) == count

    async with (
        Database.open(rig.database_url) as other,
        asyncio.TaskGroup() as batches,
        changing(rig.store, "a test", bulk=True),
    ):
        batches.create_task(store(replace(rig.store, database=other), "large"))
        await eventually(lambda: are_waiting(1))
        batches.create_task(store(rig.store, "small"))
        await eventually(lambda: are_waiting(2))
        # Whoever is second in a row's queue waits for a `tuple`.
        waits = await rig.sql(WAITING.replace("SELECT", "SELECT wait_event"))
        assert sorted(row["wait_event"] for row in waits) == ["advisory", "transactionid"]
    assert sorted(order) == ["large", "small"]
