"""Finds the cards whose items are gone, after deliveries were lost."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from ingest.context import ConnectionContext
from ingest.errors import describe
from ingest.lease import holding
from ingest.pipeline.run import record_listing
from ingest.sweeps import failures
from ingest.transport.rate_gate import spending
from model.sync.budget import Urgency
from model.sync.run import Feed
from model.sync.scope import Scope
from model.sync.sweep import Work

POLL_SECONDS = 5
# A provider's clock may differ from ours, and finished cards leave a little late.
MARGIN = timedelta(days=1)


class ExistenceCheck:
    def __init__(self, context: ConnectionContext) -> None:
        self._context = context
        self._mirror = context.mirror

    async def run(self) -> None:
        failed, backoff = 0, self._context.policy.backoff
        with self._mirror.sweeps.listen() as listener:
            while True:
                failed = 0 if await self.check() else failed + 1
                retry = failures.retry_in(
                    failed - 1, backoff, failures.LONGEST_RETRY_IN_OUTAGE_SECONDS
                )
                await listener.wait(retry if failed else POLL_SECONDS)

    async def check(self) -> bool:
        """Run the check if one is requested. Return False if it must be tried again."""
        sweeps = self._mirror.sweeps
        await sweeps.request_check_for_losses()
        if not (await sweeps.state()).check_requests:
            return True
        async with holding(
            self._mirror, Work.EXISTENCE_CHECK, self._context.policy.lease
        ) as is_held:
            if not is_held or not (requests := (await sweeps.state()).check_requests):
                return True
            began, started = await sweeps.now(), time.monotonic()
            with_cards = await self._mirror.inventory.scopes_on_board()
            scopes = [scope for scope in await self._mirror.scopes.all() if scope.id in with_cards]
            with spending(Urgency.CHANGES):
                errors = await failures.isolating(scopes, self._check)
            for error, failed in failures.by_message(scopes, errors):
                failures.log_failure(
                    "an existence check", self._context.plugin.title, failed, error
                )
                seconds = time.monotonic() - started
                await record_listing(
                    self._context, Feed.AUDIT, failed, began, seconds, 0, describe(error)
                )
            if (
                errors
                and len(errors) == len(scopes)
                and any(map(failures.is_outage, errors.values()))
            ):
                return False
            # An audit does all that this does, and is retried for as long as its scope fails.
            await self._mirror.scopes.request_sweep(list(errors), audit=True)
            await sweeps.end_check(requests)
            return True

    async def _check(self, scopes: Sequence[Scope]) -> None:
        """Queue a read of each item that may be gone, since only a read by id can confirm it."""
        since = datetime.now(UTC) - self._context.policy.done_for - MARGIN
        ids, size = [scope.id for scope in scopes], self._context.plugin.existence_check_size
        async for handles in self._mirror.inventory.on_board(ids, size):
            if vanished := await self._context.source.vanished(handles, since):
                await self._mirror.queue.add(vanished, Feed.SWEEP)
