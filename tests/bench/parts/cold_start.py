"""An empty database filled through the whole pipeline, beside dlt and two floors."""

import time
from functools import partial

from tests.bench.contents import rare_word
from tests.bench.figures import Figure, interleaved, per_second
from tests.bench.peers import loaders
from tests.bench.postgres import connected, value

ROUNDS = 2
STRATEGIES = ("delete-insert", "upsert")
_ISSUES_BY_STATE = "SELECT state, count(*) FROM card WHERE kind = 'ISSUE' GROUP BY state"
_FOUND = (
    "SELECT count(*) FROM item_words JOIN card USING (item_id) WHERE words @@ $1::text::tsquery"
)


async def measure(lab):
    return [await _small(lab), *await _beside_peers(lab)]


async def sync(lab, provider, items):
    """The seconds from the first listing until `laneway sync` has exited, and its peak memory."""
    provider.forget_traffic()
    async with lab.database() as url:
        async with lab.command(url, provider, "sync") as program:
            await program.finish()
        seconds = time.perf_counter() - min(
            provider.first_listing_at, provider.forge.first_listing_at
        )
        async with connected(url) as database:
            counts = await database.fetch(_ISSUES_BY_STATE)
            # Nothing has run since the clock stopped, and the search's index finds every item.
            await database.execute("SET enable_seqscan = off")
            assert await database.fetchval(_FOUND, f"{rare_word(0).rstrip('0')}:*") == items
            assert await database.fetchval(_FOUND, rare_word(0)) == items // lab.dataset.base
        assert await value(url, "SELECT count(*) FROM card") == items
    assert dict(counts) == lab.dataset.counts(items)
    return seconds, program.peak_megabytes


async def _small(lab):
    items = lab.dataset.base
    async with lab.provider() as provider:
        seconds, megabytes = zip(
            *[await sync(lab, provider, items) for _ in range(ROUNDS)], strict=True
        )
    rate = items / min(seconds)
    return Figure(
        f"Cold start of {items:,} items",
        f"{per_second(rate)}, at most {max(megabytes):.0f} MB",
        target="2,000/s, under 250 MB",
        met=rate >= 2000 and max(megabytes) < 250,
    )


async def _beside_peers(lab):
    async with lab.provider(range(lab.items)) as provider:
        nodes = {"issue": provider.nodes(), "pull_request": provider.forge.nodes()}
        strategies = iter(STRATEGIES)

        async def ours():
            return (await sync(lab, provider, lab.items))[0]

        contenders = {
            "Laneway": ours,
            "dlt": lambda: loaders.dlt(lab, nodes, next(strategies)),
            "bare upsert": partial(loaders.upsert, lab, nodes),
            "`COPY`": partial(loaders.copy, lab, nodes),
        }
        results = await interleaved(contenders, len(STRATEGIES))
    dlt_alone = lab.items / min(loading for loading, _ in results["dlt"])
    results["dlt"] = map(sum, results["dlt"])
    rates = {name: lab.items / min(seconds) for name, seconds in results.items()}
    rate, dlt = rates.pop("Laneway"), rates.pop("dlt")
    return [
        Figure(
            f"Cold start of {lab.items:,} items",
            f"{per_second(rate)}: {rate / dlt:.1f}x as fast",
            f"dlt's best merge, then a search index: {per_second(dlt)}",
            "2x as fast",
            rate >= 2 * dlt,
        ),
        Figure("The same, against dlt alone", f"{rate / dlt_alone:.1f}x", per_second(dlt_alone)),
        *(
            Figure(f"The same, against {name}", f"{rate / floor:.0%} of it", per_second(floor))
            for name, floor in rates.items()
        ),
    ]
