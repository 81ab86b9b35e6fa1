"""Clients that ask too much, send too much or never read, and a database that freezes."""

import asyncio
import time
from contextlib import AsyncExitStack, suppress

import aiohttp
import orjson
from yarl import URL

from fixtures.jira import JiraSimulator
from fixtures.linear import LinearSimulator
from tests.bench.capped import capped_server
from tests.bench.figures import Figure
from tests.ingest.pipeline.test_large_bodies import log_of
from tests.subscriber import connected
from tests.support import frozen

MOST_MEGABYTES = 400
MOST_SECONDS = 1
TARGET = f"probes within {MOST_SECONDS} s; under {MOST_MEGABYTES} MB"
PARAGRAPH = (
    "Body {n}: the **sync** of `RIG-{n}` fails, see [the log](https://a.test/{n}).\n\n- one\n\n"
)


async def measure(lab):
    cases = (
        rendering,
        jira_logs,
        unsigned_deliveries,
        amplifying_bodies,
        large_answers,
        searches,
        frozen_database,
    )
    return [await case(lab) for case in cases]


def figure(work, server, probed, outcome):
    megabytes = server.megabytes
    met = probed.all_answered and probed.slowest < MOST_SECONDS and megabytes < MOST_MEGABYTES
    return Figure(work, f"{outcome}; {probed}; {megabytes:.0f} MB", "", TARGET, met)


