"""Edits the catalog of teams. Each mutation returns once the items have been attributed again."""

import asyncio
from datetime import datetime
from uuid import UUID

import strawberry
from strawberry import ID

from api.context import Info
from api.schema.fields import as_type, in_utc
from api.schema.teams.catalog import Alias, DriftChange, SharedRepo, Team
from model.errors import Refused
from model.items.keys import Provider
from model.services.teams import drift_review, lookup, rule_edits, team_edits, tenure_edits
from model.store.teams import team_reads
from model.teams.catalog import OwnershipKind
from model.teams.team import DriftStatus, FallbackScope, SyncPolicy

IMPORT_SECONDS = 300
_SINCE = "Without `since` or `fromNow` it covers finished work too."
_HISTORY = "With `keepHistory`, finished work keeps the team."


async def _team(info: Info, id: UUID) -> Team:
    return as_type(await info.context.read(lookup.one, str(id)))


def _start(since: datetime | None, from_now: bool) -> tenure_edits.Start:
    if since and from_now:
        raise Refused("give `since` or `fromNow`, not both")
    return "now" if from_now else in_utc(since)


async def _decide(
    info: Info, change_ids: list[ID] | None, every: bool, status: DriftStatus, only_pending: bool
) -> list[DriftChange]:
    if (every and change_ids) or (not every and change_ids is None):
        raise Refused("give either `changeIds` or `all: true`")
    ids = None if every else change_ids
    decided = await drift_review.decide(info.context.store, ids, status, only_pending=only_pending)
    return as_type(await info.context.read(team_reads.drift, None, decided))


