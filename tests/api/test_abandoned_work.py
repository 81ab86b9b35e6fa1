"""Work that fails after its last subscriber has left is no fault, and logs none."""

import asyncio
import gc

import pytest

from api.gathering import Gathering
from api.tail import Tail
from model.errors import DatabaseDown

WAYS = {
    "gathered": lambda work: Gathering().ask("key", work, [1]),
    "shared": lambda work: Tail(None).shared("key", work, [1]),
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
