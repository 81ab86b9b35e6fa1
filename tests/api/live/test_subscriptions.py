import asyncio
from datetime import timedelta

import pytest

from api.routes import websocket
from model.store.board import log
from model.store.sync import retention
from tests.model.services.teams.steps import import_teams
from tests.subscriber import connected
from tests.support import eventually

LANES = """subscription($since: String, $filter: ItemFilter) {
  lanes(since: $since, filter: $filter) {
    revision reset counts { todo inProgress } changes { from to issue { key body } }
  }
}"""


async def revision(rig):
    return (await rig.query("{ board { revision } }"))["board"]["revision"]


async def subscribers(rig):
    async with rig.session.get(f"{rig.url}/metrics") as response:
        return int(float((await response.text()).split("\nlaneway_subscribers ")[1].split()[0]))


def moves(update):
    return [(each["from"], each["to"]) for each in update["changes"]]


@pytest.fixture
async def client(rig):
    async with connected(rig.url) as client:
        yield client


@pytest.fixture
async def issue(rig, linear):
    id = linear.create_issue("RIG", labels=["bug"])
    await rig.sync()
    return id


async def test_a_webhook_moves_the_card_and_the_counts(rig, linear, issue, client):
    await client.subscribe(LANES, since=await revision(rig))
    linear.edit_issue(issue, progress="started")
    await rig.deliver()
    update = await client.next()
    assert moves(update) == [("TODO", "IN_PROGRESS")]
    assert update["counts"] == {"todo": 0, "inProgress": 1}
    assert update["revision"] == await revision(rig)


async def test_counts_come_at_once_and_then_only_when_they_differ(rig, linear, issue, client):
    await client.subscribe("subscription { counts { todo done } }")
    assert await client.next() == {"todo": 1, "done": 0}
    for fields in ({"title": "Counts nothing"}, {"progress": "done"}):
        linear.edit_issue(issue, **fields)
        await rig.deliver()
    assert await client.next() == {"todo": 0, "done": 1}


async def test_a_long_description_is_heard_of(rig, linear, issue, client):
    await client.subscribe(LANES, since=await revision(rig))
    linear.edit_issue(issue, body="word " * 12_000)
    await rig.deliver()
    [change] = (await client.next())["changes"]
    assert len(change["issue"]["body"]) >= 59_999


async def test_a_client_resumes_from_its_revision(rig, linear, issue, client):
    since = await revision(rig)
    for progress in ("started", "done"):
        linear.edit_issue(issue, progress=progress)
        await rig.deliver()
    await client.subscribe(LANES, since=since)
    assert moves(await client.next()) == [("TODO", "DONE")]


async def test_a_card_leaves_and_enters_a_filtered_view(rig, linear, issue, client):
    await client.subscribe(LANES, since=await revision(rig), filter={"labels": ["bug"]})
    linear.create_issue("RIG", title="Never in the view")
    await rig.deliver()
    for labels, expected in (([], ("TODO", None)), (["Bug"], (None, "TODO"))):
        linear.edit_issue(issue, labels=labels)
        await rig.deliver()
        assert moves(await client.next()) == [expected]


async def test_nothing_is_missed_when_every_connection_is_dropped(rig, linear, issue, client):
    # Otherwise the start would give the card its team, in a change of its own.
    await import_teams(rig)
    await client.subscribe(LANES, since=await revision(rig))
    await eventually(lambda: subscribers(rig))
    linear.edit_issue(issue, progress="started")
    await linear.deliver()
    dropped = await rig.sql(
        "SELECT application_name, pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
        " WHERE datname = current_database() AND application_name LIKE 'laneway%'"
    )
    assert "laneway-listener" in [row[0] for row in dropped]
    rig.start()
    assert moves(await client.next()) == [("TODO", "IN_PROGRESS")]


