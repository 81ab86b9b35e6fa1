import asyncio
from contextlib import ExitStack
from dataclasses import replace

import psutil

from model.services.changes import changing
from model.store.db.database import Database
from tests.support import eventually

WAITING = """
SELECT pid, pg_blocking_pids(pid) AS behind FROM pg_stat_activity
WHERE datname = current_database() AND wait_event_type = 'Lock'"""


async def test_a_small_batch_goes_before_a_large_one_though_it_is_slow_to_wake(rig_for, linear):
    rig, order = await rig_for(linear), []
    mirror = rig.worker.context.mirror

    async def store(size):
        async with mirror.changing_batch("a test", is_small=size == "small"):
            order.append(size)

    async def large_has_asked():
        return order or len(await rig.sql(WAITING)) == 2

    async with asyncio.TaskGroup() as batches:
        with ExitStack() as asleep:
            async with mirror.changing_batch("a test", is_small=False):
                batches.create_task(store("large"))
                batches.create_task(store("small"))
                await eventually(lambda: rig.sql(WAITING))
                [small] = await rig.sql(WAITING)
                # On a busy machine, a backend that is woken still has to wait for a core.
                backend = psutil.Process(small["pid"])
                backend.suspend()
                asleep.callback(backend.resume)
            await eventually(large_has_asked)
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
        changing(rig.store, "a test", bulk=True) as first,
    ):
        batches.create_task(store(replace(rig.store, database=other), "large"))
        await eventually(lambda: are_waiting(1))
        batches.create_task(store(rig.store, "small"))
        await eventually(lambda: are_waiting(2))
        holder = await first.tx.value("SELECT pg_backend_pid()")
        assert [row["behind"] for row in await rig.sql(WAITING)] == [[holder], [holder]]
    assert order == ["small", "large"]
