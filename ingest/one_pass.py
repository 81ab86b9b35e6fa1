"""Makes one pass over a connection's scopes, for the commands `sync`, `backfill` and `verify`."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from uuid import UUID

import structlog

from ingest.errors import describe
from ingest.sweeps.failures import attempt
from ingest.sweeps.identify import ScopeIdentifier
from ingest.sweeps.verify import Difference, differences
from ingest.sweeps.walker import Progress, Walker
from ingest.transport.rate_gate import spending
from ingest.worker import ConnectionWorker
from model.sync.budget import Urgency
from model.sync.scope import Scope
from model.sync.walk import Purpose, Walk, Window

log = structlog.get_logger()


@dataclass
class ScopeOutcome:
    repo: str
    items: int = 0
    error: str | None = None
    differences: list[Difference] = field(default_factory=list)


class OnePass:
    def __init__(self, worker: ConnectionWorker) -> None:
        self._worker = worker
        self._context = worker.context
        self._mirror = worker.context.mirror

    async def sync(
        self, progress: Progress | None = None, *, full: bool = False, history: bool = True
    ) -> list[ScopeOutcome]:
        """Sweep every enabled scope, do the bulk work that is due, and read what that queues.

        `full` adds the audit. Without `history`, a scope's bulk work ends with its cold start.
        """
        outcomes: dict[UUID, ScopeOutcome] = {}
        read: Counter[str] = Counter()

        def count(repo: str, items: int) -> None:
            read[repo] += items
            if progress:
                progress(repo, items)

        # Sweeping `owner/*` can add scopes, which are then swept too.
        while fresh := {
            s.id: ScopeOutcome(s.repo)
            for s in await self._mirror.scopes.enabled()
            if s.id not in outcomes
        }:
            outcomes |= fresh
            await self._mirror.scopes.request_sweep(fresh, audit=full)
            # A running server may be sweeping: wait for it to let go.
            while (reports := await self._worker.scheduler.sweep(fresh, count)) is None:  # noqa: ASYNC110
                await asyncio.sleep(0.1)
            await self._worker.queue_worker.until_quiet()
            for report in reports:
                id = report.scope_id
                outcomes[id].error = report.error or await self._finish_bulk_work(
                    id, count, history
                )
        await self._worker.existence.check()
        await self._worker.queue_worker.until_quiet()
        for scope in await self._mirror.scopes.all():
            if outcome := outcomes.get(scope.id):
                outcome.items = read[scope.repo]
        return list(outcomes.values())

    async def backfill(
        self, since: datetime | None, progress: Progress | None = None
    ) -> list[ScopeOutcome]:
        """Read everything updated since then. An interrupted backfill resumes where it stopped."""

        async def fill(scope: Scope, outcome: ScopeOutcome, identifier: ScopeIdentifier) -> None:
            if scope.owner:
                await identifier.expand(scope.owner)
            elif found := await identifier.follow(scope):
                walk = await self._mirror.walks.unfinished(scope.id, Purpose.BACKFILL)
                if not walk or walk.window.since != since:
                    walk = Walk(Purpose.BACKFILL, Window(since))
                await Walker(self._context, found, _counting(outcome, progress)).walk(walk)
                await self._worker.queue_worker.until_quiet()

        return await self._each_scope(fill)

    async def verify(self, progress: Progress | None = None) -> list[ScopeOutcome]:
        """Compare the mirror with the provider, and change nothing."""

        async def compare(scope: Scope, outcome: ScopeOutcome, identifier: ScopeIdentifier) -> None:
            if scope.owner:
                return
            found = await identifier.find(scope)
            seen: set[Difference] = set()
            if found.repo != scope.repo:
                seen.add(Difference(scope.repo, "different", f"renamed to {found.repo}"))
            if found.archived and not scope.named:
                seen.add(Difference(scope.repo, "extra", "archived"))
            as_found = replace(scope, repo=found.repo, provider_id=found.provider_id)
            async for count, batch in differences(self._context, as_found):
                seen.update(batch)
                _counting(outcome, progress)(scope.repo, count)
            outcome.differences = sorted(seen)

        return await self._each_scope(compare)

    async def _finish_bulk_work(
        self, scope_id: UUID, progress: Progress, history: bool
    ) -> str | None:
        """Return the error that stopped the work, if any. Wait while a server holds the scope."""
        while history or await self._is_cold(scope_id):
            was_held = await self._mirror.bulk.is_held(scope_id)
            if report := await self._worker.bulk.take_turn(scope_id, progress=progress):
                if report.error:
                    return report.error
            elif was_held or await self._mirror.bulk.is_held(scope_id):
                await asyncio.sleep(0.1)
            else:
                break
        return None

    async def _is_cold(self, scope_id: UUID) -> bool:
        return any(
            s.id == scope_id and not s.watermark for s in await self._mirror.scopes.enabled()
        )

    async def _each_scope(
        self, work: Callable[[Scope, ScopeOutcome, ScopeIdentifier], Awaitable[None]]
    ) -> list[ScopeOutcome]:
        outcomes, identifier = [], ScopeIdentifier(self._context)
        with spending(Urgency.BULK):
            # Should this fail, each scope is looked up by itself, and has its own error.
            await attempt(
                identifier.load([s for s in await self._mirror.scopes.enabled() if not s.owner])
            )
            async for scope in self._scopes_as_they_appear():
                outcomes.append(outcome := ScopeOutcome(scope.repo))
                if error := await attempt(work(scope, outcome, identifier)):
                    log.debug("a pass over a scope failed", scope=scope.repo, exc_info=error)
                    outcome.error = describe(error)
        return outcomes

    async def _scopes_as_they_appear(self) -> AsyncIterator[Scope]:
        """Yield each enabled scope, including those that `owner/*` adds meanwhile."""
        seen: set[UUID] = set()
        while fresh := [
            scope for scope in await self._mirror.scopes.enabled() if scope.id not in seen
        ]:
            for scope in fresh:
                seen.add(scope.id)
                yield scope


def _counting(outcome: ScopeOutcome, progress: Progress | None) -> Progress:
    def count(repo: str, items: int) -> None:
        outcome.items += items
        if progress:
            progress(repo, items)

    return count
