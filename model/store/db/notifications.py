"""Wakes readers on NOTIFY. A ring can be lost, so whoever waits for one also polls."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import asyncpg

CHANNEL = "laneway"


class Listener:
    def __init__(self) -> None:
        self._rung = asyncio.Event()

    def notify(self) -> None:
        self._rung.set()

    def was_notified(self) -> bool:
        """Since the last wait, or the last time that this was asked."""
        rung = self._rung.is_set()
        self._rung.clear()
        return rung

    async def wait(self, seconds: float) -> bool:
        """Return True at a ring, one since the last wait included, or False after `seconds`."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._rung.wait()
        return self.was_notified()


class Notifications:
    def __init__(self, url: str) -> None:
        self._url = url
        self._bells: defaultdict[str, set[Listener]] = defaultdict(set)

    @contextmanager
    def on(self, topic: str) -> Iterator[Listener]:
        listener = Listener()
        self._bells[topic].add(listener)
        try:
            yield listener
        finally:
            self._bells[topic].discard(listener)

    async def listen(self) -> None:
        """Hold one listening connection for ever."""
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
            await connection.add_listener(CHANNEL, self._notified)
            await lost.wait()
        finally:
            connection.terminate()

    def _notified(self, _connection: object, _pid: int, _channel: str, topic: object) -> None:
        for listener in self._bells.get(str(topic), ()):
            listener.notify()
