"""Keeps one connection's scopes: which there are, what they are called, and whether they are on."""

from collections.abc import Collection, Sequence
from datetime import datetime
from uuid import UUID

from model.errors import Refused
from model.items.item import ItemSnapshot
from model.items.keys import Provider, ScopeName
from model.items.upsert_plan import Placed, outdated_scopes, place_in_scope, scope_names_in
from model.services.board.erasure import GRACE_PERIOD
from model.services.changes import changing
from model.services.teams import catalog_changes
from model.store.db.changes import Change
from model.store.db.database import Store
from model.store.db.lock_timeouts import retry_on_lock_timeout
from model.store.db.transaction import Transaction
from model.store.items.item_writes import Items
from model.store.items.links import Links
from model.store.scopes import scopes
from model.store.sync import queue
from model.sync.run import Feed
from model.sync.scope import MISSES_UNTIL_MISSING, Connection, Scope


async def disable_unconnected(
    store: Store, provider: Provider, repo: str, connection: str | None
) -> UUID:
    """Disable a scope whose connection no longer has a credential."""
    async with store.snapshot() as tx:
        found = await scopes.with_connection(tx, provider, repo.strip(), connection)
    if not found:
        raise Refused(f"no scope is called {repo.strip()[:100]!r}")
    name, its_connection = found
    return await Scopes(store, its_connection).set_enabled(name, enabled=False)


