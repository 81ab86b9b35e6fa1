"""Works through one connection's outbox, and decides what becomes of a write that fails."""

import asyncio
from datetime import timedelta

import structlog

from ingest.context import ConnectionContext
from ingest.errors import Declined, ItemRateLimited, ProviderError, describe
from ingest.outbox.claims import send_all
from ingest.outbox.once import ClaimLost, Dropped, MayStillArrive
from ingest.outbox.sender import Sender
from ingest.pipeline.run import run_batch
from ingest.reads.by_id import ById
from ingest.supervise import supervise
from ingest.sweeps.identify import ScopeNotFound
from ingest.transport.http import without_retries
from model.errors import DatabaseDown
from model.items.keys import Handle
from model.outbox.entry import WriteBack, WriteBackKind, WriteBackStatus
from model.outbox.retries import retry_in
from model.sync.run import Feed

log = structlog.get_logger()

READ_BACK_SECONDS = 10


class OutboxWorker:
    def __init__(self, context: ConnectionContext) -> None:
        self._context = context
        self._outbox = context.mirror.outbox
        self._policy = context.policy
        self._sender = Sender(context)

    async def run(self) -> None:
        """Run until cancelled."""
        async with asyncio.TaskGroup() as loops:
            loops.create_task(supervise("old writes", self._outbox.prune, 3600))
            await supervise("outbox", self._send_all)

    async def refuse_leftovers(self) -> None:
        """Close what was queued while the connection could write, since cards and jobs wait."""
        while claimed := await self._outbox.claim(1, self._policy.lease, needing_write=True):
            await self._outbox.close(
                claimed[0], WriteBackStatus.REFUSED, self._context.why_read_only
            )

    async def _send_all(self) -> None:
        await send_all(self._outbox, self._deliver, self._policy.lease)

    async def _deliver(self, write: WriteBack) -> None:
        outbox = self._outbox
        try:
            moved_at = await self._sender.send(write)
        except ClaimLost:
            pass
        except MayStillArrive as wait:
            await outbox.postpone(write, wait.delay)
        except Dropped as why:
            await outbox.close(write, WriteBackStatus.DROPPED, str(why))
        except Declined as error:
            why_not = self._context.settings.in_own_names(describe(error))
            log.warning("a write was refused", item=str(write.handle.key), error=why_not)
            await outbox.close(write, WriteBackStatus.REFUSED, why_not)
        except DatabaseDown:
            raise
        except Exception as error:
            await self._failed(write, error)
        else:
            is_edit = not write.by_agent and write.kind is not WriteBackKind.COMMENT
            is_mirrored = is_edit and await self._read_back(write)
            await outbox.close(
                write, WriteBackStatus.SENT, moved_at=moved_at, is_mirrored=is_mirrored
            )

    async def _read_back(self, write: WriteBack) -> bool:
        """Mirror the edit while it is still pending, so that its card never falls back between."""
        context = self._context
        request = ById(await context.mirror.sweeps.begin_read(), [write.handle], context.read_size)

        async def no_progress(*_: object) -> list[Handle]:
            return []

        try:
            async with asyncio.timeout(READ_BACK_SECONDS):
                return bool((await run_batch(context, request, Feed.WEBHOOK, no_progress)).accepted)
        except DatabaseDown:
            raise
        except Exception:
            # The run is on record, and the queue reads the item instead.
            return False

    async def _failed(self, write: WriteBack, error: Exception) -> None:
        if not isinstance(error, ProviderError):
            log.error("a write failed", exc_info=error)
        wait = timedelta(seconds=error.seconds) if isinstance(error, ItemRateLimited) else None
        may_pass = wait or isinstance(error, ScopeNotFound)
        is_own = not may_pass and await self._provider_answers()
        if delay := retry_in(write, self._policy.backoff, is_own=is_own):
            await self._outbox.record_failure(write, describe(error), wait or delay, is_own=is_own)
        else:
            log.warning(
                "a write is a dead letter", item=str(write.handle.key), error=describe(error)
            )
            await self._outbox.close(write, WriteBackStatus.DEAD_LETTER, describe(error))

    async def _provider_answers(self) -> bool:
        try:
            with without_retries():
                await self._context.source.whoami()
        except (ProviderError, KeyError):
            return False
        return True
