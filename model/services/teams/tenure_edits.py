"""Edits a team's members and what it owns. Each edit returns a team's id."""

from dataclasses import replace
from datetime import datetime
from typing import Literal
from uuid import UUID

from model.errors import Refused
from model.services.teams import lookup
from model.services.teams.catalog_changes import changing_catalog, editing
from model.store.db.changes import Change
from model.store.db.database import Store
from model.store.db.transaction import Transaction
from model.store.teams import team_reads, tenures
from model.teams import team_input as typed
from model.teams.catalog import Held
from model.teams.review import Reason
from model.teams.team import SyncPolicy, Trait
from model.teams.team_names import id_in
from model.teams.tenures import Listed, StatedTenure, restated

# None is the beginning. "now" is read from the database's clock, as the end of a record is.
Start = datetime | Literal["now"] | None


async def add_member(
    store: Store, team: str, identity: str, name: str | None, since: Start
) -> UUID:
    target = typed.identity(identity)
    title = typed.text(name or "", "a member's name", required=False) or None
    async with changing_catalog(store) as change:
        id = await lookup.required(change.tx, team)
        await tenures.add(
            change, id, [StatedTenure(Trait.MEMBER, target, title)], _start(change, since)
        )
    return id


async def add_ownership(
    store: Store, team: str, kind: Held, target: str, priority: int, since: Start
) -> UUID:
    clean = typed.repository if kind is Held.REPO else typed.project_key
    title = clean(target, store.urls)
    async with changing_catalog(store) as change:
        owned = replace(await _owned(change.tx, kind, title), priority=priority)
        id = await lookup.required(change.tx, team)
        await tenures.add(change, id, [owned], _start(change, since))
    return id


async def end(store: Store, id: str, *, member: bool, keep_history: bool) -> UUID:
    """End every record of the row that has this id. Under AUTO, the imported ones stay."""
    async with changing_catalog(store) as change:
        tx = change.tx
        row = await lookup.listed_with(tx, id_in(id))
        if not row or (row.first.trait == Trait.MEMBER) != member:
            raise await _not_current(tx, id, "member" if member else "ownership")
        team_id, title = row.first.team_id, row.title
        if (await team_reads.by_id(tx, [team_id]))[team_id]["policy"] == SyncPolicy.AUTO:
            row = row.by_hand()
        if not any(each.id == id_in(id) for each in row.current):
            raise Refused(
                f"{title} is imported, and this team applies the provider's changes; remove it at"
                " the provider, or first choose “Hold them for review” or “Ignore them”"
            )
        async with editing(change, team_id):
            if keep_history:
                await tenures.end(change, row.current, change.now)
            else:
                await tenures.end(change, [*row.current, *row.earlier], None)
    return team_id


async def hand_over(store: Store, id: str, to: str, at: datetime | None) -> UUID:
    """End one team's records at the instant at which the other's begin."""
    async with changing_catalog(store) as change:
        tx = change.tx
        if not (row := await lookup.listed_with(tx, id_in(id))):
            raise await _not_current(tx, id, "member or ownership")
        giver, taker = row.first.team_id, await lookup.required(tx, to)
        if giver == taker:
            raise Refused(f"that team already has {row.title}; choose another")
        instant = _past(change, at or change.now, "at")
        if row.valid_from and instant < row.valid_from:
            raise Refused(f"`at` must not lie before the team got {row.title}")
        rows = [row, *await _same_project(tx, row)]
        # The provider still shows the old team's record, which no import or policy may restore.
        async with editing(change, giver, Reason.DISMISSED):
            ended = [tenure for each in rows for tenure in (*each.current, *each.earlier)]
            await tenures.end(change, ended, instant)
        await tenures.add(change, taker, [new for each in rows for new in restated(each)], instant)
    return taker


async def _not_current(tx: Transaction, id: str, noun: str) -> Refused:
    """Word the refusal. A well-formed id most likely comes from a page read before another edit."""
    if not (tenure_id := id_in(id)):
        return Refused(f"no {noun} has the id {id[:100]!r}")
    if ended := await tenures.ended(tx, tenure_id):
        return Refused(
            f"{ended['title']} of {ended['team_name']} has been handed over, removed or added again"
            " meanwhile, so nothing was changed"
        )
    return Refused(f"that {noun} does not exist; it may have been handed over or removed")


async def _owned(tx: Transaction, kind: Held, title: str) -> StatedTenure:
    project = None if kind is Held.REPO else await lookup.project_called(tx, title)
    if kind is not Held.PROJECT:
        title = project["key"] if project else title
        return StatedTenure(kind, title.lower(), title)
    if not project:
        raise Refused(f"no imported project is called {title!r}; own its key instead")
    target = project["provider_id"].lower()
    return StatedTenure(kind, target, project["name"], project["provider"], project["host"])


async def _same_project(tx: Transaction, row: Listed) -> list[Listed]:
    """A team may own a project both as such and by its key, and either would keep its items."""
    if not (ids := await tenures.of_same_project(tx, row.first)):
        return []
    [rows] = await lookup.members_and_ownership(tx, [row.first.team_id])
    return [each for each in rows if any(tenure.id in ids for tenure in each.current)]


def _start(change: Change, since: Start) -> datetime | None:
    if isinstance(since, datetime):
        return _past(change, since, "since")
    return change.now if since else None


def _past(change: Change, time: datetime, argument: str) -> datetime:
    if time > change.now:
        raise Refused(f"`{argument}` must not lie in the future")
    return time
