import asyncio
from dataclasses import replace
from datetime import timedelta
from uuid import uuid4

from aiohttp import web

from fixtures.linear import LinearSimulator
from model.items.keys import Handle, Key
from model.sync.run import DeliveryResult, Feed
from model.webhooks.delivery import ItemHint, ReceivedDelivery
from tests.ingest.steps import SlowReply, equals_provider, fail, revision, seed
from tests.support import eventually


async def test_a_delivery_is_answered_before_any_read_and_then_moves_the_card(rig):
    [issue] = seed(rig.simulator, 1)
    await rig.sync()
    calls = len(rig.simulator.calls)
    rig.simulator.edit_issue(issue, progress="done")

    assert set(await rig.simulator.deliver()) == {200}
    assert len(rig.simulator.calls) == calls
    assert await rig.queued() == [rig.simulator.key_of(issue)]

    fail(rig.simulator, "listing")
    await rig.drain()
    assert await rig.board() == {rig.simulator.key_of(issue): "DONE"}
    assert await rig.queued() == []


async def test_duplicate_and_late_deliveries_land_on_the_newest_data(rig):
    await rig.sync()
    [issue] = seed(rig.simulator, 1)
    rig.simulator.edit_issue(issue, title="Second")
    early = list(rig.simulator.outbox)
    rig.simulator.edit_issue(issue, title="Third", progress="done")
    await rig.deliver()
    settled = await revision(rig)

    rig.simulator.outbox += [*reversed(early), *early]
    assert set(await rig.deliver()) == {200}

    assert await equals_provider(rig)
    assert await revision(rig) == settled


async def test_a_bad_signature_is_refused_counted_and_queues_nothing(rig):
    rig.simulator.webhook_secret = "not the secret that Laneway has"
    seed(rig.simulator, 1)
    assert set(await rig.simulator.deliver()) == {401}
    assert await rig.queued() == []
    assert {row[0] for row in await rig.sql("SELECT result FROM delivery")} == {"BAD_SIGNATURE"}


async def test_an_item_outside_the_scopes_costs_no_read(rig):
    seed(rig.simulator, 1, scope=2)
    assert set(await rig.deliver()) == {200}
    assert rig.simulator.calls == []
    assert {row[0] for row in await rig.sql("SELECT result FROM delivery")} == {"IGNORED"}


async def test_many_keys_are_read_in_few_requests(rig):
    await rig.sync()
    seed(rig.simulator, 60)
    calls = len(rig.simulator.calls)
    await rig.deliver()
    assert await equals_provider(rig)
    # Where there is no bulk read, an issue takes one request and its dependencies another.
    assert len(rig.simulator.calls) - calls <= (8 if rig.simulator.reads_in_bulk else 2 * 60)


async def test_text_is_stored_as_it_came_but_for_what_postgresql_cannot_hold(rig):
    seed(rig.simulator, 1, title="a\x00b \ud800 'c\"; \\ é 🧭")
    await rig.sync()
    assert [row[0] for row in await rig.sql("SELECT title FROM item")] == [
        "a\ufffdb \ufffd 'c\"; \\ é 🧭"
    ]


async def test_with_no_secret_every_delivery_is_refused(rig_for):
    rig = await rig_for(LinearSimulator(), accounts={"linear": {"webhook_secret": None}})
    seed(rig.simulator, 1)
    assert await rig.deliver() == [401]
    assert await rig.board() == {}


async def test_a_storm_on_one_issue_costs_one_read_and_then_one_more(rig_for):
    rig = await rig_for(LinearSimulator(), key_rest=timedelta(hours=1))
    [issue] = seed(rig.simulator, 1)
    await rig.deliver()
    for n in range(200):
        rig.simulator.edit_issue(issue, title=f"Edit {n}")
    assert await rig.simulator.deliver() == [200] * 200

    claim = rig.worker.context.mirror.queue.claim
    resting, _ = await claim(uuid4(), Feed.WEBHOOK, most=10, lease=timedelta(seconds=1))
    assert resting == []
    await rig.sql("UPDATE pending_read SET due_at = now()")
    await rig.drain()
    assert await equals_provider(rig)
    assert rig.simulator.count("read") == 2


