"""What runs cost, and the budgets of a ticket and of an agent's day."""

import pytest

from laneway.settings.agents import AgentSettings
from tests.model.services.agents.agent_rig import AgentRig

SPENDING = "{ costUsd unpricedRuns budgetUsd state }"
CLAIM = """mutation { claimJob(agent: "Ryo", runner: "test", token: "a-made-up-token-%s") {
  budgetLeft paused job { identifier }
} }"""


async def test_usage_is_kept_from_a_heartbeat_and_is_unknown_without_one(rig_for):
    agents = await AgentRig.open(rig_for)
    await agents.ticket()
    await agents.run("FAILED")
    token = await agents.begin()
    beat = "mutation($t: String!, $u: UsageInput) { heartbeat(token: $t, usage: $u) { held } }"
    await agents.rig.query(beat, t=token, u={"inputTokens": 900, "outputTokens": 10})
    with pytest.raises(AssertionError, match="`costUsd` must be from 0"):
        await agents.finish(token, usage={"costUsd": -1})
    await agents.finish(token, usage={"outputTokens": 40})
    fields = f"history {{ usage {{ costUsd inputTokens outputTokens }} }} ticketSpending {SPENDING}"
    [job] = await agents.jobs(fields)
    known = {"costUsd": None, "inputTokens": 900, "outputTokens": 40}
    assert job["history"] == [{"usage": None}, {"usage": known}]
    assert list(job["ticketSpending"].values()) == [None, 2, None, "WITHIN"]


async def test_a_ticket_is_warned_once_and_then_blocked(rig_for):
    agents = await AgentRig.open(rig_for, ticket_budget=10, attempts=9)
    id = await agents.ticket()
    for cost in (7, 1.5, 0.5):
        await agents.run("FAILED", usage={"costUsd": cost})
    await agents.rig.sql("UPDATE job SET not_before = NULL")
    assert (await agents.rig.query(CLAIM % 1))["claimJob"]["budgetLeft"] == 1
    await agents.start("a-made-up-token-1")
    await agents.finish("a-made-up-token-1", "RELEASED", usage={"costUsd": 1.25})
    assert (await agents.claim())["job"] is None
    job = await agents.settled()
    assert (job["status"], agents.linear.status_of(id)) == ("BLOCKED", "Blocked")
    warning, blocked = (x for x in agents.linear.comments_on(id) if "budget" in x)
    assert warning.endswith("$8.50 of its budget of $10.00. Work on it pauses once that is spent.")
    assert "This ticket has cost $10.25 of its budget of $10.00." in blocked
    assert "Raise the setting agent_ticket_budget." in blocked
    [refusal] = (await agents.control("requeueJob", job["id"]))["errors"]
    assert "has cost $10.25 of its budget" in refusal["message"]


async def test_an_agent_pauses_until_its_days_runs_drop_out(rig_for):
    agents = await AgentRig.open(rig_for, daily_budget=5)
    for _ in range(3):
        await agents.ticket()
    states = []
    for cost in (4, 1):
        await agents.run(usage={"costUsd": cost})
        [agent] = (await agents.rig.query(f"{{ agents {{ dailySpending {SPENDING} }} }}"))["agents"]
        states.append(agent["dailySpending"]["state"])
    assert states == ["WARNING", "SPENT"]
    claim = (await agents.rig.query(CLAIM % 1))["claimJob"]
    assert (claim["job"], claim["paused"]) == (None, True)
    await agents.rig.sql(
        "UPDATE attempt SET claimed_at = now() - interval '25 h' WHERE cost_usd = 4"
    )
    claim = (await agents.rig.query(CLAIM % 2))["claimJob"]
    assert claim == {"budgetLeft": 4, "paused": False, "job": {"identifier": "RIG-3"}}


@pytest.mark.parametrize("typed", [1200, "1200.0", " $1,200 ", "1200 usd", "US$ 1200"])
def test_a_budget_as_people_write_it(typed):
    assert AgentSettings(agent_daily_budget=typed).agents.daily_budget == 1200
