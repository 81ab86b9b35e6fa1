"""One connection's feeds: running for ever, or one pass at a time."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import Any
from uuid import UUID

import aiohttp
import structlog

from ingest.agents.loops import run_agents
from ingest.batch import describe
from ingest.feeds.drain import Drain
from ingest.feeds.sweep import Sweeper
from ingest.feeds.verify import Difference, differences
from ingest.feeds.walker import Progress, Walker
from ingest.flow import Flow
from ingest.forever import forever
from ingest.front import Front
from ingest.gate import RateGate, spending
from ingest.plugin import Account, Plugin
from ingest.policy import Policy
from ingest.ports import Mirror
from ingest.source import Tracker
from ingest.transport.batch_size import BatchSize
from ingest.transport.http import Wire
from model.errors import DatabaseDown
from model.scope import Scope
from model.walk import Purpose, Walk, Window

log = structlog.get_logger()


@dataclass
class Outcome:
    """How one pass over one scope went."""

    repo: str
    items: int = 0
    error: str | None = None
    differences: list[Difference] = field(default_factory=list)


class Engine:
    def __init__(
        self,
        plugin: Plugin[Any],
        account: Account,
        policy: Policy,
        mirror: Mirror,
        session: aiohttp.ClientSession,
    ) -> None:
        gate = RateGate(mirror.gates, plugin.title)
        self.wire = Wire(session, gate, policy.backoff.total_seconds() / 4)
        self.plugin = plugin
        self.account = account
        self.mirror = mirror
        self.connection = mirror.connection
        self.source = plugin.connect(account, self.wire)
        sizes = BatchSize(self.source.page_size), BatchSize(self.source.read_size)
        self.flow = Flow(plugin, account, policy, self.source, gate, mirror, *sizes)
        self.front = Front(self.flow)
        self.drain = Drain(self.flow)
        self.sweeper = Sweeper(self.flow, self.drain)
        if isinstance(self.source, Tracker) and policy.agents.agents:
            self.source.take_on(policy.agents.agents)
            self.front.desk = self.source.desk
            self.sweeper.interval = min(self.sweeper.interval, policy.agents.sweep_interval)

    async def run(self, resolved: asyncio.Event) -> None:
        """For ever. Queued keys are read at once; sweeps wait until the cards are `resolved`."""
        async with asyncio.TaskGroup() as loops:
            loops.create_task(forever("drain", partial(self.drain.run, background=False)))
            loops.create_task(forever("background", partial(self.drain.run, background=True)))
            if self.front.desk:
                loops.create_task(run_agents(self.mirror, self.front.desk, self.flow.policy))
            await resolved.wait()
            await forever("sweep", self._sweep_from_boot)

    async def sync(self, progress: Progress | None = None, *, full: bool = False) -> list[Outcome]:
        """Sweep every enabled scope once, and read what that queues. `full` adds the audit."""

        async def sweep(scope: Scope, outcome: Outcome) -> None:
            if full:
                await self.mirror.scopes.request_sweep([scope.id], audit=True)
            counted = _counting(outcome, progress)
            # A running server may hold the scope: wait for it to let go.
            while not (report := await self.sweeper.take_turn(scope.id, progress=counted)):
                if scope.id not in {each.id for each in await self._enabled()}:
                    return
                await asyncio.sleep(0.1)
            outcome.error = report.error

        return await self._each_scope(sweep)

    async def backfill(
        self, since: datetime | None, progress: Progress | None = None
    ) -> list[Outcome]:
        """Take everything updated since then. An interrupted backfill goes on where it stopped."""

        async def fill(scope: Scope, outcome: Outcome) -> None:
            if scope.owner:
                await self.mirror.scopes.insert_missing(await self.source.scopes_under(scope.owner))
            elif found := await self.sweeper.follow(scope):
                walk = await self.mirror.sweeps.unfinished(scope.id, Purpose.BACKFILL)
                if not walk or walk.window.since != since:
                    walk = Walk(Purpose.BACKFILL, Window(since))
                await Walker(self.flow, found, _counting(outcome, progress)).walk(walk)
                await self.drain.until_quiet()

        with spending(bulk=True):
            return await self._each_scope(fill)

    async def verify(self, progress: Progress | None = None) -> list[Outcome]:
        """Compare the mirror with the provider, and change nothing."""

        async def compare(scope: Scope, outcome: Outcome) -> None:
            if scope.owner:
                return
            found = await self.sweeper.find(scope)
            seen: set[Difference] = set()
            if found.repo != scope.repo:
                seen.add(Difference(scope.repo, "different", f"renamed to {found.repo}"))
            if found.archived and not scope.named:
                seen.add(Difference(scope.repo, "extra", "archived"))
            as_found = replace(scope, repo=found.repo, provider_id=found.provider_id)
            async for count, batch in differences(self.flow, as_found):
                seen.update(batch)
                _counting(outcome, progress)(scope.repo, count)
            outcome.differences = sorted(seen)

        with spending(bulk=True):
            return await self._each_scope(compare)

    async def failing(self) -> dict[str, str]:
        """The keys whose reads have failed and will be tried again, with their errors."""
        return await self.mirror.queue.failing()

    async def _sweep_from_boot(self) -> None:
        await self.mirror.scopes.request_sweep([s.id for s in await self._enabled()], audit=False)
        await self.sweeper.run()

    async def _enabled(self) -> list[Scope]:
        return [scope for scope in await self.mirror.scopes.all() if scope.enabled]

    async def _each_scope(self, work: Callable[[Scope, Outcome], Awaitable[None]]) -> list[Outcome]:
        outcomes = []
        async for scope in self._scopes_as_they_appear():
            outcomes.append(outcome := Outcome(scope.repo))
            try:
                await work(scope, outcome)
            except DatabaseDown:
                raise
            except Exception as error:
                log.debug("a pass over a scope failed", scope=scope.repo, exc_info=error)
                outcome.error = describe(error)
        return outcomes

    async def _scopes_as_they_appear(self) -> AsyncIterator[Scope]:
        """`owner/*` adds scopes on the way."""
        seen: set[UUID] = set()
        while fresh := [scope for scope in await self._enabled() if scope.id not in seen]:
            for scope in fresh:
                seen.add(scope.id)
                yield scope


def _counting(outcome: Outcome, progress: Progress | None) -> Progress:
    def count(repo: str, items: int) -> None:
        outcome.items += items
        if progress:
            progress(repo, items)

    return count
