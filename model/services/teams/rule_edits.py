"""Edits the attribution rules beside teams: fallbacks, aliases, bots and shared repositories."""

from collections.abc import Callable
from uuid import UUID

from model.errors import Refused
from model.items.references import ItemUrls
from model.services.teams import lookup
from model.services.teams.catalog_changes import changing_catalog
from model.store.db.changes import reset_subscribers
from model.store.db.database import Store
from model.store.teams import directory, rules
from model.teams import team_input as typed
from model.teams.identity import canonical as end_of_chain
from model.teams.identity import would_loop
from model.teams.team import FallbackScope
from model.teams.team_names import id_in

_CLEAN: dict[FallbackScope, Callable[[str, ItemUrls], str]] = {
    FallbackScope.REPO: typed.repository,
    FallbackScope.PROJECT: typed.project_key,
    FallbackScope.MEMBER: lambda text, _: typed.identity(text),
    FallbackScope.ISSUE_KEY_PREFIX: typed.key_prefix,
}


async def add_fallback(
    store: Store, scope: FallbackScope, scope_id: str, team: str, reason: str, priority: int
) -> UUID:
    """Add the rule, or change the reason and priority of the one for that scope and team."""
    scope_id = _CLEAN[scope](scope_id, store.urls)
    reason = typed.text(reason, "a fallback's reason", longest=typed.LONGEST_TEXT)
    async with changing_catalog(store) as change:
        tx = change.tx
        if scope is FallbackScope.PROJECT and (
            project := await lookup.project_called(tx, scope_id)
        ):
            scope_id = project["key"]
        # It takes a key's case: upper for a tracker's prefix, and lower for a path.
        is_tracker_key = scope is FallbackScope.ISSUE_KEY_PREFIX and "/" not in scope_id
        scope_id = scope_id.upper() if is_tracker_key else scope_id
        team_id = await lookup.required(tx, team)
        return await rules.put_fallback(change, team_id, scope, scope_id, reason, priority)


async def remove_fallback(store: Store, id: str) -> bool:
    async with changing_catalog(store) as change:
        return await rules.remove_fallback(change, id_in(id))


async def set_alias(store: Store, alias: str, canonical: str | None) -> None:
    alias, target = typed.identity(alias), canonical and typed.identity(canonical)
    async with changing_catalog(store) as change:
        if target and would_loop(
            alias, target, (await directory.current(change.tx, store)).aliases
        ):
            raise Refused(f"{target} already stands for {alias}")
        await rules.set_alias(change, alias, target)
        # A filter by assignee now holds other cards, though none of them has changed.
        await reset_subscribers(change)


async def join_accounts(store: Store, account: str, to: str) -> bool:
    """Join the ends of two chains of aliases, so that none is replaced. Say if they differed."""
    given = typed.identity(account), typed.identity(to)
    async with changing_catalog(store) as change:
        aliases = (await directory.current(change.tx, store)).aliases
        alias, target = (end_of_chain(each, aliases) for each in given)
        if alias != target:
            await rules.set_alias(change, alias, target)
            await reset_subscribers(change)
    return alias != target


async def set_bot(store: Store, identity: str, bot: bool) -> None:
    identity = typed.identity(identity)
    async with changing_catalog(store) as change:
        await rules.set_bot(change, identity, bot)


async def set_shared(store: Store, repo: str, shared: bool | None) -> None:
    repo = typed.repository(repo, store.urls, pattern=False)
    async with changing_catalog(store) as change:
        await rules.set_shared(change, repo, shared)