async def test_a_revision_that_the_log_has_lost_gets_reset(rig, issue, client, monkeypatch):
    monkeypatch.setattr(retention, "LOG_KEPT_FOR", timedelta())
    await retention.prune(rig.store)
    assert not await rig.sql("SELECT FROM change")
    for since in ("0", "999999"):
        await client.subscribe(LANES, since=since)
        update = await client.next()
        assert (update["reset"], update["changes"]) == (True, [])
    await client.subscribe(LANES, since="yesterday")
    assert "not a revision" in (await client.message())["payload"][0]["message"]


async def test_a_slow_subscriber_gets_reset_and_holds_up_nobody(rig, linear, client, monkeypatch):
    monkeypatch.setattr(log, "MOST_CARDS", 3)
    since = await revision(rig)
    async with connected(rig.url, max_msg_size=0) as slow:
        await slow.subscribe(LANES, since=since)
        await client.subscribe("subscription { counts { todo } }")
        await client.next()
        # It reads nothing, and these fill every buffer on the way to it.
        for count in range(1, 17):
            linear.create_issue("RIG", body="." * 2_000_000)
            await rig.deliver()
            assert await client.next() == {"todo": count}
        heard = 0
        while not (update := await slow.next())["reset"]:
            heard += len(update["changes"])
        assert heard < 13


async def test_a_subscriber_that_goes_frees_what_it_held(rig, client):
    id = await client.subscribe(LANES)
    async with connected(rig.url) as other:
        await other.subscribe(LANES)
        await eventually(lambda: has_subscribers(rig, 2))
        other.socket._response.connection.transport.abort()
    await eventually(lambda: has_subscribers(rig, 1))
    await client.socket.send_json({"type": "complete", "id": id})
    await eventually(lambda: has_subscribers(rig, 0))


async def has_subscribers(rig, count):
    return await subscribers(rig) == count


async def test_one_change_is_worked_out_once_for_all_who_share_a_view(rig, linear, issue, client):
    since = await revision(rig)
    for _ in range(50):
        await client.subscribe(LANES, since=since)
    await eventually(lambda: has_subscribers(rig, 50))
    linear.edit_issue(issue, progress="started")
    before = rig.database.statements
    await rig.deliver()
    for _ in range(50):
        assert moves(await client.next()) == [("TODO", "IN_PROGRESS")]
    assert rig.database.statements - before < 100


async def test_subscriptions_per_connection_are_limited(client):
    for _ in range(websocket.MOST_OPERATIONS + 1):
        id = await client.subscribe(LANES)
    refusal = await client.message()
    assert (refusal["id"], refusal["type"]) == (id, "error")
    assert "at most 100" in refusal["payload"][0]["message"]


@pytest.mark.parametrize(
    ("messages", "code"),
    [
        pytest.param(["{"], 4400, id="not JSON"),
        pytest.param(['{"type": "dance"}'], 4400, id="an unknown type"),
        pytest.param(['{"type": "subscribe", "id": "1", "payload": {}}'], 4401, id="no init"),
        pytest.param(['{"type": "connection_init"}'] * 2, 4429, id="two inits"),
    ],
)
async def test_a_breach_of_the_protocol_closes_the_socket(rig, messages, code):
    async with connected(rig.url, init=False) as client:
        await asyncio.gather(*map(client.socket.send_str, messages))
        assert await client.closed() == code


async def test_a_card_that_passed_through_the_view_is_removed(rig, linear):
    id = linear.create_issue("RIG")
    await rig.deliver()
    since = (await rig.query("{ board { revision } }"))["board"]["revision"]
    for labels in (["bug"], []):
        linear.edit_issue(id, labels=labels)
        await rig.deliver()
    follow = 'subscription($since: String) { lanes(filter: {labels: ["bug"]}, since: $since) {'
    async with connected(rig.url) as client:
        await client.subscribe(follow + " changes { from to issue { key } } } }", since=since)
        assert await client.next() == {"changes": [{"from": None, "to": None, "issue": None}]}
