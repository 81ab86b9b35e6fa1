"""What a sweep costs when nothing has changed."""

import time
from dataclasses import dataclass, field

from tests.bench.contents import REPOS, TEAMS
from tests.bench.figures import Figure, ms
from tests.bench.postgres import value
from tests.support import statements_in

ROUNDS = 3
_LOG = "SELECT count(*) FROM change"


@dataclass(frozen=True, order=True)
class Cost:
    entries: int
    requests: int
    statements: int
    seconds: float = field(compare=False)

    def __str__(self):
        counted = f"{self.entries} log entries, {self.requests} requests to Linear"
        return f"{counted}, {self.statements} statements, {ms(self.seconds)}"


async def measure(lab):
    few, many = await cost(lab, lab.dataset.base), await cost(lab, lab.items)
    return [
        Figure(
            f"A sweep of {len(TEAMS)} teams and {len(REPOS)} repositories, nothing changed",
            str(many),
            f"at {lab.dataset.base:,} items: {few}",
            "no log entry; no more requests or statements",
            many.entries == 0
            and many.requests <= few.requests
            and many.statements <= few.statements,
        )
    ]


async def cost(lab, items):
    """In this process, where a sweep's statements can be told from those of the timers."""
    async with (
        lab.provider() as provider,
        lab.mirror(items) as url,
        lab.prepared_rig(url, provider) as rig,
    ):

        async def sweep():
            assert await rig.sync() == {}

        logged, costs = await value(url, _LOG), []
        for _ in range(ROUNDS):
            provider.forget_traffic()
            began = time.perf_counter()
            statements = await statements_in(sweep())
            costs.append((len(provider.calls), statements, time.perf_counter() - began))
        # A process asks some things only once, so the least of each is taken.
        return Cost(await value(url, _LOG) - logged, *map(min, zip(*costs, strict=True)))
