"""What the API says of a job that has ended: its result, its writes, and who is waited for."""

from aiohttp import web

from tests.model.services.agents.agent_rig import RYO

WRITES = "identifier result issue { job { result } } writeBacks { kind written { kind text } }"


async def results(agent_rig):
    """By ticket: the result, and what the job's last move wrote."""
    await agent_rig.settled()
    found = {}
    for job in await agent_rig.jobs(WRITES):
        assert job["issue"]["job"]["result"] == job["result"]
        written = [tuple(each.values()) for each in job["writeBacks"][-1]["written"]]
        found[job["identifier"]] = (job["result"], written)
    return found


async def waiting(agent_rig, filter=None):
    query = "query($f: ItemFilter) { waitingOnUser(filter: $f) { totalCount nodes { key } } }"
    found = (await agent_rig.rig.query(query, f=filter))["waitingOnUser"]
    assert found["totalCount"] == len(found["nodes"])
    return sorted(issue["key"] for issue in found["nodes"])


async def test_a_job_is_not_done_where_its_ticket_is_not(agent_rig):
    for outcome, summary in (("DONE", "Did it."), ("REVIEW", " "), ("DONE", None)):
        await agent_rig.ticket()
        await agent_rig.run(outcome, summary=summary)
    taken_back = await agent_rig.ticket()
    token = await agent_rig.begin()
    await agent_rig.settled()
    agent_rig.linear.set_state(taken_back, "Backlog")
    await agent_rig.finish(token, "DONE", summary="Did it.")

    review = [("STATUS", "In Review")]
    assert await results(agent_rig) == {
        "RIG-1": ("READY_FOR_REVIEW", review),
        "RIG-2": ("NOTHING_REPORTED", review),
        "RIG-3": ("NOTHING_REPORTED", review),
        "RIG-4": ("REPORTED_DONE", []),
    }
    assert [each["written"] for each in (await agent_rig.jobs(WRITES))[0]["writeBacks"][:2]] == [
        [{"kind": "COMMENT", "text": f"🤖 {RYO.name}: started work"}],
        [
            {"kind": "STATUS", "text": "In Progress"},
            {"kind": "LABEL_REMOVED", "text": "waiting:agent"},
        ],
    ]


async def test_a_job_that_closed_its_ticket_is_done(agent_rig_with):
    agent_rig = await agent_rig_with(completes=frozenset("*"))
    id = await agent_rig.ticket(progress="started", labels=[])
    await agent_rig.run("DONE")
    assert await results(agent_rig) == {"RIG-1": ("COMPLETED", [("STATUS", "Done")])}
    assert (await agent_rig.jobs(WRITES))[0]["writeBacks"][1] == {"kind": "MOVE", "written": []}

    # Older releases kept no name, so only the ticket's present status can tell.
    await agent_rig.rig.sql("UPDATE write_back SET move = move - 'state_name'")
    assert await results(agent_rig) == {"RIG-1": ("COMPLETED", [("STATUS", None)])}
    agent_rig.linear.set_state(id, "Backlog")
    assert await results(agent_rig) == {"RIG-1": ("REPORTED_DONE", [("STATUS", None)])}


async def test_a_team_with_no_review_status_is_shown_its_comment_and_label(agent_rig):
    linear, lost = agent_rig.linear, []
    linear.remove_state("RIG", "In Review")
    _, labelled = await agent_rig.ticket(), await agent_rig.ticket()
    tokens = [await agent_rig.begin(), await agent_rig.begin()]
    await agent_rig.settled()
    linear.edit_issue(labelled, labels=["waiting:user"])

    async def lose_the_first_reply(call):
        if call.name.startswith("Update") and not lost:
            lost.append(call)
            return web.Response(status=502)
        return None

    linear.after = lose_the_first_reply
    for token in tokens:
        await agent_rig.finish(token, summary="Did it.")

    comment = ("COMMENT", "🤖 Ryo: Ready for review")
    assert await results(agent_rig) == {
        "RIG-1": ("READY_FOR_REVIEW", [comment, ("LABEL_ADDED", "waiting:user")]),
        "RIG-2": ("READY_FOR_REVIEW", [comment]),
    }
    assert lost


async def test_a_blocked_ticket_waits_on_a_person_until_one_acts(agent_rig):
    linear = agent_rig.linear
    ids = [
        await agent_rig.ticket(title=f"Ticket {name}") for name in ("one", "b", "c", "d", "e", "f")
    ]
    tokens = [await agent_rig.begin() for _ in ids]
    await agent_rig.settled()
    # A person is quicker than the agent here, so its move has nothing left to write.
    linear.set_state(ids[5], "Blocked")
    for token in tokens:
        await agent_rig.finish(token, "BLOCKED")
    await agent_rig.settled()
    linear.set_state(linear.create_issue("RIG", assignee="ryo"), "Blocked")
    await agent_rig.ticket(assignee=None, labels=["waiting:user"])
    assert await waiting(agent_rig) == [f"RIG-{n}" for n in (1, 2, 3, 4, 5, 6, 8)]
    assert await waiting(agent_rig, {"search": "one"}) == ["RIG-1"]

    for id, state in zip(ids[1:], ("In Progress", "Backlog", "Done"), strict=False):
        linear.set_state(id, state)
    linear.edit_issue(ids[4], assignee="dana")
    await agent_rig.rig.deliver()
    assert await waiting(agent_rig) == ["RIG-1", "RIG-6", "RIG-8"]
