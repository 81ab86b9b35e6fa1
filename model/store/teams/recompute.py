"""Attributes many items again: those that an edit of the catalog reaches, or all."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from uuid import UUID

from model.store.board import cards, dirty_marks
from model.store.db.changes import Change, changing
from model.store.db.database import Store
from model.store.teams import attribution, directory

CAUSE = "a change of teams"


@asynccontextmanager
async def revising(store: Store) -> AsyncIterator[Change]:
    """Every write to the catalog goes through this. When it ends, the items have followed.

    The first few hundred commit with the edit; if the rest is cut short, upkeep finishes it.
    """
    async with changing(store, CAUSE) as change:
        before = await directory.current(change.tx, store)
        yield change
        reached = await directory.renew(change, before)
        first, *rest = dirty_marks.chunks(list(reached)) or [[]]
        await _follow(change, first, reached)
        mark = await dirty_marks.owe(change) if rest else None
    for chunk in rest:
        async with changing(store, CAUSE) as change:
            await _follow(change, chunk, reached)
            if chunk is rest[-1]:
                await dirty_marks.pay(change, mark)


async def everything(store: Store) -> AsyncIterator[tuple[int, set[UUID]]]:
    """From stored data alone. Yields each chunk's size, and the items that it changed."""
    after = UUID(int=0)
    while True:
        async with changing(store, "a recompute") as change:
            ids = await dirty_marks.items_after(change, after)
            altered = await _follow(change, ids, {})
        yield len(ids), altered
        if len(ids) < dirty_marks.CHUNK:
            return
        after = ids[-1]


async def _follow(change: Change, ids: Sequence[UUID], renamed: Mapping[UUID, bool]) -> set[UUID]:
    altered = await attribution.refresh(change, ids)
    told = altered.union(filter(renamed.get, ids))
    await cards.settle(change, told, told)
    return altered
