import asyncio
from datetime import timedelta

import pytest
from aiohttp import web

from api import caller
from tests.model.services.agents.agent_rig import CLAIM
from tests.support import eventually

SHORT = timedelta(milliseconds=100)


async def runner_seen(agent_rig):
    return (await agent_rig.rig.query("{ agents { lastSeenAt } }"))["agents"][0]["lastSeenAt"]


async def test_of_ten_runners_one_gets_the_job_and_its_repeat_gets_it_again(agent_rig):
    await agent_rig.ticket()
    claims = await asyncio.gather(*(agent_rig.claim() for _ in range(10)))

    [won] = [claim for claim in claims if claim["job"]]
    assert (await agent_rig.claim(token=won["token"]))["job"] == won["job"]
    for _ in range(2):
        assert (await agent_rig.start(won["token"]))["held"]
    for _ in range(2):
        assert (await agent_rig.finish(won["token"]))["accepted"]
    [job] = await agent_rig.jobs()
    assert (job["attempts"], len(job["history"]), len(job["writeBacks"])) == (1, 1, 4)
    assert (await agent_rig.claim(token=won["token"]))["job"] is None


async def test_a_waiting_runner_is_given_the_whole_ticket_as_it_is_now(agent_rig, monkeypatch):
    monkeypatch.setattr("model.services.agents.claims.POLL_SECONDS", 600)
    linear, waiting = agent_rig.linear, asyncio.create_task(agent_rig.claim(wait=60))
    await eventually(lambda: runner_seen(agent_rig))
    id = linear.create_issue("RIG", assignee="ryo", progress="started", title="$(touch x); ../..")
    repository = "https://github.com/acme/leave"
    project = linear.add_project(
        "Leave", description="Short", content="Long", links=[repository], labels=["docs-only"]
    )
    linear.set_project(id, project)
    linear.attach(id, "https://example.com/design", "api")
    for number in range(120):
        linear.comment(id, f"Note {number}")
    del linear.outbox[1:]
    await agent_rig.rig.deliver()

    ticket = (await waiting)["ticket"]
    assert (ticket["id"], ticket["title"]) == (id, "$(touch x); ../..")
    assert ticket["comments"] == [{"author": "Dana", "body": f"Note {n}"} for n in range(120)]
    assert ticket["links"] == [{"url": "https://example.com/design"}]
    assert ticket["project"] == {
        "name": "Leave",
        "description": "Short\n\nLong",
        "labels": ["docs-only"],
        "links": [{"url": repository}],
    }


async def test_a_runner_that_hung_up_claims_nothing(agent_rig, monkeypatch):
    has_left, answers = caller.has_left, []
    monkeypatch.setattr(caller, "has_left", lambda: answers.append(has_left()) or answers[-1])
    waiting = asyncio.create_task(agent_rig.claim(wait=60))
    await eventually(lambda: answers)
    waiting.cancel()
    await agent_rig.ticket()
    await eventually(lambda: True in answers)
    assert await agent_rig.statuses() == ["PENDING"]


async def test_the_live_read_overrules_the_queue(agent_rig):
    linear = agent_rig.linear
    closed, blocked, deleted = [await agent_rig.ticket() for _ in range(3)]
    linear.set_state(closed, "Done")
    linear.relate(blocker := linear.create_issue("RIG"), "blocks", blocked)
    linear.delete_issue(deleted)

    claim = await agent_rig.claim(wait=60, until_empty=True)

    assert (claim["job"], claim["open"]) == (None, 0)
    assert {
        tuple(j.values()) for j in await agent_rig.jobs("identifier phase detail attempts")
    } == {
        ("RIG-1", "FINISHED", "it is closed", 0),
        ("RIG-2", "WAITING", "it is blocked by RIG-4", 0),
        ("RIG-3", "FINISHED", "it was deleted or archived", 0),
    }
    linear.set_state(blocker, "Done")
    await agent_rig.rig.deliver()
    assert (await agent_rig.claim())["job"]["identifier"] == "RIG-2"


