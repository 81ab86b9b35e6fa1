"""What people change of a team's members and what it owns. Each returns a team's id."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal
from uuid import UUID

from model.errors import Refused
from model.store.db.changes import Change
from model.store.db.database import Store
from model.store.db.statements import Statements
from model.store.db.transaction import Transaction
from model.store.teams import origins, team_reads
from model.store.teams.recompute import revising
from model.teams import team_input as typed
from model.teams.catalog import Held
from model.teams.review import Reason
from model.teams.team import SyncPolicy, Tenure, Trait
from model.teams.team_names import id_in
from model.teams.tenures import Listed

sql = Statements(__file__)

# What a person states is a stronger claim than any permission or depth of group.
STATED_STRENGTH = 1000

# None is the beginning. "now" is read from the database's clock, as the end of a record is.
Start = datetime | Literal["now"] | None


@dataclass(frozen=True, slots=True)
class _Stated:
    """Without a `title`, the one that a person gave before is kept."""

    trait: str
    target: str
    title: str | None
    provider: str | None = None
    host: str | None = None
    email: str | None = None
    priority: int = 0


async def add_member(
    store: Store, team: str, identity: str, name: str | None, since: Start
) -> UUID:
    target = typed.identity(identity)
    title = typed.text(name or "", "a member's name", required=False) or None
    async with revising(store) as change:
        id = await team_reads.required(change.tx, team)
        await _state(change, id, [_Stated(Trait.MEMBER, target, title)], _start(change, since))
    return id


async def add_ownership(
    store: Store, team: str, kind: Held, target: str, priority: int, since: Start
) -> UUID:
    clean = typed.repository if kind is Held.REPO else typed.project_key
    title = clean(target, store.urls)
    async with revising(store) as change:
        owned = replace(await _owned(change.tx, kind, title), priority=priority)
        id = await team_reads.required(change.tx, team)
        await _state(change, id, [owned], _start(change, since))
    return id


async def end(store: Store, id: str, *, member: bool, keep_history: bool) -> UUID:
    """End every record of the row that has this id. Under AUTO, the imported ones stay."""
    async with revising(store) as change:
        tx = change.tx
        row = await team_reads.listed_with(tx, id_in(id))
        if not row or (row.first.trait == Trait.MEMBER) != member:
            raise await _not_current(tx, id, "member" if member else "ownership")
        team_id, title = row.first.team_id, row.title
        if await tx.value(sql.policy, team_id) == SyncPolicy.AUTO:
            row = row.by_hand()
        if id_in(id) not in _ids(row.current):
            raise Refused(
                f"{title} is imported, and this team applies the provider's changes; remove it at"
                " the provider, or first choose “Hold them for review” or “Ignore them”"
            )
        async with origins.editing(change, team_id):
            if keep_history:
                await tx.rows(sql.end, _ids(row.current), change.now)
            else:
                await tx.rows(sql.erase, _ids([*row.current, *row.earlier]))
    return team_id


async def hand_over(store: Store, id: str, to: str, at: datetime | None) -> UUID:
    """One team's records end at the instant at which the other's begin."""
    async with revising(store) as change:
        tx = change.tx
        if not (row := await team_reads.listed_with(tx, id_in(id))):
            raise await _not_current(tx, id, "member or ownership")
        giver, taker = row.first.team_id, await team_reads.required(tx, to)
        if giver == taker:
            raise Refused(f"that team already has {row.title}; choose another")
        instant = _past(change, at or change.now, "at")
        if row.valid_from and instant < row.valid_from:
            raise Refused(f"`at` must not lie before the team got {row.title}")
        rows = [row, *await _same_project(tx, row)]
        # The provider still shows the old team's record, which no import or policy may restore.
        async with origins.editing(change, giver, Reason.DISMISSED):
            ended = [tenure for each in rows for tenure in (*each.current, *each.earlier)]
            await tx.rows(sql.end, _ids(ended), instant)
        await _state(change, taker, [new for each in rows for new in _restated(each)], instant)
    return taker


async def _not_current(tx: Transaction, id: str, noun: str) -> Refused:
    """A well-formed id most likely comes from a page that was read before someone else's edit."""
    if not id_in(id):
        return Refused(f"no {noun} has the id {id[:100]!r}")
    if ended := await tx.row(sql.ended, id_in(id)):
        return Refused(
            f"{ended['title']} of {ended['team_name']} has been handed over, removed or added again"
            " meanwhile, so nothing was changed"
        )
    return Refused(f"that {noun} does not exist; it may have been handed over or removed")


async def _owned(tx: Transaction, kind: Held, title: str) -> _Stated:
    project = None if kind is Held.REPO else await team_reads.project_called(tx, title)
    if kind is not Held.PROJECT:
        title = project["key"] if project else title
        return _Stated(kind, title.lower(), title)
    if not project:
        raise Refused(f"no imported project is called {title!r}; own its key instead")
    target = project["provider_id"].lower()
    return _Stated(kind, target, project["name"], project["provider"], project["host"])


async def _same_project(tx: Transaction, row: Listed) -> list[Listed]:
    """A team may own a project both as such and by its key, and either would keep its items."""
    if not (ids := set(await tx.column(sql.same_project, row.first.team_id, row.first.id))):
        return []
    [rows] = await team_reads.listed(tx, [row.first.team_id])
    return [each for each in rows if not ids.isdisjoint(_ids(each.current))]


def _restated(row: Listed) -> list[_Stated]:
    """Return one record for each account, or for each site at which the thing is owned."""
    found: dict[tuple[str, str | None], _Stated] = {}
    for each in row.current:
        provider, host = (None, None) if each.trait == Trait.MEMBER else (each.provider, each.host)
        new = _Stated(each.trait, each.target, row.title, provider, host, each.email, each.priority)
        found.setdefault((each.target, host), new)
    return list(found.values())


async def _state(
    change: Change, team_id: UUID, stated: Sequence[_Stated], since: datetime | None
) -> None:
    """What a person stated before of the same team and target keeps the time before `since`."""
    replaced = await change.tx.column(sql.stated_before, team_id, stated)
    await change.tx.rows(sql.state, team_id, stated, since, STATED_STRENGTH, replaced)
    await change.tx.rows(sql.end, replaced, since)


def _start(change: Change, since: Start) -> datetime | None:
    if isinstance(since, datetime):
        return _past(change, since, "since")
    return change.now if since else None


def _past(change: Change, time: datetime, argument: str) -> datetime:
    if time > change.now:
        raise Refused(f"`{argument}` must not lie in the future")
    return time


def _ids(tenures: Sequence[Tenure]) -> list[UUID]:
    return [each.id for each in tenures]
