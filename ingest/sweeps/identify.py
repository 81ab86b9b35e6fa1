"""Looks scopes up at their provider, many at once, and follows what has become of them."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

from ingest.context import ConnectionContext
from ingest.errors import ProviderError
from ingest.plugin import Plugin
from ingest.source import Source
from model.items.keys import ScopeName
from model.sync.scope import Scope, patterns_over


class ScopeNotFound(ProviderError):
    def __init__(self, plugin: Plugin[Any], repo: str) -> None:
        super().__init__(
            f"{plugin.title} has no {plugin.scope_noun} {repo} that this credential can see;"
            " check the name, and give the credential access to it"
        )


class ScopeFinder:
    """A finder remembers what a provider has said of its scopes during one piece of work."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._by_id: dict[str | None, ScopeName] = {}
        self._by_name: dict[str, ScopeName] = {}
        self._unseen: set[ScopeName] = set()

    def add(self, found: Iterable[ScopeName]) -> None:
        for name in found:
            self._by_id[name.provider_id] = self._by_name[name.repo] = name

    async def load(self, names: Iterable[ScopeName]) -> None:
        """Look up in bulk the scopes that are not yet known."""
        if len(unknown := [name for name in names if not self._known(name)]) > 1:
            self.add(await self._source.find_scopes(unknown))

    async def find(self, name: ScopeName) -> ScopeName | None:
        """Return a loaded scope, or else ask `Source.find_scope`."""
        if (known := self._known(name)) or name in self._unseen:
            return known
        if not (found := await self._source.find_scope(name)):
            self._unseen.add(name)
        return found

    def _known(self, name: ScopeName) -> ScopeName | None:
        if name.provider_id:
            return self._by_id.get(name.provider_id)
        return self._by_name.get(name.repo)


class ScopeIdentifier:
    def __init__(self, context: ConnectionContext) -> None:
        self._context = context
        self._scopes = context.mirror.scopes
        self._finder = ScopeFinder(context.source)
        self._expanded: set[str] = set()

    async def expand(self, owner: str) -> None:
        """Add the scopes that `owner/*` stands for."""
        found = await self._context.source.scopes_under(owner)
        self._finder.add(found)
        self._expanded.add(pattern := f"{owner}/*")
        await self._scopes.insert_missing(found, pattern)
        await self._scopes.purge_left_out(pattern)

    async def load(self, scopes: Sequence[Scope]) -> None:
        """Look scopes up in bulk. One that its `owner/*` dropped is left for `find` to explain."""
        await self._finder.load(
            scope.name
            for scope in scopes
            if scope.named or self._expanded.isdisjoint(patterns_over(scope.repo))
        )

    async def find(self, scope: Scope) -> ScopeName:
        """Find the scope by id, or else by name, which a new team or repository may have taken."""
        found = await self._finder.find(scope.name)
        if not found and scope.provider_id:
            found = await self._finder.find(ScopeName(scope.repo))
        if not found:
            raise ScopeNotFound(self._context.plugin, scope.repo)
        return found

    async def follow(self, scope: Scope) -> Scope | None:
        """Store what the provider now says of the scope. Return None if it is not to be read."""
        try:
            found = await self.find(scope)
        except ScopeNotFound:
            if scope.named:
                raise
            await self._scopes.count_miss(scope)
            return None
        return await self._scopes.identify(scope, found)

    async def count_miss(self, scope: Scope) -> bool:
        """Count a miss in place of an audit, if one is due: a missing scope cannot be audited."""
        last, interval = scope.last_audit_at, self._context.policy.audit_interval
        if due := bool(scope.audit_requests) or not last or datetime.now(UTC) - last >= interval:
            await self._scopes.count_miss(scope)
        return due
