"""Takes a delivery in: verifies, parses, queues durably, and only then answers."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from ingest import metrics
from ingest.errors import BadSignature, Malformed
from ingest.plugin import ConnectionSettings, Plugin
from model.errors import DatabaseDown, SchemaChanged, Unstorable
from model.services.mirror import Mirror
from model.sync.run import DeliveryResult
from model.webhooks.delivery import ReceivedDelivery

# A group that has reached this size waits for no more deliveries.
_ENOUGH = 200
# A request takes this many turns of the event loop to get from its socket to `accept`.
_TURNS = 3

_STATUS = {
    DeliveryResult.QUEUED: 200,
    DeliveryResult.IGNORED: 200,
    DeliveryResult.MALFORMED: 400,
    DeliveryResult.BAD_SIGNATURE: 401,
    DeliveryResult.NO_SECRET: 401,
    DeliveryResult.TOO_LARGE: 413,
}


@dataclass(frozen=True, slots=True)
class Receipt:
    status: int
    message: str


@dataclass(slots=True)
class _Waiting:
    """If its sender goes away, `stored` is cancelled. The delivery is stored all the same."""

    delivery: ReceivedDelivery
    stored: asyncio.Future[ReceivedDelivery]

    def succeed(self, result: ReceivedDelivery) -> None:
        if not self.stored.done():
            self.stored.set_result(result)

    def fail(self, error: Exception) -> None:
        if not self.stored.done():
            self.stored.set_exception(error)


class Intake:
    """Deliveries that arrive during one commit share the next, so a burst costs few of them."""

    def __init__(self, plugin: Plugin[Any], settings: ConnectionSettings, mirror: Mirror) -> None:
        self._plugin = plugin
        self._settings = settings
        self._inbox = mirror.inbox
        self._sweeps = mirror.sweeps
        self._waiting: list[_Waiting] = []
        self._committer: asyncio.Task[None] | None = None
        # It is set when a delivery could not be stored. Most providers never send one again.
        self._has_lost = asyncio.Event()

    async def accept(self, delivery: ReceivedDelivery) -> Receipt:
        """Store the delivery and return the answer for its sender, or raise `DatabaseDown`."""
        waiting = _Waiting(delivery, asyncio.get_running_loop().create_future())
        self._waiting.append(waiting)
        if not self._committer or self._committer.done():
            self._committer = asyncio.create_task(self._commit_batches())
        delivery = await waiting.stored
        return Receipt(_STATUS[delivery.result], delivery.detail or delivery.result.lower())

    def read(self, headers: Mapping[str, str], body: bytes) -> ReceivedDelivery:
        if not (secret := self._settings.webhook_secret):
            variable = self._plugin.secret_variable(self._settings)
            return ReceivedDelivery(
                "", DeliveryResult.NO_SECRET, f"no webhook secret is set: set {variable}"
            )
        try:
            self._plugin.verify(secret.get_secret_value(), headers, body, datetime.now(UTC))
            delivery = self._plugin.parse(self._settings, headers, body)
        except BadSignature as error:
            return ReceivedDelivery(
                "", DeliveryResult.BAD_SIGNATURE, self._settings.in_own_names(str(error))
            )
        except Malformed as error:
            return ReceivedDelivery("", DeliveryResult.MALFORMED, str(error))
        return ReceivedDelivery(delivery.event, DeliveryResult.QUEUED, hints=delivery.hints)

    def is_signed(self, headers: Mapping[str, str], body: bytes) -> bool:
        if not (secret := self._settings.webhook_secret):
            return False
        try:
            self._plugin.verify(secret.get_secret_value(), headers, body, datetime.now(UTC))
        except (BadSignature, Malformed):
            return False
        return True

    async def record_losses(self) -> None:
        """Wait until a delivery could not be stored, and record that as a gap."""
        await self._has_lost.wait()
        self._has_lost.clear()
        try:
            await self._sweeps.record_gap()
        except DatabaseDown:
            self._has_lost.set()
            raise

    async def _commit_batches(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, []
            await self._commit(batch)
            if len(batch) > 1:
                await self._let_group_fill()

    async def _let_group_fill(self) -> None:
        """In a burst, take in the requests that have already arrived. It waits for no others."""
        size = -1
        while size < len(self._waiting) < _ENOUGH:
            size = len(self._waiting)
            for _ in range(_TURNS):
                await asyncio.sleep(0)

    async def _commit(self, batch: list[_Waiting]) -> None:
        try:
            results = await self._store([each.delivery for each in batch])
        except Unstorable as error:
            if len(batch) > 1:
                for one in batch:
                    await self._commit([one])
            elif batch[0].delivery.hints:
                malformed = ReceivedDelivery("", DeliveryResult.MALFORMED, str(error))
                await self._commit([_Waiting(malformed, batch[0].stored)])
            else:
                batch[0].fail(error)
        except Exception as error:
            self._has_lost.set()
            for each in batch:
                each.fail(error)
        else:
            for each, result in zip(batch, results, strict=True):
                each.succeed(result)
            for outcome, count in Counter(each.result for each in results).items():
                metrics.DELIVERIES.labels(self._plugin.provider, outcome).inc(count)

    async def _store(self, deliveries: list[ReceivedDelivery]) -> Sequence[ReceivedDelivery]:
        with suppress(SchemaChanged):
            return await self._inbox.accept(deliveries)
        return await self._inbox.accept(deliveries)
