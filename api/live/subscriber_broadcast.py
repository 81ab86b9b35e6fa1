"""Subscribers at the same position in a stream form a group, and are sent the same bytes.

One task builds each message and writes it to the whole group, because waking a task for each
subscriber would cost as much as the writes. A subscriber that falls behind leaves its group, and
holds only its position until it can go on.
"""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

Position = TypeVar("Position", bound=Hashable)
# It takes a position, and returns the next one with the message that brings a subscriber there.
Advance = Callable[[Position], Awaitable[tuple[Position, bytes]]]


class MessageWriter(Protocol):
    async def send(self, message: bytes) -> bool:
        """Write without waiting for the client, and return whether there is room for more."""

    async def drain(self) -> None:
        """Wait until there is room for another message, or raise `ConnectionError`."""


@dataclass(eq=False, slots=True)
class _Subscriber(Generic[Position]):
    writer: MessageWriter
    fell_behind_at: asyncio.Future[Position]
    group: "_Group[Position]"


@dataclass(eq=False, slots=True)
class _Group(Generic[Position]):
    position: Position
    subscribers: dict[_Subscriber[Position], None] = field(default_factory=dict)
    task: asyncio.Task[None] = field(init=False)


class Broadcaster(Generic[Position]):
    """Equal positions must have the same messages ahead of them."""

    def __init__(self) -> None:
        self._open_groups: dict[Position, _Group[Position]] = {}

    async def subscribe(
        self, position: Position, advance: Advance[Position], writer: MessageWriter
    ) -> None:
        """Send every message from this position on, until `advance` or the writer raises."""
        while True:
            if not (group := self._open_groups.get(position)):
                group = self._open_groups[position] = _Group(position)
                group.task = asyncio.create_task(self._broadcast(group, advance))
            subscriber = _Subscriber(writer, asyncio.get_running_loop().create_future(), group)
            group.subscribers[subscriber] = None
            try:
                position = await subscriber.fell_behind_at
            finally:
                self._remove(subscriber)
            await writer.drain()

    async def _broadcast(self, group: _Group[Position], advance: Advance[Position]) -> None:
        try:
            while group.subscribers:
                position, message = await advance(group.position)
                self._stop_accepting(group)
                for each in list(group.subscribers):
                    if not each.fell_behind_at.done() and not await each.writer.send(message):
                        group.subscribers.pop(each, None)
                        # The subscriber may have been cancelled during the send.
                        if not each.fell_behind_at.done():
                            each.fell_behind_at.set_result(position)
                group.position = position
                if (other := self._open_groups.setdefault(position, group)) is not group:
                    for each in group.subscribers:
                        each.group, other.subscribers[each] = other, None
                    return
        except Exception as error:
            for each in group.subscribers:
                if not each.fell_behind_at.done():
                    each.fell_behind_at.set_exception(error)
        finally:
            self._stop_accepting(group)

    def _remove(self, subscriber: _Subscriber[Position]) -> None:
        group = subscriber.group
        group.subscribers.pop(subscriber, None)
        if not group.subscribers:
            self._stop_accepting(group)
            group.task.cancel()

    def _stop_accepting(self, group: _Group[Position]) -> None:
        if self._open_groups.get(group.position) is group:
            del self._open_groups[group.position]
