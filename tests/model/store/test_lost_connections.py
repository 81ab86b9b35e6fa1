import asyncio
import itertools
import time
from contextlib import suppress
from uuid import uuid4

import asyncpg
import pytest

from model.errors import DatabaseDown
from model.store.db.database import Database, Store
from model.store.sync import receivers


@pytest.mark.parametrize("turns_later", range(4))
async def test_a_connection_that_dies_as_its_work_is_cancelled_hides_no_cancellation(
    database, turns_later
):
    committing = asyncio.get_running_loop().create_future()

    async def work():
        async with database.directory() as tx:
            committing.set_result(tx._connection)

    task = asyncio.create_task(work())
    connection = await committing
    task.cancel()
    for _ in range(turns_later):
        await asyncio.sleep(0)
    with suppress(asyncpg.InterfaceError):
        connection.terminate()
    with pytest.raises(asyncio.CancelledError):
        await task
    async with database.directory() as tx:
        assert await tx.value("SELECT 1") == 1


async def test_a_cancelled_read_of_the_revision_spoils_no_later_transaction(database_url):
    for turns in itertools.count():
        # A new pool has yet to prepare the statement.
        async with Database.open(database_url) as database:
            reading = asyncio.create_task(database.revision_of(uuid4()))
            for _ in range(turns):
                # The loop stands still so that each of its turns finds the server's next reply.
                time.sleep(0.01)  # noqa: ASYNC251
                await asyncio.sleep(0)
            if not reading.cancel():
                break
            with pytest.raises(asyncio.CancelledError):
                await reading
            async with Store(database, uuid4()).snapshot() as tx:
                assert await tx.value("SHOW transaction_isolation") == "repeatable read"


@pytest.mark.parametrize("refusal", [FileNotFoundError, ConnectionRefusedError, TimeoutError])
async def test_a_database_that_cannot_be_dialled_is_down_for_every_caller(
    database, monkeypatch, refusal
):
    async def connect(*_, **__):
        raise refusal

    for pool in database.pools._pools.values():
        await pool.expire_connections()
        monkeypatch.setattr(pool, "_connect", connect)
    with pytest.raises(DatabaseDown):
        await database.revision_of(uuid4())
    with pytest.raises(DatabaseDown):
        async with database.directory():
            pass


async def test_a_receivers_session_that_dies_in_mid_reply_is_an_outage(database_url, monkeypatch):
    async def confused(*_):
        raise asyncpg.InternalClientError("cannot switch to state 15")

    monkeypatch.setattr(receivers, "PING_SECONDS", 0)
    monkeypatch.setattr(asyncpg.Connection, "execute", confused)
    with pytest.raises(DatabaseDown):
        await receivers.receive(database_url, {}, asyncio.Event())
    monkeypatch.undo()
