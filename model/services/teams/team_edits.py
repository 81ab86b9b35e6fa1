"""Lets people create, edit, delete and merge teams."""

from dataclasses import replace
from uuid import UUID

from model.errors import Refused
from model.services.teams import lookup
from model.services.teams.catalog_changes import changing_catalog, editing
from model.store.db.database import Store
from model.store.teams import origins, team_reads, teams
from model.teams import review
from model.teams import team_input as typed
from model.teams.reconciliation import reconcile


async def create_team(store: Store, key: str, name: str, description: str) -> UUID:
    key, fields = typed.text(key, "a team's key"), _described(name, description)
    async with changing_catalog(store) as change:
        if names := await team_reads.called(change.tx, [key]):
            how = ", from a team that was merged into it" if all(n.former for n in names) else ""
            raise Refused(f"a team already has the key {key!r}{how}")
        return await teams.add(change, {"key": key, **fields})


async def edit_team(store: Store, team: str, name: str | None, description: str | None) -> UUID:
    fields = _described(name, description)
    async with changing_catalog(store) as change:
        id = await lookup.required(change.tx, team)
        if fields:
            async with editing(change, id):
                await teams.edit(change, id, fields)
    return id


async def delete_team(store: Store, team: str) -> None:
    async with changing_catalog(store) as change:
        id = await lookup.required(change.tx, team)
        # Whoever names a merged team may not know of the merge, and would lose the other team.
        if all(
            name.former for name in await team_reads.called(change.tx, [team]) if name.team_id == id
        ):
            raise Refused("that team was merged into another; to delete both, name the other")
        if await teams.is_at_a_provider(change.tx, id):
            raise Refused(
                "a provider still has this team, so the next import would bring it back; merge it"
                " into another team instead"
            )
        await teams.remove(change, id)


async def merge_teams(store: Store, team: str, into: str) -> UUID:
    """`into` keeps its key, name and policy, and follows the providers' teams of both."""
    async with changing_catalog(store) as change:
        tx = change.tx
        merged, kept = await lookup.required(tx, team), await lookup.required(tx, into)
        if merged == kept:
            raise Refused("a team cannot be merged into itself")
        await teams.merge(change, merged, kept)
        joined = [
            replace(each, holds=review.after_merge(each.holds, each.drifts, each.policy))
            for each in await origins.load(tx, [kept])
        ]
        await origins.save(change, reconcile(joined, change.now))
    return kept


def _described(name: str | None, description: str | None) -> dict[str, str]:
    fields = {} if name is None else {"name": typed.text(name, "a team's name")}
    if description is not None:
        fields["description"] = typed.text(
            description, "a description", longest=typed.LONGEST_TEXT, required=False
        )
    return fields
