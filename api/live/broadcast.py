"""Subscribers that have got equally far in the same stream are served as one.

One task works out each message and writes it to them all: waking a task for each would cost as
much as the writes. One that falls behind leaves, and holds only its place until it can go on.
"""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

Place = TypeVar("Place", bound=Hashable)
# From a place in a stream to the next one, and the message that takes a subscriber there.
Advance = Callable[[Place], Awaitable[tuple[Place, bytes]]]


class Outlet(Protocol):
    async def send(self, message: bytes) -> bool:
        """Never waits for the reader. False where it has no room for another message."""

    async def drain(self) -> None:
        """Returns when it has room. Raises `ConnectionError`."""


@dataclass(eq=False, slots=True)
class _Seat(Generic[Place]):
    outlet: Outlet
    left_at: asyncio.Future[Place]
    audience: "_Audience[Place]"


@dataclass(eq=False, slots=True)
class _Audience(Generic[Place]):
    place: Place
    seats: dict[_Seat[Place], None] = field(default_factory=dict)
    serving: asyncio.Task[None] = field(init=False)


class Audiences(Generic[Place]):
    """Equal places must have the same messages ahead of them."""

    def __init__(self) -> None:
        self._at: dict[Place, _Audience[Place]] = {}

    async def attend(self, place: Place, advance: Advance[Place], outlet: Outlet) -> None:
        """For ever. Raises what `advance` or the outlet does."""
        while True:
            if not (audience := self._at.get(place)):
                audience = self._at[place] = _Audience(place)
                audience.serving = asyncio.create_task(self._serve(audience, advance))
            seat = _Seat(outlet, asyncio.get_running_loop().create_future(), audience)
            audience.seats[seat] = None
            try:
                place = await seat.left_at
            finally:
                self._vacate(seat)
            await outlet.drain()

    async def _serve(self, audience: _Audience[Place], advance: Advance[Place]) -> None:
        try:
            while audience.seats:
                place, message = await advance(audience.place)
                self._close(audience)
                for seat in list(audience.seats):
                    if not seat.left_at.done() and not await seat.outlet.send(message):
                        audience.seats.pop(seat, None)
                        # It may have been cancelled during the send.
                        if not seat.left_at.done():
                            seat.left_at.set_result(place)
                audience.place = place
                if (other := self._at.setdefault(place, audience)) is not audience:
                    for seat in audience.seats:
                        seat.audience, other.seats[seat] = other, None
                    return
        except Exception as error:
            for seat in audience.seats:
                if not seat.left_at.done():
                    seat.left_at.set_exception(error)
        finally:
            self._close(audience)

    def _vacate(self, seat: _Seat[Place]) -> None:
        audience = seat.audience
        audience.seats.pop(seat, None)
        if not audience.seats:
            self._close(audience)
            audience.serving.cancel()

    def _close(self, audience: _Audience[Place]) -> None:
        """To newcomers."""
        if self._at.get(audience.place) is audience:
            del self._at[audience.place]
