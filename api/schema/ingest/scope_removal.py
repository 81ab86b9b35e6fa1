"""Previews what removing a scope would delete, and removes it."""

from dataclasses import asdict
from uuid import UUID

import strawberry

from api.context import Info
from api.schema.fields import as_type
from model.errors import Refused
from model.services.scopes.remove_scope import preview_removal, remove_scope
from model.sync.scope_removal import Losses

_GONE = "that scope does not exist; it may have been removed"


@strawberry.type(description="What `removeScope` deletes with `withItems`.")
class ScopeRemoval:
    enabled: bool = strawberry.field(description="If so, more items can arrive meanwhile.")
    scopes_under: int = strawberry.field(description="Those that only this `owner/*` stands for.")
    items: int = strawberry.field(description="Archived ones too.")
    local_moves: int = strawberry.field(description="Cards that a person moved or archived here.")
    links: int = strawberry.field(description="Those made by `linkPullRequest`, to or from them.")
    jobs: int
    open_jobs: int = strawberry.field(description="While there is one, the removal is refused.")


@strawberry.input(description="The counts of a `ScopeRemoval` that no sweep restores.")
class ScopeLosses:
    local_moves: int
    links: int
    jobs: int


def _parsed(id: str) -> UUID:
    try:
        return UUID(id.strip())
    except ValueError:
        raise Refused(
            f"{id.strip()[:100]!r} is no scope's id; the query `scopes` lists them"
        ) from None


@strawberry.type
class Query:
    @strawberry.field(description="No sweep restores the local moves, the links or the jobs.")
    async def scope_removal(self, info: Info, id: strawberry.ID) -> ScopeRemoval:
        if not (removal := await info.context.read(preview_removal, _parsed(id))):
            raise Refused(_GONE)
        return as_type(removal)


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="A scope that has items needs `withItems`, which deletes what `scopeRemoval`"
        " counts. Only `setScope` brings it back; a flag or an `owner/*` does not. It is"
        " refused if it would delete more than `atMost`."
    )
    async def remove_scope(
        self,
        info: Info,
        id: strawberry.ID,
        with_items: bool = False,
        at_most: ScopeLosses | None = None,
    ) -> bool:
        store = info.context.store
        agreed = Losses(**asdict(at_most)) if at_most else None
        if not await remove_scope(store, _parsed(id), with_items=with_items, at_most=agreed):
            raise Refused(_GONE)
        return True
