"""Filters, orders and cursors."""

import asyncio

import pytest

from model.events.cursors import Position, cursor_at
from model.store.events import event_reads
from model.store.sync import retention
from tests.events.steps import EVENTS, ago, events, page_of


@pytest.fixture
async def rig(rig_for, linear):
    rig = await rig_for(linear)
    first, second = linear.scope_names[:2]
    id = linear.create_issue(first, labels=["bug"], title="Leaky valve", at=ago(linear, days=5))
    linear.edit_issue(id, progress="started", at=ago(linear, days=1))
    linear.create_issue(second, at=ago(linear, days=3))
    await rig.sync()
    return rig


async def refusal(rig, **arguments):
    return (await rig.post(EVENTS, **arguments))["errors"][0]["message"]


@pytest.mark.parametrize("few", [1, 5000], ids=["among all", "among the next"])
async def test_filters_and_orders(rig, linear, few, monkeypatch):
    monkeypatch.setattr(event_reads, "_FEW", few)

    async def found(**arguments):
        rows = await events(rig, order="NEWEST_FIRST", first=1, **arguments)
        return [f"{each['item']['key']} {each['kind']}" for each in rows]

    other = f"{linear.scope_names[1]}-1"
    moved, opened_later, opened = every = ["RIG-1 MOVED", f"{other} OPENED", "RIG-1 OPENED"]
    assert await found() == await found(kinds=[], filter={}) == await found(news=False) == every
    assert await found(news=True) == []
    assert await found(kinds=["MOVED", "MERGED"]) == [moved]
    assert await found(ref=other) == await found(filter={"without": ["LABEL"]}) == [opened_later]
    for filter in ({"labels": ["Bug"]}, {"repos": ["RIG"]}, {"search": "leak"}):
        assert await found(filter=filter) == [moved, opened]
    at = (await events(rig, ref=other))[0]["at"]
    assert await found(since=at) == [moved, opened_later]
    assert await found(until=at) == [opened]


async def test_bad_arguments_are_refused(rig):
    by_time = (await page_of(rig, order="NEWEST_FIRST"))["pageInfo"]["endCursor"]
    committed = (await page_of(rig))["pageInfo"]["endCursor"]
    for after in ("nonsense", "é", by_time, cursor_at(Position(2**63))):
        assert "is not a cursor" in await refusal(rig, after=after)
    assert "same `order`" in await refusal(rig, after=committed, order="NEWEST_FIRST")
    assert "from 1 to 250" in await refusal(rig, first=0)
    assert "no item RIG-99" in await refusal(rig, ref="RIG-99")
    assert "before `since`" in await refusal(rig, since="2026-02-01", until="2026-01-01")


async def test_a_reader_who_resumes_misses_and_repeats_nothing(rig, linear):
    seen, cursor = [], None

    async def read_on():
        nonlocal cursor
        page = await page_of(rig, first=2, after=cursor, kinds=["OPENED", "MOVED"])
        seen.extend(each["id"] for each in page["nodes"])
        cursor = page["pageInfo"]["endCursor"]
        assert cursor
        return page["pageInfo"]["hasNextPage"]

    async def move_by_hand():
        for state in ("BLOCKED", "QUEUED") * 4:
            await rig.query(f'mutation {{ setIssueState(ref: "RIG-1", state: {state}) {{ id }} }}')

    async def bring_late_events():
        for days in range(10, 16):
            linear.create_issue("RIG", at=ago(linear, days=days))
            await rig.deliver()

    writing = asyncio.gather(move_by_hand(), bring_late_events())
    while not writing.done():
        await read_on()
    await writing
    while await read_on():
        pass
    assert not await read_on()
    assert seen == [each["id"] for each in await events(rig)]
    assert len(seen) == 3 + 8 + 6


async def test_the_latest_cursor_gives_only_what_follows(rig, linear):
    cursor = (await page_of(rig, first=1, order="NEWEST_FIRST"))["latestCursor"]
    linear.create_issue("RIG")
    await rig.deliver()
    assert [each["item"]["key"] for each in await events(rig, after=cursor)] == ["RIG-2"]


async def test_events_are_kept_400_days_and_pruning_ends_only_cursors_that_it_overtook(rig, linear):
    early = (await page_of(rig, first=1))["pageInfo"]["endCursor"]
    caught_up = (await page_of(rig))["pageInfo"]["endCursor"]
    await rig.sql("UPDATE event_batch SET written_at = now() - interval '399 days'")
    await retention.prune(rig.store)
    assert len(await events(rig, after=early)) == 2

    await rig.sql("UPDATE event_batch SET written_at = now() - interval '401 days'")
    linear.create_issue("RIG")
    await rig.deliver()
    await retention.prune(rig.store)
    await rig.sync(full=True)
    assert len(await events(rig)) == len(await events(rig, after=caught_up)) == 1
    for overtaken in (early, cursor_at(Position(0))):
        assert "have been pruned" in await refusal(rig, after=overtaken)


async def test_a_cursor_of_a_history_that_a_restore_undid_is_refused(rig, linear):
    before = (await page_of(rig))["pageInfo"]["endCursor"]
    [[last]] = await rig.sql("SELECT max(serial) FROM event")
    linear.create_issue("RIG")
    await rig.deliver()
    undone = (await page_of(rig))["pageInfo"]["endCursor"]
    await rig.sql("DELETE FROM event WHERE serial > $1", last)
    await rig.sql("DELETE FROM event_batch WHERE last_serial > $1", last)
    await rig.sql("SELECT setval('event_serial_seq', $1)", last)
    assert "restored from a backup" in await refusal(rig, after=undone)

    linear.create_issue("RIG")
    await rig.deliver()
    assert "restored from a backup" in await refusal(rig, after=undone)
    assert len(await events(rig, after=before)) == 1
