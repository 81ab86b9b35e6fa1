"""Imports one connection's catalog of teams: daily, and when its scopes change."""

import asyncio
from contextlib import suppress
from datetime import timedelta

import structlog

from ingest.context import ConnectionContext
from ingest.errors import ProviderError, describe
from ingest.transport.rate_gate import spending
from model.items.keys import ScopeName
from model.sync.budget import Urgency

log = structlog.get_logger()

INTERVAL = timedelta(days=1)
FIRST_RETRY_SECONDS = 10
LONGEST_RETRY_SECONDS = 600
POLL_SECONDS = 30


class TeamImporter:
    def __init__(self, context: ConnectionContext) -> None:
        self._context = context
        self._mirror = context.mirror
        self.enabled = context.settings.import_teams
        # It is set after the first try. A sweep that waits for it attributes each item only once.
        self.tried = asyncio.Event()

    async def run(self) -> None:
        retry = FIRST_RETRY_SECONDS
        with self._mirror.sweeps.listen() as scopes_changed, spending(Urgency.BULK):
            while True:
                error = await self.refresh()
                self.tried.set()
                if error:
                    await asyncio.sleep(retry)
                    retry = min(2 * retry, LONGEST_RETRY_SECONDS)
                else:
                    retry = FIRST_RETRY_SECONDS
                    await scopes_changed.wait(POLL_SECONDS)

    async def first_try(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.tried.wait(), seconds)

    async def refresh(self) -> str | None:
        """Import, unless the last import ended well, is recent and was of the same scopes."""
        if not self.enabled:
            return None
        if last := await self._mirror.teams.last():
            recent = await self._mirror.sweeps.now() - last.began_at < INTERVAL
            if recent and set(last.scopes) == {scope.repo for scope in await self._scopes()}:
                return None
        return await self.read()

    async def read(self) -> str | None:
        """Import now. If the provider fails, store the error and return it."""
        if not self.enabled or not (scopes := await self._scopes()):
            return None
        began = await self._mirror.sweeps.begin_read()
        try:
            catalog = await self._context.source.catalog(scopes)
        except (ProviderError, KeyError, TypeError, ValueError) as failure:
            error = describe(failure)
            log.warning(f"teams were not imported: {error}", provider=self._context.plugin.title)
            await self._mirror.teams.fail(error)
            return error
        await self._mirror.teams.take(catalog, {scope.repo for scope in scopes}, began)
        return None

    async def _scopes(self) -> list[ScopeName]:
        """Return the enabled scopes but `owner/*`, whose sweep adds those that it stands for."""
        scopes = await self._mirror.scopes.enabled()
        return [scope.name for scope in scopes if not scope.owner]
