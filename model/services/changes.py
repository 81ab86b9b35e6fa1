"""Provides the transaction for every write to what items show, and makes their cards follow."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from datetime import datetime
from uuid import UUID

from model.services.board.resolve import resolve
from model.services.figures.measure import measure
from model.services.teams.attribute import attribute
from model.store.board import dirty_marks
from model.store.db.changes import Change, locked
from model.store.db.database import Store

# A recompute takes this many items for each hold of the tenant's lock.
CHUNK = 500


@asynccontextmanager
async def changing(
    store: Store, cause: str, *, routine: bool = False, bulk: bool = False
) -> AsyncIterator[Change]:
    """Hold the tenant's lock, and attribute, resolve, log and measure what was written.

    The cards of the scopes that were marked dirty are recomputed after it.
    """
    async with locked(store, cause, routine=routine, bulk=bulk) as change:
        yield change
        await attribute(change)
        await resolve(change)
        await measure(change)
        scope_ids = None if change.all_dirty else list(change.dirty_scopes)
        if scope_ids == []:
            return
        marked_at = await dirty_marks.mark_dirty(change)
        change.dirty_scopes, change.all_dirty = set(), False
    await recompute(store, cause, scope_ids, marked_at)


async def recompute(
    store: Store,
    cause: str,
    scope_ids: Sequence[UUID] | None = None,
    marked_at: datetime | None = None,
) -> None:
    """Work out the team, card and figures of every item, or of some scopes'."""
    after = UUID(int=0)
    while True:
        async with changing(store, cause) as change:
            ids = await dirty_marks.items_after(change.tx, after, scope_ids, CHUNK)
            change.news, change.to_attribute, change.to_resolve = False, set(ids), set(ids)
            change.to_measure = set(ids)
            if len(ids) < CHUNK:
                await dirty_marks.clear_dirty(change, marked_at)
                return
        after = ids[-1]
