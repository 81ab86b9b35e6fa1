"""From a delivery to the start of an agent's command."""

from statistics import median

from tests.bench.agent_start import agent_start
from tests.bench.figures import Figure, ms

NAMES = {
    False: "Webhook to the start of an agent's command",
    True: "The same, in a fresh checkout",
}


async def measure(lab):
    figures = []
    for checkout, name in NAMES.items():
        async with lab.database() as url:
            seconds = await agent_start(url, checkout=checkout)
        figures.append(
            Figure(
                name,
                f"median {ms(median(seconds))}, at most {ms(max(seconds))}",
                target="median under 1,000 ms",
                met=median(seconds) < 1,
            )
        )
    return figures
