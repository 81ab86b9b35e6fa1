import asyncio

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
