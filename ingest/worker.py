"""One connection's feeds: running for ever, or one pass at a time."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from uuid import UUID

import aiohttp
import structlog

from ingest.agents.loops import run_agents
from ingest.connector import Connector
from ingest.context import ConnectionContext
from ingest.pipeline.batch import describe
from ingest.plugin import ConnectionSettings, Plugin
from ingest.policy import Policy
from ingest.ports import Mirror
from ingest.reads.queue_worker import QueueWorker
from ingest.source import Tracker
from ingest.supervise import supervise
from ingest.sweeps.bulk import BulkWorker
from ingest.sweeps.existence import ExistenceCheck
from ingest.sweeps.failures import attempt
from ingest.sweeps.identify import Identifier
from ingest.sweeps.scheduler import SweepScheduler
from ingest.sweeps.verify import Difference, differences
from ingest.sweeps.walker import Progress, Walker
from ingest.transport.batch_size import BatchSize
from ingest.transport.http import HttpContext
from ingest.transport.rate_gate import RateGate, spending
from model.sync.budget import Urgency
from model.sync.run import Feed
from model.sync.scope import Scope
from model.sync.walk import Purpose, Walk, Window

log = structlog.get_logger()


@dataclass
class Outcome:
    """How one pass over one scope went."""

    repo: str
    items: int = 0
    error: str | None = None
    differences: list[Difference] = field(default_factory=list)


class ConnectionWorker:
    def __init__(
        self,
        plugin: Plugin[Any],
        settings: ConnectionSettings,
        policy: Policy,
        mirror: Mirror,
        session: aiohttp.ClientSession,
    ) -> None:
        gate = RateGate(mirror.gates, plugin.title, policy.silence)
        self.http_context = HttpContext(
            session, gate, policy.backoff.total_seconds() / 4, settings.in_own_names
        )
        self.plugin = plugin
        self.settings = settings
        self.mirror = mirror
        self.connection = mirror.connection
        self.source = plugin.connect(settings, self.http_context)
        sizes = BatchSize(self.source.page_size), BatchSize(self.source.read_size)
        self.context = ConnectionContext(
            plugin, settings, policy, self.source, gate, mirror, *sizes
        )
        self.front = Connector(self.context)
        self.drain = QueueWorker(self.context)
        longest_interval = timedelta.max
        if isinstance(self.source, Tracker) and policy.agents.agents:
            self.source.take_on(policy.agents.agents)
            self.front.ticket_client = self.source.ticket_client
            longest_interval = policy.agents.sweep_interval
        self.sweeper = SweepScheduler(self.context, longest_interval)
        self.bulk = BulkWorker(self.context, self.sweeper.interval)
        self.existence = ExistenceCheck(self.context)

    async def run(self, resolved: asyncio.Event) -> None:
        """For ever. Queued keys are read at once; the rest waits until the cards are `resolved`."""
        async with asyncio.TaskGroup() as loops:
            for feed in Feed:
                loops.create_task(supervise(f"{feed.lower()} reads", partial(self.drain.run, feed)))
            if self.front.ticket_client:
                loops.create_task(
                    run_agents(self.mirror, self.front.ticket_client, self.context.policy)
                )
            loops.create_task(supervise("try now", self._abandon_hung_requests))
            await resolved.wait()
            loops.create_task(supervise("sweeps", self.sweeper.run))
            loops.create_task(supervise("existence checks", self.existence.run))
            loops.create_task(supervise("bulk work", self.bulk.run))

    async def sync(self, progress: Progress | None = None, *, full: bool = False) -> list[Outcome]:
        """Sweep every enabled scope, do the bulk work that is due, and read what that queues.

        `full` adds the audit.
        """
        outcomes: dict[UUID, Outcome] = {}
        read: Counter[str] = Counter()

        def count(repo: str, items: int) -> None:
            read[repo] += items
            if progress:
                progress(repo, items)

        # `owner/*` adds scopes on the way.
        while fresh := {
            s.id: Outcome(s.repo) for s in await self._enabled() if s.id not in outcomes
        }:
            outcomes |= fresh
            await self.mirror.scopes.request_sweep(fresh, audit=full)
            # A running server may be sweeping: wait for it to let go.
            while (reports := await self.sweeper.sweep(fresh, count)) is None:  # noqa: ASYNC110
                await asyncio.sleep(0.1)
            await self.drain.until_quiet()
            for report in reports:
                id = report.scope_id
                outcomes[id].error = report.error or await self._finish_bulk_work(id, count)
        await self.existence.check()
        await self.drain.until_quiet()
        for scope in await self.mirror.scopes.all():
            if outcome := outcomes.get(scope.id):
                outcome.items = read[scope.repo]
        return list(outcomes.values())

    async def backfill(
        self, since: datetime | None, progress: Progress | None = None
    ) -> list[Outcome]:
        """Take everything updated since then. An interrupted backfill goes on where it stopped."""

        async def fill(scope: Scope, outcome: Outcome, identifier: Identifier) -> None:
            if scope.owner:
                await identifier.expand(scope.owner)
            elif found := await identifier.follow(scope):
                walk = await self.mirror.walks.unfinished(scope.id, Purpose.BACKFILL)
                if not walk or walk.window.since != since:
                    walk = Walk(Purpose.BACKFILL, Window(since))
                await Walker(self.context, found, _counting(outcome, progress)).walk(walk)
                await self.drain.until_quiet()

        return await self._each_scope(fill)

    async def verify(self, progress: Progress | None = None) -> list[Outcome]:
        """Compare the mirror with the provider, and change nothing."""

        async def compare(scope: Scope, outcome: Outcome, identifier: Identifier) -> None:
            if scope.owner:
                return
            found = await identifier.find(scope)
            seen: set[Difference] = set()
            if found.repo != scope.repo:
                seen.add(Difference(scope.repo, "different", f"renamed to {found.repo}"))
            if found.archived and not scope.named:
                seen.add(Difference(scope.repo, "extra", "archived"))
            as_found = replace(scope, repo=found.repo, provider_id=found.provider_id)
            async for count, batch in differences(self.context, as_found):
                seen.update(batch)
                _counting(outcome, progress)(scope.repo, count)
            outcome.differences = sorted(seen)

        return await self._each_scope(compare)

    async def failing(self) -> dict[str, str]:
        """The keys whose reads have failed and will be tried again, with their errors."""
        return await self.mirror.queue.failing()

    async def _abandon_hung_requests(self) -> None:
        """For ever, each time that a person asks to try now."""
        with self.mirror.queue.listen_for_try_now() as listener:
            while True:
                if await listener.wait(60):
                    self.context.gate.abandon_hung_requests()

    async def _finish_bulk_work(self, scope_id: UUID, progress: Progress) -> str | None:
        """Returns the error that stopped it. A running server may hold the scope for a while."""
        while True:
            was_held = await self.mirror.bulk.is_held(scope_id)
            if report := await self.bulk.take_turn(scope_id, progress=progress):
                if report.error:
                    return report.error
            elif was_held or await self.mirror.bulk.is_held(scope_id):
                await asyncio.sleep(0.1)
            else:
                return None

    async def _enabled(self) -> list[Scope]:
        return [scope for scope in await self.mirror.scopes.all() if scope.enabled]

    async def _each_scope(
        self, work: Callable[[Scope, Outcome, Identifier], Awaitable[None]]
    ) -> list[Outcome]:
        outcomes, identifier = [], Identifier(self.context)
        with spending(Urgency.BULK):
            # Should this fail, each scope is looked up by itself, and has its own error.
            await attempt(identifier.load([s for s in await self._enabled() if not s.owner]))
            async for scope in self._scopes_as_they_appear():
                outcomes.append(outcome := Outcome(scope.repo))
                if error := await attempt(work(scope, outcome, identifier)):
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
