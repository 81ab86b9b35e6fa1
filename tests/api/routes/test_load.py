"""Readers cost no delivery, and no client makes the server hold more than it should."""

import asyncio
import gc
import json
import threading
import tracemalloc
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from types import SimpleNamespace

import aiohttp
import pytest
from yarl import URL

from api import context, markdown
from api.execution import garbage, rendering
from api.live import log_follower
from api.routes import bodies, websocket_writer
from api.routes.app_state import RECEIVE_BUFFERS, SEND_BUFFERS, SOCKETS
from api.routes.buffers import Buffer, Buffers
from tests.bench.postgres import connected as connected_to_database
from tests.subscriber import connected
from tests.support import eventually

HTML = "{ issues(first: 250) { nodes { bodyHtml } } }"
BODIES = "{ issues(first: 250) { nodes { body } } }"
IN_TRANSACTION = """
SELECT query FROM pg_stat_activity
WHERE datname = current_database() AND application_name = 'laneway' AND xact_start IS NOT NULL
"""


async def with_bodies(rig, *texts):
    for text in texts:
        rig.simulator.create_issue("RIG", body=text)
    await rig.sync()


@pytest.fixture
def held_rendering(monkeypatch):
    """Rendering waits for `go`, and `begun` lists the bodies that it has started on."""

    def held(body, *arguments):
        held.begun.append(body)
        held.go.wait(60)
        return render(body, *arguments)

    render, held.begun, held.go = markdown.render, [], threading.Event()
    monkeypatch.setattr(markdown, "render", held)
    yield held
    held.go.set()


async def test_no_transaction_is_open_during_rendering_and_it_stops_for_a_client_that_left(
    rig, linear, held_rendering
):
    await with_bodies(rig, *(f"{rig.url} {n}" for n in range(5)))
    # Equal queries would share one execution.
    asking = [asyncio.create_task(rig.post(f"{HTML} # {n}")) for n in range(20)]
    everyone = 20 * sum(len(f"{rig.url} {n}") for n in range(5))
    await eventually(lambda: rendering.RENDERER._waiting == everyone)

    async def none_is_open():
        return not await rig.sql(IN_TRANSACTION)

    await eventually(none_is_open)
    linear.create_issue("RIG")
    assert await rig.deliver() == [200]
    for each in asking:
        each.cancel()
    await eventually(lambda: rendering.RENDERER._waiting == 0)
    held_rendering.go.set()
    assert len(held_rendering.begun) == 1


async def test_past_what_may_wait_for_rendering_only_a_single_body_is_taken(
    rig, held_rendering, monkeypatch
):
    await with_bodies(rig, f"{rig.url} one", f"{rig.url} two")
    first = asyncio.create_task(rig.query(HTML))
    await eventually(lambda: held_rendering.begun)
    monkeypatch.setattr(rendering, "MOST_WAITING", rendering.RENDERER._waiting)
    assert (await rig.post(f"{HTML} # another"))["errors"][0]["extensions"] == {
        "code": "UNAVAILABLE"
    }
    panel = asyncio.create_task(rig.issue("RIG-1", "bodyHtml"))
    await eventually(lambda: rendering.RENDERER._waiting > rendering.MOST_WAITING)
    held_rendering.go.set()
    assert "one</p>" in (await panel)["bodyHtml"]
    await first
    assert len(held_rendering.begun) == 2


async def test_the_statement_of_a_client_that_left_is_cancelled(rig):
    async with connected_to_database(rig.database_url) as outside, outside.transaction():
        await outside.execute("LOCK TABLE card")

        async def waiting(count):
            return (
                await outside.fetchval("SELECT count(*) FROM pg_locks WHERE NOT granted") == count
            )

        asking = asyncio.create_task(rig.post(BODIES))
        await eventually(lambda: waiting(1))
        asking.cancel()
        await eventually(lambda: waiting(0), patience=20)


async def test_a_very_long_body_gives_its_first_part(rig):
    await with_bodies(rig, "```\n" + "a line of a log\n" * 82_000)
    shown = await rig.issue("RIG-1", "body bodyHtml")
    assert len(shown["body"]) > 1_300_000
    assert shown["bodyHtml"].count("a line") == markdown.LONGEST // 16
    assert shown["bodyHtml"].endswith("open the item at its provider.</em></p>\n")


