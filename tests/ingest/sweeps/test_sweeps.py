import asyncio
from datetime import timedelta

import pytest

from fixtures.linear import LinearSimulator
from ingest.one_pass import OnePass
from ingest.sweeps.walker import Walker
from model.sync.walk import Purpose, Walk
from tests.ingest.steps import (
    SlowReply,
    equals_provider,
    fail,
    identified,
    revision,
    scope_row,
    seed,
    stored_scope,
    walk_changes,
)
from tests.support import eventually, statements_in

# A cold start may begin with two empty lists: only its third reply is sure to hold rows.
PAST_A_PAGE = 3


async def test_cold_start_takes_live_work_of_any_age_and_leaves_old_finished_work(rig):
    provider, scope = rig.simulator, rig.simulator.scope_names[0]
    provider.page_cap = 3
    long_ago = provider.now() - timedelta(days=200)
    live = [*seed(provider, 7), provider.create_issue(scope, progress="started", at=long_ago)]
    provider.create_issue(scope, progress="done", at=long_ago)
    seed(provider, 1, scope=2)

    assert await rig.sync() == {}

    stored = {row["key"] for row in await rig.sql("SELECT key FROM item")}
    assert stored == set(await rig.board()) == set(map(provider.key_of, live))
    assert (await scope_row(rig))["watermark"]


async def test_every_kind_of_progress_reaches_its_lane(rig):
    for progress in ("backlog", "todo", "started", "done", "cancelled"):
        seed(rig.simulator, 1, progress=progress, assignee="dana" if progress == "todo" else None)
    await rig.sync()
    assert await equals_provider(rig)
    assert {"BACKLOG", "TODO", "DONE"} <= set((await rig.board()).values())


async def test_a_sweep_brings_what_no_delivery_announced_and_says_so(rig):
    [issue, _] = seed(rig.simulator, 2)
    await rig.sync()
    rig.simulator.edit_issue(issue, title="Edited", progress="done")
    await rig.sync()
    assert await equals_provider(rig)
    assert (await scope_row(rig))["unannounced"] == 1

    rig.simulator.edit_issue(issue, title="Announced")
    await rig.deliver()
    assert (await scope_row(rig))["unannounced"] == 0


async def test_reading_what_has_not_changed_logs_nothing(rig):
    seed(rig.simulator, 3, at=rig.simulator.now(), labels=["bug", "api"], assignee="dana")
    await rig.sync()
    before = await revision(rig)
    assert await rig.sync(full=True) == {}
    assert await revision(rig) == before


async def test_a_failed_page_stores_no_row_and_leaves_the_watermark(rig_for, provider):
    rig = await rig_for(provider, scopes={provider.name: provider.scope_names[:1]})
    provider.page_cap = 2
    seed(provider, 9)
    fail(provider, "listing", after=PAST_A_PAGE)

    errors = await rig.sync()

    scope = await scope_row(rig)
    assert "500" in errors[scope["repo"]] == scope["bulk_error"]
    assert (await rig.board(), scope["watermark"]) == ({}, None)
    rig.simulator.before = None
    assert await rig.sync() == {}
    assert await equals_provider(rig)
    assert (await scope_row(rig))["bulk_error"] is None


async def test_stored_segments_are_kept_and_not_read_again(rig_for, provider):
    rig = await rig_for(provider, segment_size=4, scopes={provider.name: provider.scope_names[:1]})
    seed(provider, 11)

    async def fail_after_a_segment(call):
        if await rig.board():
            provider.credential_expired = True

    provider.before = fail_after_a_segment
    assert await rig.sync()
    kept = await rig.sql("SELECT key, read_at FROM item")
    [walk] = await rig.sql("SELECT started_at FROM walk")
    assert 0 < len(kept) < 11
    assert (await scope_row(rig))["watermark"] is None

    provider.before, provider.credential_expired = None, False
    assert await rig.sync() == {}
    assert await equals_provider(rig)
    assert (await scope_row(rig))["watermark"] >= walk["started_at"]
    # A provider that pages by time lists the last row of a segment once more.
    assert len(set(kept) - set(await rig.sql("SELECT key, read_at FROM item"))) <= 1


async def test_a_segment_that_is_cut_short_between_batches_moves_no_position(rig_for):
    rig = await rig_for(linear := LinearSimulator(), batch_size=2, scopes={"linear": ["RIG"]})
    seed(linear, 5)
    await rig.sql("ALTER TABLE card_count ADD CONSTRAINT few CHECK (cards < 3)")
    assert await rig.sync()
    assert len(await rig.board()) == 2
    assert not await rig.sql("SELECT FROM walk")
    assert (await scope_row(rig))["watermark"] is None

    await rig.sql("ALTER TABLE card_count DROP CONSTRAINT few")
    assert await rig.sync() == {}
    assert await equals_provider(rig)


