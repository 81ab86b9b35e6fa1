"""From a delivery to the start of an agent's command."""

from functools import partial
from statistics import median

from tests.bench.agent_start import agent_start
from tests.bench.figures import Figure, ms
from tests.bench.follow_up_start import follow_up_start

TIMINGS = {
    "Webhook to the start of an agent's command": agent_start,
    "The same, in a fresh checkout": partial(agent_start, checkout=True),
    "A failed check to its follow-up's start, less the quiet time": follow_up_start,
}


async def measure(lab):
    figures = []
    for name, timing in TIMINGS.items():
        async with lab.database() as url:
            seconds = await timing(url)
        figures.append(
            Figure(
                name,
                f"median {ms(median(seconds))}, at most {ms(max(seconds))}",
                target="median under 1,000 ms",
                met=median(seconds) < 1,
            )
        )
    return figures
