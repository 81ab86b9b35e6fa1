"""The database's clock steps back an hour. Every time that it has stored is then an hour ahead."""

import sqlalchemy as sa

from fixtures.linear import LinearSimulator
from model.tables import metadata
from tests.model.services.agents.agent_rig import AgentRig
from tests.support import eventually

# These are by a provider's clock, or are what a person typed.
NOT_THE_DATABASES = {
    "item": ("created_at", "updated_at", "started_at", "closed_at"),
    "card": ("sort_at", "updated_at", "ages_from"),
    "watch": ("commented_at", "updated_at", "approved_at", "unrecorded_at", "history_at"),
    "scope": (
        *("watermark", "caught_up_at", "unannounced_watermark"),
        *("finished_since", "backlog_since", "finished_wanted_since"),
    ),
    "walk": ("since", "until", "started_at"),
    "baseline": ("at",),
}


async def step_back(rig):
    await rig.laneway.check_clock()
    for name, table in metadata.tables.items():
        times = [each.name for each in table.columns if isinstance(each.type, sa.DateTime)]
        if times := [each for each in times if each not in NOT_THE_DATABASES.get(name, ())]:
            moved = ", ".join(f"{each} = {each} + interval '1 hour'" for each in times)
            await rig.sql(f"UPDATE {name} SET {moved}")


async def test_edits_deletions_and_restores_show_and_an_audit_ends(rig_for):
    rig = await rig_for(linear := LinearSimulator())
    await rig.sync()
    edited, deleted, lost, restored = (linear.create_issue("RIG") for _ in range(4))
    await rig.deliver()
    linear.archive(restored, trash=True)
    await rig.deliver()
    await step_back(rig)

    linear.delete_issue(lost)
    linear.outbox.clear()
    linear.edit_issue(edited, progress="started")
    linear.delete_issue(deleted)
    linear.restore(restored)
    await linear.deliver()
    rig.start()

    async def shows(cards):
        return await rig.board() == cards and not await rig.queued()

    # The gap before the start brings the check that finds the lost deletion.
    await eventually(lambda: shows({"RIG-1": "IN_PROGRESS", "RIG-4": "TODO"}))
    await rig.stop()
    assert await rig.sync(full=True) == {}


async def test_the_next_sweep_is_no_further_off_than_it_was(rig_for):
    rig = await rig_for(LinearSimulator())
    await rig.sync()
    due = "SELECT max(sweep_due_at) FROM scope"
    [[before]] = await rig.sql(due)
    await step_back(rig)
    # Two processes notice the same step.
    await rig.laneway.check_clock()
    await rig.laneway.check_clock()
    [[after]] = await rig.sql(due)
    assert abs((after - before).total_seconds()) < 60


async def test_a_card_shows_its_latest_job(rig_for):
    agent_rig = await AgentRig.open(rig_for)
    rig, linear = agent_rig.rig, agent_rig.rig.simulator
    id = linear.create_issue("RIG", assignee="ryo", progress="started")
    await rig.deliver()
    seen = []
    for _ in range(2):
        linear.edit_issue(id, assignee=None)
        await rig.deliver()
        seen.append((await rig.issue("RIG-1", "job { id status }"))["job"])
        await step_back(rig)
        await rig.laneway.check_clock()
        linear.edit_issue(id, assignee="ryo")
        await rig.deliver()
        await rig.sql("UPDATE job SET finished_at = finished_at + interval '1 hour'")
    assert [job["status"] for job in seen] == ["CANCELLED", "CANCELLED"]
    assert seen[0]["id"] != seen[1]["id"]
