"""Keeps a pool of connections for each workload, so that none can starve another."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import asyncpg
import orjson
import structlog

from model.errors import DatabaseDown
from model.store.db.transaction import CONNECTION_LOST, STATEMENT_TIMEOUT, Row, out_of_reach

log = structlog.get_logger()


class Workload(Enum):
    # This serves ingest, mutations and upkeep.
    GENERAL = auto()
    # This serves queries and subscriptions.
    READERS = auto()
    # This serves webhook deliveries.
    INTAKE = auto()


SIZES = {Workload.GENERAL: 10, Workload.READERS: 8, Workload.INTAKE: 3}
WAIT_SECONDS = 10
STEADY_SECONDS = 2
# It is longer than the server's own limit, so it ends only a connection that has gone silent.
REPLY_SECONDS = 35
SILENT = "the database does not answer"


@dataclass(slots=True)
class Borrowed:
    """The borrower sets `idle` once the server has confirmed that no transaction is open."""

    connection: Any
    idle: bool = False


class Pools:
    def __init__(self, url: str) -> None:
        self._pools = {workload: self._create(url, size) for workload, size in SIZES.items()}
        self._connections: set[asyncpg.Connection[Row]] = set()
        self._waits: set[asyncio.Timeout] = set()
        self._failed_at: float | None = None
        # While it is set, nobody waits for the database.
        self.suspended = False

    async def start(self) -> None:
        for pool in self._pools.values():
            await pool

    def close(self) -> None:
        for pool in self._pools.values():
            pool.terminate()

    def suspend(self) -> None:
        """Fail every statement that is under way, and everyone who waits for a connection."""
        self.suspended = True
        for wait in self._waits:
            if not wait.expired():
                wait.reschedule(0)
        for connection in list(self._connections):
            connection.terminate()

    def resume(self) -> None:
        self.suspended = False

    @asynccontextmanager
    async def borrow(self, workload: Workload) -> AsyncIterator[Borrowed]:
        """Lend a connection. An outage is logged once, however many loops and requests meet it."""
        pool = self._pools[workload]
        try:
            borrowed = Borrowed(await self._acquire(pool))
        except DatabaseDown as error:
            if self._failed_at is None:
                log.warning(str(error))
            self._failed_at = time.monotonic()
            raise
        try:
            yield borrowed
            # Old connections may still work while new ones are refused.
            if self._failed_at and time.monotonic() - self._failed_at > STEADY_SECONDS:
                self._failed_at = None
                log.info("the database is back")
        finally:
            # The error of a connection that is dead already must not take the place of a commit
            # or of a cancellation.
            with suppress(*CONNECTION_LOST):
                # An interrupted statement can leave a transaction open that the pool cannot see.
                if not borrowed.idle:
                    borrowed.connection.terminate()
                await pool.release(borrowed.connection)

    async def _acquire(self, pool: "asyncpg.Pool[Row]") -> Any:
        if self.suspended:
            raise DatabaseDown(SILENT)
        wait = asyncio.timeout(WAIT_SECONDS)
        try:
            async with wait:
                self._waits.add(wait)
                return await pool.acquire()
        except OSError as error:
            if wait.expired():
                busy = f"no connection to the database came free in {WAIT_SECONDS} s"
                raise DatabaseDown(SILENT if self.suspended else busy) from error
            raise out_of_reach(error) from error
        except (asyncpg.PostgresError, *CONNECTION_LOST) as error:
            raise DatabaseDown(f"the database refuses us ({type(error).__name__})") from error
        finally:
            self._waits.discard(wait)

    def _create(self, url: str, size: int) -> "asyncpg.Pool[Row]":
        return asyncpg.create_pool(
            url,
            # With a floor, the pool logs a traceback at each try to refill it during an outage.
            min_size=0,
            max_size=size,
            # A plan that was cached while a table was small would scan it for a whole cold start.
            max_cached_statement_lifetime=10,
            statement_cache_size=300,
            command_timeout=REPLY_SECONDS,
            init=self._prepare,
            reset=_nothing_to_reset,
            server_settings={
                "application_name": "laneway",
                "statement_timeout": STATEMENT_TIMEOUT,
                # A frozen process must not keep its tenant's lock.
                "idle_in_transaction_session_timeout": "60s",
                "jit": "off",
                "timezone": "UTC",
            },
        )

    async def _prepare(self, connection: "asyncpg.Connection[Row]") -> None:
        self._connections.add(connection)
        connection.add_termination_listener(lambda _: self._connections.discard(connection))
        # The binary form of jsonb is a version byte, then the text.
        await connection.set_type_codec(
            "jsonb",
            schema="pg_catalog",
            format="binary",
            encoder=lambda value: b"\x01" + orjson.dumps(value, default=str),
            decoder=lambda data: orjson.loads(data[1:]),
        )


async def _nothing_to_reset(_: "asyncpg.Connection[Row]") -> None:
    """Every setting is local to its transaction."""