def aliases(field, count=100):
    return " ".join(f"a{n}: {field}" for n in range(count))


async def test_an_answer_past_its_limit_in_bytes_is_refused_whatever_makes_it_large(
    rig, monkeypatch
):
    await with_bodies(rig, *["x" * 4000] * 9, "\x01" * 9000)
    monkeypatch.setattr(context, "MOST_BYTES", 50_000)
    long_name = "n" * 6000
    for query in (
        f"{{ issues {{ nodes {{ {aliases('body')} }} }} }}",
        f"{{ issues {{ nodes {{ {aliases('bodyHtml', 2)} }} }} }}",
        f"{{ issues {{ nodes {{ {long_name}: id }} }} }}",
        "{" + aliases('issue(ref: "RIG-1") { body }', 20) + "}",
        '{ issue(ref: "RIG-10") { body } }',
    ):
        response = await rig.post(query)
        [error] = response["errors"]
        assert (response["data"], error["extensions"]) == (None, {"code": "REFUSED"})
        assert "larger than 0.05 MB" in error["message"]
    assert await rig.issue("RIG-1", aliases("body", 10))


@asynccontextmanager
async def unread(rig, request):
    """A connection that sends these bytes and never reads."""
    reader, writer = await asyncio.open_connection("127.0.0.1", URL(rig.url).port)
    writer.transport.pause_reading()
    writer.write(request)
    try:
        yield reader, writer
    finally:
        writer.transport.abort()


def post(path, body, length=None):
    head = f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {length or len(body)}\r\n\r\n{body}".encode()


@pytest.fixture
def small_buffers(monkeypatch):
    monkeypatch.setattr(bodies, "MOST_RECEIVING", 1_000_000)
    monkeypatch.setattr(bodies, "MOST_SENDING", 25_000_000)


async def test_large_deliveries_that_pile_up_give_way_to_a_small_one(small_buffers, rig, linear):
    unfinished = post("/webhooks/linear", " " * 400_000, 24_000_000)
    turned_away = "SELECT detail FROM delivery WHERE result = 'TOO_LARGE'"

    async def all_but_two_are_turned_away():
        return len(await rig.sql(turned_away)) >= 6

    async with AsyncExitStack() as stack:
        senders = [await stack.enter_async_context(unread(rig, unfinished)) for _ in range(8)]
        await eventually(all_but_two_are_turned_away)
        assert rig.application[RECEIVE_BUFFERS].total <= 1_000_000
        linear.create_issue("RIG")
        assert await linear.deliver() == [200]
        for _, writer in senders:
            writer.transport.resume_reading()
        first_line = await next(asyncio.as_completed([reader.readline() for reader, _ in senders]))
        assert b" 503 " in first_line
    await eventually(lambda: rig.application[RECEIVE_BUFFERS].total == 0)


LARGE = f"{{ issues {{ nodes {{ {aliases('body')} }} }} }}"


def query_of(query, **variables):
    return post("/graphql", json.dumps({"query": query, "variables": variables}))


SEARCH = "query($text: String) { issues(filter: {search: $text}) { nodes { id } } }"
LEFT_BEHIND = {
    "a delivery that is turned away": post("/webhooks/linear", " " * 1_500_000, 24_000_000),
    "no JSON": post("/graphql", "x" * 400_000),
    "a wrong variable": query_of(SEARCH, text=["x" * 400_000]),
    "a refused answer": query_of(LARGE),
    "an answer": query_of("{ scopes { repo } issues { nodes { body bodyHtml } } }"),
}


@pytest.mark.parametrize("sent", LEFT_BEHIND.values(), ids=LEFT_BEHIND)
async def test_requests_that_are_over_leave_little_memory_behind(
    small_buffers, rig, monkeypatch, sent
):
    async def ask():
        async with unread(rig, sent) as (reader, writer):
            writer.transport.resume_reading()
            await reader.readuntil(b"{")

    await with_bodies(rig, "x " * 150_000)
    monkeypatch.setattr(garbage, "MOST_BYTES", 1_000_000)
    await ask()
    # Collections by the number of objects would come at any time.
    gc.disable()
    tracemalloc.start()
    try:
        for _ in range(15):
            await ask()
        await eventually(lambda: tracemalloc.get_traced_memory()[0] < 2_500_000, patience=10)
    finally:
        tracemalloc.stop()
        gc.enable()


