"""Work that fails after its last subscriber has left is no fault, and logs none."""

import asyncio
import gc
import itertools
from types import SimpleNamespace

import pytest

from api import caller
from api.batcher import Batcher
from api.live.log_follower import LogFollower
from ingest.webhooks.intake import Intake
from model.errors import DatabaseDown
from model.store.db.transaction import Transaction
from model.sync.run import DeliveryResult
from model.webhooks.delivery import ReceivedDelivery

WAYS = {
    "batched": lambda work: Batcher().submit("key", work, [1]),
    "shared": lambda work: LogFollower(None).once("key", work, [1]),
}


@pytest.mark.parametrize("ask", WAYS.values(), ids=WAYS)
async def test_a_failure_that_no_one_waits_for_is_not_reported(ask):
    reported, begun, left, failed = [], asyncio.Event(), asyncio.Event(), asyncio.Event()
    asyncio.get_running_loop().set_exception_handler(lambda _, report: reported.append(report))

    async def work(_):
        begun.set()
        await left.wait()
        failed.set()
        raise DatabaseDown("the database is out of reach")

    asking = asyncio.create_task(ask(work))
    await begun.wait()
    asking.cancel()
    await asyncio.wait([asking])
    left.set()
    await failed.wait()
    del asking
    await asyncio.sleep(0)
    gc.collect()

    assert reported == []


WIDE = """{
  board { counts { todo } lanes { count issues { totalCount nodes {
    body team { name } moves { to } links { target { key body } } pullRequests { key body }
  } } } }
  one: issue(ref: "RIG-1") { bodyHtml job { id } tracker { id } backlinks { target { body } } }
  scopes { repo }
}"""


async def test_a_connection_that_dies_at_any_statement_of_a_query_leaves_no_traceback(
    rig, linear, monkeypatch
):
    linear.create_issue("RIG", progress="started")
    linear.create_issue("RIG")
    await rig.sync()
    reported, rows = [], Transaction.rows
    asyncio.get_running_loop().set_exception_handler(lambda _, report: reported.append(report))

    async def dying(tx, *arguments):
        if caller._caller.get() and next(statements) == fatal:
            await rows(tx, "SET LOCAL ROLE NONE")
            return await rows(tx, "SELECT pg_terminate_backend(pg_backend_pid())")
        return await rows(tx, *arguments)

    monkeypatch.setattr(Transaction, "rows", dying)
    for fatal in itertools.count():  # noqa: B007
        statements = itertools.count()
        if not (errors := (await rig.post(WIDE)).get("errors")):
            break
        assert errors[0]["extensions"] == {"code": "UNAVAILABLE"}
    gc.collect()
    await asyncio.sleep(0)
    assert fatal > 10
    assert reported == []


async def test_a_delivery_that_fails_after_its_sender_was_cancelled_is_not_reported():
    reported, begun = [], asyncio.Event()
    asyncio.get_running_loop().set_exception_handler(lambda _, report: reported.append(report))

    async def accept(_):
        begun.set()
        await asyncio.wait([sending])
        await asyncio.sleep(0)
        raise DatabaseDown("the database is out of reach")

    mirror = SimpleNamespace(inbox=SimpleNamespace(accept=accept), sweeps=None)
    intake = Intake(None, None, mirror)
    sending = asyncio.create_task(intake.accept(ReceivedDelivery("", DeliveryResult.QUEUED)))
    await begun.wait()
    sending.cancel()
    await intake._has_lost.wait()
    sending = intake = None
    await asyncio.sleep(0)
    gc.collect()
    assert reported == []
