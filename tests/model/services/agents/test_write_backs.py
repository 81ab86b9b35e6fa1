from aiohttp import web

from fixtures.linear import LinearSimulator
from fixtures.linear.workspace import Label
from model.agents.agent import StateName, StateRole
from tests.support import eventually

STARTED = "🤖 Ryo: started work"


def sent(job):
    return [each["status"] for each in job["writeBacks"]]


async def test_a_ticket_goes_from_todo_to_review_and_its_echo_queues_nothing(agent_rig):
    id = await agent_rig.ticket(labels=["waiting:agent", "bug"])
    token = (await agent_rig.claim())["token"]

    await agent_rig.start(token, ["local project directory bootstrapped"])
    assert (await agent_rig.settled())["phase"] == "WORKING"
    assert agent_rig.place_of(id) == ("In Progress", ["bug"])

    await agent_rig.finish(token, summary="Fixed the seal.")
    [job] = await agent_rig.jobs()
    assert (job["status"], job["phase"]) == ("RUNNING", "REPORTING")

    await agent_rig.settled()
    await agent_rig.rig.sync(full=True)
    assert await agent_rig.statuses() == ["DONE"]
    assert agent_rig.linear.comments_on(id) == [
        "🤖 Ryo: local project directory bootstrapped",
        STARTED,
        "🤖 Ryo: Fixed the seal.",
    ]
    assert await agent_rig.rig.issue("RIG-1", "state job { agent status attempts }") == {
        "state": "IN_REVIEW",
        "job": {"agent": "Ryo", "status": "DONE", "attempts": 1},
    }


async def test_a_blocked_ticket_says_why_and_what_is_needed(agent_rig):
    id = await agent_rig.ticket()
    await agent_rig.run("BLOCKED", reason=["No key", "No host"], needed=["A key"])

    job = await agent_rig.settled()

    assert (job["status"], job["detail"]) == ("BLOCKED", "No key No host")
    assert agent_rig.place_of(id) == ("Blocked", [])
    assert agent_rig.linear.comments_on(id)[1] == (
        "🤖 Ryo: Blocked.\n\nReason:\n- No key\n- No host\n\nNeeded to continue:\n- A key\n\n"
        "Ryo continues when a member of the workspace comments here."
    )


async def test_done_is_taken_at_its_word_where_the_team_says_so(agent_rig_with):
    shipped = StateName("RIG", StateRole.DONE, "shipped")
    agent_rig = await agent_rig_with(completes=frozenset({"rig"}), states=(shipped,))
    agent_rig.linear.workspace.teams["RIG"].add_state("Shipped", "completed")
    id = await agent_rig.ticket()
    await agent_rig.run("DONE")

    assert sent(await agent_rig.settled()) == ["SENT"] * 4
    assert agent_rig.place_of(id) == ("Shipped", [])
    assert "the agent reported nothing" in agent_rig.linear.comments_on(id)[1]


async def test_teams_without_the_states_get_a_label_and_every_lost_reply_is_harmless(agent_rig):
    linear = agent_rig.linear
    linear.remove_state("RIG", "In Review")
    linear.remove_state("RIG", "Blocked")
    reviewed, blocked = await agent_rig.ticket(), await agent_rig.ticket()
    await agent_rig.run(summary="Did it.")
    await agent_rig.run("BLOCKED", reason=["No key"])
    seen = []

    async def lose_most_replies(call):
        if call.name.startswith(("Create", "Update")):
            seen.append(call)
            return None if len(seen) % 5 == 0 else web.Response(status=502)
        return None

    linear.after = lose_most_replies
    await agent_rig.settled()

    assert [sent(job) for job in await agent_rig.jobs()] == [["SENT"] * 4] * 2
    assert (
        agent_rig.place_of(reviewed)
        == agent_rig.place_of(blocked)
        == ("In Progress", ["waiting:user"])
    )
    assert linear.comments_on(reviewed) == [STARTED, "🤖 Ryo: Did it.", "🤖 Ryo: Ready for review"]
    assert len(linear.comments_on(blocked)) == 2
    assert [label.name for label in linear.workspace.labels].count("waiting:user") == 1
    waiting = await agent_rig.rig.query("{ waitingOnUser { totalCount } }")
    assert waiting["waitingOnUser"]["totalCount"] == 2

    linear.edit_issue(blocked, labels=[])
    await agent_rig.rig.deliver()
    assert await agent_rig.pending() == ["RIG-2"]


async def test_a_connection_that_drops_after_the_write_posts_nothing_twice(agent_rig):
    id = await agent_rig.ticket()
    await agent_rig.run(summary="Did it.")
    agent_rig.linear.lose_replies = 1
    assert (await agent_rig.settled())["status"] == "DONE"
    assert agent_rig.linear.comments_on(id) == [STARTED, "🤖 Ryo: Did it."]