async def test_a_large_answer_is_put_off_before_one_that_is_being_read_is_cut(
    small_buffers, rig, monkeypatch
):
    await with_bodies(rig, "x" * 100_000)
    monkeypatch.setattr(rig.application[SEND_BUFFERS], "grace_seconds", 600)
    async with unread(rig, query_of(LARGE)) as (reader, writer):
        await eventually(lambda: rig.application[SEND_BUFFERS].total)
        for _ in range(2):
            assert (await rig.post(LARGE))["errors"][0]["extensions"] == {"code": "UNAVAILABLE"}
        assert await rig.query(BODIES)
        writer.transport.resume_reading()
        await reader.readexactly(10_000_000)


async def test_a_client_that_goes_on_reading_keeps_its_place_however_long_it_takes(
    small_buffers, rig, monkeypatch
):
    await with_bodies(rig, "x" * 150_000)
    sending, now = rig.application[SEND_BUFFERS], [0]
    monkeypatch.setattr("api.routes.buffers.time", SimpleNamespace(monotonic=lambda: now[0]))
    async with unread(rig, query_of(LARGE)) as (reader, writer):
        await eventually(lambda: sending.total)
        now[0] = 600
        writer.transport.resume_reading()
        # It is more than the kernel held, so the server has written since.
        await reader.readexactly(6_000_000)
        assert (await rig.post(LARGE))["errors"][0]["extensions"] == {"code": "UNAVAILABLE"}
        await reader.readexactly(9_000_000)


async def test_answers_that_are_never_read_are_held_only_up_to_the_limit(
    small_buffers, rig, monkeypatch
):
    await with_bodies(rig, "x" * 100_000)
    monkeypatch.setattr(rig.application[SEND_BUFFERS], "grace_seconds", 0)
    sending, answers = rig.application[SEND_BUFFERS], []
    resize = sending.resize

    def watched(buffer, size):
        answers.append(buffer)
        resize(buffer, size)

    sending.resize = watched
    async with AsyncExitStack() as stack:
        for _ in range(4):
            await stack.enter_async_context(
                unread(rig, post("/graphql", f'{{"query": "{LARGE}"}}'))
            )
        await eventually(lambda: len(answers) == 4)
        assert [each.evicted for each in answers] == [True, True, False, False]
        assert len((await rig.query(LARGE))["issues"]["nodes"][0]) == 100
    await eventually(lambda: sending.total == 0)


async def test_a_socket_that_does_not_read_is_given_two_answers_and_the_rest_when_it_does(rig):
    await with_bodies(rig, "x" * 100_000)
    sending = rig.application[SEND_BUFFERS]
    async with connected(rig.url, max_msg_size=0) as client:
        transport = client.socket._conn.transport
        transport.pause_reading()
        for _ in range(5):
            await client.subscribe(LARGE)
        await eventually(lambda: sending.total > 10_100_000)
        await rig.query(BODIES)
        assert sending.total < 20_100_000
        transport.resume_reading()
        types = [(await client.message())["type"] for _ in range(10)]
    assert sorted(types) == ["complete"] * 5 + ["next"] * 5


async def test_a_socket_that_lets_events_pile_up_is_cut_off(rig, monkeypatch):
    await with_bodies(rig, "x" * 100_000)
    monkeypatch.setattr(websocket_writer, "MOST_UNREAD", 15_000_000)
    follow = (
        f'subscription {{ lanes(since: "0") {{ changes {{ issue {{ {aliases("body")} }} }} }} }}'
    )
    async with connected(rig.url, max_msg_size=0) as client:
        transport = client.socket._conn.transport
        transport.pause_reading()
        for _ in range(5):
            await client.subscribe(follow)
        await eventually(lambda: not rig.application[SOCKETS])
        transport.resume_reading()
        assert (await client.socket.receive()).type is not aiohttp.WSMsgType.TEXT


