"""A requeue is offered, and accepted, only where it would lead to a run."""

from datetime import timedelta

from aiohttp import web

from model.access.roles import Role
from model.agents.agent import Agent
from model.services.access import create_token
from tests.model.services.agents.agent_rig import RYO, AgentRig


async def blocked(agent_rig, count=1):
    ids = [await agent_rig.ticket() for _ in range(count)]
    for _ in ids:
        await agent_rig.run("BLOCKED")
    await agent_rig.settled()
    return ids


async def refusals(agent_rig):
    """By ticket, for its blocked job. The field and the mutation must agree."""
    found = {}
    for job in await agent_rig.jobs("id identifier status requeueRefusal"):
        if job["status"] == "BLOCKED":
            errors = (await agent_rig.control("requeueJob", job["id"])).get("errors")
            assert (errors and errors[0]["message"]) == job["requeueRefusal"]
            found[job["identifier"]] = job["requeueRefusal"]
    return found


async def test_each_reason_is_given(agent_rig_with):
    agent_rig = await agent_rig_with(agents=(RYO, Agent("Kai", ("kai@example.com",))))
    linear, ids = agent_rig.linear, await blocked(agent_rig, 9)
    for id, state in zip(ids, ("Done", "Backlog", "Todo", "In Progress"), strict=False):
        linear.set_state(id, state)
    linear.edit_issue(ids[4], assignee="dana")
    linear.edit_issue(ids[5], assignee="kai")
    linear.delete_issue(ids[6])
    linear.edit_issue(ids[7], labels=["waiting:user"], progress="started")
    await agent_rig.rig.deliver()

    assert await refusals(agent_rig) == {
        "RIG-1": "RIG-1 would not run: it is closed",
        "RIG-2": "RIG-2 would not run: its status is Backlog",
        "RIG-3": "RIG-3 would not run: it is in Todo without the label waiting:agent",
        "RIG-4": "RIG-4 already has an open job",
        "RIG-5": "RIG-5 would not run: it is not assigned to an agent",
        "RIG-6": "RIG-6 would not run: it was reassigned to Kai",
        "RIG-7": "RIG-7 would not run: it was deleted or archived",
        "RIG-8": None,
        "RIG-9": None,
    }
    claimed = [(await agent_rig.claim())["job"]["identifier"] for _ in range(3)]
    assert sorted(claimed) == ["RIG-4", "RIG-8", "RIG-9"]


async def test_the_daily_limit_and_the_role_refuse_it(agent_rig_with):
    agent_rig = await agent_rig_with(daily_runs=1, backoff=timedelta(hours=1))
    await blocked(agent_rig)
    await agent_rig.ticket()
    await agent_rig.run("FAILED")
    for job in await agent_rig.jobs("id requeueRefusal"):
        assert "daily limit of runs (1 in 24 hours)" in job["requeueRefusal"]
        assert "daily limit" in str(await agent_rig.control("requeueJob", job["id"]))

    await agent_rig.rig.sql("UPDATE attempt SET started_at = started_at - interval '25 hours'")
    assert await agent_rig.jobs("requeueRefusal") == [{"requeueRefusal": None}] * 2
    token = await create_token(agent_rig.rig.store, "runner", Role.AGENT)
    agent_rig.rig.session.headers["Authorization"] = f"Bearer {token}"
    assert await refusals(agent_rig) == {"RIG-1": "this needs a token with the role member"}


async def test_new_settings_refuse_it(agent_rig, rig_for):
    await blocked(agent_rig)
    narrowed = await AgentRig.open(
        rig_for, agent_rig.linear, requesters=frozenset({"kim@example.com"})
    )
    await narrowed.rig.query('mutation { resync(ref: "RIG-1") }')
    await narrowed.rig.drain()
    assert "would not run" in (await refusals(narrowed))["RIG-1"]

    renamed = await AgentRig.open(rig_for, agent_rig.linear, agents=(Agent("Rio", RYO.accounts),))
    assert await refusals(renamed) == {"RIG-1": "this server no longer has the agent Ryo"}


async def test_the_tracker_is_asked_and_its_outage_stops_nothing(agent_rig):
    [id] = await blocked(agent_rig)
    [job] = await agent_rig.jobs("id")
    agent_rig.linear.set_state(id, "Done")
    assert "it is closed" in str(await agent_rig.control("requeueJob", job["id"]))

    async def down(_):
        return web.Response(status=503)

    agent_rig.linear.before = down
    assert (await agent_rig.control("requeueJob", job["id"]))["data"]["job"]["status"] == "PENDING"
