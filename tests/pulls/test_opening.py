"""A push gets one pull request, where the repository may be written."""

import pytest
from aiohttp import web

from fixtures.gitlab import GitLabSimulator
from model.agents.agent import AgentPolicy
from model.services.board import erasure
from tests.model.services.agents.agent_rig import RYO
from tests.pulls.pull_rig import PullRig
from tests.support import eventually

TARGET = """query($token: String!, $remote: String!) {
  publishTarget(token: $token, remote: $remote) { refusal isPublic }
}"""


async def test_a_lost_reply_opens_no_second_and_a_public_one_has_no_text(rig_for, forge):
    agents = await PullRig.open(rig_for, forge)
    forge.set_public(agents.scope, True)
    async with agents.attempt(summary="Leave is carried over.") as claim:
        remote = forge.clone_url(agents.scope)
        target = await agents.rig.query(TARGET, token=claim["token"], remote=remote)
        assert target["publishTarget"] == {"refusal": None, "isPublic": True}
        forge.lose_replies = 1
    [pull] = agents.pulls
    title, body = forge.text_of(pull)
    assert (title, forge.lose_replies) == ("RIG-1", 0)
    assert "leave" not in body.lower()
    assert agents.said[-1] == f"Leave is carried over.\n\nPull request: {forge.url_of(pull)}"
    card = await agents.rig.issue("RIG-1", "pullRequests { key }")
    assert card["pullRequests"] == [{"key": forge.key_of(pull)}]


@pytest.mark.parametrize(
    ("write", "remote", "refusal"),
    [
        (True, "git@127.0.0.1:{scope}.git", None),
        (False, "{url}/{scope}", "may not write; set LANEWAY_GITLAB_WRITE=true"),
        (True, "{url}/{other}.git", "its repository is not an enabled scope"),
        (True, "https://elsewhere.invalid/{scope}", "at no forge that Laneway is connected to"),
    ],
)
async def test_where_a_runner_may_publish(rig_for, write, remote, refusal):
    agents = await PullRig.open(rig_for, forge := GitLabSimulator(), write=write)
    remote = remote.format(url=forge.url, scope=agents.scope, other=forge.scope_names[1])
    token = await agents.begin()
    found = (await agents.rig.query(TARGET, token=token, remote=remote))["publishTarget"]["refusal"]
    assert refusal in found if refusal else found is None
    await agents.finish(token, push=agents.push() | {"remote": remote})
    await agents.settle()
    assert len(agents.pulls) == (not refusal)
    stale = (await agents.rig.query(TARGET, token=token, remote=remote))["publishTarget"]
    assert stale["refusal"] == "the attempt has ended"


async def test_a_runner_cannot_have_a_pull_request_opened_for_any_branch(rig_for, gitlab):
    agents = await PullRig.open(rig_for, gitlab)
    with pytest.raises(AssertionError, match="must be one name under agent/"):
        await agents.finish(await agents.begin(), push=agents.push() | {"branch": "release"})


async def test_a_refusal_is_told_and_a_retry_opens_it(rig_for, gitlab):
    agents = await PullRig.open(rig_for, gitlab)
    gitlab.refuse_writes = True
    await agents.work()
    assert "is pushed to the branch `agent/rig-1`, but has no pull request: " in agents.said[-1]
    assert (agents.pulls, agents.state) == ([], "In Review")
    gitlab.refuse_writes = False
    [refused] = (await agents.rig.query("{ outbox(statuses: [REFUSED]) { id } }"))["outbox"]
    await agents.control("retryWrite", refused["id"], "id")
    await agents.settle()
    assert agents.said[-1] == f"Pull request: {gitlab.url_of(agents.pull)}"


@pytest.mark.parametrize("is_trashed", [False, True])
async def test_none_is_opened_for_a_ticket_that_was_deleted_meanwhile(rig_for, gitlab, is_trashed):
    agents = await PullRig.open(rig_for, gitlab)
    token = await agents.begin()
    await agents.send_all()
    await agents.finish(token, push=agents.push())
    if is_trashed:
        agents.linear.archive(agents.id, trash=True)
    else:
        agents.linear.delete_issue(agents.id)
    await agents.rig.deliver()
    await agents.settle()
    assert agents.pulls == []
    writes = (await agents.rig.query("{ outbox { kind status error text } }"))["outbox"]
    [opening] = [each for each in writes if each["kind"] == "OPEN_PULL_REQUEST"]
    why = "the ticket was deleted" if is_trashed else erasure.WHY
    assert (opening["status"], opening["error"]) == ("DROPPED", why)
    assert not any("retry the write" in each["text"] for each in writes)


async def test_a_persons_pull_request_is_taken_and_a_closed_one_is_not(rig_for, gitlab):
    agents = await PullRig.open(rig_for, gitlab)
    await agents.work()
    await agents.rig.sql("DELETE FROM agent_pull")
    agents.linear.post_comment(agents.id, "Ryo, once more.")
    await agents.settle()
    await agents.work()
    [first] = agents.pulls
    agents.linear.post_comment(agents.id, "Ryo, another way.")
    await agents.settle()
    gitlab.close_pull(first, merged=False)
    await agents.settle()
    await agents.work()
    assert len(agents.pulls) == 2
    assert agents.said[-1].endswith(gitlab.url_of(agents.pull))


async def test_a_forges_outage_holds_a_follow_up_and_is_shown(opened):
    opened.forge.finish_check(opened.pull, "unit", passed=False)
    await opened.settle()

    async def is_down(_):
        return web.Response(status=502)

    opened.forge.before = is_down
    assert (await opened.take())["job"] is None
    await opened.rig.sql("UPDATE agent_pull SET due_at = now()")
    async with opened.running():

        async def errors():
            return [
                job["feedbackError"]
                for job in await opened.jobs("feedbackError")
                if job["feedbackError"]
            ]

        assert len(await eventually(errors)) == 2
    opened.forge.before = None
    assert await opened.causes() == [("TICKET", "DONE"), ("CHECKS_FAILED", "PENDING")]
    assert await errors() == []


async def test_try_now_ends_the_backoff_of_a_read_of_feedback(opened):
    await opened.rig.sql("UPDATE agent_pull SET error = 'Down', due_at = now() + interval '1 hour'")
    await opened.rig.query("mutation { sweep { id } }")
    async with opened.running():
        await eventually(lambda: opened.rig.sql("SELECT FROM agent_pull WHERE error IS NULL"))


async def test_one_that_waits_when_writing_is_turned_off_is_refused(rig_for, gitlab):
    agents = await PullRig.open(rig_for, gitlab)
    token = await agents.begin()
    await agents.send_all()
    await agents.finish(token, push=agents.push())
    read_only = await rig_for(gitlab, agents=AgentPolicy(agents=(RYO,)))
    async with agents.running([agents.rig.worker, read_only.worker]):
        await eventually(lambda: agents.state == "In Review")
    assert "may not write; set LANEWAY_GITLAB_WRITE=true. Once that is put right" in agents.said[-1]
    assert agents.pulls == []
