from aiohttp import web

from fixtures.linear import LinearSimulator
from fixtures.linear.workspace import Label
from model.agents.agent import StateName, StateRole
from tests.support import eventually

STARTED = "🤖 Ryo: started work"


def sent(job):
    return [each["status"] for each in job["writeBacks"]]


async def test_a_ticket_goes_from_todo_to_review_and_its_echo_queues_nothing(desk):
    id = await desk.ticket(labels=["waiting:agent", "bug"])
    token = (await desk.claim())["token"]

    await desk.start(token, ["local project directory bootstrapped"])
    assert (await desk.settled())["phase"] == "WORKING"
    assert desk.place_of(id) == ("In Progress", ["bug"])

    await desk.finish(token, summary="Fixed the seal.")
    [job] = await desk.jobs()
    assert (job["status"], job["phase"]) == ("RUNNING", "REPORTING")

    await desk.settled()
    await desk.rig.sync(full=True)
    assert await desk.statuses() == ["DONE"]
    assert desk.linear.comments_on(id) == [
        "🤖 Ryo: local project directory bootstrapped",
        STARTED,
        "🤖 Ryo: Fixed the seal.",
    ]
    assert await desk.rig.issue("RIG-1", "state job { agent status attempts }") == {
        "state": "IN_REVIEW",
        "job": {"agent": "Ryo", "status": "DONE", "attempts": 1},
    }


async def test_a_blocked_ticket_says_why_and_what_is_needed(desk):
    id = await desk.ticket()
    await desk.run("BLOCKED", reason=["No key", "No host"], needed=["A key"])

    job = await desk.settled()

    assert (job["status"], job["detail"]) == ("BLOCKED", "No key No host")
    assert desk.place_of(id) == ("Blocked", [])
    assert desk.linear.comments_on(id)[1] == (
        "🤖 Ryo: Blocked.\n\nReason:\n- No key\n- No host\n\nNeeded to continue:\n- A key\n\n"
        "Ryo continues when a member of the workspace comments here."
    )


async def test_done_is_taken_at_its_word_where_the_team_says_so(desk_with):
    shipped = StateName("RIG", StateRole.DONE, "shipped")
    desk = await desk_with(completes=frozenset({"rig"}), states=(shipped,))
    desk.linear.workspace.teams["RIG"].add_state("Shipped", "completed")
    id = await desk.ticket()
    await desk.run("DONE")

    assert sent(await desk.settled()) == ["SENT"] * 4
    assert desk.place_of(id) == ("Shipped", [])
    assert "the agent reported nothing" in desk.linear.comments_on(id)[1]


async def test_teams_without_the_states_get_a_label_and_every_lost_reply_is_harmless(desk):
    linear = desk.linear
    linear.remove_state("RIG", "In Review")
    linear.remove_state("RIG", "Blocked")
    reviewed, blocked = await desk.ticket(), await desk.ticket()
    await desk.run(summary="Did it.")
    await desk.run("BLOCKED", reason=["No key"])
    seen = []

    async def lose_most_replies(call):
        if call.name.startswith(("Create", "Update")):
            seen.append(call)
            return None if len(seen) % 5 == 0 else web.Response(status=502)
        return None

    linear.after = lose_most_replies
    await desk.settled()

    assert [sent(job) for job in await desk.jobs()] == [["SENT"] * 4] * 2
    assert desk.place_of(reviewed) == desk.place_of(blocked) == ("In Progress", ["waiting:user"])
    assert linear.comments_on(reviewed) == [STARTED, "🤖 Ryo: Did it.", "🤖 Ryo: Ready for review"]
    assert len(linear.comments_on(blocked)) == 2
    assert [label.name for label in linear.workspace.labels].count("waiting:user") == 1
    waiting = await desk.rig.query("{ waitingOnUser { totalCount } }")
    assert waiting["waitingOnUser"]["totalCount"] == 2

    linear.edit_issue(blocked, labels=[])
    await desk.rig.deliver()
    assert await desk.pending() == ["RIG-2"]


async def test_a_connection_that_drops_after_the_write_posts_nothing_twice(desk):
    id = await desk.ticket()
    await desk.run(summary="Did it.")
    desk.linear.lose_replies = 1
    assert (await desk.settled())["status"] == "DONE"
    assert desk.linear.comments_on(id) == [STARTED, "🤖 Ryo: Did it."]


