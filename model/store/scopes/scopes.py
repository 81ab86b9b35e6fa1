"""Reads and writes scopes. A write that bears on a scope's cards marks the scope dirty."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import fields
from datetime import datetime
from uuid import UUID

from sqlmodel import select

from model.items.keys import Handle, Provider, ScopeName
from model.store.access.tenants import connection_of
from model.store.db.changes import Change
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.items.lookup import handle_of
from model.sync.scope import Connection, RemovedScope, Scope, ScopeIndex, patterns_over
from model.tables.scopes import ScopeRow

sql = Statements(__file__)

SWEEP_TOPIC = "sweep"

_FIELDS = [field.name for field in fields(Scope)]


def scope_of(row: Row) -> Scope:
    return Scope(**{name: row[name] for name in _FIELDS})


async def of_connection(tx: Transaction, connection_id: UUID) -> list[Scope]:
    return list(map(scope_of, await tx.rows(sql.of_connection, connection_id)))


async def index(tx: Transaction, connection_id: UUID, names: Iterable[ScopeName]) -> ScopeIndex:
    """Return the scopes that have to do with these names."""
    distinct = set(names)
    repos = [repo for name in distinct for repo in (name.repo, *patterns_over(name.repo))]
    ids = [name.provider_id for name in distinct]
    scopes = list(map(scope_of, await tx.rows(sql.near, connection_id, repos, ids)))
    # Nearly every batch and delivery is of scopes that exist, and is spared the second statement.
    if all(map((found := ScopeIndex(scopes)).of, distinct)):
        return found
    removed = await tx.rows(sql.removed_near, connection_id, repos, ids)
    return ScopeIndex(scopes, (RemovedScope(**row) for row in removed))


async def with_connection(
    tx: Transaction, provider: Provider, repo: str, connection_name: str | None
) -> tuple[str, Connection] | None:
    """Return the stored name of the scope that is so called, and its connection."""
    row = await tx.row(sql.with_connection, provider, repo, connection_name)
    return (row["repo"], connection_of(row)) if row else None


async def exists(tx: Transaction, **columns: object) -> bool:
    return bool(await tx.perform(select(ScopeRow.id).filter_by(**columns)))


async def request_sweep(
    tx: Transaction, connection_id: UUID, ids: Collection[UUID], *, audit: bool
) -> None:
    if ids:
        await tx.rows(sql.request_sweep, list(ids), audit)
        tx.notify(SWEEP_TOPIC, connection_id)


async def request_backfill(
    tx: Transaction,
    connection_id: UUID,
    ids: Collection[UUID],
    since: datetime | None,
    *,
    backlog: bool,
) -> None:
    await tx.rows(sql.request_backfill, list(ids), since, backlog)
    tx.notify(SWEEP_TOPIC, connection_id)


async def add(change: Change, connection_id: UUID, name: ScopeName) -> UUID:
    id: UUID = await change.tx.value(sql.add, connection_id, name.repo, name.provider_id)
    change.tx.notify(SWEEP_TOPIC, connection_id)
    change.logged = True
    return id


async def forget_removal(tx: Transaction, connection_id: UUID, repo: str) -> None:
    await tx.rows(sql.forget_removal, connection_id, repo)


async def mark_named(tx: Transaction, ids: Sequence[UUID]) -> None:
    if ids:
        await tx.rows(sql.mark_named, ids)


async def set_enabled(
    change: Change, connection_id: UUID, id: UUID, repo: str, enabled: bool
) -> list[UUID]:
    """Set it, with the scopes under it if it is an `owner/*`, and return those that changed."""
    toggled = await change.tx.column(sql.set_enabled, id, enabled)
    if repo.endswith("/*"):
        under = sql.enable_under if enabled else sql.disable_under
        toggled += await change.tx.column(under, connection_id, repo)
    change.dirty_scopes.update(toggled)
    return toggled


async def set_left_out(change: Change, ids: Sequence[UUID], *, left_out: bool) -> list[UUID]:
    """Return the scopes that changed."""
    toggled = await change.tx.column(sql.set_left_out, ids, left_out)
    change.dirty_scopes.update(toggled)
    return toggled


async def pass_items_on(change: Change, disabled: Sequence[UUID]) -> dict[UUID, UUID]:
    """Give their items to the same scopes on other connections. Return those, with connections."""
    successors: dict[UUID, UUID] = dict(
        map(tuple, await change.tx.rows(sql.pass_items_on, disabled))
    )
    change.dirty_scopes.update(successors)
    return successors


async def add_misses(tx: Transaction, id: UUID, misses: int) -> int:
    """Return how many misses the scope now has."""
    return await tx.value(sql.add_misses, id, misses) or 0


async def left_out_with_purge_due(tx: Transaction, connection_id: UUID, pattern: str) -> list[UUID]:
    return await tx.column(sql.left_out_with_purge_due, connection_id, pattern)


async def end_grace_period(change: Change, ids: Sequence[UUID]) -> None:
    """Let the recompute of these scopes purge the items whose time is up."""
    await change.tx.rows(sql.end_grace_period, ids)
    change.dirty_scopes.update(ids)


async def merge_into_twin(
    tx: Transaction, connection_id: UUID, id: UUID, found: ScopeName
) -> UUID | None:
    """If another scope has the id that was found, merge this one into it and return that."""
    twin: UUID | None = await tx.value(sql.twin, connection_id, found.provider_id, id)
    if twin:
        await tx.rows(sql.merge, id, twin)
    return twin


async def identify(tx: Transaction, id: UUID, found: ScopeName) -> Scope:
    [row] = await tx.rows(sql.identify, id, found.repo, found.provider_id, found.workspaces)
    return scope_of(row)


async def attach_unscoped_items(change: Change, connection_id: UUID, scope: Scope) -> None:
    """Give it the items that moved into its team or repository before that was a scope."""
    if await change.tx.rows(sql.attach_unscoped_items, connection_id, scope.id, scope.provider_id):
        change.dirty_scopes.add(scope.id)


async def key_holders(tx: Transaction, id: UUID, repo: str) -> dict[UUID, Handle]:
    """Return the other items that hold keys which this scope's items would get under that name."""
    return {row["id"]: handle_of(row) for row in await tx.rows(sql.key_holders, id, repo)}


async def rename_items(change: Change, provider: Provider, scope: Scope, repo: str) -> list[str]:
    """Rename it in its items and in the status rules, and return the items' new keys."""
    renamed = await change.write(sql.rename_items, scope.id, repo)
    await change.tx.rows(sql.rename_in_rules, provider, scope.repo, repo)
    return [row["key"] for row in renamed]
