from datetime import datetime

from model.services.changes import changing
from model.store.events import event_writes
from tests.events.steps import Reader, events

RUNS = ["RUN_STARTED", "RUN_ENDED", "AGENT_BLOCKED"]


async def test_a_run_is_told_once_with_its_own_times_its_outcome_and_its_cost(agent_rig):
    rig = agent_rig.rig
    await agent_rig.ticket()
    new, token = Reader(rig, kinds=RUNS), await agent_rig.begin()
    await agent_rig.start(token)
    assert await new() == ["RUN_STARTED"]
    for _ in range(2):
        await agent_rig.finish(token, "BLOCKED", reason=["No access."], usage={"costUsd": 1.25})
    await agent_rig.send_all()
    assert await new() == ["RUN_ENDED BLOCKED", "AGENT_BLOCKED"]

    [attempt] = await rig.sql("SELECT * FROM attempt")
    started, ended, _ = await events(rig, kinds=RUNS)
    assert (ended["agent"], ended["costUsd"]) == ("Ryo", 1.25)
    times = [datetime.fromisoformat(each["at"]) for each in (started, ended)]
    assert times == [attempt["started_at"], attempt["ended_at"]]
    async with changing(rig.store, "a test") as change:
        await event_writes.add_runs(change, [attempt["id"]])
    assert await new() == []


async def test_a_job_that_is_blocked_with_no_run_needs_a_person_too(agent_rig_with):
    agent_rig = await agent_rig_with(daily_runs=1)
    await agent_rig.ticket()
    await agent_rig.run("FAILED")
    await agent_rig.claim(wait=0.2)
    expected = ["RUN_STARTED", "RUN_ENDED FAILED", "AGENT_BLOCKED"]
    assert await Reader(agent_rig.rig, kinds=RUNS)() == expected