@strawberry.type
class Mutation:
    @strawberry.mutation(description="Imports teams, projects, members and ownership now.")
    async def import_teams(self, info: Info, provider: Provider | None = None) -> list[Team]:
        context = info.context
        connectors = [
            each
            for each in context.connectors
            if provider in (None, each.plugin.provider) and each.teams.enabled
        ]
        if not connectors:
            which = f"{context.dependencies.plugins[provider].title} " if provider else ""
            raise Refused(f"no {which}connection imports teams")
        try:
            async with asyncio.timeout(IMPORT_SECONDS):
                errors = await asyncio.gather(*(connector.teams.read() for connector in connectors))
        except TimeoutError:
            raise Refused("a provider is slow or rate limited; try again later") from None
        if failed := [
            f"{each.plugin.title}: {error}"
            for each, error in zip(connectors, errors, strict=True)
            if error
        ]:
            raise Refused(f"some teams were not imported. {'; '.join(failed)}")
        return as_type(await context.read(team_reads.every))

    @strawberry.mutation
    async def create_team(self, info: Info, key: str, name: str, description: str = "") -> Team:
        return await _team(
            info, await team_edits.create_team(info.context.store, key, name, description)
        )

    @strawberry.mutation(description="Under AUTO it holds until the provider's value next changes.")
    async def edit_team(
        self, info: Info, team: ID, name: str | None = None, description: str | None = None
    ) -> Team:
        return await _team(
            info, await team_edits.edit_team(info.context.store, team, name, description)
        )

    @strawberry.mutation(
        description="Only a team that no provider has. Its members, ownership and fallbacks go too."
    )
    async def delete_team(self, info: Info, team: ID) -> bool:
        await team_edits.delete_team(info.context.store, team)
        return True

    @strawberry.mutation(
        description="`into` takes over all that `team` has, even its id and key, for good."
    )
    async def merge_teams(self, info: Info, team: ID, into: ID) -> Team:
        return await _team(info, await team_edits.merge_teams(info.context.store, team, into))

    @strawberry.mutation
    async def set_team_policy(self, info: Info, team: ID, policy: SyncPolicy) -> Team:
        return await _team(info, await drift_review.set_policy(info.context.store, team, policy))

    @strawberry.mutation(description=f"`identity` is an email, or like github:dana. {_SINCE}")
    async def add_member(
        self,
        info: Info,
        team: ID,
        identity: str,
        name: str | None = None,
        since: datetime | None = None,
        from_now: bool = False,
    ) -> Team:
        store = info.context.store
        id = await tenure_edits.add_member(store, team, identity, name, _start(since, from_now))
        return await _team(info, id)

    @strawberry.mutation(description=_HISTORY)
    async def remove_member(self, info: Info, id: ID, keep_history: bool = False) -> Team:
        store = info.context.store
        team = await tenure_edits.end(store, id, member=True, keep_history=keep_history)
        return await _team(info, team)

    @strawberry.mutation(description=f"A repository's `target` may hold `*`. {_SINCE}")
    async def add_ownership(
        self,
        info: Info,
        team: ID,
        kind: OwnershipKind,
        target: str,
        priority: int = 0,
        since: datetime | None = None,
        from_now: bool = False,
    ) -> Team:
        store = info.context.store
        id = await tenure_edits.add_ownership(
            store, team, kind, target, priority, _start(since, from_now)
        )
        return await _team(info, id)

    @strawberry.mutation(description=_HISTORY)
    async def remove_ownership(self, info: Info, id: ID, keep_history: bool = False) -> Team:
        store = info.context.store
        team = await tenure_edits.end(store, id, member=False, keep_history=keep_history)
        return await _team(info, team)

    @strawberry.mutation(
        description="Moves a member or an ownership to another team at one instant, which is now"
        " unless `at` is given. Work that was finished before keeps its team. Returns `to`."
    )
    async def hand_over(self, info: Info, id: ID, to: ID, at: datetime | None = None) -> Team:
        return await _team(
            info, await tenure_edits.hand_over(info.context.store, id, to, in_utc(at))
        )

    @strawberry.mutation(
        description="`scopeId` is a repository path, project key, identity or key prefix. The"
        " rule's `matchedItems` says whether it matches anything."
    )
    async def add_fallback(
        self,
        info: Info,
        scope_type: FallbackScope,
        scope_id: str,
        team: ID,
        reason: str,
        priority: int = 0,
    ) -> ID:
        store = info.context.store
        return ID(
            str(await rule_edits.add_fallback(store, scope_type, scope_id, team, reason, priority))
        )

    @strawberry.mutation(description="False if there was none.")
    async def remove_fallback(self, info: Info, id: ID) -> bool:
        return await rule_edits.remove_fallback(info.context.store, id)

    @strawberry.mutation(description="Without `canonical`, removes the alias.")
    async def set_alias(self, info: Info, alias: str, canonical: str | None = None) -> list[Alias]:
        await rule_edits.set_alias(info.context.store, alias, canonical)
        return as_type(await info.context.read(team_reads.aliases))

    @strawberry.mutation(description="A bot's memberships give its items no team.")
    async def set_bot(self, info: Info, identity: str, bot: bool) -> list[str]:
        await rule_edits.set_bot(info.context.store, identity, bot)
        return await info.context.read(team_reads.bots)

    @strawberry.mutation(description="Without `shared`, goes back to the default.")
    async def set_repo_shared(
        self, info: Info, repo: str, shared: bool | None = None
    ) -> list[SharedRepo]:
        await rule_edits.set_shared(info.context.store, repo, shared)
        return as_type(await info.context.read(lookup.shared_repos, info.context.store))

    @strawberry.mutation(
        description="It takes back a dismissal that `changeIds` names. With `onlyPending` it is"
        " refused instead, and nothing is approved."
    )
    async def approve_drift(
        self,
        info: Info,
        change_ids: list[ID] | None = None,
        all: bool = False,
        only_pending: bool = False,
    ) -> list[DriftChange]:
        return await _decide(info, change_ids, all, DriftStatus.APPROVED, only_pending)

    @strawberry.mutation
    async def dismiss_drift(
        self, info: Info, change_ids: list[ID] | None = None, all: bool = False
    ) -> list[DriftChange]:
        return await _decide(info, change_ids, all, DriftStatus.DISMISSED, only_pending=True)
