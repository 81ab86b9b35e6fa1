"""A server's first start on a company's GitHub, while deliveries keep coming."""

import asyncio
import random
from dataclasses import dataclass

from ingest.policy import Policy
from tests.bench.company import data, mirror
from tests.bench.company.github import Mark, MeteredGitHub
from tests.bench.company.watch import EDITED, Watch
from tests.bench.postgres import connected

SECONDS_BETWEEN_DELIVERIES = 3
# Bulk work may have to wait for the budget's next hour.
PATIENCE = 2 * 3600

# A card that a delivery has brought says nothing about the cold start.
_HAS_CARDS = "SELECT EXISTS (SELECT FROM card JOIN item ON id = item_id WHERE title NOT LIKE $1)"
_WARM = "SELECT count(watermark) = $1 FROM scope"
_HAS_HISTORY = "SELECT count(*) = $1 FROM scope WHERE finished_since <= now() - $2::interval"


@dataclass(frozen=True)
class ColdStart:
    """Each mark is counted from the server's launch."""

    first_cards: Mark
    warm: Mark
    with_history: Mark
    pages: int
    deliveries: int
    worst_delivery: float
    refused: int


async def measure(lab, repositories, size):
    async with MeteredGitHub() as github, lab.database() as url:
        company = data.repositories(github, repositories)
        data.plan_in_projects(company)
        github.limit(size)
        github.slow_down(size)
        launch = github.mark()
        async with (
            mirror.server(url, f"{data.OWNER}/*", github.environment()) as server,
            connected(url) as progress,
            connected(url) as database,
            asyncio.timeout(PATIENCE),
            asyncio.TaskGroup() as tasks,
        ):

            async def until(condition, *arguments):
                while not await progress.fetchval(condition, *arguments):
                    assert server.process.returncode is None, server.log
                    await asyncio.sleep(0.1)
                now = github.mark()
                return Mark(now.at - launch.at, now.points)

            github.webhook_url = f"{server.url}/webhooks/github"
            watch = Watch(company, database, random.Random(0))
            watching = tasks.create_task(watch.run(0.1, PATIENCE))
            delivering = tasks.create_task(_deliver(github, watch, size))
            first_cards = await until(_HAS_CARDS, f"{EDITED}%")
            # Pages come one after another, so their latency would add many minutes and no points.
            github.slow_down(size, listings=False)
            warm = await until(_WARM, repositories)
            with_history = await until(_HAS_HISTORY, repositories, Policy().history)
            delivering.cancel()
            await watch.all_shown()
            watching.cancel()
        await company.check_mirror(url)
        return ColdStart(
            first_cards=first_cards,
            warm=warm,
            with_history=with_history,
            pages=github.count("listing"),
            deliveries=watch.changes,
            worst_delivery=watch.worst,
            refused=github.refused_for_budget,
        )


async def _deliver(github, watch, size):
    while True:
        watch.edit_an_issue()
        # An edit whose delivery was cut off would wait for a sweep.
        assert set(await asyncio.shield(github.deliver())) <= {200}
        await asyncio.sleep(max(0.3, size.seconds(SECONDS_BETWEEN_DELIVERIES)))
