"""`wait_for_item`, and everything that ends a wait."""

import asyncio

import pytest
from aiohttp import web

from api.mcp.item_states import states_of, why_unreachable
from api.mcp.waits import MOST_FOR_CALLER
from api.routes.app_state import EXECUTOR, MCP_WAITS
from fixtures.linear import LinearSimulator
from model.access.roles import Role
from model.services.access import create_token, revoke_token
from tests.api.mcp.clients import over_http, post_call
from tests.support import eventually

PULL = "acme/web#1"
OPEN_PULL = {
    "kind": "PullRequest",
    "archiveReason": None,
    "pullState": "OPEN",
    "pullLane": "IN_REVIEW",
    "checks": "FAILURE",
    "review": "APPROVED",
}
DONE_ISSUE = {"kind": "Issue", "archiveReason": None, "forgeState": "CLOSED", "issueLane": "DONE"}
OPEN_ISSUE = DONE_ISSUE | {"forgeState": "OPEN", "issueLane": "TODO"}


def with_write(issue, status, last=None, to=None):
    write = {"kind": "MOVE" if to else "COMMENT", "status": status, "state": to, "error": None}
    write |= {"actor": "dana", "createdAt": "2026-01-01T00:00:00+00:00"}
    return issue | {"writes": [write], "lastWrite": write | {"status": last or status}}


@pytest.mark.parametrize(
    ("item", "goal", "expected"),
    [
        (OPEN_PULL, "APPROVED", "there"),
        (OPEN_PULL, "CHECKS_FAILED", "there"),
        (OPEN_PULL, "CHECKS_PASSED", "may come"),
        (OPEN_PULL | {"pullState": "MERGED", "pullLane": "MERGED"}, "CLOSED", "there"),
        (OPEN_PULL | {"pullState": "MERGED", "pullLane": "MERGED"}, "READY", "never"),
        (OPEN_PULL | {"pullState": "MERGED", "archiveReason": "SCOPE_DISABLED"}, "MERGED", "there"),
        (OPEN_PULL | {"archiveReason": "SCOPE_DISABLED"}, "APPROVED", "never"),
        (DONE_ISSUE | {"issueLane": "ARCHIVED", "archiveReason": "AGED_OUT"}, "DONE", "there"),
        (DONE_ISSUE, "IN_REVIEW", "never"),
        (with_write(DONE_ISSUE, "PENDING"), "IN_REVIEW", "may come"),
        (with_write(OPEN_ISSUE, "PENDING"), "WRITTEN", "may come"),
        (with_write(OPEN_ISSUE, "REFUSED"), "WRITTEN", "never"),
        (with_write(OPEN_ISSUE, "REFUSED"), "DONE", "may come"),
        (with_write(OPEN_ISSUE, "REFUSED", last="SENT"), "WRITTEN", "there"),
        (OPEN_ISSUE, "WRITTEN", "never"),
        (with_write(OPEN_ISSUE, "DROPPED") | {"writes": []}, "WRITTEN", "never"),
        (with_write(OPEN_ISSUE, "PENDING", to="DONE"), "DONE", "may come"),
        (with_write(OPEN_ISSUE, "DEAD_LETTER", to="DONE"), "CLOSED", "never"),
        (with_write(OPEN_ISSUE, "REFUSED", last="SENT", to="DONE"), "DONE", "never"),
        (with_write(OPEN_ISSUE, "REFUSED", to="DONE"), "IN_REVIEW", "may come"),
    ],
)
def test_whether_a_state_is_there_or_may_come(item, goal, expected):
    absent = "never" if why_unreachable(item, [goal]) else "may come"
    assert ("there" if goal in states_of(item) else absent) == expected


@pytest.fixture
async def pull(rig, github):
    id = github.open_pull("acme/web")
    await rig.sync()
    return id


async def waiting(rig, count=1):
    await eventually(lambda: len(rig.application[MCP_WAITS]) == count)