@pytest.mark.parametrize("cards", [1, 12])
@pytest.mark.parametrize("body", ["x" * 60_000, "\x01" * 9000], ids=["long", "long in JSON"])
async def test_a_change_that_is_too_large_for_one_event_is_a_reset(
    rig, linear, monkeypatch, cards, body
):
    await with_bodies(rig, body, *[""] * (cards - 1))
    monkeypatch.setattr(context, "MOST_BYTES", 50_000)
    follow = (
        'subscription { lanes(since: "0") { reset counts { todo } changes { issue { body } } } }'
    )
    async with connected(rig.url) as client:
        await client.subscribe(follow)
        assert await client.next() == {"reset": True, "counts": {"todo": cards}, "changes": []}
        linear.create_issue("RIG", body="short")
        await rig.deliver()
        assert (await client.next())["changes"] == [{"issue": {"body": "short"}}]


async def test_a_socket_holds_only_so_many_bytes_of_requests(rig):
    follow = "subscription { counts { todo } }"
    async with connected(rig.url) as client:
        for _ in range(4):
            await client.subscribe(follow, unused="x" * 900_000)
            await client.next()
        await client.subscribe(follow, unused="x" * 900_000)
        assert "4 MB of requests" in (await client.message())["payload"][0]["message"]


async def test_searches_take_turns_and_are_refused_past_the_limit(rig, linear, monkeypatch):
    await rig.sync()
    monkeypatch.setattr(log_follower, "MOST_SEARCHES", 12)
    follow = "subscription($text: String) { counts(filter: {search: $text}) { todo } }"
    read, running, most = log_follower.LogFollower.read, set(), []

    async def counted(*arguments):
        running.add(task := asyncio.current_task())
        most.append(len(running))
        try:
            return await read(*arguments)
        finally:
            running.remove(task)

    monkeypatch.setattr(log_follower.LogFollower, "read", counted)
    async with connected(rig.url) as client:
        ids = [await client.subscribe(follow, text=f"word{n}x") for n in (*range(12), 0)]
        assert [await client.next() for _ in ids] == [{"todo": 0}] * 13
        await client.subscribe(follow, text="one more")
        [refusal] = (await client.message())["payload"]
        assert "12 different searches" in refusal["message"]
        assert refusal["extensions"] == {"code": "REFUSED"}
        linear.create_issue("RIG", title=" ".join(f"word{n}x" for n in range(12)))
        await rig.deliver()
        assert [await client.next() for _ in ids] == [{"todo": 1}] * 13
        await client.socket.send_json({"type": "complete", "id": ids[1]})
        await rig.query(BODIES)
        await client.subscribe(follow, text="word")
        assert await client.next() == {"todo": 1}
    assert max(most) == log_follower.SEARCHES_AT_ONCE


def test_the_buffer_that_has_held_the_most_for_the_longest_goes_first(monkeypatch):
    buffers, evicted, now = Buffers(100), [], [0]
    monkeypatch.setattr("api.routes.buffers.time", SimpleNamespace(monotonic=lambda: now[0]))
    small, stalled, large = (Buffer(partial(evicted.append, name)) for name in ("a", "b", "c"))
    buffers.resize(small, 1)
    now[0] = 1
    buffers.resize(stalled, 40)
    now[0] = 5
    buffers.resize(large, 70)
    assert (evicted, buffers.total) == (["b"], 71)


def test_a_small_buffer_that_has_stalled_goes_before_a_large_one_that_moves(monkeypatch):
    buffers, evicted, now = Buffers(100, grace_seconds=5), [], [0]
    monkeypatch.setattr("api.routes.buffers.time", SimpleNamespace(monotonic=lambda: now[0]))
    stalled, moving, new = (Buffer(partial(evicted.append, name)) for name in ("a", "b", "c"))
    buffers.resize(stalled, 5)
    buffers.resize(moving, 90)
    now[0] = 3
    moving.note_progress()
    now[0] = 7
    buffers.resize(new, 10)
    assert (evicted, buffers.active_bytes) == (["a"], 100)
