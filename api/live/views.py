"""A view is a filtered board. Its updates come from the change log, in reads that views share."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from api.live.log_follower import LogFollower
from model.store.board import listings, log, people
from model.store.board.selection import Selection
from model.store.db.transaction import Transaction

LARGE_CHANGE = 20


@dataclass(frozen=True, slots=True)
class ViewUpdate:
    """An update brings a view to `revision`. Its `selection` has the aliases of that revision."""

    revision: int
    reset: bool
    moved: Sequence[log.Moved]
    counts: Mapping[str, int]
    selection: Selection

    def as_reset(self) -> Self:
        return replace(self, reset=True, moved=[])


@dataclass(frozen=True, slots=True)
class View:
    """`event_of` takes an update and the previous one, and returns the event to send, or None."""

    selection: Selection
    states: Sequence[str]
    event_of: Callable[[ViewUpdate, ViewUpdate | None], Any]

    async def update_since(
        self, follower: LogFollower, since: int, previous: ViewUpdate | None
    ) -> ViewUpdate:
        """The log alone says what enters, leaves and counts in a view, unless it has a search."""
        if self.selection.search:
            async with follower.search_slots:
                update = await follower.read(self._from_tables, since)
        elif previous and (logged := await self._from_log(follower, previous)):
            return logged
        else:
            update = await follower.once((self, since), follower.read, self._from_tables, since)
        # Under other aliases the view holds other cards, though they have not changed.
        aliases_changed = previous and update.selection != previous.selection
        return update.as_reset() if aliases_changed else update

    async def _from_log(self, follower: LogFollower, previous: ViewUpdate) -> ViewUpdate | None:
        since, kind = previous.revision, self.selection.kind
        change = await follower.once((kind, since), follower.read, log.since, since, kind)
        if change.reset or change.merges.widen(self.selection):
            return None
        if change.changes_people and self.selection.names_people:
            # An account that is seen for the first time may be somebody's alias.
            key = "aliased", change.revision
            aliased = await follower.once(key, follower.read, people.aliased)
            if people.widened(self.selection, aliased) != previous.selection:
                return None
        if len(change.entries) > LARGE_CHANGE:
            async with follower.large_change_lock:
                await asyncio.sleep(0)
        selection = change.merges.follow(previous.selection)
        moved = change.moved_in(selection, self.states, change.rows)
        counts = change.recounted(selection, previous.counts)
        return ViewUpdate(change.revision, False, moved, counts, previous.selection)

    async def _from_tables(self, tx: Transaction, since: int) -> ViewUpdate:
        change = await log.since(tx, since, self.selection.kind)
        aliased = await people.with_aliases(tx, self.selection)
        selection = change.merges.follow(aliased)
        if change.merges.widen(self.selection):
            counts = await listings.counts(tx, selection)
            return ViewUpdate(change.revision, True, [], counts, aliased)
        found = (
            await listings.among(tx, selection, change.rows) if selection.search else change.rows
        )
        moved = change.moved_in(selection, self.states, found)
        counts = await listings.counts(tx, selection)
        return ViewUpdate(change.revision, change.reset, moved, counts, aliased)
