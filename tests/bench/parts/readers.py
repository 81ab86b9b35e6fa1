"""Many clients read the board without a pause while items change, beside PostGraphile."""

import asyncio
import time
from functools import partial

import orjson

from tests.bench.board_page import LANE_SIZE, ask_for_board, queries, warm_up
from tests.bench.clients import unlimited_session
from tests.bench.figures import Figure, interleaved, medians, per_second
from tests.bench.peers import postgraphile
from tests.bench.race import our_board, require_equal, their_board

CLIENTS, CHANGES_A_SECOND = 50, 20
ROUNDS, SECONDS, WARM_UP = 3, 5, 1
_HEADERS = {"Content-Type": "application/json", "Accept-Encoding": "identity"}


async def measure(lab):
    issues, edits, delivered = lab.dataset.standalone_issues(), [], []
    async with (
        postgraphile.serving(lab) as peer,
        lab.serving(lab.items) as (provider, server),
    ):
        await warm_up(server)

        def edits_of(turns):
            """Both get the same edits, in the same order."""
            for turn in turns:
                if turn == len(edits):
                    edits.append(provider.edit(issues[turn % len(issues)].index))
                yield edits[turn]

        async def deliver(edit):
            assert await provider.send(edit.delivery, server.webhook_url) == 200
            delivered.append(edit)

        async def ours():
            rate = await _reads_a_second(server.url, board, deliver, our_edits)
            # An edit that is still queued is work that the rate has not paid for.
            began = time.perf_counter()
            await server.caught_up_with(delivered)
            return rate * SECONDS / (SECONDS + time.perf_counter() - began)

        turns = range((ROUNDS + WARM_UP) * SECONDS * CHANGES_A_SECOND)
        our_edits, their_edits = edits_of(turns), edits_of(turns)
        board = {"query": queries().board, "variables": {"filter": {}, "first": LANE_SIZE}}
        their_query = {"query": postgraphile.board_query()}
        theirs = partial(_reads_a_second, peer.url, their_query, peer.apply, their_edits)
        rates = medians(await interleaved({"ours": ours, "theirs": theirs}, ROUNDS, 1, WARM_UP))
        require_equal(our_board(ask_for_board(server.client).data), their_board(peer.board().data))
    ratio = rates["ours"] / rates["theirs"]
    return [
        Figure(
            f"{CLIENTS} clients reading while {CHANGES_A_SECOND} items a second change",
            f"{per_second(rates['ours'])}: {ratio:.1f}x the rate",
            f"PostGraphile, stored counts: {per_second(rates['theirs'])}",
            "5x the rate",
            ratio >= 5,
        )
    ]


async def _reads_a_second(url, payload, change, edits):
    body, reads, began = orjson.dumps(payload), 0, time.perf_counter()

    async def write():
        for turn in range(SECONDS * CHANGES_A_SECOND):
            await asyncio.sleep(began + turn / CHANGES_A_SECOND - time.perf_counter())
            await change(next(edits))

    async def read(session):
        nonlocal reads
        while not writing.done():
            async with session.post(f"{url}/graphql", data=body, headers=_HEADERS) as response:
                reply = await response.read()
            # Parsing every reply would make the clients the slowest part.
            assert reply.startswith(b'{"data":{'), reply
            assert b'"errors":[' not in reply[-2000:], reply
            reads += 1

    async with unlimited_session() as session, asyncio.TaskGroup() as tasks:
        writing = tasks.create_task(write())
        for _ in range(CLIENTS):
            tasks.create_task(read(session))
    return reads / (time.perf_counter() - began)
