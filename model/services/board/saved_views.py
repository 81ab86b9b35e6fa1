"""Saves and deletes views. Only a view's owner changes it; an admin may delete a shared one."""

from uuid import UUID

from model.access.roles import Role
from model.access.viewer import Viewer
from model.board.saved_views import MOST_VIEWS_EACH, view_name, view_path
from model.errors import Refused
from model.store.board import saved_views
from model.store.db.changes import locked
from model.store.db.database import Store
from model.store.db.transaction import Row


async def save(store: Store, viewer: Viewer, name: str, path: str, *, shared: bool) -> Row:
    """A view of the viewer's own that has this name is replaced."""
    name, path = view_name(name), view_path(path)
    async with locked(store, "a saved view") as change:
        tx = change.tx
        own = [view for view in await saved_views.visible(tx, viewer.key) if view["is_own"]]
        if id := next((x["id"] for x in own if x["name"].casefold() == name.casefold()), None):
            await saved_views.change(tx, id, name, path, shared=shared)
        elif len(own) >= MOST_VIEWS_EACH:
            raise Refused(f"you have {MOST_VIEWS_EACH} saved views already; delete one first")
        else:
            id = await saved_views.add(tx, viewer, name, path, shared=shared)
        [view] = await saved_views.visible(tx, viewer.key, id)
    return view


async def delete(store: Store, viewer_key: str, role: Role, id: UUID) -> Row:
    async with store.transaction() as tx:
        if not (found := await saved_views.visible(tx, viewer_key, id)):
            raise Refused(f"there is no saved view {id}")
        [view] = found
        if not view["is_own"] and role is not Role.ADMIN:
            raise Refused(f"only {view['owner_name']}, who saved it, or an admin can delete it")
        await saved_views.delete(tx, id)
    return view
