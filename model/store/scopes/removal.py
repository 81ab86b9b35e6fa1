"""Counts what removing a scope would delete, and deletes the scope."""

from collections.abc import Sequence
from dataclasses import fields
from uuid import UUID

from model.store.access.tenants import connection_of
from model.store.db.changes import Change
from model.store.db.statements import Statements
from model.store.db.transaction import Transaction
from model.sync.scope_removal import LeavingScope, Removal

sql = Statements(__file__)


async def leaving(tx: Transaction, id: UUID, *, with_items: bool) -> list[LeavingScope]:
    """Return the scope and then, `with_items`, the scopes that only this `owner/*` stands for."""
    names = [each.name for each in fields(LeavingScope) if each.name != "connection"]
    return [
        LeavingScope(connection=connection_of(row), **{name: row[name] for name in names})
        for row in await tx.rows(sql.leaving, id, with_items)
    ]


async def count(tx: Transaction, scopes: Sequence[LeavingScope]) -> Removal:
    [counts] = await tx.rows(sql.count, [scope.id for scope in scopes if not scope.successor_id])
    return Removal(enabled=scopes[0].enabled, scopes_under=len(scopes) - 1, **counts)


async def pass_items_on(change: Change, scope: LeavingScope) -> None:
    await change.write(sql.pass_items_on, scope.id, scope.successor_id)


async def items_in(tx: Transaction, scopes: Sequence[LeavingScope]) -> list[UUID]:
    return await tx.column(sql.items_in, [scope.id for scope in scopes])


async def delete(change: Change, scopes: Sequence[LeavingScope]) -> None:
    """Delete the scopes, and remember the first, so that only a person adds it again."""
    await change.tx.rows(sql.remember, scopes[0].id)
    await change.tx.rows(sql.delete, [scope.id for scope in scopes])
    change.logged = True