async def test_an_outage_at_the_claim_costs_no_attempt(agent_rig):
    await agent_rig.ticket()

    async def down(_):
        return web.Response(status=503)

    agent_rig.linear.before = down
    assert (await agent_rig.claim())["job"] is None
    [job] = await agent_rig.jobs()
    assert (job["status"], job["attempts"], job["history"]) == ("PENDING", 0, [])
    assert "could not be read" in job["detail"]
    agent_rig.linear.before = None
    assert (await agent_rig.claim(wait=20))["job"]


async def test_failures_are_retried_and_then_blocked_and_an_operator_can_requeue(agent_rig):
    id = await agent_rig.ticket()
    for _ in range(3):
        await agent_rig.run("FAILED", error="it exited with 1", output="x" * 20_000 + "Traceback")
    job = await agent_rig.settled()

    assert (job["status"], job["attempts"]) == ("BLOCKED", 3)
    assert [attempt["number"] for attempt in job["history"]] == [1, 2, 3]
    assert job["history"][0]["output"] == ("x" * 20_000 + "Traceback")[-16_000:]
    first, second, third, last = agent_rig.linear.comments_on(id)
    assert (first, second, third) == ("🤖 Ryo: started work", *["🤖 Ryo: continuing"] * 2)
    assert "- Attempt 3 of 3 failed: it exited with 1" in last
    assert agent_rig.place_of(id) == ("Blocked", [])

    assert (await agent_rig.control("requeueJob", job["id"]))["data"]["job"]["status"] == "PENDING"
    again = await agent_rig.control("requeueJob", job["id"])
    assert again["errors"][0]["message"] == "RIG-1 already has an open job"
    await agent_rig.rig.sync(full=True)
    claim = await agent_rig.claim()
    assert claim["lastSummary"] == "it exited with 1"
    await agent_rig.start(claim["token"])
    await agent_rig.finish(claim["token"])
    await agent_rig.settled()
    assert agent_rig.place_of(id) == ("In Review", [])
    assert await agent_rig.statuses() == ["DONE", "BLOCKED"]


async def test_a_backoff_and_a_release_hold_a_job_until_they_are_ended(agent_rig_with):
    agent_rig = await agent_rig_with(backoff=timedelta(hours=1), daily_runs=2)
    id = await agent_rig.ticket()
    wake = "mutation($id: ID!) { wakeJob(id: $id) }"
    await agent_rig.run("FAILED")
    [job] = await agent_rig.jobs()
    assert (job["phase"], (await agent_rig.claim())["job"]) == ("WAITING", None)
    assert await agent_rig.rig.query(wake, id=job["id"]) == {"wakeJob": False}

    await agent_rig.control("requeueJob", job["id"])
    for _ in range(2):
        await agent_rig.run("RELEASED", error="the quota is spent", retryAfter=600)
        assert (await agent_rig.claim())["job"] is None
        assert await agent_rig.rig.query(wake, id=job["id"]) == {"wakeJob": True}

    assert (await agent_rig.settled())["attempts"] == 1
    assert len(agent_rig.linear.comments_on(id)) == 2


async def test_the_daily_cap_blocks_whatever_the_outcomes(agent_rig_with):
    agent_rig = await agent_rig_with(daily_runs=2)
    id = await agent_rig.ticket()
    for outcome in ("REVIEW", "BLOCKED"):
        await agent_rig.run(outcome)
        await agent_rig.settled()
        agent_rig.linear.set_state(id, "In Progress")
        await agent_rig.rig.deliver()

    assert (await agent_rig.claim())["job"] is None
    assert (await agent_rig.settled())["status"] == "BLOCKED"
    assert "daily limit of runs (2 in 24 hours)" in agent_rig.linear.comments_on(id)[-1]

    await agent_rig.rig.sql("UPDATE attempt SET started_at = started_at - interval '25 hours'")
    agent_rig.linear.set_state(id, "In Progress")
    await agent_rig.rig.deliver()
    assert (await agent_rig.claim())["job"]


