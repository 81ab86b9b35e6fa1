"""Tickets and their blockers at different providers."""

from tests.trackers.tracker_rig import TrackerRig


async def test_a_ticket_waits_for_blockers_at_other_providers(rig_for, jira, github, linear):
    agents = await TrackerRig.open(rig_for, jira, others=(github, linear))
    issue = linear.create_issue("RIG")
    named = github.open_pull("acme/web")
    await agents.rig.deliver()
    await agents.ticket(body=f"Blocked by RIG-1, and depends on {github.url_of(named)}")
    assert await agents.idle() == {"PAY-1": "it is blocked by RIG-1, acme/web#1"}

    naming = github.open_pull("acme/web", body="Blocks PAY-1")
    linear.edit_issue(issue, progress="done")
    github.close_pull(named, merged=True)
    await agents.rig.deliver()
    assert await agents.idle() == {"PAY-1": "it is blocked by acme/web#2"}

    github.edit_pull(naming, body="It turned out to be no hindrance.")
    await agents.rig.deliver()
    assert await agents.pending() == ["PAY-1"]

    github.edit_pull(naming, body="Blocks PAY-1")
    await agents.rig.deliver()
    assert (await agents.claim())["job"] is None
    github.close_pull(naming, merged=True)
    await agents.rig.deliver()
    assert (await agents.claim())["job"]["identifier"] == "PAY-1"


async def test_a_path_names_a_blocker_at_another_host(rig_for, linear, github):
    agents = await TrackerRig.open(rig_for, linear, github)
    blocker = github.create_issue("acme/web")
    await agents.ticket(body="Blocked by acme/web#1")
    await agents.ticket(github, body="Depends on #1")
    assert await agents.idle() == dict.fromkeys(
        ("RIG-1", "acme/web#2"), "it is blocked by acme/web#1"
    )

    github.edit_issue(blocker, progress="done")
    await agents.rig.deliver()
    assert sorted(await agents.pending()) == ["RIG-1", "acme/web#2"]


async def test_a_renamed_repositorys_ticket_comes_with_its_former_name(rig_for, github):
    agents = await TrackerRig.open(rig_for, github)
    await agents.ticket()
    github.rename_scope("acme/web", "acme/site")
    await agents.rig.sync(full=True)
    [job] = await agents.jobs("id")
    query = "query($id: ID!) { jobTicket(id: $id) { teamKey formerTeamKeys } }"
    assert (await agents.rig.query(query, id=job["id"]))["jobTicket"] == {
        "teamKey": "acme/site",
        "formerTeamKeys": ["acme/web"],
    }


async def test_a_blocker_that_is_not_mirrored_yet_is_read_first(rig_for, linear, jira):
    agents = await TrackerRig.open(rig_for, linear, others=(jira,))
    jira.create_issue("PAY")
    jira.create_issue("PAY", progress="done")
    jira.outbox.clear()

    await agents.ticket(body="Blocked by PAY-1")
    await agents.ticket(body="Blocked by PAY-2")
    await agents.ticket(body="Blocked by NOWHERE-1, and not blocked by PAY-1")

    assert await agents.idle() == {"RIG-1": "it is blocked by PAY-1"}
    assert await agents.pending() == ["RIG-2", "RIG-3"]


async def test_an_account_at_one_tracker_takes_no_ticket_of_another(rig_for, linear, jira):
    agents = await TrackerRig.open(rig_for, linear, others=(jira,))
    await agents.ticket(jira)

    assert await agents.rig.query("mutation { enqueueJobs(all: true) { identifier } }") == {
        "enqueueJobs": []
    }
    found = await agents.rig.query('{ explain(ref: "PAY-1") { topic text } }')
    [why] = [each["text"] for each in found["explain"] if each["topic"] == "agent"]
    assert why.endswith(f"as with --agent NAME={jira.account_of('ryo').lower()}.")


async def test_a_pull_request_is_no_ticket(rig_for, github):
    agents = await TrackerRig.open(rig_for, github)
    github.open_pull("acme/web", assignee="ryo")
    await agents.rig.deliver()
    await agents.rig.sync(full=True)
    assert (await agents.idle(), await agents.jobs()) == ({}, [])


async def test_blockers_are_named_in_the_order_of_their_keys(rig_for, jira, linear):
    agents = await TrackerRig.open(rig_for, jira, others=(linear,))
    keys = [f"RIG-{number}" for number in range(1, 9)]
    for _ in keys:
        linear.create_issue("RIG")
    await agents.rig.deliver()
    await agents.ticket(body="\n".join(f"Blocked by {key}" for key in reversed(keys)))
    assert await agents.idle() == {"PAY-1": f"it is blocked by {', '.join(keys)}"}
