"""Removing a scope, and what that would delete."""

from uuid import UUID

import strawberry

from api.context import Info
from api.schema.fields import shown
from model.errors import Refused
from model.store import scope_removal


@strawberry.type(description="What `removeScope` deletes with `withItems`.")
class ScopeRemoval:
    scopes_under: int = strawberry.field(description="Those that only this `owner/*` stands for.")
    items: int = strawberry.field(description="Archived ones too.")
    local_moves: int = strawberry.field(description="Cards that a person moved or archived here.")
    links: int = strawberry.field(description="Those made by `linkPullRequest`, to or from them.")
    jobs: int
    open_jobs: int = strawberry.field(description="While there is one, the removal is refused.")


def _unknown(id: str) -> Refused:
    return Refused(f"{id.strip()[:100]!r} is no scope's id; the query `scopes` lists them")


def _parsed(id: str) -> UUID:
    try:
        return UUID(id.strip())
    except ValueError:
        raise _unknown(id) from None


@strawberry.type
class Query:
    @strawberry.field(description="No sweep restores the local moves, the links or the jobs.")
    async def scope_removal(self, info: Info, id: strawberry.ID) -> ScopeRemoval:
        if not (removal := await info.context.read(scope_removal.preview, _parsed(id))):
            raise _unknown(id)
        return shown(removal)


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="A scope that has items needs `withItems`, which deletes what `scopeRemoval`"
        " counts. Only `setScope` brings it back; a flag or an `owner/*` does not."
    )
    async def remove_scope(self, info: Info, id: strawberry.ID, with_items: bool = False) -> bool:
        if not await scope_removal.remove(info.context.store, _parsed(id), with_items=with_items):
            raise _unknown(id)
        return True