async def begin(rig, token=None, ref=PULL, until="merged"):
    """Return the call's task, once it waits."""
    already = len(rig.application[MCP_WAITS])
    call = asyncio.create_task(post_call(rig, "wait_for_item", token, ref=ref, until=until))
    await waiting(rig, already + 1)
    return call


async def answer_of(call):
    status, response = await call
    assert status == 200
    return response["result"]["structuredContent"]


async def test_a_wait_ends_with_its_own_state_and_no_other_change(rig, github, pull):
    merged, checked = await begin(rig), await begin(rig, until=["checks passed", "checks-failed"])
    github.close_pull(github.open_pull("acme/web"), merged=True)
    github.set_checks(pull, "failure")
    await rig.deliver()
    assert (await answer_of(checked))["reached"] == ["CHECKS_FAILED"]
    assert not merged.done()

    github.close_pull(pull, merged=True)
    await rig.deliver()
    answer = await answer_of(merged)
    assert (answer["outcome"], answer["item"]["lane"]) == ("REACHED", "MERGED")
    assert await answer_of(post_call(rig, "wait_for_item", ref=PULL, until="merged")) == answer


async def test_a_wait_says_when_its_state_can_no_longer_come(rig, linear, github, pull):
    issue = linear.create_issue("RIG")
    await rig.deliver()
    calls = await begin(rig), await begin(rig, ref="RIG-1", until="done")
    github.close_pull(pull, merged=False)
    linear.delete_issue(issue)
    await rig.deliver()
    for call, why in zip(calls, ("without being merged", "deleted"), strict=True):
        answer = await answer_of(call)
        assert answer["outcome"] == "UNREACHABLE"
        assert why in answer["detail"]


async def test_a_wait_follows_an_issue_to_its_new_key(rig, linear):
    issue = linear.create_issue("RIG")
    await rig.sync()
    call = await begin(rig, ref="RIG-1", until="done")
    linear.edit_issue(issue := linear.move_issue(issue, linear.scope_names[1]), progress="done")
    await rig.deliver()
    answer = await answer_of(call)
    assert (answer["outcome"], answer["item"]["key"]) == ("REACHED", linear.key_of(issue))


async def test_a_wait_times_out_and_refuses_a_state_of_the_other_kind(rig, pull):
    async with over_http(rig.url) as tools:
        answer = await tools.call("wait_for_item", ref=PULL, until="merged", timeout_seconds=0.05)
        assert (answer["outcome"], answer["item"]["lane"]) == ("TIMED_OUT", "IN_PROGRESS")
        assert "never DONE" in await tools.refusal("wait_for_item", ref=PULL, until="done")


async def test_written_is_said_only_of_a_write_that_was_made_and_names_it(rig, linear):
    linear.create_issue("RIG")
    await rig.sync()
    async with over_http(rig.url) as tools:
        await tools.refusal("assign_issue", ref="RIG-1", person="no such person")
        answer = await tools.call("wait_for_item", ref="RIG-1", until="written")
        assert (answer["outcome"], "has no write" in answer["detail"]) == ("UNREACHABLE", True)

        await tools.call("comment_on_issue", ref="RIG-1", body="Hello")
        rig.start()
        answer = await tools.call("wait_for_item", ref="RIG-1", until="written")
        assert (answer["outcome"], "The COMMENT that" in answer["detail"]) == ("REACHED", True)


