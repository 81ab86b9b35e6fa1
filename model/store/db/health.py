"""Checks, on a connection of its own, that the database answers and can take our writes."""

import asyncio

import asyncpg
import structlog

from migrations import LATEST
from model.store.db.pools import SILENT, Pools
from model.store.db.transaction import CONNECTION_LOST, SUPERSEDED, WRITE_FAILED, Row, cannot_write

log = structlog.get_logger()

INTERVAL_SECONDS = 1.0
# Silence is counted in short waits, so that a pause of this process is not taken for it.
WAIT_SECONDS = 0.25
SILENT_AFTER_WAITS = 16

# It needs about a megabyte of new space, and keeps none.
_TRY_WRITE = """
BEGIN;
CREATE TEMPORARY TABLE trial AS SELECT repeat('x', 1000) FROM generate_series(1, 1000);
ROLLBACK
"""


class Health:
    def __init__(self, url: str, pools: Pools) -> None:
        self._url = url
        self._pools = pools
        self._connection: asyncpg.Connection[Row] | None = None
        self._checking: asyncio.Task[str | None] | None = None
        self._write_failed = False
        self._superseded = False

    async def watch(self) -> None:
        """Check until cancelled, so that a frozen database is noticed though nobody asks."""
        try:
            while True:
                await asyncio.sleep(INTERVAL_SECONDS)
                await self._shared_check()
        finally:
            if self._checking:
                self._checking.cancel()
            self._disconnect()

    async def problem(self) -> str | None:
        """Say why this process is not ready, by a check that begins after the call."""
        if self._checking and not self._pools.suspended:
            await asyncio.wait([self._checking])
        return SILENT if self._pools.suspended else await self._shared_check()

    def note_failed_write(self, error: Exception) -> None:
        if not self._write_failed:
            log.error(str(error))
        self._write_failed = True

    async def _shared_check(self) -> str | None:
        if not self._checking or self._checking.done():
            self._checking = asyncio.create_task(self._check())
        return await asyncio.shield(self._checking)

    async def _check(self) -> str | None:
        asking = asyncio.create_task(self._ask())
        try:
            for _ in range(SILENT_AFTER_WAITS):
                await asyncio.wait([asking], timeout=WAIT_SECONDS)
                if asking.done():
                    self._pools.resume()
                    return asking.result()
        finally:
            asking.cancel()
        self._pools.suspend()
        return SILENT

    async def _ask(self) -> str | None:
        if not self._connection or self._connection.is_closed():
            settings = {"application_name": "laneway-health"}
            try:
                self._connection = await asyncpg.connect(self._url, server_settings=settings)
            except (asyncpg.PostgresError, *CONNECTION_LOST):
                return "the database is out of reach"
        try:
            return await self._examine(self._connection)
        except (asyncpg.PostgresError, *CONNECTION_LOST) as error:
            self._disconnect()
            failed = cannot_write(error) if isinstance(error, WRITE_FAILED) else None
            return str(failed or "the database is out of reach")
        except asyncio.CancelledError:
            self._disconnect()
            raise

    async def _examine(self, connection: "asyncpg.Connection[Row]") -> str | None:
        if await connection.fetchval("SELECT version_num FROM alembic_version") != LATEST:
            if not self._superseded:
                log.error(SUPERSEDED)
            self._superseded = True
            return SUPERSEDED
        if self._write_failed:
            # A role may be denied temporary tables. Its next real write then says how things are.
            if await connection.fetchval(
                "SELECT has_database_privilege(current_database(), 'TEMP')"
            ):
                await connection.execute(_TRY_WRITE)
                log.info("the database takes writes again")
            self._write_failed = False
        return None

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.terminate()