async def test_the_teams_own_label_beats_the_workspaces(desk):
    space = desk.linear.workspace
    desk.linear.remove_state("RIG", "Blocked")
    space.labels += [
        Label("waiting:user"),
        Label("waiting:user", space.teams["OPS"]),
        Label("Waiting:User", space.teams["RIG"]),
    ]
    id = await desk.ticket()
    await desk.run("BLOCKED")
    await desk.settled()
    assert desk.place_of(id) == ("In Progress", ["Waiting:User"])
    assert await desk.statuses() == ["BLOCKED"]


async def test_waiting_labels_that_exclude_each_other_are_swapped(desk):
    desk.linear.remove_state("RIG", "Blocked")
    desk.linear.workspace.labels += [
        Label(f"waiting:{x}", group="Waiting") for x in ("agent", "user")
    ]
    id = await desk.ticket()
    await desk.finish((await desk.claim())["token"], "BLOCKED", reason=["No directory"])

    assert sent(await desk.settled()) == ["SENT"] * 2
    assert desk.place_of(id) == ("Todo", ["waiting:user"])


async def test_a_persons_move_stands_and_an_integrations_does_not(desk):
    moved, pushed = await desk.ticket(), await desk.ticket()
    tokens = [await desk.begin(), await desk.begin()]
    await desk.settled()
    desk.linear.set_state(moved, "Backlog")
    desk.linear.set_state(pushed, "In Review", by_integration=True)

    for token in tokens:
        await desk.finish(token, "BLOCKED")
    await desk.settled()

    moves = {job["identifier"]: job["writeBacks"][-1] for job in await desk.jobs()}
    assert (moves["RIG-1"]["status"], moves["RIG-1"]["error"]) == (
        "DROPPED",
        "it was moved to Backlog",
    )
    assert (desk.place_of(moved), desk.place_of(pushed)) == (("Backlog", []), ("Blocked", []))


async def test_an_outage_stops_no_run_and_the_writes_follow_in_order(desk):
    id = await desk.ticket()
    token = (await desk.claim())["token"]

    async def down(_):
        return web.Response(status=503)

    async def shown():
        return (await desk.jobs())[0]["writeBacks"][0]["error"]

    desk.linear.before = down
    async with desk.running():
        assert (await desk.start(token))["held"]
        assert (await desk.finish(token, summary="Did it."))["accepted"]
        assert "503" in await eventually(shown)
        assert await desk.statuses() == ["RUNNING"]
        desk.linear.before = None
        job = await desk.settled()

    assert (job["status"], job["attempts"], await shown()) == ("DONE", 1, None)
    assert desk.linear.comments_on(id) == [STARTED, "🤖 Ryo: Did it."]


async def test_refused_writes_are_shown_and_the_ticket_waits_for_a_person(desk):
    id = await desk.ticket(progress="started")
    desk.linear.refuse_writes = True
    await desk.run()

    job = await desk.settled()
    await desk.rig.sync(full=True)

    assert sent(job) == ["REFUSED"] * 4
    assert "write access" in job["writeBacks"][0]["error"]
    assert await desk.statuses() == ["DONE"]
    assert "no member has changed it since its last job" in (await desk.idle())["RIG-1"]

    desk.linear.edit_issue(id, title="Once more")
    await desk.rig.deliver()
    assert await desk.pending() == ["RIG-1"]


async def test_a_ticket_deleted_before_its_write_backs_frees_its_job(desk):
    id = await desk.ticket()
    await desk.run()
    desk.linear.delete_issue(id)
    job = await desk.settled()
    assert (job["status"], sent(job)) == ("DONE", ["REFUSED", "DROPPED"] * 2)


async def test_an_oauth_app_asks_for_write_access_and_a_long_summary_is_cut(desk_with):
    linear = LinearSimulator()
    app = {"api_key": None, "client_id": linear.client_id, "client_secret": linear.client_secret}
    desk = await desk_with(linear, accounts={"linear": app})
    id = await desk.ticket()
    await desk.run(summary="word " * 50_000)
    assert sent(await desk.settled()) == ["SENT"] * 4
    assert linear.comments_on(id)[1].endswith("(cut short)")
