"""A requeue is offered, and accepted, only where it would lead to a run."""

from datetime import timedelta

from aiohttp import web

from model.access.roles import Role
from model.agents.agent import Agent
from model.store.access import tokens
from tests.model.services.agents.agent_rig import RYO, Desk


async def blocked(desk, count=1):
    ids = [await desk.ticket() for _ in range(count)]
    for _ in ids:
        await desk.run("BLOCKED")
    await desk.settled()
    return ids


async def refusals(desk):
    """By ticket, for its blocked job. The field and the mutation must agree."""
    found = {}
    for job in await desk.jobs("id identifier status requeueRefusal"):
        if job["status"] == "BLOCKED":
            errors = (await desk.control("requeueJob", job["id"])).get("errors")
            assert (errors and errors[0]["message"]) == job["requeueRefusal"]
            found[job["identifier"]] = job["requeueRefusal"]
    return found


async def test_each_reason_is_given(desk_with):
    desk = await desk_with(agents=(RYO, Agent("Kai", "kai@example.com")))
    linear, ids = desk.linear, await blocked(desk, 9)
    for id, state in zip(ids, ("Done", "Backlog", "Todo", "In Progress"), strict=False):
        linear.set_state(id, state)
    linear.edit_issue(ids[4], assignee="dana")
    linear.edit_issue(ids[5], assignee="kai")
    linear.delete_issue(ids[6])
    linear.edit_issue(ids[7], labels=["waiting:user"], progress="started")
    await desk.rig.deliver()

    assert await refusals(desk) == {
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
    claimed = [(await desk.claim())["job"]["identifier"] for _ in range(3)]
    assert sorted(claimed) == ["RIG-4", "RIG-8", "RIG-9"]


async def test_the_daily_limit_and_the_role_refuse_it(desk_with):
    desk = await desk_with(daily_runs=1, backoff=timedelta(hours=1))
    await blocked(desk)
    await desk.ticket()
    await desk.run("FAILED")
    for job in await desk.jobs("id requeueRefusal"):
        assert "daily limit of runs (1 in 24 hours)" in job["requeueRefusal"]
        assert "daily limit" in str(await desk.control("requeueJob", job["id"]))

    await desk.rig.sql("UPDATE attempt SET started_at = started_at - interval '25 hours'")
    assert await desk.jobs("requeueRefusal") == [{"requeueRefusal": None}] * 2
    token = await tokens.create(desk.rig.store, "runner", Role.AGENT)
    desk.rig.session.headers["Authorization"] = f"Bearer {token}"
    assert await refusals(desk) == {"RIG-1": "this needs a token with the role admin"}


async def test_new_settings_refuse_it(desk, rig_for):
    await blocked(desk)
    narrowed = await Desk.open(rig_for, desk.linear, requesters=frozenset({"kim@example.com"}))
    await narrowed.rig.query('mutation { resync(ref: "RIG-1") }')
    await narrowed.rig.drain()
    assert "would not run" in (await refusals(narrowed))["RIG-1"]

    renamed = await Desk.open(rig_for, desk.linear, agents=(Agent("Rio", RYO.identity),))
    assert await refusals(renamed) == {"RIG-1": "this server no longer has the agent Ryo"}


async def test_the_tracker_is_asked_and_its_outage_stops_nothing(desk):
    [id] = await blocked(desk)
    [job] = await desk.jobs("id")
    desk.linear.set_state(id, "Done")
    assert "it is closed" in str(await desk.control("requeueJob", job["id"]))

    async def down(_):
        return web.Response(status=503)

    desk.linear.before = down
    assert (await desk.control("requeueJob", job["id"]))["data"]["job"]["status"] == "PENDING"
