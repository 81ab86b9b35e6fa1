"""Watches that were stored before they held what members had approved."""

import asyncpg

from laneway.migrate import migrate
from tests.model.services.agents.agent_rig import AgentRig

AS_THE_MIGRATION_LEAVES_IT = """
UPDATE watch SET approved_at = NULL, unrecorded_at = NULL, history_at = NULL"""


async def test_a_stored_watch_starts_no_run_and_a_members_next_comment_does(rig_for):
    agent_rig = await AgentRig.open(rig_for)
    linear, rig = agent_rig.linear, agent_rig.rig
    blocked, cancelled = await agent_rig.ticket(), await agent_rig.ticket(labels=[])
    await agent_rig.run("BLOCKED")
    await agent_rig.settled()
    linear.comment(blocked, "An answer that started nothing")
    linear.set_state(cancelled, "In Progress")
    await rig.deliver()
    # The release before had queued no job for the one, and an operator had cancelled the other's.
    await rig.sql("DELETE FROM job WHERE finished_at IS NULL")
    await rig.sql("UPDATE watch SET action = 'LEAVE' WHERE why LIKE '%answered%'")
    await rig.sql(AS_THE_MIGRATION_LEAVES_IT)

    for _ in range(2):
        await rig.sync(full=True)
    assert await rig.sql("SELECT FROM watch WHERE history_at IS NULL") == []
    assert await agent_rig.statuses() == ["BLOCKED"]

    for id in (blocked, cancelled):
        linear.comment(id, "Go on")
    await rig.deliver()
    assert await agent_rig.pending() == ["RIG-1", "RIG-2"]


async def test_each_tenants_handed_back_ticket_is_known_not_to_run_if_requeued(stored_at):
    url, everything = await stored_at("0004")
    await migrate(url)
    superuser = await asyncpg.connect(everything)
    refusals = await superuser.fetch("SELECT requeue_refusal FROM watch ORDER BY 1")
    await superuser.close()
    assert [each[0] for each in refusals] == [*["its status is In Review"] * 2, *[None] * 4]
