"""A permission lapses, so that a scope and all its items look deleted."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.events.steps import go_missing, hide_scope, let_days_pass
from tests.model.services.agents.agent_rig import AgentRig
from tests.support import eventually

COMMENT = 'mutation($ref: String!) { commentOnIssue(ref: $ref, body: "My words") { id } }'
LABEL = 'mutation($ref: String!) { labelIssue(ref: $ref, add: ["bug"]) { id } }'
SWITCH = """mutation($enabled: Boolean!) {
    setScope(provider: GITHUB, repo: "acme/web", enabled: $enabled) { id }
}"""


async def with_a_comment(rig_for, github, scope):
    rig = await rig_for(github, scopes={"github": [scope]}, accounts={"github": {"write": True}})
    github.create_issue("acme/web")
    await rig.sync()
    await rig.query(COMMENT, ref="acme/web#1")
    return rig


async def comment(rig):
    [[body]] = await rig.sql("SELECT body FROM write_back")
    return body


async def warnings(rig):
    scopes = (await rig.query("{ scopes { problems { text } } }"))["scopes"]
    return [x["text"] for scope in scopes for x in scope["problems"] if "transcripts" in x["text"]]


@pytest.mark.parametrize("scope", ["acme/web", "acme/*"])
async def test_it_is_purged_by_the_first_miss_after_the_day_that_it_warns_of(
    rig_for, github, scope
):
    rig = await with_a_comment(rig_for, github, scope)
    assert await warnings(rig) == []
    earliest = datetime.now(UTC) + timedelta(days=7)
    await go_missing(rig)
    [[due]] = await rig.sql("SELECT purge_due_at FROM item")
    assert earliest <= due <= datetime.now(UTC) + timedelta(days=7)
    [warning] = await warnings(rig)
    assert f"{due:%Y-%m-%d %H:%M} UTC" in warning

    await let_days_pass(rig, 7)
    await rig.laneway.upkeep()
    assert await comment(rig) == "laneway, through Laneway:\n\nMy words"
    await rig.sync(full=True)
    assert await comment(rig) == ""
    assert await warnings(rig) == []


async def test_one_that_is_disabled_keeps_its_text(rig_for, github):
    rig = await with_a_comment(rig_for, github, "acme/web")
    show = await go_missing(rig)
    await rig.query(SWITCH, enabled=False)
    await let_days_pass(rig, 30)
    await rig.sync(full=True)
    await rig.laneway.upkeep()
    assert await warnings(rig) == []
    show()
    await rig.query(SWITCH, enabled=True)
    await rig.sync()
    assert await comment(rig) == "laneway, through Laneway:\n\nMy words"


@pytest.mark.parametrize("provider", ["linear", "github"])
async def test_writes_wait_for_it(request, rig_for, provider):
    simulator = request.getfixturevalue(provider)
    rig = await rig_for(simulator, accounts={provider: {"write": True}})
    ids = [simulator.create_issue(simulator.scope_names[0]) for _ in range(2)]
    await rig.sync()
    for mutation, id in zip((COMMENT, LABEL), ids, strict=True):
        await rig.query(mutation, ref=simulator.key_of(id))
    show = hide_scope(simulator)

    async def have_been_tried():
        return not await rig.sql("SELECT FROM write_back WHERE error IS NULL")

    async with AgentRig(rig).running():
        await eventually(have_been_tried)
    for status, error, own in await rig.sql("SELECT status, error, own_failures FROM write_back"):
        assert (status, "that this credential can see" in error, own) == ("PENDING", True, 0)
    show()
    await AgentRig(rig).send_all()
    [sent] = simulator.comments_on(ids[0])
    assert "My words" in sent
    assert simulator.labels_on(ids[1]) == ["bug"]


async def claim_now(agent_rig):
    await agent_rig.rig.sql("UPDATE job SET not_before = NULL")
    return await agent_rig.claim()


async def test_a_queued_job_waits_for_it(agent_rig):
    await agent_rig.ticket()
    show = await go_missing(agent_rig.rig)
    assert not (await agent_rig.claim())["job"]
    [job] = await agent_rig.jobs()
    assert (job["status"], job["phase"], job["attempts"]) == ("PENDING", "WAITING", 0)
    assert job["detail"] == "the credential cannot see RIG"
    show()
    assert (await claim_now(agent_rig))["job"]["id"] == job["id"]


async def test_a_job_waits_no_longer_than_its_text_is_kept(agent_rig):
    await agent_rig.ticket()
    await go_missing(agent_rig.rig)
    await let_days_pass(agent_rig.rig, 7)
    await agent_rig.rig.sync(full=True)
    assert not (await claim_now(agent_rig))["job"]
    assert await agent_rig.statuses() == ["CANCELLED"]


async def test_its_tickets_are_not_offered_for_the_queue(agent_rig):
    await agent_rig.ticket(labels=[])
    assert list(await agent_rig.idle()) == ["RIG-1"]
    await go_missing(agent_rig.rig)
    assert await agent_rig.idle() == {}
