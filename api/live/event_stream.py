"""A subscription waits for the change log, turns its view's update into an event, and sends it."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Hashable
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

from api.context import Context, TooLarge
from api.live.log_follower import LogFollower
from api.live.subscriber_broadcast import MessageWriter
from api.live.views import View, ViewUpdate

# It takes an event and its number of cards, and returns the message, or None if that is too large.
ExecuteEvent = Callable[[Any, int], Awaitable[bytes | None]]


@dataclass(frozen=True, slots=True)
class _Position:
    """A subscriber has got this far. `log_changed` is set once the log may have more."""

    view: View
    response_key: Hashable
    revision: int
    has_started: bool = False
    update: ViewUpdate | None = field(default=None, compare=False)
    log_changed: asyncio.Event | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class EventStream:
    context: Context
    view: View
    since: int

    async def __aiter__(self) -> AsyncGenerator[Any, None]:
        """Yield the events one by one, as standard execution expects of a subscription."""
        async with self.context.log_followers.of(self.context.store) as follower:
            position = _Position(self.view, None, self.since)
            while True:
                position, event, _ = await _next_event(follower, position)
                yield event

    async def send_to(
        self, writer: MessageWriter, response_key: Hashable, execute: ExecuteEvent
    ) -> None:
        """Send every event until cancelled. Subscribers with one key share each `execute`."""

        async def advance(position: _Position) -> tuple[_Position, bytes]:
            position, event, update = await _next_event(follower, position)
            if message := await execute(event, len(update.moved)):
                return position, message
            if message := await execute(self.view.event_of(update.as_reset(), None), 0):
                return position, message
            raise TooLarge.in_bytes()

        async with self.context.log_followers.of(self.context.store) as follower:
            is_search = self.view.selection.search
            with follower.count_search((self.view, response_key)) if is_search else nullcontext():
                start = _Position(self.view, response_key, self.since)
                await follower.broadcaster.subscribe(start, advance, writer)


async def _next_event(follower: LogFollower, at: _Position) -> tuple[_Position, Any, ViewUpdate]:
    """Wait for an event, and return the position after it, the event, and its update."""
    while True:
        if at.log_changed:
            await at.log_changed.wait()
        previous, log_changed = at.update, follower.changed
        update = await at.view.update_since(follower, at.revision, previous)
        at = _Position(at.view, at.response_key, update.revision, True, update, log_changed)
        if event := at.view.event_of(update, previous):
            return at, event, update
