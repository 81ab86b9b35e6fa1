"""Records that a recompute is due, so that another process finishes one that is cut short."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from sqlmodel import update

from model.store.db.changes import Change
from model.store.db.database import Store
from model.store.db.statements import Statements
from model.store.db.transaction import Transaction
from model.tables.board import LogHeadRow

sql = Statements(__file__)


async def mark_dirty(change: Change) -> datetime | None:
    """Return the mark that `clear_dirty` takes, or None if an earlier recompute is still due."""
    marked_at: datetime | None = await change.tx.value(sql.mark_dirty)
    change.logged = True
    return marked_at


async def clear_dirty(change: Change, marked_at: datetime | None) -> None:
    await change.tx.rows(sql.clear_dirty, marked_at)


async def overdue(tx: Transaction) -> datetime | None:
    marked_at: datetime | None = await tx.value(sql.overdue)
    return marked_at


async def items_after(
    tx: Transaction, after: UUID, scope_ids: Sequence[UUID] | None, most: int
) -> list[UUID]:
    return await tx.column(sql.items_after, after, scope_ids, most)


async def resolved_under(tx: Transaction) -> str | None:
    """Return the terms of the last whole recompute at start-up, unless another is due."""
    terms: str | None = await tx.value(sql.resolved_under)
    return terms


async def set_resolved_under(store: Store, terms: str | None) -> None:
    async with store.transaction() as tx:
        await tx.perform(update(LogHeadRow).values(resolved_under=terms))
