"""Passes that resolve many cards again, a few hundred per hold of the tenant's lock."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from model.store.board import cards
from model.store.db.changes import Change, changing
from model.store.db.database import Store
from model.store.db.statements import Statements
from model.store.teams import attribution

sql = Statements(__file__)

CHUNK = 500


async def owe(change: Change) -> datetime | None:
    """Record that a pass must follow this change. Give the result to `resolve_again`."""
    mark: datetime | None = await change.tx.value(sql.owe)
    return mark


async def pay(change: Change, mark: datetime | None) -> None:
    await change.tx.rows(sql.paid, mark)


def chunks(ids: Sequence[UUID]) -> list[Sequence[UUID]]:
    return [ids[start : start + CHUNK] for start in range(0, len(ids), CHUNK)]


async def items_after(
    change: Change, after: UUID, scope_ids: list[UUID] | None = None
) -> list[UUID]:
    return await change.tx.column(sql.next_items, after, scope_ids, CHUNK)


async def resolve_again(
    store: Store, cause: str, scope_ids: list[UUID] | None = None, mark: datetime | None = None
) -> None:
    """The team and card of every item, or of some scopes'. Only what differs is written."""
    after = UUID(int=0)
    while True:
        async with changing(store, cause) as change:
            change.news = False
            ids = await items_after(change, after, scope_ids)
            await attribution.settle(change, ids)
            if len(ids) < CHUNK:
                await pay(change, mark)
                return
        after = ids[-1]


async def finish_owed(store: Store) -> None:
    async with store.snapshot() as tx:
        mark = await tx.value(sql.overdue)
    if mark:
        await resolve_again(store, "an interrupted change of rules, scopes or teams", mark=mark)


async def age_out(store: Store) -> None:
    while True:
        async with changing(store, "age") as change:
            ids = await change.tx.column(sql.aged, store.done_for, CHUNK)
            if not await cards.settle(change, ids):
                return