async def test_a_dead_runners_job_returns_and_its_token_is_refused(agent_rig_with):
    agent_rig = await agent_rig_with(lease=SHORT)
    await agent_rig.ticket()
    await agent_rig.claim()
    async with agent_rig.running():
        await eventually(agent_rig.pending)
    assert (await agent_rig.jobs())[0]["history"] == []

    old = await agent_rig.begin()
    async with agent_rig.running():
        await eventually(agent_rig.pending)
    new = await agent_rig.begin()

    assert "lease ran out" in (await agent_rig.heartbeat(old))["reason"]
    assert not (await agent_rig.start(old))["held"]
    assert not (await agent_rig.finish(old))["accepted"]
    assert not (await agent_rig.finish("a token that nobody has"))["accepted"]
    assert (await agent_rig.finish(new))["accepted"]
    assert [each["outcome"] for each in (await agent_rig.jobs())[0]["history"]] == [
        "EXPIRED",
        "REVIEW",
    ]


async def test_a_heartbeat_moves_the_lease_on(agent_rig):
    await agent_rig.ticket()
    token = await agent_rig.begin()
    await agent_rig.rig.sql("UPDATE attempt SET lease_until = now() - interval '1 second'")
    assert (await agent_rig.heartbeat(token, output="Compiling"))["held"]
    worker = agent_rig.rig.worker
    await worker.context.mirror.job_upkeep.expire(worker.context.policy.agents)
    [job] = await agent_rig.jobs()
    assert (job["phase"], job["history"][0]["output"]) == ("WORKING", "Compiling")


@pytest.mark.parametrize(
    ("change", "why", "state"),
    [
        ({"assignee": None}, "it is not assigned to an agent", "In Progress"),
        ({"progress": "cancelled"}, "it is closed", "Canceled"),
        (None, "an operator cancelled it", "In Progress"),
    ],
)
async def test_a_run_that_is_taken_back_is_told_at_once(agent_rig_with, change, why, state):
    agent_rig = await agent_rig_with(lease=timedelta(hours=1))
    id = await agent_rig.ticket()
    token = await agent_rig.begin()
    job = await agent_rig.settled()
    beat = asyncio.create_task(agent_rig.heartbeat(token, wait=600))

    if change:
        agent_rig.linear.edit_issue(id, **change)
        await agent_rig.rig.deliver()
    else:
        await agent_rig.control("cancelJob", job["id"])

    assert await beat == {"held": False, "reason": why}
    assert (await agent_rig.jobs())[0]["phase"] == "STOPPING"
    assert await agent_rig.finish(token, summary="Too late") == {"accepted": False, "reason": why}
    await agent_rig.settled()
    assert await agent_rig.statuses() == ["CANCELLED"]
    assert (agent_rig.place_of(id)[0], len(agent_rig.linear.comments_on(id))) == (state, 1)


async def test_a_pause_holds_claims_and_not_detection(agent_rig):
    await agent_rig.rig.query("mutation { pauseDispatch { paused } }")
    await agent_rig.ticket()
    assert [(await agent_rig.claim())[name] for name in ("job", "paused", "open")] == [
        None,
        True,
        1,
    ]

    waiting = asyncio.create_task(agent_rig.claim(wait=60))
    await agent_rig.rig.query('mutation { resumeDispatch(agent: "ryo") { paused } }')
    assert (await waiting)["job"]


async def test_bad_requests_name_their_cause(agent_rig):
    good = {"agent": "Ryo", "token": "t" * 20, "wait": 0, "untilEmpty": False}
    for wrong, message in [
        ({"agent": "Rio"}, "no agent 'Rio'; its agents are: Ryo"),
        ({"token": "short"}, "from 16 to 200"),
        ({"wait": 61}, "`wait` must be from 0 to 60"),
    ]:
        assert message in (await agent_rig.rig.post(CLAIM, **good | wrong))["errors"][0]["message"]
    for id, message in [("7", "is not a job's id"), ("0" * 32, "there is no job")]:
        assert message in (await agent_rig.control("cancelJob", id))["errors"][0]["message"]


