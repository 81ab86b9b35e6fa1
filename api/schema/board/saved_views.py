"""Serves saved views. They depend on the viewer, so they are never cached."""

import strawberry

from api.context import Info
from api.schema.fields import ROLE, as_type, parse_id
from api.viewer import viewer_of
from model.access.roles import Role
from model.services.board import saved_views as edits
from model.store.board import saved_views


@strawberry.type
class SavedView:
    id: strawberry.ID
    name: str
    path: str = strawberry.field(description="A page of this server, with its query.")
    shared: bool
    owner_name: str
    is_own: bool


@strawberry.type
class Query:
    @strawberry.field(description="The viewer's own and the shared ones, by name.")
    async def saved_views(self, info: Info) -> list[SavedView]:
        views = await info.context.read(saved_views.visible, info.context.grant.key)
        info.context.spend(len(views))
        return as_type(views)


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="It replaces the viewer's own view of that name.", metadata={ROLE: Role.MEMBER}
    )
    async def save_view(self, info: Info, name: str, path: str, shared: bool = False) -> SavedView:
        viewer = await viewer_of(info.context)
        return as_type(await edits.save(info.context.store, viewer, name, path, shared=shared))

    @strawberry.mutation(metadata={ROLE: Role.MEMBER})
    async def delete_view(self, info: Info, id: strawberry.ID) -> SavedView:
        store, grant = info.context.store, info.context.grant
        return as_type(await edits.delete(store, grant.key, grant.role, parse_id(id, "view")))
