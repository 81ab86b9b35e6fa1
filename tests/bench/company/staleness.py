"""How long a change on GitHub takes to show when no delivery tells of it."""

import asyncio
import random
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from itertools import cycle

from ingest.sweeps.scheduler import INTERVAL_WITHOUT_WEBHOOKS
from tests.bench.company import data, mirror
from tests.bench.company.github import MeteredGitHub
from tests.bench.company.watch import Watch
from tests.bench.postgres import connected, value

INTERVALS = 2
# On average. The moments are random.
SECONDS_BETWEEN_CHANGES = 2
PATIENCE = 1200
_PATTERN = f"{data.OWNER}/*"


@dataclass(frozen=True)
class Staleness:
    """`share` is of the budget, over whole intervals, with the reads of what changed."""

    worst: float
    edits: int
    flips: int
    interval: float
    share: float
    refused: int


@asynccontextmanager
async def prepared(lab, repositories):
    """A company and its mirror's URL. Filling is hard work, so it is done before any timing."""
    async with MeteredGitHub() as github:
        company = data.repositories(github, repositories)
        async with mirror.filled(lab, company, [_PATTERN]) as url:
            yield company, url


async def measure(company, url, size):
    github, dice = company.simulator, random.Random(0)
    github.limit(size)
    github.slow_down(size)
    github.sweeps.clear()
    environment = github.environment()
    del environment["GITHUB_WEBHOOK_SECRET"]
    if not size.is_full:
        interval = max(1, round(size.seconds(INTERVAL_WITHOUT_WEBHOOKS.total_seconds())))
        environment["LANEWAY_SWEEP_INTERVAL"] = f"{interval}s"
    # The first interval then begins at the launch, and not some time after it.
    await value(url, "UPDATE scope SET sweep_due_at = now()")
    async with (
        connected(url) as database,
        mirror.server(url, _PATTERN, environment) as server,
        asyncio.timeout(PATIENCE * (INTERVALS + 1)),
        asyncio.TaskGroup() as tasks,
    ):
        watch = Watch(company, database, dice)
        watching = tasks.create_task(watch.run(0.25, PATIENCE))
        changes = cycle(
            (
                watch.edit_an_issue,
                lambda: _flip(company, watch, "success", "failure"),
                watch.edit_an_issue,
                lambda: _flip(company, watch, "failure", "success"),
            )
        )
        gap = max(0.1, size.seconds(SECONDS_BETWEEN_CHANGES))
        while len(github.sweeps) <= INTERVALS:
            assert server.process.returncode is None, server.log
            next(changes)()
            github.outbox.clear()
            await asyncio.sleep(dice.expovariate(1 / gap))
        await watch.all_shown()
        watching.cancel()
    first, last = github.sweeps[0], github.sweeps[INTERVALS]
    budget = github.points_per_window * (last.at - first.at) / github.window_seconds
    return Staleness(
        worst=watch.worst,
        edits=len(watch.seconds["title"]),
        flips=len(watch.seconds["checks"]),
        interval=(last.at - first.at) / INTERVALS,
        share=(last.points - first.points) / budget,
        refused=github.refused_for_budget,
    )


def _flip(company, watch, old, new):
    """It moves no update time. Flips go both ways, so the share that is failing stays the same."""
    pull = company.simulator.pull
    if id := watch.pick([id for id in company.pulls if pull(id).checks[-1].outcome == old]):
        pull(id).checks[-1] = replace(pull(id).checks[-1], outcome=new)
        watch.expect(id, "checks", new.upper())