async def test_a_key_has_one_reader_and_a_delivery_during_its_read_earns_another(linear):
    [issue] = seed(linear.simulator, 1)
    slow = SlowReply(linear.simulator, "read")
    first = asyncio.create_task(linear.deliver())
    await slow.built.wait()

    linear.simulator.edit_issue(issue, title="During the read")
    await linear.simulator.deliver()
    claim = linear.worker.context.mirror.queue.claim
    assert (await claim(uuid4(), Feed.WEBHOOK, most=10, lease=timedelta(seconds=1)))[0] == []
    slow.release.set()
    await first

    assert await equals_provider(linear)
    assert linear.simulator.count("read") == 2


async def test_the_key_of_a_dead_reader_is_read_when_its_lease_ends(linear):
    seed(linear.simulator, 1)
    await linear.simulator.deliver()
    lease = timedelta(milliseconds=50)
    claims, _ = await linear.worker.context.mirror.queue.claim(
        uuid4(), Feed.WEBHOOK, most=9, lease=lease
    )
    assert len(claims) == 1
    await linear.drain()
    assert await equals_provider(linear)


async def test_keys_outlast_an_outage(linear):
    await linear.sync()
    linear.start()
    seed(linear.simulator, 3)

    async def down(_):
        return web.Response(status=503)

    linear.simulator.before = down
    assert await linear.simulator.deliver() == [200] * 3
    await eventually(lambda: linear.sql("SELECT FROM pending_read WHERE attempts > 1"))
    assert await linear.sql("SELECT FROM pending_read WHERE set_aside") == []
    linear.simulator.before = None
    await eventually(lambda: equals_provider(linear))


async def test_an_item_that_the_database_refuses_is_set_aside_and_holds_up_nothing(linear):
    # No provider sends this; it stands for any value that PostgreSQL will not take.
    await linear.sql("ALTER TABLE item ALTER title TYPE varchar(20)")
    issues = seed(linear.simulator, 5)
    linear.simulator.edit_issue(issues[2], title="x" * 21)

    assert await linear.sync() == {}

    assert sorted(await linear.board()) == ["RIG-1", "RIG-2", "RIG-4", "RIG-5"]
    assert await linear.sql("SELECT FROM scope WHERE watermark IS NULL") == []
    aside = await linear.sql("SELECT key, error FROM pending_read WHERE set_aside")
    assert [(key, "refused a value" in error) for key, error in aside] == [("RIG-3", True)]

    await linear.sql("ALTER TABLE item ALTER title TYPE text")
    linear.start()
    await eventually(lambda: equals_provider(linear))


async def test_a_delivery_is_queued_while_the_tenants_lock_is_held(linear):
    seed(linear.simulator, 1)
    async with linear.worker.context.mirror.changing("a long batch"):
        assert await linear.simulator.deliver() == [200]
    assert await linear.queued() == ["RIG-1"]


async def test_an_altered_body_is_refused(linear):
    seed(linear.simulator, 1)
    [delivery] = linear.simulator.outbox
    assert await linear.simulator.send(replace(delivery, body=delivery.body + b" ")) == 401


async def test_the_payload_is_never_written(linear):
    [issue] = seed(linear.simulator, 1, title="In the payload")
    [delivery] = linear.simulator.outbox
    linear.simulator.edit_issue(issue, title="At the provider")
    linear.simulator.outbox = [delivery]
    await linear.deliver()
    assert (await linear.issue("RIG-1"))["title"] == "At the provider"


async def test_a_delivery_is_stored_though_its_sender_has_gone(linear):
    hints = [ItemHint(Handle(f"id-{number}", Key("RIG", "-", number))) for number in (1, 2)]
    intake = linear.connector.intake
    gone, waiting = (
        asyncio.create_task(intake.accept(ReceivedDelivery("", DeliveryResult.QUEUED, hints=(h,))))
        for h in hints
    )
    await asyncio.sleep(0)
    gone.cancel()
    assert (await waiting).status == 200
    assert await linear.queued() == ["RIG-1", "RIG-2"]