async def test_the_teams_own_label_beats_the_workspaces(agent_rig):
    space = agent_rig.linear.workspace
    agent_rig.linear.remove_state("RIG", "Blocked")
    space.labels += [
        Label("waiting:user"),
        Label("waiting:user", space.teams["OPS"]),
        Label("Waiting:User", space.teams["RIG"]),
    ]
    id = await agent_rig.ticket()
    await agent_rig.run("BLOCKED")
    await agent_rig.settled()
    assert agent_rig.place_of(id) == ("In Progress", ["Waiting:User"])
    assert await agent_rig.statuses() == ["BLOCKED"]


async def test_waiting_labels_that_exclude_each_other_are_swapped(agent_rig):
    agent_rig.linear.remove_state("RIG", "Blocked")
    agent_rig.linear.workspace.labels += [
        Label(f"waiting:{x}", group="Waiting") for x in ("agent", "user")
    ]
    id = await agent_rig.ticket()
    await agent_rig.finish((await agent_rig.claim())["token"], "BLOCKED", reason=["No directory"])

    assert sent(await agent_rig.settled()) == ["SENT"] * 2
    assert agent_rig.place_of(id) == ("Todo", ["waiting:user"])


async def test_a_persons_move_stands_and_an_integrations_does_not(agent_rig):
    moved, pushed = await agent_rig.ticket(), await agent_rig.ticket()
    tokens = [await agent_rig.begin(), await agent_rig.begin()]
    await agent_rig.settled()
    agent_rig.linear.set_state(moved, "Backlog")
    agent_rig.linear.set_state(pushed, "In Review", by_integration=True)

    for token in tokens:
        await agent_rig.finish(token, "BLOCKED")
    await agent_rig.settled()

    moves = {job["identifier"]: job["writeBacks"][-1] for job in await agent_rig.jobs()}
    assert (moves["RIG-1"]["status"], moves["RIG-1"]["error"]) == (
        "DROPPED",
        "it was moved to Backlog",
    )
    assert (agent_rig.place_of(moved), agent_rig.place_of(pushed)) == (
        ("Backlog", []),
        ("Blocked", []),
    )


async def test_an_outage_stops_no_run_and_the_writes_follow_in_order(agent_rig):
    id = await agent_rig.ticket()
    token = (await agent_rig.claim())["token"]

    async def down(_):
        return web.Response(status=503)

    async def shown():
        return (await agent_rig.jobs())[0]["writeBacks"][0]["error"]

    agent_rig.linear.before = down
    async with agent_rig.running():
        assert (await agent_rig.start(token))["held"]
        assert (await agent_rig.finish(token, summary="Did it."))["accepted"]
        assert "503" in await eventually(shown)
        assert await agent_rig.statuses() == ["RUNNING"]
        agent_rig.linear.before = None
        job = await agent_rig.settled()

    assert (job["status"], job["attempts"], await shown()) == ("DONE", 1, None)
    assert agent_rig.linear.comments_on(id) == [STARTED, "🤖 Ryo: Did it."]


async def test_a_ticket_that_its_job_has_just_moved_is_not_offered_for_queueing(agent_rig):
    await agent_rig.ticket(progress="started")
    await agent_rig.run()

    async def has_finished():
        return await agent_rig.statuses() == ["DONE"]

    async with agent_rig.running():
        await eventually(has_finished)

    assert await agent_rig.idle() == {}, "the move has yet to be read"
    await agent_rig.rig.drain()
    assert "In Review" in (await agent_rig.idle())["RIG-1"]


async def test_refused_writes_are_shown_and_the_ticket_waits_for_a_person(agent_rig):
    id = await agent_rig.ticket(progress="started")
    agent_rig.linear.refuse_writes = True
    await agent_rig.run()

    job = await agent_rig.settled()
    await agent_rig.rig.sync(full=True)

    assert sent(job) == ["REFUSED"] * 4
    assert "write access" in job["writeBacks"][0]["error"]
    assert await agent_rig.statuses() == ["DONE"]
    assert "no member has changed it since its last job" in (await agent_rig.idle())["RIG-1"]

    agent_rig.linear.edit_issue(id, title="Once more")
    await agent_rig.rig.deliver()
    assert await agent_rig.pending() == ["RIG-1"]


async def test_a_ticket_deleted_before_its_write_backs_frees_its_job(agent_rig):
    id = await agent_rig.ticket()
    await agent_rig.run()
    agent_rig.linear.delete_issue(id)
    job = await agent_rig.settled()
    assert (job["status"], sent(job)) == ("DONE", ["DROPPED"] * 4)


async def test_an_oauth_app_asks_for_write_access_and_a_long_summary_is_cut(agent_rig_with):
    linear = LinearSimulator()
    app = {"api_key": None, "client_id": linear.client_id, "client_secret": linear.client_secret}
    agent_rig = await agent_rig_with(linear, accounts={"linear": app})
    id = await agent_rig.ticket()
    await agent_rig.run(summary="word " * 50_000)
    assert sent(await agent_rig.settled()) == ["SENT"] * 4
    assert linear.comments_on(id)[1].endswith("(cut short)")
