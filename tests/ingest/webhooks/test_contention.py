"""A batch locks queue and scope rows in an order of its own. Nothing may deadlock with it."""

import asyncio
from datetime import timedelta

import pytest

from model.items.keys import Handle, Key, ScopeName
from model.store.scopes.scopes import request_sweep
from model.sync.run import DeliveryResult, Feed
from model.webhooks.delivery import ItemHint, ReceivedDelivery, ScopeHint
from tests.support import eventually

FIRST, LAST = Handle("a", Key("RIG", "-", 1)), Handle("z", Key("RIG", "-", 2))
WAITING = (
    "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"
)


def deliver(mirror, *hints):
    return mirror.inbox.accept([ReceivedDelivery("", DeliveryResult.QUEUED, hints=hints)])


RIVALS = {
    "a delivery of two keys": lambda mirror: deliver(mirror, ItemHint(FIRST), ItemHint(LAST)),
    "a delivery that asks for a sweep": lambda mirror: deliver(
        mirror, ItemHint(FIRST), ScopeHint(ScopeName("RIG"))
    ),
    "an audit": lambda mirror: mirror.queue.add([FIRST, LAST], Feed.AUDIT),
    "a failed read": lambda mirror: mirror.queue.fail({"a": "no", "z": "no"}, timedelta()),
}


@pytest.mark.parametrize("rival", RIVALS.values(), ids=RIVALS)
async def test_a_batch_and_a_rival_that_want_each_others_rows_both_commit(linear, rival):
    mirror = linear.worker.context.mirror
    await mirror.queue.add([FIRST, LAST], Feed.SWEEP)
    scopes = [scope.id for scope in await mirror.scopes.all()]
    async with mirror.changing("a test") as batch:
        await request_sweep(batch.tx, mirror.connection.id, scopes, audit=False)
        await mirror.queue.enqueue(batch.tx, [LAST], Feed.SWEEP)
        racing = asyncio.create_task(rival(mirror))
        await eventually(lambda: linear.sql(WAITING))
        await mirror.queue.enqueue(batch.tx, [FIRST], Feed.SWEEP)
    await racing
    [first] = await linear.sql("SELECT generation + attempts FROM pending_read WHERE token = 'a'")
    assert first[0] == 3, "it was queued, and each of the two wrote it once"
