"""What people change of teams, their members and what they own. Each returns the team's id."""

from datetime import datetime
from typing import Any
from uuid import UUID

from sqlmodel import col, delete, insert, update

from model.catalog import Held
from model.errors import Refused
from model.rules import team_input as typed
from model.store.changes import Change
from model.store.database import Store
from model.store.reads import teams
from model.store.sql import Statements
from model.store.teams import origins
from model.store.teams.recompute import revising
from model.tables.teams import TeamRow, TenureRow
from model.team import SyncPolicy, Trait

sql = Statements(__file__)

# What a person states is a stronger claim than any permission or depth of group.
STATED_STRENGTH = 1000


async def create_team(store: Store, key: str, name: str, description: str) -> UUID:
    key, fields = typed.text(key, "a team's key"), _described(name, description)
    async with revising(store) as change:
        if await teams.called(change.tx, key):
            raise Refused(f"a team already has the key {key!r}")
        statement = insert(TeamRow).values(key=key, **fields).returning(col(TeamRow.id))
        id: UUID = (await change.tx.perform(statement))[0]["id"]
    return id


async def edit_team(store: Store, team: str, name: str | None, description: str | None) -> UUID:
    fields = _described(name, description)
    async with revising(store) as change:
        id = await teams.required(change.tx, team)
        if fields:
            await change.tx.perform(update(TeamRow).where(col(TeamRow.id) == id).values(fields))
            await origins.review(change, [id])
    return id


async def delete_team(store: Store, team: str) -> None:
    async with revising(store) as change:
        id = await teams.required(change.tx, team)
        if await change.tx.value(sql.is_shown, id):
            raise Refused(
                "a provider still has this team, so the next import would bring it back; merge it"
                " into another team instead"
            )
        await change.tx.perform(delete(TeamRow).where(col(TeamRow.id) == id))


async def merge_teams(store: Store, team: str, into: str) -> UUID:
    """`into` keeps its key, name and policy, and follows the providers' teams of both."""
    async with revising(store) as change:
        tx = change.tx
        merged, kept = await teams.required(tx, team), await teams.required(tx, into)
        if merged == kept:
            raise Refused("a team cannot be merged into itself")
        await tx.rows(sql.hand_over, merged, kept)
        await tx.perform(delete(TeamRow).where(col(TeamRow.id) == merged))
        await origins.review(change, [kept])
    return kept


async def add_member(
    store: Store, team: str, identity: str, name: str | None, since: datetime | None
) -> UUID:
    target = typed.identity(identity)
    title = typed.text(name or "", "a member's name", required=False) or target
    async with revising(store) as change:
        return await _state(change, team, since, trait=Trait.MEMBER, target=target, title=title)


async def add_ownership(
    store: Store, team: str, kind: Held, target: str, priority: int, since: datetime | None
) -> UUID:
    clean = typed.repository if kind is Held.REPO else typed.project_key
    title = clean(target, store.urls)
    fields: dict[str, Any] = {"target": title.lower(), "title": title}
    async with revising(store) as change:
        project = None if kind is Held.REPO else await teams.project_called(change.tx, title)
        if kind is Held.PROJECT and not project:
            raise Refused(f"no imported project is called {title!r}; own its key instead")
        if project and kind is Held.PROJECT:
            fields = {"target": project["provider_id"].lower(), "title": project["name"]}
            fields |= {"provider": project["provider"], "host": project["host"]}
        elif project:
            fields = {"target": project["key"].lower(), "title": project["key"]}
        return await _state(change, team, since, trait=kind, priority=priority, **fields)


async def end_tenure(store: Store, id: str, *, member: bool, keep_history: bool) -> UUID:
    async with revising(store) as change:
        tenure = await change.tx.row(sql.open_tenure, teams.id_in(id), member)
        if not tenure:
            raise Refused(f"no {'member' if member else 'ownership'} has the id {id[:100]!r}")
        if tenure["origin_id"] and tenure["policy"] == SyncPolicy.AUTO:
            raise Refused(
                f"{tenure['title']} is imported, so the next import would bring it back; change it"
                " at the provider, or set the team's policy to FLAG or MANUAL first"
            )
        if keep_history:
            await change.tx.rows(origins.sql.close, [tenure["id"]])
        else:
            await change.tx.perform(delete(TenureRow).where(col(TenureRow.id) == tenure["id"]))
        team_id: UUID = tenure["team_id"]
        await origins.review(change, [team_id])
    return team_id


async def _state(change: Change, team: str, since: datetime | None, **fields: Any) -> UUID:
    """It replaces what a person stated before of the same team and target."""
    if since and since > change.now:
        raise Refused("`since` must not lie in the future")
    id = await teams.required(change.tx, team)
    await change.tx.rows(sql.retract, id, fields["trait"], fields["target"], fields.get("host"))
    await change.tx.perform(
        insert(TenureRow).values(team_id=id, strength=STATED_STRENGTH, valid_from=since, **fields)
    )
    return id


def _described(name: str | None, description: str | None) -> dict[str, str]:
    fields = {} if name is None else {"name": typed.text(name, "a team's name")}
    if description is not None:
        fields["description"] = typed.text(
            description, "a description", longest=typed.LONGEST_TEXT, required=False
        )
    return fields
