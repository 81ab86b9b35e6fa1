"""Laneway makes up for the deliveries that it knows it has lost."""

import asyncio
from contextlib import asynccontextmanager
from datetime import timedelta

import asyncpg
import pytest

from fixtures.linear import LinearSimulator
from fixtures.linear.hook_api import WORKSPACE
from laneway.cli.webhooks import install_hooks
from laneway.wiring import ConnectionConfig
from model.errors import DatabaseDown
from tests.ingest.steps import equals_provider, problems, seed, sweep
from tests.support import eventually

REQUESTS = "SELECT check_requests FROM sweep_state"
CHECKED = "SELECT FROM sweep_state WHERE check_requested_at IS NOT NULL AND check_requests = 0"


@asynccontextmanager
async def receiver(rig):
    """A process that takes deliveries, and does nothing else."""
    task = asyncio.create_task(rig.laneway.receive(joined := asyncio.Event()))
    await joined.wait()
    yield
    task.cancel()
    await asyncio.wait([task])


async def no_receiver(rig):
    locks = """SELECT FROM pg_locks JOIN pg_database ON pg_database.oid = database
        WHERE locktype = 'advisory' AND datname = current_database()"""
    return not await rig.sql(locks)


@asynccontextmanager
async def locked(rig, table):
    """Another transaction is writing its rows, as a sweep's does."""
    other = await asyncpg.connect(rig.database_url)
    try:
        await other.execute(f"BEGIN; SELECT FROM {table} FOR NO KEY UPDATE")
        yield
    finally:
        await other.close()


async def interval(rig):
    return (await rig.query("{ scopes { intervalSeconds } }"))["scopes"][0]["intervalSeconds"]


async def test_an_issue_that_is_deleted_during_a_restart_leaves_at_once(rig):
    deleted, *_ = seed(rig.simulator, 3)
    seed(rig.simulator, 1, progress="done")
    await rig.sync()
    before = dict(await rig.sql("SELECT key, read_at FROM item"))
    key = rig.simulator.key_of(deleted)
    rig.simulator.delete_issue(deleted)
    rig.simulator.outbox.clear()

    rig.start()
    await eventually(lambda: equals_provider(rig))

    after = await rig.sql("SELECT key, read_at FROM item")
    assert [each for each, at in after if at != before[each]] == [key], "no other is read in full"


async def test_the_check_finds_an_issue_that_was_moved_away(rig):
    if not rig.simulator.moves_issues:
        pytest.skip(f"{rig.simulator.name} cannot move an issue")
    [issue, _] = seed(rig.simulator, 2)
    await rig.sync()
    rig.simulator.move_issue(issue, rig.simulator.scope_names[2])
    await rig.worker.context.mirror.sweeps.record_gap()
    await rig.worker.existence.check()
    await rig.drain()
    assert await equals_provider(rig)


async def test_only_a_time_with_no_receiver_at_all_is_a_gap(linear):
    seed(linear.simulator, 1)
    await linear.sync()
    async with receiver(linear):
        assert (await linear.sql(REQUESTS))[0][0] == 1
        async with receiver(linear):
            assert (await linear.sql(REQUESTS))[0][0] == 1
    await eventually(lambda: no_receiver(linear))
    async with receiver(linear):
        assert (await linear.sql(REQUESTS))[0][0] == 2


async def test_a_delivery_that_could_not_be_stored_is_a_gap(linear, monkeypatch):
    [issue] = seed(linear.simulator, 1)
    await linear.sync()
    linear.start()
    await eventually(lambda: linear.sql(CHECKED))

    async def busy(_):
        raise DatabaseDown("the database was busy")

    monkeypatch.setattr(linear.worker.context.mirror.inbox, "accept", busy)
    linear.simulator.delete_issue(issue)
    assert await linear.simulator.deliver() == [503]
    await eventually(lambda: equals_provider(linear))


async def test_a_check_outlasts_an_outage_and_an_expired_credential_removes_nothing(rig):
    [issue, _] = seed(rig.simulator, 2)
    await rig.sync()
    rig.simulator.delete_issue(issue)
    await rig.worker.context.mirror.sweeps.record_gap()
    rig.simulator.credential_expired = True
    assert not await rig.worker.existence.check()
    assert len(await rig.board()) == 2

    rig.simulator.credential_expired = False
    await rig.do_due_work()
    assert await equals_provider(rig)


@pytest.fixture
async def by_default(rig_for):
    rig = await rig_for(LinearSimulator(), sweep_interval=None)
    [rig.issue_id] = seed(rig.simulator, 1)
    await rig.sync()
    assert await interval(rig) == 90, "a secret is no proof that there is a hook"
    rig.simulator.edit_issue(rig.issue_id, title="Delivered")
    await rig.deliver()
    await rig.sql("UPDATE scope SET last_delivery_at = now() - interval '1 minute'")
    await sweep(rig)
    assert await interval(rig) == 1800
    return rig


