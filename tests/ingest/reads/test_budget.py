"""The budget goes to webhook reads, then to changes, and only then to bulk work."""

from datetime import timedelta
from uuid import uuid4

from fixtures.github import GitHubSimulator
from model.sync.run import Feed
from tests.ingest.steps import add_scopes, equals_provider, problems, seed
from tests.support import eventually


async def test_a_cold_start_that_waits_spends_nothing_and_holds_up_no_change(rig_for):
    github = GitHubSimulator()
    rig = await rig_for(github)
    announced, unannounced = seed(github, 2)
    await rig.sync()
    await add_scopes(rig, 30)
    github.points_per_window = github.points_spent + 100
    rig.start()
    await eventually(lambda: waits_for_budget(rig))
    assert await rig.sql("SELECT FROM scope WHERE watermark IS NULL")

    github.calls.clear()
    github.edit_issue(unannounced, title="Swept")
    github.outbox.clear()
    github.edit_issue(announced, title="Delivered")
    await github.deliver()
    await rig.query('mutation { sweep(repo: "acme/web") { id } }')

    async def titles():
        return {row[0] for row in await rig.sql("SELECT title FROM item")} >= {"Swept", "Delivered"}

    await eventually(titles)
    assert {call.name for call in github.calls} <= {"Repository", "ListChanges", "ReadIssues"}
    assert github.refused_for_budget == 0


async def test_the_existence_check_does_not_wait_behind_bulk_work(rig_for):
    rig = await rig_for(github := GitHubSimulator())
    [deleted] = seed(github, 1)
    await rig.sync()
    github.points_spent = int(0.85 * github.points_per_window)
    await rig.worker.context.source.whoami()
    github.delete_issue(deleted)
    rig.start()
    await eventually(lambda: equals_provider(rig))


async def waits_for_budget(rig):
    idle = not await rig.sql("SELECT FROM scope WHERE lease_until > now()")
    return idle and any("first reads wait" in text for text in await problems(rig))


async def test_a_change_goes_ahead_of_the_audit_that_had_queued_its_item(linear):
    [issue] = seed(linear.simulator, 1)
    await linear.sync()
    await linear.connector.scopes.sweep("RIG", full=True)
    await linear.worker.scheduler.sweep()
    await linear.worker.bulk.take_turn()
    feeds = "SELECT feed FROM pending_read WHERE waiting"
    assert [row[0] for row in await linear.sql(feeds)] == ["AUDIT"]

    linear.simulator.edit_issue(issue, title="Edited")
    await linear.connector.scopes.sweep("RIG", full=True)
    await linear.worker.scheduler.sweep()
    await linear.worker.bulk.take_turn()
    assert [row[0] for row in await linear.sql(feeds)] == ["SWEEP"]


async def test_check_events_rest_longer_with_each_read_and_any_other_event_does_not(rig_for, forge):
    rig = await rig_for(forge, key_rest=timedelta(seconds=1))
    pull = forge.open_pull(forge.scope_names[0])
    await rig.sync()
    rest = "SELECT extract(epoch FROM checks_due_at - queued_at) FROM pending_read"
    rests = []
    for outcome in ["pending", "success"] * 4:
        forge.set_checks(pull, outcome)
        await forge.deliver()
        await rig.sql("UPDATE pending_read SET due_at = now()")
        await rig.drain()
        rests.append((await rig.sql(rest))[0][0])
    assert rests == [1, 2, 4, 8, 16, 20, 20, 20]

    forge.set_checks(pull, "failure")
    await forge.deliver()
    claim = rig.worker.context.mirror.queue.claim
    assert (await claim(uuid4(), Feed.WEBHOOK, most=9, lease=timedelta()))[0] == []
    forge.edit_pull(pull, title="A person's edit")
    await forge.deliver()
    assert len((await claim(uuid4(), Feed.WEBHOOK, most=9, lease=timedelta()))[0]) == 1


async def test_a_restart_repeats_no_work_that_is_not_due(rig_for, provider):
    rig = await rig_for(provider, accounts={provider.name: {"webhook_secret": None}})
    seed(provider, 1)
    await rig.sync()
    await rig.connector.teams.refresh()
    provider.calls.clear()

    rig.start()
    await rig.connector.teams.tried.wait()
    await rig.stop()
    await rig.do_due_work()
    assert provider.calls == []


async def test_audits_of_scopes_that_began_together_are_spread_over_the_interval(linear):
    await add_scopes(linear, 98)
    await linear.sync()
    await linear.sql("UPDATE scope SET last_audit_at = now() - interval '6 hours'")
    audited = 0
    while await linear.worker.bulk.take_turn():
        audited += 1
    # A quarter on average. The chance of a number outside these bounds is below one in a million.
    assert 5 < audited < 50
