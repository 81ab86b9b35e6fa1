"""Removes a scope, with its items if asked to, and counts beforehand what that would delete."""

from collections.abc import Sequence
from uuid import UUID

from model.chunks import chunks
from model.errors import Refused
from model.services import changes
from model.store.db.changes import Change
from model.store.db.database import Store
from model.store.db.transaction import Transaction
from model.store.items.item_writes import Items
from model.store.items.links import Links
from model.store.scopes import removal, scopes
from model.sync.scope_removal import LeavingScope, Losses, Removal, why_not_remove


async def preview_removal(tx: Transaction, id: UUID) -> Removal | None:
    """Return None if there is no such scope."""
    leaving = await removal.leaving(tx, id, with_items=True)
    return await removal.count(tx, leaving) if leaving else None


async def remove_scope(
    store: Store, id: UUID, *, with_items: bool, at_most: Losses | None = None
) -> bool:
    """Return False if there is no such scope.

    Every batch holds the tenant's lock too, and stores nothing of a scope that has no row. So a
    read that is in flight cannot bring an item back, and no job can open after the check.
    """
    async with changes.changing(store, "a scope was removed") as change:
        change.news = False
        if not (leaving := await removal.leaving(change.tx, id, with_items=with_items)):
            return False
        counted = await removal.count(change.tx, leaving)
        if why := why_not_remove(leaving[0], counted, with_items=with_items, at_most=at_most):
            raise Refused(why)
        await _delete(change, leaving)
    return True


async def _delete(change: Change, leaving: Sequence[LeavingScope]) -> None:
    """Delete the scopes. The items of one that another connection mirrors too pass to that one."""
    tx, items, links = change.tx, Items(change, leaving[0].connection), Links(change)
    for scope in leaving:
        if successor := scope.successor_id:
            await removal.pass_items_on(change, scope)
            await scopes.request_sweep(tx, scope.successor_connection_id, [successor], audit=True)
    keys: set[str] = set()
    for chunk in chunks(await removal.items_in(tx, leaving), changes.CHUNK):
        # A link that a provider states waits for its item to come back. One made by hand goes.
        await links.remove_explicit_to(chunk)
        keys |= await items.erase(set(chunk))
    await removal.delete(change, leaving)
    await links.rebind(keys)
    await links.rebind_for_scope(
        [repo for scope in leaving for repo in (scope.repo, *scope.former_repos)],
        {workspace for scope in leaving for workspace in scope.workspaces},
    )
