import asyncio

import pytest

from model.errors import Unstorable
from model.store.access import tenants
from model.store.db.database import Store

ADD = "INSERT INTO status_rule (position, state) VALUES ($1::text::int, 'TODO')"


@pytest.fixture
async def store(database):
    await tenants.create(database, "acme")
    return Store(database, (await tenants.by_name(database))["acme"])


async def positions(tx):
    return await tx.column("SELECT position FROM status_rule ORDER BY 1")


async def test_what_is_postponed_runs_with_the_next_work_or_else_before_the_commit(store):
    async with store.transaction() as tx:
        tx.postpone(ADD, "1")
        assert await tx.meanwhile(str, range(25)) == list(map(str, range(25)))
        assert await positions(tx) == [1]
        tx.postpone(ADD, "2")
    async with store.snapshot() as tx:
        assert await positions(tx) == [1, 2]


async def test_no_statement_overtakes_a_postponed_write(store):
    async with store.transaction() as tx:
        tx.postpone(ADD, "1")
        tx.postpone("UPDATE status_rule SET position = position * 10")
        tx.postpone(ADD, "2")
        assert await positions(tx) == [2, 10]


async def test_a_spare_write_may_be_overtaken_and_runs_before_the_commit(store):
    async with store.transaction() as tx:
        for position in range(3):
            tx.postpone_spare(ADD, str(position))
        assert await positions(tx) == []
        tx.postpone(ADD, "10")
        await tx.meanwhile(str, range(50))
        assert 10 in await positions(tx)
    async with store.snapshot() as tx:
        assert await positions(tx) == [0, 1, 2, 10]


@pytest.mark.parametrize("inputs", [1, 50])
@pytest.mark.parametrize("how", ["postpone", "postpone_spare"])
@pytest.mark.parametrize(
    ("position", "work", "error"),
    [("x", None, Unstorable), ("x", str, Unstorable), ("2", lambda n: 1 / n, ZeroDivisionError)],
)
async def test_a_failure_on_either_side_stores_nothing(store, position, work, error, how, inputs):
    async def write():
        async with store.transaction() as tx:
            await tx.rows(ADD, "1")
            getattr(tx, how)(ADD, position)
            if work:
                await tx.meanwhile(work, range(inputs)[::-1])
                await tx.meanwhile(work, range(inputs))

    with pytest.raises(error):
        await write()
    async with store.snapshot() as tx:
        assert await positions(tx) == []


async def test_a_cancellation_stops_the_write_that_is_under_way(store):
    sending = asyncio.Event()

    async def write():
        async with store.transaction() as tx:
            tx.postpone(ADD, "1")
            tx.postpone_spare("SELECT pg_sleep(25)")
            while True:
                await tx.meanwhile(str, range(50))
                if store.database.statements == before + 2:
                    sending.set()

    before, writing = store.database.statements, asyncio.create_task(write())
    await sending.wait()
    writing.cancel()
    await asyncio.wait([writing])
    assert writing.cancelled()
    async with store.snapshot() as tx:
        assert await positions(tx) == []
