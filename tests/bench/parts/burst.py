"""A burst of deliveries, beside a handler that only inserts each."""

import time
from statistics import median

from tests.bench.clients import flood
from tests.bench.figures import Figure, interleaved, medians, per_second
from tests.bench.postgres import value

ROUNDS = 2
CONNECTIONS = 64


async def measure(lab):
    size = lab.items // 5
    async with (
        lab.serving(lab.items) as (provider, server),
        lab.bare_server() as (bare, bare_database),
    ):
        edits, until_shown = [], []

        async def ours():
            edits[:] = [provider.edit() for _ in range(size)]
            began = time.perf_counter()
            answered = await absorb(server, edits)
            until_shown.append(time.perf_counter() - began)
            return answered

        async def floor():
            return await flood(f"{bare}/deliveries", [e.delivery for e in edits], CONNECTIONS)

        seconds = medians(await interleaved({"ours": ours, "floor": floor}, ROUNDS))
        assert await value(bare_database, "SELECT count(*) FROM delivery") == ROUNDS * size
    share = seconds["floor"] / seconds["ours"]
    return [
        Figure(
            f"A burst of {size:,} deliveries",
            f"{per_second(size / seconds['ours'])}: {share:.2f}x the rate; none lost,"
            f" all shown in {median(until_shown):.0f} s",
            f"a bare handler: {per_second(size / seconds['floor'])}",
            "1x the rate; none lost",
            share >= 1,
        )
    ]


async def absorb(server, edits):
    """The seconds until all were answered. It returns once every one is in the mirror."""
    seconds = await flood(server.webhook_url, [edit.delivery for edit in edits], CONNECTIONS)
    await server.caught_up_with(edits)
    return seconds
