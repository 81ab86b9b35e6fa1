"""Does bulk work, a scope at a time and on spare budget: cold starts, audits and backfills."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from uuid import UUID, uuid4

from ingest.context import ConnectionContext
from ingest.errors import describe
from ingest.lease import renewing
from ingest.pipeline.run import is_recorded, record_listing
from ingest.sweeps import audit, failures
from ingest.sweeps.walker import Progress, Walker
from ingest.transport.rate_gate import spending
from model.errors import DatabaseDown
from model.sync.budget import Urgency
from model.sync.run import Feed
from model.sync.scope import Scope
from model.sync.sweep import SweepReport
from model.sync.walk import HISTORY_MARGIN, BackfillPart, Purpose, Walk, Window

# One scope keeps the worker this long before the others get a turn.
TURN_SECONDS = 15.0
POLL_SECONDS = 5
LONGEST_RETRY_SECONDS = 1800

ShouldPause = Callable[[], bool] | None


class BulkWorker:
    def __init__(self, context: ConnectionContext, sweep_interval: timedelta) -> None:
        self._context = context
        self._mirror = context.mirror
        self._policy = context.policy
        self._sweep_interval = sweep_interval

    async def run(self) -> None:
        """Run until cancelled, taking no scope while the budget has nothing to spare."""
        policy, failed = self._policy, 0
        with self._mirror.sweeps.listen() as listener, spending(Urgency.BULK):
            while True:
                await self._context.gate.until_open()
                if not (report := await self.take_turn(should_pause=_after(TURN_SECONDS))):
                    await listener.wait(min(POLL_SECONDS, 5 * policy.backoff.total_seconds()))
                    continue
                # In an outage, a thousand scopes must not each find that out at full speed.
                failed = failed + 1 if report.outage else 0
                if failed > 1:
                    await listener.wait(policy.backoff.total_seconds() * min(2**failed, 30))
                await asyncio.sleep(policy.between_scopes.total_seconds())

    async def take_turn(
        self,
        scope_id: UUID | None = None,
        *,
        should_pause: ShouldPause = None,
        progress: Progress | None = None,
    ) -> SweepReport | None:
        """Do one piece of work, for that scope or the first due. Return None if there is none."""
        worker, policy, turns = uuid4(), self._policy, self._mirror.bulk
        claimed = await turns.claim(
            worker,
            policy.lease,
            audit_interval=policy.audit_interval,
            history=policy.history,
            scope_id=scope_id,
        )
        if not claimed:
            return None
        (scope, audit_due), report = claimed, SweepReport(scope_id=claimed[0].id)
        began, started = await self._mirror.sweeps.now(), time.monotonic()
        walker = Walker(self._context, scope, progress)
        async with renewing(lambda: turns.renew(worker, scope.id, policy.lease), policy.lease):
            try:
                with spending(Urgency.BULK):
                    if not scope.watermark:
                        await self._cold_start(scope, walker, should_pause)
                    elif audit_due:
                        await audit.audit(self._context, scope)
                        report = replace(report, audited=scope.audit_requests)
                    else:
                        await self._backfill(scope, walker, should_pause)
            except DatabaseDown:
                raise
            except Exception as error:
                report = self._failure(scope, error)
                if not is_recorded(error):
                    feed = Feed.AUDIT if audit_due and scope.watermark else Feed.SWEEP
                    seconds = time.monotonic() - started
                    await record_listing(
                        self._context, feed, [scope], began, seconds, 0, report.error
                    )
        await turns.release(worker, report)
        return report

    async def _cold_start(self, scope: Scope, walker: Walker, should_pause: ShouldPause) -> None:
        """Walk a new scope, catching up on changes too: sweeps skip it until it has a watermark."""
        resumed = await self._mirror.walks.unfinished(scope.id, Purpose.COLD_START)
        began = resumed and resumed.started_at
        since = scope.caught_up_at or began
        if since and datetime.now(UTC) - since > self._sweep_interval:
            await walker.catch_up(since)
        walk = resumed or Walk(Purpose.COLD_START, walker.cold_window())
        if await walker.walk(walk, should_pause) and began:
            await walker.catch_up(began)

    async def _backfill(self, scope: Scope, walker: Walker, should_pause: ShouldPause) -> None:
        """Resume an unfinished backfill unchanged. The next one reads what is wanted beyond it."""
        walks = self._mirror.walks
        if scope.backlog_wanted:
            walk = Walk(Purpose.BACKLOG, Window(None, part=BackfillPart.BACKLOG))
        else:
            since = datetime.now(UTC) - self._policy.history - HISTORY_MARGIN
            since = min(since, scope.finished_wanted_since or since)
            window = Window(since, part=BackfillPart.FINISHED, until=scope.finished_since)
            walk = Walk(Purpose.FINISHED, window)
        await walker.walk(await walks.unfinished(scope.id, walk.purpose) or walk, should_pause)

    def _failure(self, scope: Scope, error: Exception) -> SweepReport:
        failures.log_failure("bulk work", self._context.plugin.title, [scope], error)
        outage = failures.is_outage(error)
        longest = failures.LONGEST_RETRY_IN_OUTAGE_SECONDS if outage else LONGEST_RETRY_SECONDS
        wait = failures.retry_in(scope.bulk_failures, self._policy.backoff, longest)
        return SweepReport(scope_id=scope.id, next_in=wait, error=describe(error), outage=outage)


def _after(seconds: float) -> Callable[[], bool]:
    ends = time.monotonic() + seconds
    return lambda: time.monotonic() > ends
