"""Stores saved views."""

from uuid import UUID

from model.access.viewer import Viewer
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction

sql = Statements(__file__)


async def visible(tx: Transaction, viewer_key: str, id: UUID | None = None) -> list[Row]:
    """Return the viewer's own views and the shared ones, or only that one of them."""
    return await tx.rows(sql.visible, viewer_key, id)


async def add(tx: Transaction, owner: Viewer, name: str, path: str, *, shared: bool) -> UUID:
    id: UUID = await tx.value(sql.add, owner.key, owner.name, name, path, shared)
    return id


async def change(tx: Transaction, id: UUID, name: str, path: str, *, shared: bool) -> None:
    await tx.rows(sql.change, id, name, path, shared)


async def delete(tx: Transaction, id: UUID) -> None:
    await tx.rows(sql.delete, id)
