"""One connection's scopes: which there are, what they are called, and whether they are on."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import fields
from datetime import datetime
from uuid import UUID

from model.errors import Refused
from model.items.keys import Provider, ScopeName
from model.store.board import dirty_marks
from model.store.db.changes import Change, changing
from model.store.db.database import Store
from model.store.db.lock_timeouts import retry_on_lock_timeout
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.items.item_writes import Items
from model.store.items.links import Links
from model.store.items.lookup import handle_of
from model.store.sync import queue
from model.store.teams import attribution, rules
from model.sync.run import Feed
from model.sync.scope import (
    MISSES_UNTIL_MISSING,
    Connection,
    RemovedScope,
    Scope,
    ScopeIndex,
    patterns_over,
)

sql = Statements(__file__)

_FIELDS = [field.name for field in fields(Scope)]


def scope_of(row: Row) -> Scope:
    return Scope(**{name: row[name] for name in _FIELDS})


async def index(tx: Transaction, connection_id: UUID, names: Iterable[ScopeName]) -> ScopeIndex:
    """The scopes that have to do with these names."""
    distinct = set(names)
    repos = [repo for name in distinct for repo in (name.repo, *patterns_over(name.repo))]
    ids = [name.provider_id for name in distinct]
    scopes = list(map(scope_of, await tx.rows(sql.near, connection_id, repos, ids)))
    # Nearly every batch and delivery is of scopes that exist, and is spared the second statement.
    if all(map((found := ScopeIndex(scopes)).of, distinct)):
        return found
    removed = await tx.rows(sql.removed_near, connection_id, repos, ids)
    return ScopeIndex(scopes, (RemovedScope(**row) for row in removed))


async def request_sweep(
    tx: Transaction, connection_id: UUID, ids: Collection[UUID], *, audit: bool
) -> None:
    if ids:
        await tx.rows(sql.request_sweep, list(ids), audit)
        tx.notify("sweep", connection_id)


async def disable_unconnected(
    store: Store, provider: Provider, repo: str, connection: str | None
) -> UUID:
    """For a scope whose connection no longer has a credential."""
    async with store.snapshot() as tx:
        row = await tx.row(sql.with_connection, provider, repo.strip(), connection)
    if not row:
        raise Refused(f"no scope is called {repo.strip()[:100]!r}")
    at = Connection(row["id"], store.tenant_id, provider, row["name"], row["host"], False)
    return await Scopes(store, at).set_enabled(row["repo"], enabled=False)


async def _pass_items_on(tx: Transaction, disabled: list[UUID]) -> list[UUID]:
    """Give their items to the same scopes on other connections, and return those that took any."""
    heirs = await tx.rows(sql.pass_items_on, disabled)
    for heir in heirs:
        await request_sweep(tx, heir["connection_id"], [heir["id"]], audit=True)
    return [heir["id"] for heir in heirs]


async def _settle(change: Change, changed: list[UUID]) -> None:
    for chunk in dirty_marks.chunks(changed):
        await attribution.settle(change, chunk, chunk)


class Scopes:
    def __init__(self, store: Store, connection: Connection) -> None:
        self._store = store
        self._connection = connection

    async def all(self) -> list[Scope]:
        async with self._store.snapshot() as tx:
            return list(map(scope_of, await tx.rows(sql.all, self._connection.id)))

    async def near(self, name: ScopeName) -> ScopeIndex:
        async with self._store.snapshot() as tx:
            return await index(tx, self._connection.id, [name])

    async def removed_among(self, repos: Sequence[str]) -> list[str]:
        """Return those of these names that a person removed, and that no scope has."""
        names = list(map(ScopeName, repos))
        async with self._store.snapshot() as tx:
            known = await index(tx, self._connection.id, names)
        return [name.repo for name in names if known.was_removed(name) and not known.nearest(name)]

    async def insert_missing(
        self, names: Sequence[ScopeName], pattern: str | None = None
    ) -> dict[str, str]:
        """Returns the current name for each name that is a former one.

        A name with an id is one that `pattern` stands for; any other was named by a person. Of the
        existing scopes, only those that were left out are enabled. A removed one stays removed.
        """
        renamed, existing, added, id = {}, {}, [], self._connection.id
        async with changing(self._store, "a new scope") as change:
            # It may have been disabled or removed while the provider was listing its scopes.
            if pattern and not await change.tx.value(sql.is_enabled, id, pattern):
                return {}
            known = await index(change.tx, id, names)
            for name in dict.fromkeys(names):
                if name.provider_id:
                    scope = known.of(name) or known.left_out_as(name.repo)
                else:
                    scope = known.nearest(name)
                if not scope and known.was_removed(name):
                    continue
                if not scope:
                    await change.tx.rows(sql.insert, id, name.repo, name.provider_id)
                    added.append(name.repo)
                    change.tx.notify("sweep", id)
                    change.logged = True
                    continue
                existing[name] = scope
                if scope.repo != name.repo:
                    renamed[name.repo] = scope.repo
            await queue.release_held(change.tx, id, added)
            if named := [scope.id for name, scope in existing.items() if not name.provider_id]:
                await change.tx.rows(sql.mark_named, named)
        if wanted := [scope.id for scope in existing.values() if scope.left_out]:
            await self._set_left_out(wanted, left_out=False)
        return renamed

    async def set_enabled(self, repo: str, enabled: bool) -> UUID:
        """Inserts it if need be. Disabling `owner/*` takes the scopes under it along.

        Enabling it brings back those, and not one that a person disabled by its own name.
        """
        cause = "its scope was enabled" if enabled else "its scope was disabled"
        id = self._connection.id
        async with changing(self._store, cause) as change:
            tx, name = change.tx, ScopeName(repo)
            scope = (await index(tx, id, [name])).nearest(name)
            scope_id: UUID = scope.id if scope else await tx.value(sql.insert, id, repo, None)
            change.logged = not scope
            if not scope:
                await tx.rows(sql.forget_removal, id, repo)
            if enabled:
                await tx.rows(sql.mark_named, [scope_id])
            toggled = await tx.column(sql.set_enabled, scope_id, enabled)
            if repo.endswith("/*"):
                under = sql.enable_under if enabled else sql.disable_under
                toggled += await tx.column(under, id, repo)
            heirs = [] if enabled else await _pass_items_on(tx, toggled)
            # Nothing was heard of a disabled scope's deletions, so it comes back with an audit.
            await request_sweep(
                tx, id, {scope_id, *toggled} if enabled else (), audit=bool(toggled)
            )
            mark = await dirty_marks.owe(change)
        await dirty_marks.resolve_again(self._store, cause, [*toggled, *heirs], mark)
        return scope_id

    async def request_sweep(self, ids: Collection[UUID], *, audit: bool) -> None:
        id = self._connection.id
        await retry_on_lock_timeout(self._store, lambda tx: request_sweep(tx, id, ids, audit=audit))

    async def request_backfill(
        self, ids: Collection[UUID], finished_since: datetime | None, *, backlog: bool
    ) -> None:
        async def request(tx: Transaction) -> None:
            await tx.rows(sql.request_backfill, list(ids), finished_since, backlog)
            tx.notify("sweep", self._connection.id)

        await retry_on_lock_timeout(self._store, request)

    async def count_miss(self, scope: Scope) -> None:
        """One that only an `owner/*` stands for is missing at once, and is left out.

        A missing scope may be one that is hidden from the credential, so its items' text goes.
        """
        cause, misses = "its scope is missing", 1 if scope.named else MISSES_UNTIL_MISSING
        async with changing(self._store, cause) as change:
            tx, change.news = change.tx, False
            if (await tx.value(sql.count_miss, scope.id, misses) or 0) < MISSES_UNTIL_MISSING:
                return
            change.logged = bool(await tx.rows(sql.set_left_out, [scope.id], True))
            await _settle(change, await Items(change, self._connection).drop_text_in(scope.id))
            mark = await dirty_marks.owe(change)
        await dirty_marks.resolve_again(self._store, cause, [scope.id], mark)

    async def identify(self, scope: Scope, found: ScopeName) -> Scope | None:
        """Follow what the provider now says of it.

        None if it proves to be another scope's twin, leaves the board for being archived, or has
        been removed meanwhile.
        """
        if found.archived and not scope.named:
            await self._set_left_out([scope.id], left_out=True)
            return None
        workspaces = {*scope.workspaces} ^ {*found.workspaces}
        if scope.name == found and not scope.misses and not workspaces:
            return scope
        cause = "its scope was found" if scope.repo == found.repo else "its scope was renamed"
        id = self._connection.id
        async with changing(self._store, cause) as change:
            tx = change.tx
            if not await tx.value(sql.exists, scope.id):
                return None
            change.logged = scope.repo != found.repo
            if twin := await tx.value(sql.twin, id, found.provider_id, scope.id):
                await tx.rows(sql.merge, scope.id, twin)
                await request_sweep(tx, id, [twin], audit=True)
                return None
            [row] = await tx.rows(
                sql.identify, scope.id, found.repo, found.provider_id, found.workspaces
            )
            if workspaces or "_" in found.repo:
                linked = await Links(tx).rebind_for_scope([found.repo], workspaces)
                await _settle(change, [*linked])
            if scope.repo != found.repo:
                await self._rename_items(change, scope, found.repo)
            adopted = await tx.rows(sql.adopt, id, scope.id, found.provider_id)
            if not adopted and not scope.misses:
                return scope_of(row)
            mark = await dirty_marks.owe(change)
        await dirty_marks.resolve_again(self._store, cause, [scope.id], mark)
        return scope_of(row)

    async def _set_left_out(self, ids: list[UUID], *, left_out: bool) -> None:
        cause = "its scope was archived" if left_out else "its scope is wanted again"
        async with changing(self._store, cause) as change:
            toggled = await change.tx.column(sql.set_left_out, ids, left_out)
            if not left_out:
                await request_sweep(change.tx, self._connection.id, toggled, audit=True)
            mark = await dirty_marks.owe(change)
        await dirty_marks.resolve_again(self._store, cause, toggled, mark)

    async def _rename_items(self, change: Change, scope: Scope, repo: str) -> None:
        """In one transaction, however many: a half-renamed team would double its keys."""
        tx, at = change.tx, self._connection
        in_the_way = await tx.rows(sql.in_the_way, scope.id, repo)
        displaced = [row["id"] for row in in_the_way]
        await Items(change, at).release_keys(displaced)
        await queue.enqueue(tx, at.id, map(handle_of, in_the_way), Feed.AUDIT)
        renamed = await tx.rows(sql.rename_items, scope.id, repo)
        await tx.rows(sql.rename_in_rules, at.provider, scope.repo, repo)
        linked = await Links(tx).rebind([row["key"] for row in renamed])
        ids = [*{*displaced, *linked, *(row["id"] for row in renamed)}]
        reached = await rules.follow_rename(change, at, scope.repo, repo)
        await _settle(change, ids)
        for chunk in dirty_marks.chunks([*set(reached).difference(ids)]):
            await attribution.settle(change, chunk)
