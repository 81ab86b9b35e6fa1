"""Declares the catalog of teams, and the queries that read it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import strawberry
from strawberry.scalars import JSON

from api.context import BatchLoader, Context, Info
from api.schema.fields import as_type, batched, by_id, value_of
from model.items.keys import Provider
from model.services.teams import lookup
from model.store.db.transaction import Row
from model.store.teams import team_reads
from model.teams import team_names
from model.teams.catalog import OwnershipKind
from model.teams.team import DriftStatus, FallbackScope, SyncPolicy, Trait
from model.teams.tenures import Listed


def team_in(column: str = "team_id") -> BatchLoader:
    async def batch(context: Context, rows: Sequence[Row]) -> list[Row | None]:
        ids = [value_of(row, column) for row in rows]
        found = await context.read(team_reads.by_id, set(ids))
        return list(map(found.get, ids))

    return batch


async def labelled(context: Context, groups: Sequence[Row]) -> list[dict[str, Any]]:
    """Give groups of items by team their teams' labels as titles."""
    found = await labels_by_id(context)
    return [dict(group, title=found.get(group["value"], group["title"])) for group in groups]


async def _labels(context: Context, rows: Sequence[Row]) -> list[str]:
    found = await labels_by_id(context)
    return [found.get(str(row["id"]), row["name"]) for row in rows]


async def labels_by_id(context: Context) -> dict[str, str]:
    titles = {str(provider): each.title for provider, each in context.dependencies.plugins.items()}
    found = team_names.labels(await context.read(team_reads.headings), titles)
    return {str(id): label for id, label in found.items()}


async def _duplicated(context: Context, rows: Sequence[Row]) -> Sequence[Row | None]:
    kept = team_names.duplicates(await context.read(team_reads.headings))
    return await team_in()(context, as_type([{"team_id": kept.get(row["id"])} for row in rows]))


def _former(column: str) -> BatchLoader:
    async def batch(context: Context, rows: Sequence[Row]) -> list[list[str]]:
        found = await by_id(team_reads.former_names)(context, rows)
        return [sorted({str(name[column]) for name in each if name[column]}) for each in found]

    return batch


def _listed(*, members: bool) -> BatchLoader:
    async def batch(context: Context, rows: Sequence[Row]) -> list[list[dict[str, Any]]]:
        return [
            [_record(row) for row in each if (row.first.trait == Trait.MEMBER) is members]
            for each in await by_id(lookup.members_and_ownership)(context, rows)
        ]

    return batch


def _record(row: Listed) -> dict[str, Any]:
    """Return the fields of both a `Member` and an `Ownership`."""
    first = row.first
    return {
        "id": first.id,
        "imported": bool(first.origin_id),
        "valid_from": row.valid_from,
        "name": row.title,
        "identity": first.target,
        "identities": sorted({each.target for each in row.current}),
        "email": row.email,
        "kind": first.trait,
        "target": first.target,
        "title": row.title,
        "priority": first.priority,
    }


@strawberry.type(description="A provider's team.")
class TeamOrigin:
    provider: Provider
    host: str
    key: str
    name: str
    gone: bool = strawberry.field(description="Whether the provider no longer has it.")


@strawberry.type(description="One person, however many of the team's providers list them.")
class Member:
    id: strawberry.ID
    name: str
    identity: str
    identities: list[str] = strawberry.field(description="All that the team knows them by.")
    email: str | None
    imported: bool
    valid_from: datetime | None


@strawberry.type
class Ownership:
    id: strawberry.ID
    kind: OwnershipKind
    target: str
    title: str
    priority: int
    mirrored: bool = batched(
        by_id(team_reads.mirrored), "Whether it names a repository or project that Laneway mirrors."
    )
    imported: bool
    valid_from: datetime | None


