"""Runs one tenant's notifications: it has them collected, and sends those that are due."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import structlog

from ingest.notifications.destination import Destination
from ingest.notifications.post import post
from ingest.outbox.claims import send_all
from ingest.policy import Policy
from ingest.supervise import supervise
from model.errors import DatabaseDown
from model.notifications.message import MessageType, Notification
from model.notifications.outcomes import Close, Retry, Try, outcome_of, unknown
from model.outbox.entry import WriteBackStatus
from model.services.notifications.collector import Collector

log = structlog.get_logger()

GRACE_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 10


class Notifier:
    def __init__(
        self, collector: Collector, destinations: Sequence[Destination], policy: Policy
    ) -> None:
        self.collector = collector
        self._queue = collector.queue
        self._destinations = {each.name: each for each in destinations}
        self.types = {each.name: each.type for each in destinations}
        self._policy = policy
        self._pause = min(policy.notify_quiet.total_seconds(), _LONGEST_PAUSE_SECONDS)

    async def run(self) -> None:
        """Run until cancelled."""
        async with asyncio.TaskGroup() as loops:
            loops.create_task(supervise("news", self._collect_news))
            loops.create_task(supervise("alerts", self.collector.collect_alerts, self._pause))
            sending = partial(send_all, self._queue, self.send, self._policy.lease)
            await supervise("notifications", sending)

    async def _collect_news(self) -> None:
        """It looks often enough to extend a burst before it is due, and no more often."""
        with self.collector.listen() as listener:
            while True:
                await self.collector.collect_news()
                await asyncio.sleep(self._pause / 10)
                await listener.wait(self._pause)

    async def send(self, notification: Notification) -> None:
        """When the server stops, a request gets time to end: cut off, its outcome is unknown."""
        sending = asyncio.create_task(self._send(notification))
        try:
            await asyncio.shield(sending)
        except asyncio.CancelledError:
            with suppress(TimeoutError, DatabaseDown):
                await asyncio.wait_for(sending, GRACE_SECONDS)
            raise

    async def _send(self, notification: Notification) -> None:
        destination, message = self._destinations[notification.destination], notification.message
        if notification.unconfirmed_for is not None and not destination.is_deduplicated:
            await self._close(notification, unknown("Laneway was cut off while it was sending"))
        elif message.type is not MessageType.TEST and not message.notices:
            dropped = Close(WriteBackStatus.DROPPED, "what it was to tell no longer holds")
            await self._queue.close(notification, dropped)
        elif await self._queue.mark_in_flight(notification):
            tried = await self._try(notification, destination)
            await self._conclude(notification, destination, tried)

    async def _try(self, notification: Notification, destination: Destination) -> Try:
        try:
            request = destination.request(notification, self._policy.outside_url)
        except Exception:
            # Left to the supervisor, it would be claimed again and again, ahead of all others.
            log.exception("a notification could not be written")
            return Try("Laneway could not write it, and has logged why", was_sent=False)
        return await post(destination, request, self._policy.notify_timeout)

    async def _conclude(
        self, notification: Notification, destination: Destination, tried: Try
    ) -> None:
        backoff, is_deduplicated = self._policy.backoff, destination.is_deduplicated
        match outcome_of(notification, tried, backoff, is_deduplicated=is_deduplicated):
            case Close() as outcome:
                await self._close(notification, outcome)
            case Retry(error, delay, is_own):
                if not notification.failures:
                    log.warning(f"a notification waits: {error}", rule=notification.rule_name)
                if not tried.may_have_arrived:
                    await self._queue.mark_not_received(notification)
                await self._queue.retry_later(notification, error, delay, is_own=is_own)

    async def _close(self, notification: Notification, outcome: Close) -> None:
        if outcome.error:
            log.warning(f"a notification failed: {outcome.error}", rule=notification.rule_name)
        await self._queue.close(notification, outcome)
