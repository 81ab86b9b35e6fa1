"""Receivers that fail, hang and throttle."""

import asyncio
import re
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from standardwebhooks import Webhook

from fixtures.linear import LinearSimulator
from fixtures.receiver import answer, drop_connection, hang
from tests.notifications.steps import (
    RESEND,
    SECRET,
    TEST,
    claim,
    collect,
    notifier_of,
    outcomes,
    rules,
    save,
    send_all,
    send_due,
    send_next,
    sent,
)

NOT_RESENT = "; it may have been posted, and is not sent again, since Slack cannot tell a repeat"


async def news(rig, title="Step the mast"):
    rig.simulator.create_issue("RIG", title=title)
    await rig.deliver()
    await collect(rig)


async def seconds_until_next_try(rig):
    [[seconds]] = await rig.sql(
        "SELECT extract(epoch FROM due_at - failing_since) FROM write_back WHERE failures > 0"
    )
    return seconds


@pytest.mark.parametrize(
    "fault", [answer(500), answer(404), answer(429), answer(302), answer(504), drop_connection]
)
async def test_a_webhook_is_sent_again_under_the_same_id(rig, receiver, fault):
    await save(rig, destination="webhook", events=["OPENED"])
    receiver.faults.extend([fault, fault])
    await news(rig)
    await send_all(rig)

    assert (len(receiver.requests), len(receiver.taken)) == (3, 1)
    assert len({(each.headers["webhook-id"], each.body) for each in receiver.requests}) == 1
    for each in receiver.requests:
        Webhook(SECRET).verify(each.body, each.headers)
    assert await outcomes(rig) == [("SENT", None)]


async def test_a_receiver_that_hangs_is_given_up_on(rig_for, notifying, slack, receiver):
    rig = await rig_for(LinearSimulator(), **notifying, notify_timeout=timedelta(seconds=3))
    await rig.sync()
    await save(rig, events=["OPENED"])
    await save(rig, name="Second", destination="webhook", events=["OPENED"])
    for each in (slack, receiver):
        each.faults.append(hang)
    await news(rig)
    await send_next(rig)

    [at_slack], [at_webhook] = (rule["notifications"] for rule in await rules(rig))
    assert at_slack["status"] == "UNKNOWN"
    assert at_slack["error"] == f"slack did not answer within 3 s{NOT_RESENT}"
    assert at_webhook["status"] == "PENDING"
    await send_all(rig)
    assert (len(slack.requests), len(receiver.taken)) == (1, 1)


@pytest.mark.parametrize("fault", [drop_connection, answer(502), answer(504)])
async def test_slacks_lost_reply_is_unknown_and_only_an_admin_resends_it(rig, slack, fault):
    await save(rig, events=["OPENED"])
    slack.faults.append(fault)
    await news(rig)
    await send_all(rig)
    await news(rig, "The next")
    await send_all(rig)

    lost, _ = await sent(rig)
    assert lost["status"] == "UNKNOWN"
    assert lost["error"].endswith(NOT_RESENT)
    assert (len(slack.requests), slack.shown) == (2, [["Rigging", "RIG-2 The next: opened"]])
    await rig.query(RESEND, id=lost["id"])
    await send_all(rig)
    assert slack.shown[1:] == [["Rigging", "RIG-1 Step the mast: opened"]]
    assert "only a notification that failed" in str(await rig.post(RESEND, id=lost["id"]))


async def test_what_surely_did_not_reach_slack_is_sent_again(rig, slack):
    await save(rig, events=["OPENED"])
    await news(rig)
    await slack.stop()
    await send_next(rig)
    assert await outcomes(rig) == [("PENDING", "cannot reach slack: Connection refused")]

    await slack.start()
    slack.faults.extend([answer(500, "rollup_error"), answer(503)])
    await send_next(rig)
    assert await outcomes(rig) == [("PENDING", "slack answered HTTP 500 (rollup_error)")]
    await send_all(rig)
    assert len(slack.shown) == 1


@pytest.mark.parametrize("as_date", [False, True])
async def test_a_throttle_holds_all_of_its_destination_and_no_other(rig, slack, receiver, as_date):
    await save(rig, events=["OPENED"])
    await save(rig, name="Second", events=["OPENED"])
    await save(rig, name="Third", destination="webhook", events=["OPENED"])
    until = format_datetime(datetime.now(UTC) + timedelta(minutes=20), usegmt=True)
    slack.faults.append(answer(429, "rate_limited", {"Retry-After": until if as_date else "900"}))
    await news(rig)
    await send_next(rig)

    assert await send_due(rig) == 0
    assert await seconds_until_next_try(rig) >= 900
    assert (len(slack.requests), len(receiver.taken)) == (1, 1)
    await send_all(rig)
    assert sorted(lines[0] for lines in slack.shown) == ["Rigging", "Second"]


