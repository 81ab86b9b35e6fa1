"""What people add to the ladder beside teams: fallbacks, aliases, bots and shared repositories."""

from collections.abc import Callable
from uuid import UUID

from model.errors import Refused
from model.items.references import ItemUrls
from model.store.db.changes import Change, reset_subscribers
from model.store.db.database import Store
from model.store.db.statements import Statements
from model.store.teams import directory, origins, team_reads
from model.store.teams.recompute import revising
from model.sync.scope import Connection
from model.teams import team_input as typed
from model.teams.identity import would_loop
from model.teams.team import FallbackScope
from model.teams.team_names import id_in

sql = Statements(__file__)

_CLEAN: dict[FallbackScope, Callable[[str, ItemUrls], str]] = {
    FallbackScope.REPO: typed.repository,
    FallbackScope.PROJECT: typed.project_key,
    FallbackScope.MEMBER: lambda text, _: typed.identity(text),
    FallbackScope.ISSUE_KEY_PREFIX: typed.key_prefix,
}


async def add_fallback(
    store: Store, scope: FallbackScope, scope_id: str, team: str, reason: str, priority: int
) -> UUID:
    """The same scope and team again changes that rule's reason and priority."""
    scope_id = _CLEAN[scope](scope_id, store.urls)
    reason = typed.text(reason, "a fallback's reason", longest=typed.LONGEST_TEXT)
    async with revising(store) as change:
        tx = change.tx
        if scope is FallbackScope.PROJECT and (
            project := await team_reads.project_called(tx, scope_id)
        ):
            scope_id = project["key"]
        # As in a key: a tracker's in upper case, a path in lower.
        is_tracker_key = scope is FallbackScope.ISSUE_KEY_PREFIX and "/" not in scope_id
        rule = (
            await team_reads.required(tx, team),
            scope,
            scope_id.upper() if is_tracker_key else scope_id,
            reason,
            priority,
        )
        id: UUID = await tx.value(sql.edit_fallback, *rule) or await tx.value(
            sql.add_fallback, *rule
        )
    return id


async def remove_fallback(store: Store, id: str) -> bool:
    async with revising(store) as change:
        return bool(await change.tx.rows(sql.remove_fallback, id_in(id)))


async def set_alias(store: Store, alias: str, canonical: str | None) -> None:
    alias, target = typed.identity(alias), canonical and typed.identity(canonical)
    async with revising(store) as change:
        if not target:
            await change.tx.rows(sql.remove_alias, alias)
        elif would_loop(alias, target, (await directory.current(change.tx, store)).aliases):
            raise Refused(f"{target} already stands for {alias}")
        else:
            await change.tx.rows(sql.set_alias, alias, target)
        # A filter by assignee now holds other cards, though none of them has changed.
        await reset_subscribers(change)


async def set_bot(store: Store, identity: str, bot: bool) -> None:
    identity = typed.identity(identity)
    async with revising(store) as change:
        await change.tx.rows(sql.add_bot if bot else sql.remove_bot, identity)


async def set_shared(store: Store, repo: str, shared: bool | None) -> None:
    repo = typed.repository(repo, store.urls, pattern=False)
    async with revising(store) as change:
        if shared is None:
            await change.tx.rows(sql.unset_sharing, repo)
        else:
            await change.tx.rows(sql.set_sharing, repo, shared)


async def follow_rename(change: Change, at: Connection, former: str, name: str) -> list[UUID]:
    """Carry what names a scope over to its new name. Returns the items to attribute again."""
    before = await directory.current(change.tx, change.store)
    await change.tx.rows(sql.follow_rename, former, name, at.provider, at.host)
    await origins.follow_rename(change, at, former, name)
    return list(await directory.renew(change, before))