async def test_sweeps_stand_in_while_signatures_are_wrong(by_default):
    rig, secret = by_default, by_default.simulator.webhook_secret
    rig.start()
    await eventually(lambda: rig.sql(CHECKED))
    rig.simulator.webhook_secret = "another"
    rig.simulator.edit_issue(rig.issue_id, title="Refused")
    assert await rig.simulator.deliver() == [401]

    await eventually(lambda: rig.sql("SELECT FROM sweep_state WHERE interval_seconds = 90"))
    assert not await rig.sql("SELECT FROM scope WHERE sweep_due_at > now() + interval '90 seconds'")
    assert "wrong signature" in (await problems(rig))[0]
    await rig.stop()

    rig.simulator.webhook_secret = secret
    rig.simulator.edit_issue(rig.issue_id, title="Accepted")
    await rig.deliver()
    await sweep(rig)
    assert (await interval(rig), await problems(rig)) == (1800, [])


async def test_deliveries_count_in_their_order_even_while_a_sweep_writes_its_state(by_default):
    rig, secret = by_default, by_default.simulator.webhook_secret

    async def deliver(*secrets):
        statuses = []
        async with locked(rig, "sweep_state"):
            for rig.simulator.webhook_secret in secrets:
                rig.simulator.edit_issue(rig.issue_id, title="Edited")
                statuses += await rig.simulator.deliver()
        return statuses

    async def warns():
        return any("wrong signature" in each for each in await problems(rig))

    async def is_clear():
        return not await warns()

    async with receiver(rig):
        assert await deliver(secret, "another") == [200, 401]
        await eventually(warns)
        assert await deliver("another", secret) == [401, 200]
        await eventually(is_clear)


async def test_a_delivery_counts_for_its_scope_even_while_a_sweep_writes_that(by_default):
    rig = by_default
    heard = "SELECT FROM scope WHERE repo = 'RIG' AND unannounced = 0 AND last_delivery_at >= $1"
    async with receiver(rig):
        [[since], *_] = await rig.sql("UPDATE scope SET unannounced = 2 RETURNING now()")
        async with locked(rig, "scope"):
            rig.simulator.edit_issue(rig.issue_id, title="Announced")
            assert await rig.simulator.deliver() == [200]
        await eventually(lambda: rig.sql(heard, since))


async def test_sweeps_stand_in_while_no_delivery_comes(by_default):
    rig = by_default
    for title in ("One", "Two"):
        rig.simulator.skew += timedelta(seconds=5)
        rig.simulator.edit_issue(rig.issue_id, title=title)
        await sweep(rig)
        await sweep(rig)
        assert await interval(rig) == 90
    assert "no webhook announced" in (await problems(rig))[0]
    [deleted] = seed(rig.simulator, 1, at=rig.simulator.now())
    await sweep(rig)
    rig.simulator.delete_issue(deleted)
    rig.simulator.outbox.clear()
    await rig.do_due_work()
    assert await equals_provider(rig), "deletions were lost too"

    rig.simulator.edit_issue(rig.issue_id, title="Announced")
    await rig.deliver()
    await sweep(rig)
    assert (await interval(rig), await problems(rig)) == (1800, [])


async def test_a_deletion_with_a_wrong_signature_is_found_even_just_after_a_restart(by_default):
    rig = by_default
    await rig.worker.context.mirror.sweeps.record_gap()
    await rig.do_due_work()
    rig.simulator.webhook_secret = "another"
    rig.simulator.delete_issue(rig.issue_id)
    assert await rig.deliver() == [401]
    await rig.do_due_work()
    assert await rig.board() == {}

    seed(rig.simulator, 1)
    assert await rig.deliver() == [401]
    reads = rig.simulator.count("read")
    await rig.worker.existence.check()
    assert rig.simulator.count("read") == reads, "anyone can send one, so the next check waits"
    notes = (await rig.query("{ connections { problems { text } } }"))["connections"][0]["problems"]
    assert any("A check is due" in each["text"] for each in notes)


async def test_installing_the_hooks_ends_the_warning_about_them(by_default):
    rig = by_default
    await rig.sql("UPDATE scope SET unannounced = 2")
    assert await problems(rig)
    rig.simulator.hooks.rights[WORKSPACE] = "write"
    config = ConnectionConfig(rig.worker.context.plugin, rig.worker.context.settings)
    assert (
        await install_hooks(rig.laneway, [config], "https://board.example.com", lambda: True) == 0
    )
    assert await problems(rig) == []


async def test_a_change_that_moves_only_the_update_time_is_no_lost_delivery(by_default):
    by_default.simulator.edit_issue(by_default.issue_id)
    assert "read" in {call.purpose for call in await sweep(by_default)}
    await sweep(by_default)
    assert await interval(by_default) == 1800