async def test_all_that_happens_during_an_outage_is_one_more_message(rig, slack):
    await save(rig, events=["OPENED"])
    slack.faults.extend([answer(503)] * 4)
    for number in range(4):
        await news(rig, f"Number {number}")
        await send_next(rig)
    await rig.sql("UPDATE write_back SET created_at = '2026-01-05 09:14Z' WHERE failures > 0")
    await send_all(rig)

    assert slack.shown == [
        [
            "Rigging",
            "RIG-1 Number 0: opened",
            "This message has waited since 2026-01-05 09:14 UTC.",
        ],
        ["Rigging", *(f"RIG-{n + 1} Number {n}: opened" for n in (1, 2, 3))],
    ]


async def test_slacks_refusal_is_shown_by_its_code_and_not_tried_again(rig, slack):
    await save(rig, events=["OPENED"])
    slack.faults.extend([answer(404, "no_service"), answer(403, f"{slack.url} is forbidden")])
    for _ in range(2):
        await news(rig)
        await send_all(rig)
    assert await outcomes(rig) == [
        ("REFUSED", "slack answered HTTP 404 (no_service)"),
        ("REFUSED", "slack answered HTTP 403"),
    ]


async def test_a_webhook_that_keeps_refusing_makes_a_dead_letter_of_its_own(rig, receiver):
    await save(rig, destination="webhook", events=["OPENED"])
    receiver.faults.extend([answer(400)] * 10)
    await news(rig)
    await send_all(rig)
    assert await outcomes(rig) == [("DEAD_LETTER", "webhook answered HTTP 400")]
    assert await rig.query("mutation { retryDeadLetters { id } }") == {"retryDeadLetters": []}
    assert await rig.query("{ outbox { id } }") == {"outbox": []}
    assert await send_next(rig) == 0


async def test_an_outage_is_waited_out_for_a_day(rig, receiver):
    await save(rig, destination="webhook", events=["OPENED"])
    receiver.faults.extend([answer(503)] * 13)
    await news(rig)
    for _ in range(12):
        await send_next(rig)
    assert (await outcomes(rig))[0][0] == "PENDING"
    await rig.sql("UPDATE write_back SET failing_since = now() - interval '1 day'")
    await send_next(rig)
    assert await outcomes(rig) == [("DEAD_LETTER", "webhook answered HTTP 503")]


async def test_a_receiver_that_is_gone_pauses_its_rule(rig, slack):
    await save(rig, events=["OPENED"])
    slack.faults.append(answer(410, "channel_is_archived"))
    for _ in range(2):
        await news(rig)
        await send_all(rig)
    assert (await rules(rig))[0]["paused"]
    assert await outcomes(rig) == [
        ("REFUSED", "slack answered HTTP 410 (channel_is_archived), so its rule was paused")
    ]


async def test_a_test_is_tried_once_and_waits_behind_no_failure(rig, slack):
    id = await save(rig, events=["OPENED"])
    slack.faults.extend([answer(429, headers={"Retry-After": "900"}), answer(503)])
    await news(rig)
    await send_next(rig)
    for _ in range(2):
        await rig.query(TEST, id=id)
        assert await send_due(rig) == 1
    assert [status for status, _ in await outcomes(rig)] == ["PENDING", "DEAD_LETTER", "SENT"]
    assert slack.shown == [["Rigging: this is a test from Laneway's Settings."]]


async def test_a_worker_that_has_lost_its_claim_sends_nothing(rig, slack):
    await rig.query(TEST, id=await save(rig, events=["OPENED"]))
    [stale] = await claim(rig)
    assert await claim(rig) == []
    await rig.sql("UPDATE write_back SET lease_until = now() - interval '1 second'")
    [fresh] = await claim(rig)
    for each in (stale, fresh):
        await notifier_of(rig).send(each)
    assert len(slack.requests) == 1
    assert await outcomes(rig) == [("SENT", None)]


async def test_a_server_that_stops_lets_its_request_end(rig, slack):
    await rig.query(TEST, id=await save(rig, events=["OPENED"]))
    [notification] = await claim(rig)

    async def answer_after_the_stop(request):
        sending.cancel()
        return await answer(200, "ok")(request)

    slack.faults.append(answer_after_the_stop)
    await asyncio.wait([sending := asyncio.create_task(notifier_of(rig).send(notification))])
    assert sending.cancelled()
    assert await outcomes(rig) == [("SENT", None)]


async def test_a_rule_that_does_not_get_through_shows_in_the_metrics(rig, slack):
    async def failing():
        async with rig.session.get(f"{rig.url}/metrics") as response:
            return re.findall(r'notification_failing{.*rule="Rigging"} (\d)', await response.text())

    await save(rig, events=["OPENED"])
    slack.faults.append(answer(503))
    await news(rig)
    for expected in "010":
        assert await failing() == [expected]
        await send_next(rig)
