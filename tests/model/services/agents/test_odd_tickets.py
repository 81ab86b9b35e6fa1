from aiohttp import web

from tests.model.services.agents.agent_rig import AgentRig


async def test_an_agents_ticket_with_no_state_is_set_aside_and_stops_no_sweep(rig_for):
    agent_rig = await AgentRig.open(rig_for)
    linear, rig = agent_rig.linear, agent_rig.rig
    tickets = [linear.create_issue("RIG", assignee="ryo", labels=["waiting:agent"]) for _ in "ab"]
    linear.stateless.add(tickets[0])

    assert await rig.sync() == {}

    assert (list(await rig.board()), await agent_rig.pending()) == (["RIG-2"], ["RIG-2"])
    [aside] = (await rig.query("{ setAside { key error } }"))["setAside"]
    assert (aside["key"], "state" in aside["error"]) == ("RIG-1", True)


async def test_a_sweep_goes_on_where_only_the_reads_for_agents_fail(rig_for):
    agent_rig = await AgentRig.open(rig_for)
    agent_rig.linear.create_issue("RIG", assignee="ryo")
    agent_rig.linear.create_issue("RIG")

    async def spoil(call):
        return web.Response(status=500) if call.name == "Tickets" else None

    agent_rig.linear.before = spoil
    assert await agent_rig.rig.sync() == {}
    assert list(await agent_rig.rig.board()) == ["RIG-2"]


async def test_a_ticket_that_cannot_be_screened_is_put_back(agent_rig, monkeypatch):
    def fail(*_):
        raise ValueError("odd markup")

    await agent_rig.ticket()
    monkeypatch.setattr("model.services.agents.registry.screen", fail)
    assert (await agent_rig.claim())["job"] is None
    [job] = await agent_rig.jobs()
    assert (job["status"], job["detail"]) == ("PENDING", "the ticket could not be read: odd markup")
