"""Removes the checkouts of closed tickets, unless they hold work that exists nowhere else."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

import structlog

from laneway.agent.checkouts.checkout import Checkout
from laneway.agent.checkouts.git import Git
from laneway.agent.checkouts.mirror import FetchSource
from laneway.agent.checkouts.record import records_in
from laneway.agent.checkouts.remotes import Remotes
from laneway.agent.client.api import ApiClient
from laneway.agent.drivers.sessions import remove_old_sessions
from laneway.agent.errors import AttemptFailed, TicketBlocked
from laneway.agent.process.launcher import Launcher
from laneway.agent.workspace.layout import Workspace
from laneway.agent.workspace.locks import DirectoryBusy
from model.errors import Refused

log = structlog.get_logger()

INTERVAL_SECONDS = 60
# Looking for unsaved work again costs a fetch.
RECHECK_SECONDS = 900


class CheckoutCleanup:
    def __init__(
        self, workspace: Workspace, remotes: Remotes, allowed: Sequence[str], launcher: Launcher
    ) -> None:
        self._workspace, self._remotes, self._allowed = workspace, remotes, allowed
        self._git = Git(launcher)
        # This holds why each checkout of a closed ticket was kept, and when that was found.
        self._kept: dict[Checkout, tuple[str, float]] = {}

    async def run_periodically(self, client: ApiClient) -> None:
        while True:
            await self.run(client)
            await asyncio.sleep(INTERVAL_SECONDS)

    async def run(self, client: ApiClient) -> None:
        await asyncio.to_thread(self._workspace.remove_abandoned_temporaries)
        await asyncio.to_thread(remove_old_sessions, self._workspace)
        for checkout in await asyncio.to_thread(list, self.checkouts()):
            logged, at = self._kept.get(checkout, ("", -float("inf")))
            if time.monotonic() < at + RECHECK_SECONDS:
                continue
            try:
                await self.collect(checkout)
                if not await _is_closed(client, checkout.identifier):
                    continue
                why = await self.remove(checkout)
            except (DirectoryBusy, Refused):
                continue
            except (AttemptFailed, TicketBlocked, OSError) as error:
                why = str(error)
            if not why:
                self._kept.pop(checkout, None)
                log.info("removed a closed ticket's checkout", ticket=checkout.identifier)
                continue
            self._kept[checkout] = why, time.monotonic()
            if why != logged:
                log.warning("kept a closed ticket's checkout", path=str(checkout.path), why=why)

    def checkouts(self) -> Iterator[Checkout]:
        for record in records_in(self._workspace.internal / "checkouts"):
            project = self._workspace.root / record.project
            yield Checkout(
                self._workspace, project, record.identifier, record.ticket_id, record.qualifier
            )

    async def collect(self, checkout: Checkout) -> None:
        """Take the work of a run that was stopped or lost its runner. Raise `DirectoryBusy`."""
        if checkout.needs_collecting and checkout.has_repository:
            with self._workspace.locks.hold(checkout.path) as locks:
                git = self._git.with_locks(locks)
                if failure := await checkout.collect(git, await self._source(checkout)):
                    log.warning(failure, ticket=checkout.identifier)

    async def remove(self, checkout: Checkout) -> str | None:
        """Return why the checkout was kept, if it was. Raise `DirectoryBusy`."""
        with self._workspace.locks.hold(checkout.path) as locks:
            if checkout.path.exists():
                git, source = self._git.with_locks(locks), await self._source(checkout)
                async with git.locking(self._workspace.locks, checkout.mirror.path) as locked:
                    # With the remote out of reach, what was known to be pushed still counts.
                    with suppress(AttemptFailed):
                        await checkout.mirror.update(locked, source)
                if why := await checkout.collect(git, source) or await checkout.unsaved_work(git):
                    return why
            await asyncio.to_thread(checkout.remove)
        return None

    async def _source(self, checkout: Checkout) -> FetchSource:
        remote = await self._remotes.trusted_url(checkout.repository, self._allowed)
        return remote or checkout.repository


async def _is_closed(client: ApiClient, identifier: str) -> bool:
    """A ticket that the server does not know may be another server's, so it counts as open."""
    issue = await client.call("TicketState", ref=identifier)
    gone = ("ARCHIVED_AT_PROVIDER", "TRASHED", "DELETED", "MOVED")
    return bool(issue) and (issue["forgeState"] == "CLOSED" or issue["archiveReason"] in gone)
