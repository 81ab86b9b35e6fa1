"""Removes a scope, with its items if asked to, and counts beforehand what that would delete."""

from dataclasses import dataclass
from uuid import UUID

from model.errors import Refused
from model.items.keys import Provider
from model.store.board import dirty_marks
from model.store.db.changes import Change, changing
from model.store.db.database import Store
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.items.item_writes import Items
from model.store.items.links import Links
from model.store.scopes import scopes
from model.store.teams import attribution
from model.sync.scope import Connection

sql = Statements(__file__)


@dataclass(frozen=True, slots=True)
class Removal:
    """What removing a scope with its items deletes."""

    scopes_under: int
    items: int
    local_moves: int
    links: int
    jobs: int
    open_jobs: int


@dataclass(frozen=True, slots=True)
class Losses:
    """What a removal deletes that no sweep restores."""

    local_moves: int
    links: int
    jobs: int


async def preview(tx: Transaction, id: UUID) -> Removal | None:
    """Return None if there is no such scope."""
    leaving = await tx.rows(sql.leaving, id, True)
    return await _count(tx, leaving) if leaving else None


async def remove(
    store: Store, id: UUID, *, with_items: bool, at_most: Losses | None = None
) -> bool:
    """Return False if there is no such scope.

    Every batch holds the tenant's lock too, and stores nothing of a scope that has no row. So a
    read that is in flight cannot bring an item back, and no job can open after the check.
    """
    async with changing(store, "a scope was removed") as change:
        tx, change.news = change.tx, False
        if not (leaving := await tx.rows(sql.leaving, id, with_items)):
            return False
        removal = await _count(tx, leaving)
        _refuse_if_in_use(leaving[0], removal, with_items)
        if at_most:
            _refuse_if_grown(leaving[0], removal, at_most)
        await tx.rows(sql.remember, id)
        await _delete(change, leaving)
        change.logged = True
    return True


async def _count(tx: Transaction, leaving: list[Row]) -> Removal:
    [counts] = await tx.rows(sql.count, [row["id"] for row in leaving if not row["successor_id"]])
    return Removal(scopes_under=len(leaving) - 1, **counts)


def _refuse_if_in_use(scope: Row, removal: Removal, with_items: bool) -> None:
    repo = scope["repo"]
    if removal.items and not with_items:
        instead = "disable it instead" if scope["enabled"] else "leave it disabled instead"
        raise Refused(
            f"{repo} has items, on the board or archived; {instead}, or delete them with it:"
            " `withItems: true`"
        )
    if scope["sweeping"] and not with_items:
        raise Refused(f"{repo} is being read right now; try again in a moment")
    if removal.open_jobs:
        raise Refused(
            f"{repo} cannot be removed while an agent's job is open ({removal.open_jobs} now);"
            " cancel each on the Agents page, or let it finish"
        )


def _refuse_if_grown(scope: Row, removal: Removal, agreed: Losses) -> None:
    if (
        removal.local_moves > agreed.local_moves
        or removal.links > agreed.links
        or removal.jobs > agreed.jobs
    ):
        raise Refused(
            f"{scope['repo']} has more local moves, links or jobs than were counted, so nothing was"
            " removed; check the new counts"
        )


async def _delete(change: Change, leaving: list[Row]) -> None:
    """The items of a scope that another connection mirrors too pass to that one."""
    tx, first = change.tx, leaving[0]
    at = Connection(
        first["connection_id"],
        change.store.tenant_id,
        Provider(first["provider"]),
        first["connection"],
        first["host"],
        first["has_webhook_secret"],
    )
    ids, affected, keys = [row["id"] for row in leaving], set[UUID](), set[str]()
    for row in leaving:
        if successor := row["successor_id"]:
            affected.update(await tx.column(sql.hand_over, row["id"], successor))
            await scopes.request_sweep(tx, row["successor_connection_id"], [successor], audit=True)
    erased = await tx.column(sql.items, ids)
    for chunk in dirty_marks.chunks(erased):
        affected.update(await tx.column(sql.unlink, chunk))
        neighbours, names = await Items(change, at).erase(chunk)
        affected |= neighbours
        keys |= names
    await tx.rows(sql.delete, ids)
    repos = [repo for row in leaving for repo in (row["repo"], *row["former_repos"])]
    workspaces = {workspace for row in leaving for workspace in row["workspaces"]}
    affected |= await Links(tx).rebind(keys) | await Links(tx).rebind_for_scope(repos, workspaces)
    for chunk in dirty_marks.chunks(list(affected.difference(erased))):
        await attribution.settle(change, chunk, chunk)
