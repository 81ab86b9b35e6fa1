"""Provides the transaction for every write to the catalog of teams, and makes the items follow."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from uuid import UUID

from model.chunks import chunks
from model.services import changes
from model.services.teams.attribute import attribute
from model.store.board import dirty_marks
from model.store.db.changes import Change
from model.store.db.database import Store
from model.store.teams import directory, origins, rules
from model.store.teams.directory import CatalogChange
from model.sync.scope import Connection
from model.teams import review
from model.teams.directory import Directory
from model.teams.reconciliation import reconcile
from model.teams.review import Reason

CAUSE = "a change of teams"


@asynccontextmanager
async def changing_catalog(store: Store) -> AsyncIterator[CatalogChange]:
    """Commit the edit with the first chunk of items that it affects, then attribute the rest.

    If that is cut short, upkeep finishes it.
    """
    async with changes.changing(store, CAUSE) as change:
        before = await directory.current(change.tx, store)
        yield CatalogChange(change)
        reached = await _items_reached(change, before)
        first, *rest = chunks(list(reached), changes.CHUNK) or [[]]
        await _reattribute(change, first, reached)
        marked_at = await dirty_marks.mark_dirty(change) if rest else None
    for chunk in rest:
        async with changes.changing(store, CAUSE) as change:
            await _reattribute(change, chunk, reached)
            if chunk is rest[-1]:
                await dirty_marks.clear_dirty(change, marked_at)


@asynccontextmanager
async def editing(
    change: CatalogChange, team_id: UUID, reason: Reason = Reason.EDITED
) -> AsyncIterator[None]:
    """Mark what changes of the team inside this block as a person's edit, not the provider's."""
    before = {origin.id: origin.drifts for origin in await origins.load(change.tx, [team_id])}
    yield
    edited = [
        replace(each, holds=review.after_edit(each.holds, before[each.id], each.drifts, reason))
        for each in await origins.load(change.tx, [team_id])
    ]
    await origins.save(change, reconcile(edited, change.now))


async def follow_rename(change: Change, at: Connection, former: str, name: str) -> None:
    """Carry whatever names a scope in the catalog over to its new name."""
    before, catalog_change = await directory.current(change.tx, change.store), CatalogChange(change)
    await rules.follow_rename(catalog_change, at, former, name)
    renamed = []
    for origin in await origins.at_site(change.tx, at):
        observed, holds = review.after_rename(origin.observed, origin.holds, former, name)
        renamed.append(replace(origin, observed=observed, holds=holds))
    await origins.set_observed(catalog_change, renamed)
    await origins.save(catalog_change, reconcile(renamed, change.now))
    change.to_attribute.update(await _items_reached(change, before))


async def reattribute_all(store: Store) -> AsyncIterator[tuple[int, set[UUID]]]:
    """Work from stored data alone, and yield each chunk's size with the items that it changed."""
    after = UUID(int=0)
    while True:
        async with changes.changing(store, "a recompute") as change:
            ids = await dirty_marks.items_after(change.tx, after, None, changes.CHUNK)
            change.to_attribute.update(ids)
            change.to_measure.update(ids)
            altered = (await attribute(change)).changed
        yield len(ids), altered
        if len(ids) < changes.CHUNK:
            return
        after = ids[-1]


async def _items_reached(change: Change, before: Directory) -> dict[UUID, bool]:
    after = await directory.restamp(change)
    return await directory.items_reached(
        change.tx, after.reach_since(before), after.renamed_since(before)
    )


async def _reattribute(change: Change, ids: Sequence[UUID], renamed: Mapping[UUID, bool]) -> None:
    change.to_attribute.update(ids)
    await attribute(change)
    # Subscribers must hear of a team's new name, though its items keep their team.
    for pending in (change.to_resolve, change.to_log):
        pending.update(filter(renamed.get, ids))