async def test_a_wait_for_a_lane_ends_when_the_move_there_fails(rig, linear):
    linear.create_issue("RIG")
    await rig.sync()
    linear.refuse_writes = True
    async with over_http(rig.url) as tools:
        await tools.call("move_issue", ref="RIG-1", lane="done")
        call = await begin(rig, ref="RIG-1", until="done")
        rig.start()
        answer = await answer_of(call)
        [write] = answer["item"]["writes"]
        assert answer["outcome"] == "UNREACHABLE"
        assert "MOVE to DONE" in answer["detail"]
        assert write["error"] in answer["detail"]
        assert await tools.call("wait_for_item", ref="RIG-1", until="closed") == answer

        other = await tools.call("wait_for_item", ref="RIG-1", until="blocked", timeout_seconds=0)
        assert (other["outcome"], write["error"] in other["detail"]) == ("TIMED_OUT", True)

        # Dismissing a failure does not make it a write that was made.
        [shown] = (await rig.issue("RIG-1", "writes { id }"))["writes"]
        await rig.query("mutation($id: ID!) { dismissWrite(id: $id) { id } }", **shown)
        written = await tools.call("wait_for_item", ref="RIG-1", until="written")
        assert (written["outcome"], write["error"] in written["detail"]) == ("UNREACHABLE", True)


async def unavailable(_):
    return web.Response(status=503)


async def detail_of_timeout(rig, ref, until):
    call = post_call(rig, "wait_for_item", ref=ref, until=until, timeout_seconds=0)
    answer = await answer_of(call)
    assert answer["outcome"] == "TIMED_OUT"
    return answer["detail"]


async def test_a_timeout_says_that_the_provider_fails_without_asking_it(rig, github, pull):
    github.before = unavailable
    await rig.sync()
    before = len(github.calls)
    assert "503" in await detail_of_timeout(rig, PULL, "merged")
    assert len(github.calls) == before


async def test_a_timeout_says_why_a_write_is_retried(rig, linear):
    async def is_retried():
        return "is being retried: <untrusted>" in await detail_of_timeout(rig, "RIG-1", "written")

    linear.create_issue("RIG")
    await rig.sync()
    await post_call(rig, "move_issue", ref="RIG-1", lane="done")
    assert "is still queued" in await detail_of_timeout(rig, "RIG-1", "written")
    linear.before = unavailable
    rig.start()
    await eventually(is_retried)


async def test_a_timeout_says_that_the_connection_is_sweep_only(rig_for):
    rig = await rig_for(linear := LinearSimulator(), accounts={"linear": {"webhook_secret": None}})
    linear.create_issue("RIG")
    await rig.sync()
    assert "sweep-only" in await detail_of_timeout(rig, "RIG-1", "done")


async def test_a_wait_stops_when_its_client_leaves(rig, pull):
    (await begin(rig)).cancel()
    await waiting(rig, 0)
    assert rig.application[EXECUTOR].log_followers.subscribers(rig.store.tenant_id) == 0


async def test_a_wait_stops_and_tells_nothing_when_its_token_is_revoked(rig, pull):
    call = await begin(rig, await create_token(rig.store, "ci", Role.READ))
    await revoke_token(rig.store, "ci")
    await waiting(rig, 0)
    status, response = await call
    assert (status, "result" in response) == (401, False)
    assert "The token was refused" in response["error"]["message"]
    _, without_token = await post_call(rig, "get_item", ref=PULL)
    assert "refused" not in without_token["error"]["message"]


async def test_waits_are_bounded_for_each_token_and_end_when_the_server_stops(rig, pull):
    busy, other = [await create_token(rig.store, name, Role.READ) for name in ("busy", "other")]
    calls = [
        asyncio.create_task(post_call(rig, "wait_for_item", busy, ref=PULL, until="merged"))
        for _ in range(MOST_FOR_CALLER)
    ]
    await waiting(rig, MOST_FOR_CALLER)
    _, refused = await post_call(rig, "wait_for_item", busy, ref=PULL, until="merged")
    assert "too many calls are waiting" in refused["result"]["content"][0]["text"]
    there = post_call(rig, "wait_for_item", busy, ref=PULL, until="in progress")
    assert (await answer_of(there))["outcome"] == "REACHED"
    calls.append(await begin(rig, other))

    await rig.application.shutdown()
    assert {(await answer_of(call))["outcome"] for call in calls} == {"INTERRUPTED"}
