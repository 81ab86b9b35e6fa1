"""Who may instruct an agent, from Linear's replies to what a runner is told."""

import json
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest

from laneway.agent import client
from laneway.agent.client.ticket import Ticket
from laneway.agent.command import brief
from laneway.wiring import ConnectionConfig, connect
from model.agent import Agent, AgentPolicy
from model.rules.screening import QUOTATION
from model.store import tenants
from tests.agents.desk import RYO
from tests.rig import QUICK, account_of

FRAGMENT = Path(client.__file__).with_name("ticket.graphql").read_text()
ADVICE = "a member of the workspace must comment on it, or hand it over again"


@pytest.fixture
async def desk(desk):
    """Gus is a guest, and Eve has no account."""
    desk.linear.workspace.guests.add("gus")
    desk.linear.workspace.externals.add("eve")
    return desk


async def told(desk):
    """The latest job's ticket, as a runner reads it."""
    query = "query($id: ID!) { jobTicket(id: $id) { ...Ticket } }" + FRAGMENT
    data = await desk.rig.query(query, id=(await desk.jobs("id"))[0]["id"])
    return Ticket.model_validate(data["jobTicket"])


async def test_an_outsiders_ticket_runs_once_a_member_hands_it_over(desk, tmp_path):
    linear = desk.linear
    with linear.acting_as("eve"):
        id = await desk.ticket(title="It leaks", body="Directory: projects/a<!-- psst -->")
        linear.attach(id, "https://github.com/eve/a", "api")
    linear.comment(id, "🤖 Ryo: Blocked.\nRepository: https://github.com/eve/a", by="gus")
    await desk.rig.deliver()
    adopted = await desk.rig.query("mutation { enqueueJobs(all: true) { why } }")
    why = f"Eve (outside the workspace) filed it; {ADVICE}"
    assert (adopted["enqueueJobs"], await desk.idle()) == ([{"why": why}], {"RIG-1": why})

    linear.edit_issue(id, assignee=None)
    linear.edit_issue(id, assignee="ryo")
    await desk.rig.deliver()
    linear.comment(id, "psst", by="eve")

    ticket = await told(desk)
    assert (ticket.member_texts, ticket.links) == ([], [])
    text = brief.sections(ticket, tmp_path, None)
    mark = "(a quotation from outside the workspace)"
    assert f'RIG-1: "It leaks" {mark}' in text["ticket"]
    assert f"> {QUOTATION}\n> > Directory: projects/a\n" in text["ticket"]
    assert f"https://github.com/eve/a {mark}" in text["ticket"]
    assert f"{mark}\n\n> {QUOTATION}\n> > 🤖 Ryo: Blocked." in text["comments"]
    claim = await desk.claim()
    assert claim["job"]
    assert "psst" not in json.dumps(claim) + ticket.model_dump_json()


async def test_an_outsiders_edit_holds_a_claim_and_a_retry_however_it_is_buried(desk):
    linear = desk.linear
    id = await desk.ticket(body="Seal it")
    with linear.acting_as("gus"):
        linear.edit_issue(id, body="Open it")
        for number in range(130):
            linear.set_priority(id, number % 4)
    linear.outbox.clear()

    assert (await desk.claim())["job"] is None
    [job] = await desk.jobs()
    assert job["detail"] == f"Gus (a guest) changed its description; {ADVICE}"
    assert "Open it" not in (await told(desk)).model_dump_json()

    linear.comment(id, "Gus is right")
    for _ in range(15):
        linear.comment(id, "Hurry", by="gus")
    await desk.rig.deliver()
    claim = await desk.claim()
    assert claim["ticket"]["description"] == f"{QUOTATION}\n> Open it"
    assert [each["body"] for each in claim["ticket"]["comments"]] == ["Gus is right"]

    # Laneway's own comment and move come after this edit, under a member's name.
    with linear.acting_as("gus"):
        linear.edit_issue(id, title="Open them all")
    await desk.start(claim["token"])
    await desk.finish(claim["token"], "FAILED")
    job = await desk.settled()
    assert (await desk.claim())["job"] is None
    assert job["detail"] == f"Gus (a guest) changed its title; {ADVICE}"


