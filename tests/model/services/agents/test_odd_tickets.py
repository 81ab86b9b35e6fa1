from aiohttp import web

from tests.model.services.agents.agent_rig import Desk


async def test_an_agents_ticket_with_no_state_is_set_aside_and_stops_no_sweep(rig_for):
    desk = await Desk.open(rig_for)
    linear, rig = desk.linear, desk.rig
    tickets = [linear.create_issue("RIG", assignee="ryo", labels=["waiting:agent"]) for _ in "ab"]
    linear.stateless.add(tickets[0])

    assert await rig.sync() == {}

    assert (list(await rig.board()), await desk.pending()) == (["RIG-2"], ["RIG-2"])
    [aside] = (await rig.query("{ setAside { key error } }"))["setAside"]
    assert (aside["key"], "state" in aside["error"]) == ("RIG-1", True)


async def test_a_sweep_goes_on_where_only_the_reads_for_agents_fail(rig_for):
    desk = await Desk.open(rig_for)
    desk.linear.create_issue("RIG", assignee="ryo")
    desk.linear.create_issue("RIG")

    async def spoil(call):
        return web.Response(status=500) if call.name == "Tickets" else None

    desk.linear.before = spoil
    assert await desk.rig.sync() == {}
    assert list(await desk.rig.board()) == ["RIG-2"]