class Scopes:
    def __init__(self, store: Store, connection: Connection) -> None:
        self._store = store
        self._connection = connection
        self._id = connection.id

    async def all(self) -> list[Scope]:
        async with self._store.snapshot() as tx:
            return await scopes.of_connection(tx, self._id)

    async def enabled(self) -> list[Scope]:
        return [scope for scope in await self.all() if scope.enabled]

    async def nearest(self, name: ScopeName) -> Scope | None:
        async with self._store.snapshot() as tx:
            return (await scopes.index(tx, self._id, [name])).nearest(name)

    async def place(self, tx: Transaction, snapshots: Sequence[ItemSnapshot]) -> list[Placed]:
        """Find each read's scope, and ask for a sweep of any scope that a read contradicts."""
        index = await scopes.index(tx, self._id, scope_names_in(snapshots))
        await scopes.request_sweep(tx, self._id, outdated_scopes(snapshots, index), audit=False)
        return [place_in_scope(snapshot, index) for snapshot in snapshots]

    async def removed_among(self, repos: Sequence[str]) -> list[str]:
        """Return those of these names that a person removed, and that no scope has."""
        names = list(map(ScopeName, repos))
        async with self._store.snapshot() as tx:
            known = await scopes.index(tx, self._id, names)
        return [name.repo for name in names if known.was_removed(name) and not known.nearest(name)]

    async def insert_missing(
        self, names: Sequence[ScopeName], pattern: str | None = None
    ) -> dict[str, str]:
        """Add these scopes, and return the current name for each name that is a former one.

        A name with an id was found under `pattern`, an `owner/*`; any other was given by a person.
        An existing scope is enabled again only if it is `left_out`.
        """
        async with changing(self._store, "a new scope") as change:
            tx, id = change.tx, self._id
            # It may have been disabled or removed while the provider was listing its scopes.
            if pattern and not await scopes.exists(
                tx, connection_id=id, repo=pattern, enabled=True
            ):
                return {}
            existing, new = (await scopes.index(tx, id, names)).existing_and_new(names)
            for name in new:
                await scopes.add(change, id, name)
            await queue.release_held(tx, id, [name.repo for name in new])
            await scopes.mark_named(
                tx, [s.id for name, s in existing.items() if not name.provider_id]
            )
        if wanted := [scope.id for scope in existing.values() if scope.left_out]:
            async with changing(self._store, "its scope is wanted again") as change:
                toggled = await scopes.set_left_out(change, wanted, left_out=False)
                await scopes.request_sweep(change.tx, id, toggled, audit=True)
        return {
            name.repo: scope.repo for name, scope in existing.items() if scope.repo != name.repo
        }

    async def set_enabled(self, repo: str, enabled: bool) -> UUID:
        """Add the scope if need be. Disabling `owner/*` disables the scopes under it too.

        Enabling it brings those back, but not one that a person disabled by its own name.
        """
        cause = "its scope was enabled" if enabled else "its scope was disabled"
        async with changing(self._store, cause) as change:
            tx, id, name = change.tx, self._id, ScopeName(repo)
            scope = (await scopes.index(tx, id, [name])).nearest(name)
            scope_id = scope.id if scope else await scopes.add(change, id, name)
            if not scope:
                await scopes.forget_removal(tx, id, repo)
            toggled = await scopes.set_enabled(change, id, scope_id, repo, enabled)
            if enabled:
                await scopes.mark_named(tx, [scope_id])
                # Nothing was heard of a disabled scope's deletions, so it comes back with an audit.
                await scopes.request_sweep(tx, id, {scope_id, *toggled}, audit=bool(toggled))
            else:
                for successor, its_connection in (
                    await scopes.pass_items_on(change, toggled)
                ).items():
                    await scopes.request_sweep(tx, its_connection, [successor], audit=True)
        return scope_id

    async def request_sweep(self, ids: Collection[UUID], *, audit: bool) -> None:
        await retry_on_lock_timeout(
            self._store, lambda tx: scopes.request_sweep(tx, self._id, ids, audit=audit)
        )

    async def request_backfill(
        self, ids: Collection[UUID], finished_since: datetime | None, *, backlog: bool
    ) -> None:
        await retry_on_lock_timeout(
            self._store,
            lambda tx: scopes.request_backfill(tx, self._id, ids, finished_since, backlog=backlog),
        )

    async def count_miss(self, scope: Scope) -> None:
        """Count an audit that did not find the scope.

        A scope that only an `owner/*` stands for is missing at once, and is left out. A missing
        scope may only be hidden from the credential, so its items lose their text.
        """
        misses = 1 if scope.named else MISSES_UNTIL_MISSING
        async with changing(self._store, "its scope is missing") as change:
            change.news = False
            if await scopes.add_misses(change.tx, scope.id, misses) >= MISSES_UNTIL_MISSING:
                change.logged = bool(await scopes.set_left_out(change, [scope.id], left_out=True))
                await Items(change, self._connection).drop_text_in(scope.id, GRACE_PERIOD)
                await scopes.end_grace_period(change, [scope.id])

    async def purge_left_out(self, pattern: str) -> None:
        """Call this when `owner/*` has just been listed, since no audit looks for these scopes."""
        async with self._store.snapshot() as tx:
            ids = await scopes.left_out_with_purge_due(tx, self._id, pattern)
        if ids:
            async with changing(self._store, "its scope is missing") as change:
                await scopes.end_grace_period(change, ids)

    async def identify(self, scope: Scope, found: ScopeName) -> Scope | None:
        """Update the scope to what the provider now says of it.

        Return None if it turns out to duplicate another scope, leaves the board for being archived,
        or has been removed meanwhile.
        """
        if found.archived and not scope.named:
            async with changing(self._store, "its scope was archived") as change:
                await scopes.set_left_out(change, [scope.id], left_out=True)
            return None
        workspaces = {*scope.workspaces} ^ {*found.workspaces}
        if scope.name == found and not scope.misses and not workspaces:
            return scope
        is_renamed = scope.repo != found.repo
        cause = "its scope was renamed" if is_renamed else "its scope was found"
        async with changing(self._store, cause) as change:
            tx = change.tx
            if not await scopes.exists(tx, id=scope.id):
                return None
            change.logged = is_renamed
            if twin := await scopes.merge_into_twin(tx, self._id, scope.id, found):
                await scopes.request_sweep(tx, self._id, [twin], audit=True)
                change.dirty_scopes.add(twin)
                return None
            identified = await scopes.identify(tx, scope.id, found)
            if workspaces or "_" in found.repo:
                await Links(change).rebind_for_scope([found.repo], workspaces)
            if is_renamed:
                await self._rename_items(change, scope, found.repo)
            await scopes.attach_unscoped_items(change, self._id, identified)
            if scope.misses:
                change.dirty_scopes.add(scope.id)
        return identified

    async def _rename_items(self, change: Change, scope: Scope, repo: str) -> None:
        """Rename all of them in one transaction: a half-renamed team would double its keys."""
        holders = await scopes.key_holders(change.tx, scope.id, repo)
        await Items(change, self._connection).release_keys(list(holders))
        await queue.enqueue(change.tx, self._id, holders.values(), Feed.AUDIT)
        keys = await scopes.rename_items(change, self._connection.provider, scope, repo)
        await Links(change).rebind(keys)
        await catalog_changes.follow_rename(change, self._connection, scope.repo, repo)
