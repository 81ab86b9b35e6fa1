"""From a delivery to an open board, at rest and beside a backfill."""

import asyncio
from statistics import median

from tests.bench.clients import PATIENCE, open_board
from tests.bench.figures import Figure, ms, percentile
from tests.bench.postgres import value
from tests.support import eventually

SAMPLES = 200
PAUSE_SECONDS = 0.02


async def measure(lab):
    older = range(lab.items, lab.items * 3 // 2)
    async with (
        lab.serving(lab.items, [*range(lab.dataset.base), *older]) as (provider, server),
        open_board(server) as board,
    ):

        async def once():
            await asyncio.sleep(PAUSE_SECONDS)
            return await board.deliver(provider, provider.edit())

        at_rest = [await once() for _ in range(SAMPLES)]
        provider.forget_traffic()
        async with lab.command(server.database_url, provider, "backfill", "--since", "all") as fill:
            filling = asyncio.create_task(fill.finish())
            await eventually(lambda: provider.first_listing_at or filling.done(), PATIENCE)
            busy = [await once()]
            while not filling.done():
                busy.append(await once())
            await filling
        assert await value(server.database_url, "SELECT count(*) FROM card") == older.stop
    worst = percentile(busy, 99)
    return [
        Figure(
            "Webhook to subscriber",
            f"median {ms(median(at_rest))}, 99th percentile {ms(percentile(at_rest, 99))}",
            target="median under 15 ms",
            met=median(at_rest) < 0.015,
        ),
        Figure(
            f"The same, during a backfill of {len(older):,}",
            f"median {ms(median(busy))}, 99th percentile {ms(worst)} of {len(busy)}",
            target="99th percentile under 100 ms",
            met=worst < 0.1,
        ),
    ]