@pytest.mark.parametrize(("pausing", "listed"), [(False, 2), (True, 1)])
async def test_one_segment_is_read_ahead_unless_the_walk_is_to_pause(rig_for, pausing, listed):
    rig = await rig_for(linear := LinearSimulator(), segment_size=2, scopes={"linear": ["RIG"]})
    seed(linear, 8)
    await identified(rig)
    walker = Walker(rig.worker.context, await stored_scope(rig))
    waiting = """SELECT FROM pg_stat_activity
        WHERE wait_event_type = 'Lock' AND datname = current_database()"""

    async with rig.worker.context.mirror.changing("a test"):
        walk = Walk(Purpose.COLD_START, walker.cold_window())
        walking = asyncio.create_task(walker.walk(walk, lambda: pausing))
        await eventually(lambda: rig.sql(waiting))
        await eventually(lambda: linear.count("listing") == listed)

    assert await walking is not pausing
    assert (len(await rig.board()), linear.count("listing")) == ((2, 1) if pausing else (8, 4))


async def test_edits_during_a_walk_are_not_lost(rig_for, provider):
    rig = await rig_for(provider, scopes={provider.name: provider.scope_names[:1]})
    provider.page_cap = 2
    issues = seed(provider, 13)
    waiting = [issues[0], issues[12], issues[6]]

    async def edit_between_pages(call):
        if call.purpose == "listing" and provider.count("listing") >= PAST_A_PAGE and waiting:
            provider.edit_issue(waiting.pop(), title=f"Edited {len(waiting)}")

    provider.after = edit_between_pages
    await rig.sync()
    assert not waiting
    await rig.sync()
    assert await equals_provider(rig)


async def test_a_slow_page_does_not_undo_a_newer_read(rig):
    [issue] = seed(rig.simulator, 1, at=rig.simulator.now())
    await rig.sync()
    slow = SlowReply(rig.simulator, "listing")
    sweep = walk_changes(rig, await stored_scope(rig))
    await slow.built.wait()

    rig.simulator.edit_issue(issue, title="Newer")
    await rig.deliver()
    newer = await revision(rig)
    slow.release.set()

    await sweep
    await rig.drain()
    assert await equals_provider(rig)
    assert await revision(rig) == newer


async def test_the_watermark_follows_the_providers_clock(rig):
    rig.simulator.skew = timedelta(hours=-3)
    [issue] = seed(rig.simulator, 1)
    await rig.sync()
    assert (await scope_row(rig))["watermark"] <= rig.simulator.now()
    rig.simulator.edit_issue(issue, title="Edited behind our clock")
    await rig.sync()
    assert await equals_provider(rig)


async def test_an_edit_is_not_lost_behind_a_page_that_took_longer_than_the_overlap(rig):
    provider = rig.simulator
    issues = [*seed(provider, 1), *seed(provider, 1, scope=1)]
    await rig.sync()

    async def edit_behind_the_page(call):
        if call.purpose == "listing":
            provider.after = None
            for issue in issues:
                provider.edit_issue(issue, title="Edited once the page was built")
            provider.skew += timedelta(minutes=10)

    provider.after = edit_behind_the_page
    await rig.sync()
    await rig.sync()
    assert await equals_provider(rig)


async def test_a_rate_limit_is_waited_out(rig):
    async def throttle_from_the_first_request(_):
        rig.simulator.before = None
        rig.simulator.throttle(1)

    seed(rig.simulator, 3)
    rig.simulator.before = throttle_from_the_first_request
    assert await rig.sync() == {}
    assert await equals_provider(rig)
    assert (await rig.sql("SELECT shut_until FROM rate_gate"))[0][0]


async def test_an_expired_credential_archives_nothing_and_moves_no_watermark(rig):
    [issue, _] = seed(rig.simulator, 2)
    await rig.sync()
    board, before = await rig.board(), await scope_row(rig)
    rig.simulator.edit_issue(issue, title="Edited")
    rig.simulator.credential_expired = True

    await rig.deliver()
    scopes = (await rig.query("{ scopes { repo lastError } }"))["scopes"]
    assert [each["repo"] for each in scopes if each["lastError"]] == [before["repo"]]
    for _ in range(2):
        assert before["repo"] in await rig.sync(full=True)

    assert await rig.board() == board
    assert (await scope_row(rig))["watermark"] == before["watermark"]
    rig.simulator.credential_expired = False
    assert await rig.sync() == {}
    assert await equals_provider(rig)


async def test_a_scope_that_fails_stops_no_other(rig):
    seed(rig.simulator, 2, scope=1)
    gone = rig.simulator.scope_names[0]
    rig.simulator.remove_scope(gone)
    assert list(await rig.sync()) == [gone]
    assert len(await rig.board()) == 2


