"""Follows one view of the board. What several subscribers or views have in common is done once."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Hashable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

from api.context import Context, TooLarge
from api.live.broadcast import Outlet
from api.live.log_tail import Tail
from model.store.board import listings, log, people
from model.store.board.selection import Selection
from model.store.db.transaction import Transaction

LARGE_CHANGE = 20

# From an event, and how many cards it holds, to its message, or to None where that is too large.
Show = Callable[[Any, int], Awaitable[bytes | None]]


@dataclass(frozen=True, slots=True)
class Step:
    """A view at `revision`, and what changed in it on the way there.

    `selection` is the view's, with the aliases of that revision.
    """

    revision: int
    reset: bool
    moved: Sequence[log.Moved]
    counts: Mapping[str, int]
    selection: Selection


@dataclass(frozen=True, slots=True)
class View:
    """`event_of` gets a step and the one before, and gives what subscribers are sent, or None."""

    selection: Selection
    states: Sequence[str]
    event_of: Callable[[Step, Step | None], Any]

    async def step(self, tail: Tail, since: int, last: Step | None) -> Step:
        """The log alone says what enters, leaves and counts in a view, unless it has a search."""
        if self.selection.search:
            async with tail.search_turns:
                step = await tail.read(self._read, since)
        elif last and (logged := await self._from_log(tail, last)):
            return logged
        else:
            step = await tail.shared((self, since), tail.read, self._read, since)
        # Under other aliases the view holds other cards, though they have not changed.
        is_another_view = last and step.selection != last.selection
        return replace(step, reset=True, moved=[]) if is_another_view else step

    async def _from_log(self, tail: Tail, last: Step) -> Step | None:
        since, kind = last.revision, self.selection.kind
        change = await tail.shared((kind, since), tail.read, log.since, since, kind)
        if change.reset or change.merges.widen(self.selection):
            return None
        if change.reassigns and self.selection.values_of("assignees"):
            # An account that is seen for the first time may be somebody's alias.
            aliased = await tail.shared(("aliased", change.revision), tail.read, people.aliased)
            if people.widened(self.selection, aliased) != last.selection:
                return None
        if len(change.entries) > LARGE_CHANGE:
            async with tail.large_change_turns:
                await asyncio.sleep(0)
        selection = change.merges.follow(last.selection)
        moved = change.moved_in(selection, self.states, change.rows)
        counts = change.recounted(selection, last.counts)
        return Step(change.revision, False, moved, counts, last.selection)

    async def _read(self, tx: Transaction, since: int) -> Step:
        change = await log.since(tx, since, self.selection.kind)
        aliased = await people.with_aliases(tx, self.selection)
        selection = change.merges.follow(aliased)
        if change.merges.widen(self.selection):
            return Step(change.revision, True, [], await listings.counts(tx, selection), aliased)
        found = (
            await listings.among(tx, selection, change.rows) if selection.search else change.rows
        )
        moved = change.moved_in(selection, self.states, found)
        counts = await listings.counts(tx, selection)
        return Step(change.revision, change.reset, moved, counts, aliased)


@dataclass(frozen=True, slots=True)
class _Place:
    """How far a subscriber has got. `outdated` is set once the log may have more."""

    view: View
    manner: Hashable
    revision: int
    begun: bool = False
    step: Step | None = field(default=None, compare=False)
    outdated: asyncio.Event | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Following:
    """A subscription's source of events."""

    context: Context
    view: View
    since: int

    async def __aiter__(self) -> AsyncGenerator[Any, None]:
        """For plain execution."""
        async with self.context.tails.of(self.context.store) as tail:
            place = _Place(self.view, None, self.since)
            while True:
                place, event, _ = await _next_event(tail, place)
                yield event

    async def send_to(self, outlet: Outlet, manner: Hashable, show: Show) -> None:
        """For ever. Subscribers of one `manner` share each call of `show`."""

        async def advance(place: _Place) -> tuple[_Place, bytes]:
            place, event, step = await _next_event(tail, place)
            if message := await show(event, len(step.moved)):
                return place, message
            reset = self.view.event_of(replace(step, reset=True, moved=[]), None)
            if message := await show(reset, 0):
                return place, message
            raise TooLarge.in_bytes()

        async with self.context.tails.of(self.context.store) as tail:
            is_search = self.view.selection.search
            with tail.searching((self.view, manner)) if is_search else nullcontext():
                await tail.audiences.attend(_Place(self.view, manner, self.since), advance, outlet)


async def _next_event(tail: Tail, place: _Place) -> tuple[_Place, Any, Step]:
    """With the place after it, and the step that it tells of."""
    while True:
        if place.outdated:
            await place.outdated.wait()
        last, outdated = place.step, tail.moved
        step = await place.view.step(tail, place.revision, last)
        place = _Place(place.view, place.manner, step.revision, True, step, outdated)
        if event := place.view.event_of(step, last):
            return place, event, step
