"""Wakes listeners on NOTIFY. A notification can be lost, so whoever waits for one also polls."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import asyncpg

CHANNEL = "laneway"


class Listener:
    def __init__(self) -> None:
        self._event = asyncio.Event()

    def notify(self) -> None:
        self._event.set()

    def was_notified(self) -> bool:
        """Say whether a notification has come since the last wait or the last call."""
        was_set = self._event.is_set()
        self._event.clear()
        return was_set

    async def wait(self, seconds: float) -> bool:
        """Return True on a notification, even one since the last wait, or False after `seconds`."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._event.wait()
        return self.was_notified()


class Notifications:
    def __init__(self, url: str) -> None:
        self._url = url
        self._listeners: defaultdict[str, set[Listener]] = defaultdict(set)

    @contextmanager
    def on(self, topic: str) -> Iterator[Listener]:
        listener = Listener()
        self._listeners[topic].add(listener)
        try:
            yield listener
        finally:
            self._listeners[topic].discard(listener)

    async def listen(self) -> None:
        """Keep one listening connection open until cancelled."""
        while True:
            with suppress(OSError, asyncpg.PostgresError, asyncpg.InterfaceError):
                await self._listen_until_lost()
            await asyncio.sleep(0.5)

    async def _listen_until_lost(self) -> None:
        lost = asyncio.Event()
        connection = await asyncpg.connect(
            self._url, server_settings={"application_name": "laneway-listener"}
        )
        try:
            connection.add_termination_listener(lambda _: lost.set())
            await connection.add_listener(CHANNEL, self._on_notification)
            await lost.wait()
        finally:
            connection.terminate()

    def _on_notification(
        self, _connection: object, _pid: int, _channel: str, topic: object
    ) -> None:
        for listener in self._listeners.get(str(topic), ()):
            listener.notify()