async def test_a_backfill_takes_old_work_and_moves_no_watermark(rig):
    now = rig.simulator.now()
    for days in (100, 400):
        seed(rig.simulator, 1, progress="done", at=now - timedelta(days=days))
    await rig.sync()
    watermark = (await scope_row(rig))["watermark"]

    for since, count in ((now - timedelta(days=200), 1), (None, 2)):
        assert not any(outcome.error for outcome in await OnePass(rig.worker).backfill(since))
        reasons = await rig.sql("SELECT archive_reason FROM card")
        assert [row[0] for row in reasons] == ["AGED_OUT"] * count
    assert (await scope_row(rig))["watermark"] == watermark


async def test_statements_grow_with_batches_not_with_rows(linear):
    counts = []
    for scope, size in enumerate((2, 40)):
        seed(linear.simulator, size, scope=scope, labels=["bug"])
        scope_id = await identified(linear, scope)
        counts.append(await statements_in(linear.worker.bulk.take_turn(scope_id)))
    assert len(await linear.board()) == 42
    assert counts[0] == counts[1]


async def test_a_connection_has_one_sweeper(linear):
    await linear.sync()
    scope_id = (await scope_row(linear))["id"]
    slow = SlowReply(linear.simulator, "listing")
    first = asyncio.create_task(linear.worker.scheduler.sweep([scope_id]))
    await slow.built.wait()
    assert await linear.worker.scheduler.sweep([scope_id]) is None

    await linear.connector.scopes.sweep(None, full=False)
    slow.release.set()
    assert [each.error for each in await first] == [None]
    [[due]] = await linear.sql("SELECT sweep_due_at <= now() FROM scope WHERE id = $1", scope_id)
    assert due, "what was asked for during the sweep is still to be done"


async def test_a_scope_has_one_bulk_worker(linear):
    await linear.sync()
    [scope_id] = await linear.connector.scopes.sweep("RIG", full=True)
    slow = SlowReply(linear.simulator, "listing")
    first = asyncio.create_task(linear.worker.bulk.take_turn(scope_id))
    await slow.built.wait()
    assert await linear.worker.bulk.take_turn(scope_id) is None

    await linear.connector.scopes.sweep("RIG", full=True)
    slow.release.set()
    assert (await first).audited
    again = await linear.worker.bulk.take_turn(scope_id)
    assert again.audited, "what was asked for during the audit is still to be done"
    assert await linear.worker.bulk.take_turn(scope_id) is None


async def test_a_paused_cold_start_lets_new_changes_through(rig_for):
    rig = await rig_for(LinearSimulator(), segment_size=2, sweep_interval=timedelta(microseconds=1))
    seed(rig.simulator, 12)
    scope_id = await identified(rig)
    await rig.worker.bulk.take_turn(scope_id, should_pause=lambda: True)
    new = rig.simulator.create_issue("RIG")

    report = await rig.worker.bulk.take_turn(scope_id, should_pause=lambda: True)

    assert report.error is None
    assert rig.simulator.key_of(new) in await rig.board()
    assert (await scope_row(rig))["watermark"] is None


async def test_rows_of_an_older_selection_are_read_again(linear):
    seed(linear.simulator, 2)
    await linear.sync()
    await linear.sql("UPDATE item SET selection = 0, title = 'unread', digest = 'older'")
    await linear.sync()
    assert await equals_provider(linear)


async def test_the_interval_stretches_to_keep_sweeps_within_half_the_budget(linear):
    await linear.sync()
    await linear.sql("UPDATE sweep_state SET cost_seconds = 5000")
    [report] = await linear.worker.scheduler.sweep([(await scope_row(linear))["id"]])
    [status] = (await linear.query("{ connections { intervalSeconds budgetShare } }"))[
        "connections"
    ]
    assert report.next_in == status["intervalSeconds"] > 10_000
    assert status["budgetShare"] == pytest.approx(0.45)


async def test_with_no_webhook_secret_sweeps_come_every_ninety_seconds(rig_for):
    accounts = {"linear": {"webhook_secret": None}}
    rig = await rig_for(LinearSimulator(), accounts=accounts, sweep_interval=None)
    await rig.sync()
    assert (await rig.query("{ scopes { intervalSeconds } }"))["scopes"] == [
        {"intervalSeconds": 90}
    ] * 2


async def test_a_running_server_sweeps_at_boot_and_takes_up_a_new_scope(linear):
    seed(linear.simulator, 2)
    seed(linear.simulator, 3, scope=2)
    linear.start()
    await eventually(lambda: equals_provider(linear))
    await linear.connector.scopes.set_enabled(" web ", enabled=True)
    await eventually(lambda: equals_provider(linear))
    assert len(await linear.board()) == 5
