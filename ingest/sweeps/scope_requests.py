"""Handles people's requests about a connection's scopes. An `entry` is a typed name or URL."""

import asyncio
from contextlib import suppress
from datetime import datetime
from uuid import UUID

from ingest.context import ConnectionContext
from ingest.errors import ProviderError
from model.errors import Refused
from model.items.keys import ScopeName

CHECK_SECONDS = 10


class ScopeRequests:
    def __init__(self, context: ConnectionContext) -> None:
        self._context = context
        self._plugin = context.plugin
        self._scopes = context.mirror.scopes

    def name_in(self, entry: str) -> str:
        """Return the scope's name, or raise `Refused` if the entry names none of this provider."""
        return self._plugin.parse_scope(entry, self._context.settings)

    async def set_enabled(self, entry: str, enabled: bool) -> UUID:
        name = self.name_in(entry)
        await self.check_workspace(entry)
        return await self._scopes.set_enabled(name, enabled)

    async def has(self, entry: str) -> bool:
        """Say whether the scope is stored, enabled or not."""
        try:
            name = ScopeName(self.name_in(entry))
        except Refused:
            return False
        return bool(await self._scopes.nearest(name))

    async def check_workspace(self, entry: str) -> None:
        """Refuse the URL of another company's scope. Where the provider is silent, let it pass."""
        if not (workspace := self._plugin.workspace_in(entry)):
            return
        name = ScopeName(self.name_in(entry))
        with suppress(ProviderError, TimeoutError):
            async with asyncio.timeout(CHECK_SECONDS):
                found = await self._context.source.find_scope(name)
            if found and workspace not in found.workspaces:
                raise Refused(
                    f"that URL is of the {self._plugin.title} workspace {workspace}, but the"
                    f" credential's is {found.workspaces[0]}; to mirror its own {name.repo}, write"
                    " just that"
                )

    async def sweep(self, entry: str | None, full: bool) -> list[UUID]:
        """Make every enabled scope due, or those that the entry names, and return them."""
        scopes = await self._scopes.enabled()
        if entry is not None:
            try:
                name = self.name_in(entry)
            except Refused:
                return []
            under = name.removesuffix("*") if name.endswith("/*") else None
            scopes = [
                scope
                for scope in scopes
                if name in (scope.repo, *scope.former_repos)
                or (under and scope.repo.startswith(under))
            ]
        ids = [scope.id for scope in scopes]
        await self._scopes.request_sweep(ids, audit=full)
        mirror = self._context.mirror
        await mirror.queue.try_now()
        await mirror.outbox.try_now()
        await mirror.followed_pulls.try_now()
        return ids

    async def backfill(self, finished_since: datetime | None, *, backlog: bool) -> None:
        ids = [scope.id for scope in await self._scopes.enabled() if not scope.owner]
        backlog = backlog and self._plugin.leaves_out_backlog
        await self._scopes.request_backfill(ids, finished_since, backlog=backlog)
