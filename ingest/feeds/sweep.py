"""The sweeper: gives each due scope a turn, under a lease."""

import asyncio
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from uuid import UUID, uuid4

import structlog

from ingest.batch import describe
from ingest.errors import ProviderError
from ingest.feeds import audit
from ingest.feeds.drain import Drain
from ingest.feeds.lease import renewing
from ingest.feeds.walker import Progress, Walker
from ingest.flow import Flow
from ingest.gate import spending
from model.coordinate import ScopeName
from model.errors import DatabaseDown
from model.scope import Scope, SweepReport
from model.walk import Purpose, Walk, Window

log = structlog.get_logger()

INTERVAL = timedelta(minutes=30)
INTERVAL_WITHOUT_WEBHOOKS = timedelta(minutes=2)
# How long a cold start keeps the sweeper before other scopes, and its own new changes, get a turn.
TURN_SECONDS = 15.0
FIRST_RETRY = 10


class ScopeNotFound(ProviderError):
    pass


class Sweeper:
    def __init__(self, flow: Flow, drain: Drain) -> None:
        self._flow = flow
        self._drain = drain
        self._sweeps = flow.mirror.sweeps
        self._policy = flow.policy
        usual = INTERVAL if flow.account.webhook_secret else INTERVAL_WITHOUT_WEBHOOKS
        self.interval = flow.policy.sweep_interval or usual

    async def run(self) -> None:
        """For ever."""
        with self._sweeps.bell() as bell:
            while True:
                if await self.take_turn(should_pause=_after(TURN_SECONDS)):
                    await asyncio.sleep(self._policy.between_scopes.total_seconds())
                else:
                    await bell.wait(1)

    async def take_turn(
        self,
        scope_id: UUID | None = None,
        *,
        should_pause: Callable[[], bool] | None = None,
        progress: Progress | None = None,
    ) -> SweepReport | None:
        """At that scope, or at whichever is due. None if there is none to be had."""
        sweeper, lease = uuid4(), self._policy.lease
        if not (scope := await self._sweeps.claim(sweeper, lease, scope_id)):
            return None
        async with renewing(lambda: self._sweeps.renew(sweeper, scope.id, lease), lease):
            try:
                report = await self._sweep(scope, should_pause, progress)
            except DatabaseDown:
                raise
            except Exception as error:
                report = self._failure(scope, error)
        await self._sweeps.release(sweeper, scope, report)
        return report

    async def find(self, scope: Scope) -> ScopeName:
        """By id; failing that by name, which a new team or repository may have taken."""
        source, plugin = self._flow.source, self._flow.plugin
        found = await source.find_scope(scope.name)
        if not found and scope.provider_id:
            found = await source.find_scope(ScopeName(scope.repo))
        if not found:
            raise ScopeNotFound(
                f"{plugin.title} has no {plugin.scope_noun} {scope.repo} that this credential can"
                " see; check the name, and give the credential access to it"
            )
        return found

    async def follow(self, scope: Scope) -> Scope | None:
        """Store what the provider now says of it. None if it is not to be walked."""
        scopes = self._flow.mirror.scopes
        try:
            found = await self.find(scope)
        except ScopeNotFound:
            if scope.named:
                raise
            await scopes.count_miss(scope)
            return None
        return await scopes.identify(scope, found)

    async def _sweep(
        self, scope: Scope, should_pause: Callable[[], bool] | None, progress: Progress | None
    ) -> SweepReport:
        flow, interval = self._flow, self.interval.total_seconds()
        with spending(bulk=False) as spent:
            if scope.owner:
                await flow.mirror.scopes.insert_missing(await flow.source.scopes_under(scope.owner))
                return SweepReport(next_in=interval, interval=interval, whole=True, audited=True)
            if not (identified := await self._identify(scope)):
                return SweepReport(next_in=interval, interval=interval)
            scope, cold = identified, not identified.watermark
            walker = Walker(flow, scope, progress)
            if scope.watermark:
                await self._take_changes(scope, walker, scope.watermark)
                await audit.refresh(flow, scope)
            elif not await self._cold_start(scope, walker, should_pause):
                return SweepReport(next_in=min(1, interval), interval=interval)
        if audited := scope.audit_requested or (not cold and self._audit_is_due(scope)):
            with spending(bulk=True):
                await audit.audit(flow, scope)
        await self._drain.until_quiet(should_pause or (lambda: False))
        # Sweeps of all scopes together may take half of the budget.
        notes, spent_on_reads = self._drain.take_account()
        own = None if cold else spent.seconds + spent_on_reads
        interval = max(interval, 2 * ((own or 0) + await self._sweeps.spent_by_others(scope.id)))
        return SweepReport(
            next_in=interval,
            interval=interval,
            whole=True,
            audited=audited,
            changes=0 if cold else walker.tally.changes,
            skipped=walker.tally.skipped,
            notes=tuple(sorted(walker.tally.notes | notes)),
            spent_seconds=own,
        )

    async def _identify(self, scope: Scope) -> Scope | None:
        try:
            return await self.follow(scope)
        except ScopeNotFound:
            if self._audit_is_due(scope):
                await self._flow.mirror.scopes.count_miss(scope)
            raise

    async def _take_changes(self, scope: Scope, walker: Walker, since: datetime) -> None:
        if interrupted := await self._sweeps.unfinished(scope.id, Purpose.CHANGES):
            await walker.walk(interrupted)
            since = interrupted.started_at or since
        await walker.walk(Walk(Purpose.CHANGES, Window(since - self._policy.overlap)))

    async def _cold_start(
        self, scope: Scope, walker: Walker, should_pause: Callable[[], bool] | None
    ) -> bool:
        resumed = await self._sweeps.unfinished(scope.id, Purpose.COLD_START)
        began = resumed and resumed.started_at
        if began and datetime.now(UTC) - (since := scope.caught_up_at or began) > self.interval:
            await self._take_changes(scope, walker, since)
        with spending(bulk=True):
            walk = resumed or Walk(Purpose.COLD_START, walker.cold_window())
            if not await walker.walk(walk, should_pause):
                return False
        if began:
            await self._take_changes(scope, walker, began)
        return True

    def _audit_is_due(self, scope: Scope) -> bool:
        if scope.audit_requested or not scope.last_audit_at:
            return True
        return datetime.now(UTC) - scope.last_audit_at >= self._policy.audit_interval

    def _failure(self, scope: Scope, error: Exception) -> SweepReport:
        interval = self.interval.total_seconds()
        wait = self._policy.backoff.total_seconds() * FIRST_RETRY * 2 ** min(scope.failures, 20)
        log.warning(
            "a sweep failed",
            provider=self._flow.plugin.title,
            scope=scope.repo,
            error=describe(error),
            exc_info=None if isinstance(error, ProviderError) else error,
        )
        return SweepReport(
            next_in=min(wait, interval),
            interval=interval,
            error=describe(error),
            audited=isinstance(error, ScopeNotFound) and self._audit_is_due(scope),
        )


def _after(seconds: float) -> Callable[[], bool]:
    ends = time.monotonic() + seconds
    return lambda: time.monotonic() > ends