@strawberry.type
class Team:
    id: strawberry.ID
    key: str = strawberry.field(description="A Linear or Jira key, a GitHub slug, a GitLab path.")
    name: str
    label: str = batched(_labels, "The name, and what tells it from other teams of that name.")
    description: str
    policy: SyncPolicy
    origins: list[TeamOrigin] = batched(
        by_id(team_reads.origins), "None if it was made by hand, several once merged."
    )
    members: list[Member] = batched(_listed(members=True))
    ownership: list[Ownership] = batched(_listed(members=False))
    fallbacks: list["Fallback"] = batched(by_id(team_reads.fallbacks_of))
    former_ids: list[strawberry.ID] = batched(_former("id"), "Of the teams merged into it.")
    former_keys: list[str] = batched(_former("key"), "Of the teams merged into it.")
    duplicate_of: "Team | None" = batched(
        _duplicated, "A team of the same name from elsewhere, into which it could be merged."
    )


@strawberry.type
class Fallback:
    id: strawberry.ID
    scope_type: FallbackScope
    scope_id: str
    team: Team = batched(team_in())
    reason: str
    priority: int
    created_at: datetime
    matched_items: int = batched(
        by_id(team_reads.matched_by), "How many mirrored items it matches, outranked or not."
    )


@strawberry.type
class Alias:
    alias: str
    canonical: str


@strawberry.type
class SharedRepo:
    repo: str
    shared: bool
    by_default: bool = strawberry.field(description="Nobody set it: several teams tie for it.")


@strawberry.type
class Project:
    provider: Provider
    key: str
    name: str


@strawberry.type(description="How one connection's last import of teams went.")
class TeamImport:
    provider: Provider
    connection: str
    enabled: bool
    imported_at: datetime | None
    error: str | None
    notes: list[str] = strawberry.field(description="What the credential may not read.")


@strawberry.type
class DriftChange:
    change_id: strawberry.ID
    team: Team = batched(team_in())
    provider: Provider
    field: str = strawberry.field(
        description="name, description, project_keys, projects, repo_patterns or members"
    )
    target: str | None = strawberry.field(
        description="The member, repository or project. Null for a change to the whole field."
    )
    old_value: JSON | None
    new_value: JSON | None
    added: list[str]
    removed: list[str]
    status: DriftStatus
    holds: bool = strawberry.field(
        description="Whether it is a dismissal that is still in force, and so can be approved."
    )
    seen_at: datetime


@strawberry.type
class Query:
    @strawberry.field(description="By name.")
    async def teams(self, info: Info) -> list[Team]:
        return as_type(await info.context.read(team_reads.every))

    @strawberry.field(description="By id or key, its own or that of a team merged into it.")
    async def team(self, info: Info, id: strawberry.ID) -> Team | None:
        return as_type(await info.context.read(lookup.one, id))

    @strawberry.field
    async def fallbacks(self, info: Info) -> list[Fallback]:
        return as_type(await info.context.read(team_reads.fallbacks))

    @strawberry.field
    async def aliases(self, info: Info) -> list[Alias]:
        return as_type(await info.context.read(team_reads.aliases))

    @strawberry.field
    async def bots(self, info: Info) -> list[str]:
        return await info.context.read(team_reads.bots)

    @strawberry.field
    async def shared_repos(self, info: Info) -> list[SharedRepo]:
        return as_type(await info.context.read(lookup.shared_repos, info.context.store))

    @strawberry.field(description="The imported ones.")
    async def projects(self, info: Info) -> list[Project]:
        return as_type(await info.context.read(team_reads.projects))

    @strawberry.field
    async def team_imports(self, info: Info) -> list[TeamImport]:
        last, connectors = await info.context.read(team_reads.imports), info.context.connectors
        return as_type(
            [dict(last[each.connection.id], enabled=each.teams.enabled) for each in connectors]
        )

    @strawberry.field(description="The newest thousand. A null `status` gives those of any.")
    async def drift_changes(
        self, info: Info, status: DriftStatus | None = DriftStatus.PENDING
    ) -> list[DriftChange]:
        return as_type(await info.context.read(team_reads.drift, status))
