"""A database that is frozen, full, migrated by another release, or all taken by readers."""

import asyncio
from contextlib import AsyncExitStack

import asyncpg
import pytest

from laneway import migrate
from model.errors import DatabaseDown
from model.services.changes import changing
from model.store.db import health, pools
from model.store.db.pools import Workload
from tests.bench.postgres import connected
from tests.support import eventually, frozen

FULL_DISK = """
CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
CREATE FUNCTION no_room() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
CREATE TRIGGER full_disk BEFORE INSERT ON delivery EXECUTE FUNCTION full_disk();
CREATE EVENT TRIGGER no_room ON ddl_command_start WHEN TAG IN ('CREATE TABLE AS')
EXECUTE FUNCTION no_room()
"""
BOARD = {"query": "{ board { counts { todo } } }"}
SCOPES = {"query": "{ scopes { repo } }"}
SWEEP = {"query": "mutation { sweep { repo } }"}


async def readiness(rig):
    async with rig.session.get(f"{rig.url}/readyz") as response:
        return response.status, await response.text()


async def status_of(rig, payload):
    async with rig.session.post(f"{rig.url}/graphql", json=payload) as response:
        return response.status


def delivery_of(linear):
    linear.create_issue("RIG")
    return linear.outbox.pop()


async def test_deliveries_health_and_feeds_go_on_while_readers_hold_every_connection(rig, linear):
    await rig.sync()
    async with connected(rig.database_url) as outside, outside.transaction():
        await outside.execute("LOCK TABLE run")
        asking = asyncio.gather(*(rig.query("{ runs { feed } }") for _ in range(30)))
        waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"

        async def all_wait():
            return await outside.fetchval(waiting) >= pools.SIZES[Workload.READERS]

        await eventually(all_wait)
        assert await linear.send(delivery_of(linear)) == 200
        assert await readiness(rig) == (200, "ready")
        assert await rig.worker.context.mirror.queue.untried()
        assert await outside.fetchval(waiting) == pools.SIZES[Workload.READERS]
    await asking


async def test_a_frozen_database_fails_every_request_and_spoils_no_connection(
    rig, linear, cluster_url, monkeypatch
):
    await rig.sync()
    await asyncio.gather(*(status_of(rig, SCOPES) for _ in range(4)))
    delivery = delivery_of(linear)
    async with frozen(cluster_url):
        monkeypatch.setattr(health, "SILENT_AFTER_WAITS", 2)
        # There are more than the pools hold, so that some wait for a connection.
        asking = [status_of(rig, payload) for payload in (BOARD, SCOPES, SWEEP) * 12]
        statuses = await asyncio.gather(linear.send(delivery), *asking)
        assert set(statuses) == {503}
        assert await readiness(rig) == (503, "the database does not answer")
        monkeypatch.undo()

    async def is_ready():
        return await readiness(rig) == (200, "ready")

    await eventually(is_ready)
    assert await linear.send(delivery) == 200
    async with AsyncExitStack() as held:
        for _ in range(pools.SIZES[Workload.GENERAL] - 1):
            tx = await held.enter_async_context(rig.store.snapshot())
            assert await tx.value("SHOW transaction_isolation") == "repeatable read"


@pytest.mark.parametrize("turns", [1, 3])
async def test_a_transaction_that_is_cancelled_again_and_again_is_never_handed_on(store, turns):
    reported, began = [], asyncio.Event()
    asyncio.get_running_loop().set_exception_handler(lambda _, report: reported.append(report))

    async def work():
        async with store.transaction() as tx:
            began.set()
            await tx.rows("SELECT pg_sleep(0.05)")

    task = asyncio.create_task(work())
    await began.wait()
    while task.cancel():
        for _ in range(turns):
            await asyncio.sleep(0)
    async with store.snapshot() as tx:
        assert await tx.value("SHOW transaction_isolation") == "repeatable read"
    assert reported == []


async def test_a_full_disk_is_an_outage_until_a_write_succeeds(rig, linear):
    async with connected(rig.database_url) as outside:
        await outside.execute(FULL_DISK)
        assert await linear.send(delivery := delivery_of(linear)) == 503
        assert await readiness(rig) == (503, "the database cannot write (its disk is full)")
        assert await status_of(rig, BOARD) == 200
        await outside.execute("DROP FUNCTION full_disk, no_room CASCADE")
    assert await readiness(rig) == (200, "ready")
    assert await linear.send(delivery) == 200


async def test_a_process_that_a_migration_has_passed_takes_deliveries_and_writes_nothing_else(
    rig, linear
):
    await rig.sync()
    await rig.sql("UPDATE alembic_version SET version_num = '9999'")
    assert await linear.send(delivery_of(linear)) == 200
    for write in (rig.drain, rig.sync, rig.laneway.upkeep):
        with pytest.RaisesGroup(DatabaseDown, allow_unwrapped=True, flatten_subgroups=True):
            await write()
    refused = await rig.post(
        'mutation { setScope(provider: LINEAR, repo: "WEB", enabled: true) { repo } }'
    )
    assert "has stopped writing" in refused["errors"][0]["message"]
    assert "has stopped writing" in (await readiness(rig))[1]
    assert (await rig.board(), await rig.queued()) == ({}, ["RIG-1"])


async def test_deliveries_and_queries_go_on_after_a_migration_has_widened_the_tables(rig, linear):
    async def use():
        assert await linear.send(delivery_of(linear)) == 200
        return await rig.post('{ scopes { repo } runs { feed } issue(ref: "RIG-1") { body } }')

    linear.create_issue("RIG")
    await rig.sync()
    before = await use()
    async with connected(rig.database_url) as outside:
        for [table] in await outside.fetch(
            "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
        ):
            await outside.execute(f'ALTER TABLE "{table}" ADD COLUMN newer int')
    assert await use() == before
    assert "errors" not in before


async def test_a_migration_waits_for_the_writes_that_are_under_way(store, monkeypatch):
    monkeypatch.setattr(migrate.migrations, "LATEST", "9999")
    async with connected(store.database.url) as outside:
        async with store.transaction():
            migrating = asyncio.create_task(migrate.migrate(store.database.url))
            await eventually(lambda: outside.fetch("SELECT FROM pg_locks WHERE NOT granted"))
        await migrating


async def test_a_release_that_knows_of_no_such_check_cannot_change_the_board(store):
    older = await asyncpg.connect(
        store.database.url, server_settings={"application_name": "laneway"}
    )
    try:
        for write in ("UPDATE log_head SET revision = 7", "UPDATE scope SET lease_owner = NULL"):
            with pytest.raises(asyncpg.CannotConnectNowError):
                await older.execute(write)
    finally:
        await older.close()
    async with changing(store, "a test") as change:
        change.logged = True