def prose(n, size):
    return (PARAGRAPH.format(n=n) * (size // 50))[:size]


async def rendering(lab):
    bodies = [prose(n, 4000) for n in range(249)]
    async with capped_server(lab, LinearSimulator(), bodies) as server:
        async with server.probing() as probed:
            began = time.perf_counter()
            query = "{{ issues(first: 250) {{ nodes {{ html{}: bodyHtml }} }} }}"
            answers = await asyncio.gather(*(server.post(query.format(n)) for n in range(20)))
            seconds = time.perf_counter() - began
        whole = sum(answer.count(b"<li>") > 249 * 30 for _, answer in answers)
        outcome = f"{whole} answered, in {seconds:.1f} s"
        return figure("20 clients ask for 250 bodies of 4 kB as HTML", server, probed, outcome)


async def jira_logs(lab):
    async with capped_server(lab, jira := JiraSimulator(data_center=True), [""] * 100) as server:
        for each in jira.truth():
            jira.edit_issue(each.id, body=log_of(250)[:32_000])
        edits, jira.outbox = jira.outbox, []
        async with server.probing() as probed:
            began = time.perf_counter()
            assert {await jira.send(each) for each in edits} == {200}
            await server.until("SELECT count(*) = 100 FROM item WHERE octet_length(body) > 30000")
            outcome = f"all shown in {time.perf_counter() - began:.1f} s"
        return figure("100 Jira issues with a 32 kB log are edited", server, probed, outcome)


async def unsigned_deliveries(lab):
    chunk, chunks = b" " * 250_000, 96

    async def send(server):
        reader, writer = await asyncio.open_connection("127.0.0.1", URL(server.url).port)
        head = f"POST {server.webhook_path} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
        writer.write(f"{head}Content-Length: {len(chunk) * chunks}\r\n\r\n".encode())
        answer = asyncio.create_task(reader.readline())
        with suppress(ConnectionError):
            for _ in range(chunks):
                writer.write(chunk)
                await writer.drain()
                await asyncio.sleep(0)
        try:
            return int((await answer).split()[1])
        finally:
            writer.close()

    async with capped_server(lab, LinearSimulator()) as server:
        async with server.probing() as probed:
            statuses = []
            for _ in range(10):
                statuses += await asyncio.gather(*(send(server) for _ in range(100)))
        assert set(statuses) <= {401, 503}, statuses
        outcome = f"{statuses.count(503)} turned away unread"
        return figure(
            "100 unsigned deliveries of 24 MB at once, ten times", server, probed, outcome
        )


async def amplifying_bodies(lab):
    bodies = [
        f"[a]: https://a.test/{'x' * 32_000}\n\n" + "[a] " * 8200,
        ("|a" * 250 + "\n" + "|-" * 250 + "\n" + "x\n" * 260 + "\n") * 6,
        prose(1, 1_300_000),
    ]
    async with capped_server(lab, LinearSimulator(), bodies) as server:
        outcomes = []
        async with server.probing() as probed:
            for number in (1, 2, 3):
                began = time.perf_counter()
                _, answer = await server.post(f'{{ issue(ref: "RIG-{number}") {{ bodyHtml }} }}')
                html = orjson.loads(answer)["data"]["issue"]["bodyHtml"]
                outcomes.append(
                    f"{len(html) / 1000:,.0f} kB in {time.perf_counter() - began:.2f} s"
                )
        work = "HTML of a link that is used 8,200 times; of six wide tables; of a 1.3 MB body"
        return figure(work, server, probed, ", ".join(outcomes))


async def large_answers(lab):
    def query(aliases):
        fields = " ".join(f"a{n}: body" for n in range(aliases))
        return f"{{ issues(first: 250) {{ nodes {{ {fields} }} }} }}"

    bodies = [prose(n, 20_000) for n in range(249)]
    async with capped_server(lab, LinearSimulator(), bodies) as server, AsyncExitStack() as sockets:
        async with server.probing() as probed:
            _, refusal = await server.post(query(100))
            for _ in range(20):
                client = await sockets.enter_async_context(connected(server.url, max_msg_size=0))
                sockets.callback((transport := client.socket._conn.transport).abort)
                transport.pause_reading()
                for _ in range(100):
                    await client.subscribe(query(3))
            await asyncio.sleep(8)
            status, answer = await server.post(query(3))
        assert (status, len(answer) > 15_000_000) == (200, True)
        work = "100 aliases of `body`; 20 sockets that ask 100 times for 15 MB and never read"
        outcome = "refused" if b"REFUSED" in refusal else f"{len(refusal) / 1e6:.0f} MB sent"
        return figure(work, server, probed, outcome)


async def searches(lab):
    follow = "subscription($text: String) { counts(filter: {search: $text}) { todo } }"
    async with (
        capped_server(lab, linear := LinearSimulator()) as server,
        AsyncExitStack() as sockets,
    ):
        followed = {}
        for first in range(0, 2000, 100):
            client = await sockets.enter_async_context(connected(server.url))
            for n in range(first, first + 100):
                await client.subscribe(follow, text=f"w{n}x")
            answers = [await client.message() for _ in range(100)]
            followed[client] = sum(each["type"] == "next" for each in answers)
        async with server.probing() as probed:
            began = time.perf_counter()
            linear.create_issue("RIG", body=" ".join(f"w{n}x" for n in range(2000)))
            assert await linear.deliver() == [200]
            for client, count in followed.items():
                assert [await client.next() for _ in range(count)] == [{"todo": 1}] * count
            seconds = time.perf_counter() - began
        outcome = f"{sum(followed.values())} taken, all told of an edit in {seconds:.1f} s"
        return figure("2,000 subscriptions with different searches", server, probed, outcome)


async def frozen_database(lab):
    async def status_of(method, path, **options):
        timeout = aiohttp.ClientTimeout(total=30)
        with suppress(TimeoutError):
            async with server.session.request(
                method, server.url + path, timeout=timeout, **options
            ) as response:
                return response.status

    async with capped_server(lab, LinearSimulator()) as server:
        delivery = server.delivery()
        async with frozen(lab.cluster_url):
            began = time.perf_counter()
            statuses = await asyncio.gather(
                status_of(
                    "POST", server.webhook_path, data=delivery.body, headers=delivery.headers
                ),
                status_of("POST", "/graphql", json={"query": "{ board { revision } }"}),
                status_of("GET", "/readyz"),
            )
            seconds, began = time.perf_counter() - began, time.perf_counter()
        await server.until("SELECT count(*) = 1 FROM card")
        recovery = time.perf_counter() - began
    told = "503" if set(statuses) == {503} else str(statuses)
    return Figure(
        "PostgreSQL is frozen: a delivery, a query and `/readyz`",
        f"{told} after {seconds:.1f} s; the refused edit shown {recovery:.0f} s after it goes on",
        target="503 within 10 s",
        met=told == "503" and seconds < 10,
    )
