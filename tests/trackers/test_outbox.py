"""What the outbox does alike at every provider."""

from datetime import timedelta

import pytest
from aiohttp import web

from fixtures.gitlab import GitLabSimulator
from ingest.outbox.markers import marked
from model.outbox.entry import OutgoingComment, WriteBack
from model.outbox.retries import LONGEST_OUTAGE, MOST_OWN_FAILURES, retry_in
from tests.support import eventually
from tests.trackers.tracker_rig import TrackerRig

STARTED = "🤖 Ryo: started work"
DEAD = "{ outbox(statuses: [DEAD_LETTER]) { id text error retryRefusal } }"


@pytest.fixture
async def agents(rig_for, linear):
    return await TrackerRig.open(rig_for, linear, ingest={"backoff": timedelta(milliseconds=0.1)})


def fail(tracker, name, message="Something odd"):
    async def answer(call):
        return web.json_response({"errors": [{"message": message}]}) if call.name == name else None

    tracker.before = answer


async def test_an_unclassified_error_frees_its_job_and_can_be_retried(agents, linear):
    id = await agents.ticket()
    await agents.run(summary="Sealed.")
    fail(linear, "CreateComment")

    job = await agents.settled()

    assert (job["status"], agents.place_of(id)) == ("DONE", {"in review"})
    assert [each["status"] for each in job["writeBacks"]] == ["DEAD_LETTER", "SENT"] * 2
    summary, started = (await agents.rig.query(DEAD))["outbox"]
    assert summary["error"] == "Linear said: Something odd"

    linear.before = None
    await agents.control("retryWrite", summary["id"], "id")
    # The word that work has started would now come after the summary.
    assert await agents.rig.query("mutation { retryDeadLetters { text } }") == {
        "retryDeadLetters": []
    }
    await agents.control("discardWrite", started["id"], "id")
    assert [status for status, _ in await agents.sent()] == ["DROPPED", "SENT", "SENT", "SENT"]
    assert (linear.comments_on(id), await agents.pending()) == (["🤖 Ryo: Sealed."], [])
    again = await agents.control("retryWrite", summary["id"], "id")
    assert "this write is sent" in again["errors"][0]["message"]


async def test_only_the_latest_of_two_dead_moves_can_be_retried(agents, linear):
    id = await agents.ticket()
    await agents.run(summary="Sealed.")
    fail(linear, "UpdateIssue")
    await agents.settled()
    review, start = (await agents.rig.query(DEAD))["outbox"]

    linear.before = None
    await agents.control("retryWrite", review["id"], "id")
    await agents.settled()

    assert (linear.status_of(id), await agents.pending()) == ("In Review", [])
    refusal = await agents.control("retryWrite", start["id"], "id")
    assert "overtaken" in refusal["errors"][0]["message"]


async def test_all_dead_letters_are_retried_in_their_order(agents, linear):
    id = await agents.ticket()
    await agents.run(summary="Sealed.")
    await agents.rig.sql("UPDATE write_back SET status = 'DEAD_LETTER'")
    await agents.rig.query("mutation { retryDeadLetters { id } }")
    assert await agents.sent() == [("SENT", None)] * 4
    assert linear.comments_on(id) == [STARTED, "🤖 Ryo: Sealed."]


async def test_an_outage_makes_no_dead_letter(agents, linear):
    await agents.ticket()
    await agents.run()

    async def down(_):
        return web.Response(status=503)

    async def has_failed_often():
        return await agents.rig.sql("SELECT FROM write_back WHERE failures > $1", MOST_OWN_FAILURES)

    linear.before = down
    async with agents.running():
        await eventually(has_failed_often)
        linear.before = None
        assert await agents.sent() == [("SENT", None)] * 4


async def test_try_now_ends_the_backoff_of_a_write(rig_for, linear):
    agents = await TrackerRig.open(
        rig_for, linear, write=True, ingest={"backoff": timedelta(hours=1)}
    )
    id = await agents.ticket(assignee=None)
    await agents.rig.query('mutation { labelIssue(ref: "RIG-1", add: ["Bug"]) { key } }')
    fail(linear, "UpdateIssue")
    async with agents.running():
        await eventually(lambda: agents.rig.sql("SELECT FROM write_back WHERE failures = 1"))
    linear.before = None

    await agents.rig.query("mutation { sweep { id } }")

    assert await agents.sent() == [("SENT", None)]
    assert "bug" in agents.place_of(id)


def test_an_outage_is_given_up_after_a_day():
    write = WriteBack(
        id=None, kind=None, text="", handle=None, actor="", failing_for=LONGEST_OUTAGE
    )
    assert retry_in(write, timedelta(seconds=1), is_own=False) is None


async def test_a_comment_that_arrives_after_its_request_has_failed_is_not_sent_again(rig_for):
    gitlab = GitLabSimulator()
    agents = await TrackerRig.open(rig_for, gitlab, ingest={"backoff": timedelta(seconds=1)})
    id = await agents.ticket()
    await agents.begin()

    async def gateway(_):
        """It gives up on the write, which its server carries out later."""
        if await agents.rig.sql("SELECT FROM write_back WHERE claims = 1 AND in_flight_at < now()"):
            gitlab.before = None
            return web.Response(status=504)
        return None

    async def has_looked_in_vain():
        return await agents.rig.sql(
            "SELECT FROM write_back WHERE claims > 1 AND lease_until IS NULL AND due_at > now()"
        )

    gitlab.before = gateway
    async with agents.running():
        await eventually(has_looked_in_vain)
    [[entry]] = await agents.rig.sql("SELECT id FROM write_back WHERE kind = 'COMMENT'")
    with gitlab.acting_as("laneway"):
        gitlab.post_comment(id, marked(OutgoingComment(entry, STARTED)))
    await agents.rig.sql("UPDATE write_back SET due_at = now()")
    await agents.settled()
    assert gitlab.comments_on(id) == [STARTED]


async def test_only_agents_write_unless_the_connection_may(agents, linear):
    await agents.ticket()
    refused = await agents.rig.post('mutation { commentOnIssue(ref: "RIG-1", body: "Hi") { key } }')
    assert refused["errors"][0]["message"] == (
        "this Linear connection may not write; set LANEWAY_LINEAR_WRITE=true"
    )

    # This entry was accepted before the setting was turned off.
    await agents.rig.sql(
        "INSERT INTO write_back (tenant_id, item_id, actor, kind, body)"
        " SELECT tenant_id, id, 'dana', 'COMMENT', 'Hi' FROM item"
    )
    assert await agents.sent() == [("REFUSED", refused["errors"][0]["message"])]
    assert not any(call.name == "CreateComment" for call in linear.calls)


async def test_what_cannot_be_written_is_refused_at_once(rig_for, linear):
    agents = await TrackerRig.open(rig_for, linear, write=True)
    await agents.ticket()
    for field, message in {
        'commentOnIssue(body: " \\n"': "is empty",
        "moveIssue(state: ARCHIVED": "no status stands for ARCHIVED",
        'labelIssue(add: ["Bug"], remove: ["bug "]': "both to be added and to be removed",
        'assignIssue(person: "github:lee"': "no account at this issue's provider",
        'assignIssue(person: "lee"': "write it as an email",
    }.items():
        response = await agents.rig.post(f'mutation {{ {field}, ref: "RIG-1") {{ key }} }}')
        assert message in response["errors"][0]["message"]
    assert await agents.sent() == []
