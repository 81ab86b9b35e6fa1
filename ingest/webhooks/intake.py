"""Takes a delivery in: verify, parse, queue durably, and only then answer."""

import asyncio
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


class Intake:
    """Deliveries that arrive during one commit share the next, so a burst costs few of them."""

    def __init__(self, plugin: Plugin[Any], settings: ConnectionSettings, mirror: Mirror) -> None:
        self._plugin = plugin
        self._settings = settings
        self._inbox = mirror.inbox
        self._sweeps = mirror.sweeps
        self._gathered: list[tuple[ReceivedDelivery, asyncio.Future[ReceivedDelivery]]] = []
        self._committer: asyncio.Task[None] | None = None
        # Set when a delivery could not be stored. Most providers never send one again.
        self._has_lost = asyncio.Event()

    async def accept(self, arrival: ReceivedDelivery) -> Receipt:
        """Raises `DatabaseDown`."""
        stored: asyncio.Future[ReceivedDelivery] = asyncio.get_running_loop().create_future()
        # Its sender may have gone by the time that it fails, which asyncio would log as a fault.
        stored.add_done_callback(lambda done: done.exception())
        self._gathered.append((arrival, stored))
        if not self._committer or self._committer.done():
            self._committer = asyncio.create_task(self._commit_gathered())
        arrival = await asyncio.shield(stored)
        metrics.DELIVERIES.labels(self._plugin.provider, arrival.result).inc()
        return Receipt(_STATUS[arrival.result], arrival.detail or arrival.result.lower())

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

    async def _commit_gathered(self) -> None:
        while self._gathered:
            group, self._gathered = self._gathered, []
            await self._commit(group)

    async def _commit(
        self, group: list[tuple[ReceivedDelivery, asyncio.Future[ReceivedDelivery]]]
    ) -> None:
        try:
            results = await self._store([arrival for arrival, _ in group])
        except Unstorable as error:
            if len(group) > 1:
                for one in group:
                    await self._commit([one])
            elif group[0][0].hints:
                await self._commit(
                    [(ReceivedDelivery("", DeliveryResult.MALFORMED, str(error)), group[0][1])]
                )
            else:
                group[0][1].set_exception(error)
        except Exception as error:
            self._has_lost.set()
            for _, stored in group:
                stored.set_exception(error)
        else:
            for (_, stored), result in zip(group, results, strict=True):
                stored.set_result(result)

    async def _store(self, arrivals: list[ReceivedDelivery]) -> Sequence[ReceivedDelivery]:
        with suppress(SchemaChanged):
            return await self._inbox.accept(arrivals)
        return await self._inbox.accept(arrivals)
