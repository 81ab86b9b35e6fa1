"""The connection pool, and transactions that are confined to one tenant."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    asynccontextmanager,
    suppress,
)
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any
from uuid import UUID

import asyncpg
import orjson
import structlog

from model.errors import DatabaseDown
from model.rules.references import ItemUrls
from model.store.bells import Bell, Bells
from model.store.tx import CONNECTION_LOST, STATEMENT_TIMEOUT, UNREACHABLE, Row, Tx

log = structlog.get_logger()

# Taken on by users that would otherwise bypass row-level security.
APPLICATION_ROLE = "laneway_app"
POOL_SIZE = 16
POOL_WAIT_SECONDS = 10
STEADY_SECONDS = 2

_REVISION_OF = "SELECT revision_of($1)"


class Database:
    def __init__(self, url: str, pool: "asyncpg.Pool[Row]", bells: Bells, *, confine: bool) -> None:
        self.url = url
        self._pool = pool
        self._role = f"SET LOCAL ROLE {APPLICATION_ROLE};" if confine else ""
        self.bells = bells
        self.statements = 0
        self._failed_at: float | None = None

    @classmethod
    @asynccontextmanager
    async def open(cls, url: str) -> AsyncIterator["Database"]:
        pool = await asyncpg.create_pool(
            url,
            # With a floor, the pool logs a traceback at each try to refill it during an outage.
            min_size=0,
            max_size=POOL_SIZE,
            # A plan that was cached while a table was small would scan it for a whole cold start.
            max_cached_statement_lifetime=10,
            statement_cache_size=300,
            init=_speak_json,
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
        bells = Bells(url)
        listening = asyncio.create_task(bells.listen())
        try:
            bypasses = await pool.fetchval(
                "SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user"
            )
            yield cls(url, pool, bells, confine=bypasses)
        finally:
            listening.cancel()
            await asyncio.wait([listening])
            pool.terminate()

    def directory(self) -> AbstractAsyncContextManager[Tx]:
        """Sees the lists of tenants, connections and tokens across tenants, and nothing else."""
        return self.transaction("BEGIN; SET LOCAL laneway.directory = 'on';")

    async def revision_of(self, tenant_id: UUID) -> int | None:
        """Of its change log. Raises `DatabaseDown`."""
        async with self._borrowed() as connection:
            try:
                revision: int | None = await Tx(connection, self).value(_REVISION_OF, tenant_id)
            except asyncio.CancelledError:
                # A statement that was prepared and never run leaves the server in an implicit
                # transaction. The pool cannot see that one, and would hand it to the next borrower.
                with suppress(asyncpg.InterfaceError):
                    connection.terminate()
                raise
            return revision

    @asynccontextmanager
    async def transaction(self, begin: str) -> AsyncIterator[Tx]:
        """Raises `DatabaseDown` where the database is out of reach."""
        try:
            async with self._borrowed() as connection:
                tx = Tx(connection, self)
                try:
                    await _control(connection, begin + self._role)
                    yield tx
                    await tx.catch_up()
                except BaseException:
                    with suppress(DatabaseDown, *UNREACHABLE):
                        await _control(connection, "ROLLBACK")
                    raise
                await _control(connection, tx.commit_statement())
        except UNREACHABLE as error:
            raise _out_of_reach(error) from error

    @asynccontextmanager
    async def _borrowed(self) -> AsyncIterator[Any]:
        """An outage is logged once, however many loops and requests meet it."""
        try:
            connection = await self._acquire()
        except DatabaseDown as error:
            if self._failed_at is None:
                log.warning(str(error))
            self._failed_at = time.monotonic()
            raise
        try:
            yield connection
            # Old connections may still work while new ones are refused.
            if self._failed_at and time.monotonic() - self._failed_at > STEADY_SECONDS:
                self._failed_at = None
                log.info("the database is back")
        finally:
            # The pool drops a connection that dies on its way back. Its error must not take the
            # place of a commit or of a cancellation.
            with suppress(*CONNECTION_LOST):
                await self._pool.release(connection)

    async def _acquire(self) -> Any:
        try:
            return await self._pool.acquire(timeout=POOL_WAIT_SECONDS)
        except (asyncpg.PostgresError, asyncpg.InterfaceError) as error:
            raise DatabaseDown(f"the database refuses us ({type(error).__name__})") from error
        except OSError as error:
            raise _out_of_reach(error) from error


@dataclass(frozen=True)
class Store:
    """One tenant's part of the database.

    `done_for` is how long finished work stays on show, and `urls` reads the URLs that people paste.
    """

    database: Database
    tenant_id: UUID
    done_for: timedelta = timedelta(days=30)
    urls: ItemUrls = field(default_factory=ItemUrls)

    def transaction(self) -> AbstractAsyncContextManager[Tx]:
        """For what does not show on a card. What does goes through `changes.changing`."""
        return self._begin("BEGIN")

    def bookkeeping(self) -> AbstractAsyncContextManager[Tx]:
        """For what a crash of the database may forget, such as leases: it waits for no disk."""
        return self._begin("BEGIN; SET LOCAL synchronous_commit = off")

    def impatient(self, longest_wait: str) -> AbstractAsyncContextManager[Tx]:
        """A statement that waits longer for a lock fails: see `contention.giving_way`."""
        return self._begin(f"BEGIN; SET LOCAL lock_timeout = '{longest_wait}'")

    def snapshot(self, *, routine: bool = False) -> AbstractAsyncContextManager[Tx]:
        """Every statement sees the same committed state.

        `routine` reads are planned once for all arguments: planning takes half of their time.
        """
        plans = "; SET LOCAL plan_cache_mode = force_generic_plan" if routine else ""
        return self._begin(f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY{plans}")

    def bell(self, topic: str, id: UUID) -> AbstractContextManager[Bell]:
        return self.database.bells.on(f"{topic}:{id}")

    def _begin(self, begin: str) -> AbstractAsyncContextManager[Tx]:
        return self.database.transaction(f"{begin}; SET LOCAL laneway.tenant = '{self.tenant_id}';")


def _out_of_reach(error: Exception) -> DatabaseDown:
    return DatabaseDown(f"the database is out of reach ({type(error).__name__})")


async def _control(connection: Any, statements: str) -> None:
    try:
        await connection.execute(statements)
    except (asyncpg.InterfaceError, asyncpg.InternalClientError) as error:
        raise DatabaseDown("the connection to the database was lost") from error


async def _speak_json(connection: "asyncpg.Connection[Row]") -> None:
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