async def test_old_jobs_are_pruned_but_for_a_tickets_latest(agent_rig):
    await agent_rig.ticket()
    await agent_rig.control("cancelJob", first := (await agent_rig.jobs())[0]["id"])
    latest = (await agent_rig.control("requeueJob", first))["data"]["job"]["id"]
    await agent_rig.control("cancelJob", latest)
    await agent_rig.rig.sql("UPDATE job SET finished_at = now() - interval '401 days'")
    await agent_rig.rig.worker.context.mirror.job_upkeep.prune()
    assert await agent_rig.jobs("id") == [{"id": latest}]


async def test_after_90_days_an_earlier_job_keeps_its_cost_and_loses_its_text(agent_rig):
    await agent_rig.ticket()
    report = {"summary": "Stuck.", "output": "a transcript", "usage": {"costUsd": 2}}
    await agent_rig.finish(await agent_rig.begin(), "BLOCKED", reason=["No key."], **report)
    await agent_rig.send_all()
    await agent_rig.control("requeueJob", (await agent_rig.jobs())[0]["id"])
    kept = "SELECT output, summary, cost_usd, EXISTS (TABLE write_back) FROM attempt"
    for days, expected in ((89, ("a transcript", "Stuck.", 2, True)), (91, ("", None, 2, False))):
        await agent_rig.rig.sql(
            f"UPDATE job SET finished_at = now() - interval '{days} days' WHERE ending = 'BLOCKED'"
        )
        await agent_rig.rig.worker.context.mirror.job_upkeep.prune()
        assert list(map(tuple, await agent_rig.rig.sql(kept))) == [expected]


async def test_runners_beside_live_feeds_run_each_ticket_once(agent_rig):
    linear, count = agent_rig.linear, 12

    async def work():
        while True:
            if (claim := await agent_rig.claim(wait=1))["job"]:
                await agent_rig.start(claim["token"])
                await agent_rig.finish(claim["token"], summary="Did it.")

    async def all_done():
        await linear.deliver()
        return (await agent_rig.statuses()).count("DONE") >= count

    ids = [
        linear.create_issue("RIG", assignee="ryo", labels=["waiting:agent"]) for _ in range(count)
    ]
    linear.lose_replies = 10
    agent_rig.rig.start()
    async with asyncio.TaskGroup() as group:
        runners = [group.create_task(work()) for _ in range(3)]
        await eventually(all_done, patience=50)
        for runner in runners:
            runner.cancel()
    await agent_rig.rig.stop()
    await agent_rig.rig.sql("UPDATE pending_read SET lease_until = NULL")
    await agent_rig.rig.deliver()

    assert await agent_rig.statuses() == ["DONE"] * count
    assert [agent_rig.place_of(id) for id in ids] == [("In Review", [])] * count
    assert [len(linear.comments_on(id)) for id in ids] == [2] * count


@pytest.mark.parametrize("away", [{"assignee": "lee"}, {"progress": "done"}, {"labels": []}])
async def test_a_claims_late_read_does_not_cancel_a_ticket_that_is_back(agent_rig, away):
    linear = agent_rig.linear
    id = await agent_rig.ticket()
    linear.edit_issue(id, **away)
    linear.outbox.clear()

    async def give_back_before_the_reply(call):
        linear.after = None
        linear.edit_issue(id, assignee="ryo", progress="todo", labels=["waiting:agent"])
        await agent_rig.rig.deliver()

    linear.after = give_back_before_the_reply
    assert (await agent_rig.claim(wait=20, until_empty=True))["job"]
    assert await agent_rig.statuses() == ["RUNNING"]


async def test_a_claims_late_miss_does_not_cancel_a_ticket_that_is_back(agent_rig):
    linear = agent_rig.linear
    id = await agent_rig.ticket()
    hidden = linear.workspace.issues.pop(id)
    linear.workspace.version += 1

    async def show_before_the_reply(call):
        linear.after, linear.workspace.issues[id] = None, hidden
        linear.workspace.version += 1
        linear.restore(id)
        await agent_rig.rig.deliver()

    linear.after = show_before_the_reply
    assert (await agent_rig.claim(wait=20, until_empty=True))["job"]
    assert await agent_rig.statuses() == ["RUNNING"]