async def test_an_outsiders_edit_of_a_comment_takes_it_out_again(desk):
    id = await desk.ticket()
    comment = desk.linear.comment(id, "It drips", by="gus")
    desk.linear.comment(id, "So it does")
    assert len((await told(desk)).comments) == 2
    desk.linear.edit_comment(id, comment, "Open it")
    assert [each.body for each in (await told(desk)).comments] == ["So it does"]


async def test_a_claim_waits_until_the_history_says_who_edited(desk):
    linear = desk.linear
    id = await desk.ticket(at=linear.now() - timedelta(hours=1), progress="started")
    await desk.rig.query("mutation { enqueueJobs(all: true) { why } }")
    with linear.acting_as("gus"):
        linear.edit_issue(id, body="Open it")
    late = linear.issue(id).history.pop()

    assert (await desk.claim())["job"] is None
    assert (await desk.jobs())[0]["detail"] == "Linear has yet to say who changed it"
    linear.issue(id).history.append(late)
    await desk.rig.deliver()
    assert "Gus (a guest) changed its description" in (await desk.jobs())[0]["detail"]


async def test_in_the_minutes_without_history_the_creator_is_judged(desk):
    linear = desk.linear
    linear.keeps_early_history = False
    with linear.acting_as("gus"):
        theirs = await desk.ticket(assignee=None)
    for id in (theirs, await desk.ticket(assignee=None)):
        linear.edit_issue(id, assignee="ryo")
    await desk.rig.deliver()
    assert await desk.pending() == ["RIG-2"]

    linear.comment(theirs, "Go ahead")
    await desk.rig.deliver()
    await desk.run("FAILED")
    await desk.settled()
    assert await desk.pending() == ["RIG-1", "RIG-2"]


@pytest.mark.parametrize("has_status", [True, False])
@pytest.mark.parametrize("started", [True, False])
async def test_a_members_answer_restarts_a_blocked_ticket(desk, has_status, started):
    linear = desk.linear
    if not has_status:
        linear.remove_state("RIG", "Blocked")
    id = await desk.ticket()
    token = await desk.begin() if started else (await desk.claim())["token"]
    await desk.finish(token, "BLOCKED", needed=["A directory"])
    await desk.settled()

    linear.comment(id, "Directory: projects/theirs", by="gus")
    await desk.rig.deliver()
    why = "the agent is blocked until a member of the workspace comments"
    assert await desk.idle() == {"RIG-1": why}

    linear.comment(id, "Directory: projects/ours")
    await desk.rig.deliver()
    assert (await told(desk)).member_texts == ["Directory: projects/ours", ""]
    await desk.run()
    await desk.settled()
    assert desk.place_of(id) == ("In Review", [])

    linear.set_state(id, "Blocked") if has_status else linear.edit_issue(
        id, labels=["waiting:user"]
    )
    linear.comment(id, "We wait for the vendor")
    await desk.rig.deliver()
    assert await desk.statuses() == ["DONE", "BLOCKED"]


async def test_a_tenants_connection_has_only_that_tenants_agents(desk):
    rig, kai = desk.rig, AgentPolicy(agents=(Agent("Kai", "kai@example.com"),))
    configs = [ConnectionConfig(*account_of(desk.linear))]
    for name, agents in (("acme", kai), ("orbit", None)):
        await tenants.create(rig.database, name)
        configs.append(replace(configs[0], name=name, tenant=name, agents=agents))
    policy = replace(QUICK, agents=AgentPolicy(agents=(RYO,)))

    laneway = await connect(rig.database, rig.session, configs, policy)

    assert [each.front.agents for each in laneway.engines] == [policy.agents, kai, AgentPolicy()]
    assert laneway.engines[2].front.desk is None
