"""Runs the statements of one transaction, and translates their failures."""

import asyncio
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar
from uuid import UUID

import asyncpg
from sqlalchemy import ClauseElement
from sqlalchemy.dialects.postgresql.asyncpg import dialect

from model.chunks import chunks
from model.errors import DatabaseDown, Refused, SchemaChanged, Unstorable
from model.store.db.log_guard import require_logged
from model.store.db.notifications import CHANNEL
from model.store.db.postponed import PostponedWrites

STATEMENT_TIMEOUT = "30s"
UNREACHABLE = (
    OSError,
    asyncpg.PostgresConnectionError,
    asyncpg.CannotConnectNowError,
    asyncpg.AdminShutdownError,
    asyncpg.CrashShutdownError,
    asyncpg.InsufficientResourcesError,
    asyncpg.IdleInTransactionSessionTimeoutError,
)
# A statement may raise any of these if its connection dies under it.
CONNECTION_LOST = (asyncpg.InterfaceError, asyncpg.InternalClientError, *UNREACHABLE)
WRITE_FAILED = (
    asyncpg.DiskFullError,
    asyncpg.PostgresIOError,
    asyncpg.ReadOnlySQLTransactionError,
)
SUPERSEDED = (
    "another release of Laneway has migrated the database, so this process has stopped writing;"
    " upgrade it and start it again"
)
_PLAN_EACH = "SELECT set_config('plan_cache_mode', 'force_custom_plan', true)"
_ROOM_TO_SORT = "SELECT set_config('work_mem', '32MB', true)"
DIALECT = dialect()  # type: ignore[no-untyped-call]

_SLICE = 20

Row = asyncpg.Record
T = TypeVar("T")
U = TypeVar("U")


class CannotWrite(DatabaseDown):
    """The database answers, but stores nothing."""


def cannot_write(error: Exception) -> CannotWrite:
    full = isinstance(error, asyncpg.DiskFullError)
    why = "its disk is full" if full else type(error).__name__
    return CannotWrite(f"the database cannot write ({why})")


def out_of_reach(error: Exception) -> DatabaseDown:
    return DatabaseDown(f"the database is out of reach ({type(error).__name__})")


class StatementCounter(Protocol):
    statements: int


class Transaction:
    """JSON parameters and columns are plain Python values."""

    def __init__(self, connection: Any, counter: StatementCounter) -> None:
        self._connection = connection
        self._counter = counter
        self._topics: set[str] = set()
        self._postponed = PostponedWrites(self._fetch)
        # Reads cache their results here, for later reads in the same snapshot.
        self.cache: dict[Hashable, Any] = {}

    async def rows(self, statement: str, *arguments: Any) -> list[Row]:
        """Run a statement, after every write that was postponed."""
        await self._postponed.finish()
        return await self._fetch(statement, *arguments)

    async def control(self, statements: str) -> None:
        """Begin or end the transaction."""
        try:
            with _translating_errors():
                await self._connection.execute(statements)
        except asyncpg.ObjectNotInPrerequisiteStateError as error:
            raise DatabaseDown(SUPERSEDED) from error
        except Refused as error:
            raise DatabaseDown(f"the database was busy for {STATEMENT_TIMEOUT}") from error

    async def row(self, statement: str, *arguments: Any) -> Row | None:
        return next(iter(await self.rows(statement, *arguments)), None)

    async def value(self, statement: str, *arguments: Any) -> Any:
        row = await self.row(statement, *arguments)
        return row[0] if row else None

    async def column(self, statement: str, *arguments: Any) -> list[Any]:
        return [row[0] for row in await self.rows(statement, *arguments)]

    async def perform(self, statement: ClauseElement) -> list[Row]:
        """Run a statement built on the SQLModel tables, as small edits are."""
        compiled: Any = statement.compile(
            dialect=DIALECT, compile_kwargs={"render_postcompile": True}
        )
        return await self.rows(
            str(compiled), *(compiled.params[name] for name in compiled.positiontup)
        )

    async def scan(self, statement: str, *arguments: Any) -> list[Row]:
        """Run a read that sorts or groups a whole table, with the memory to do so off the disk."""
        if not self.cache.get(_ROOM_TO_SORT):
            self.cache[_ROOM_TO_SORT] = await self.rows(_ROOM_TO_SORT)
        await self.plan_each()
        return await self.rows(statement, *arguments)

    async def plan_each(self) -> None:
        """Plan each further statement for its arguments, even in a routine transaction."""
        if not self.cache.get(_PLAN_EACH):
            self.cache[_PLAN_EACH] = await self.rows(_PLAN_EACH)

    def postpone(self, statement: str, *arguments: Any) -> None:
        """Hold a write back until `meanwhile`, the next statement or the commit sends it."""
        self._postponed.ordered.append((statement, *arguments))

    def postpone_spare(self, statement: str, *arguments: Any) -> None:
        """Hold back a write that later statements may overtake, since none touches its rows."""
        self._postponed.spare.append((statement, *arguments))

    async def meanwhile(self, work: Callable[[T], U], inputs: Sequence[T]) -> list[U]:
        """Return each input's result, worked out while PostgreSQL runs what was postponed."""
        if len(inputs) <= _SLICE:
            return list(map(work, inputs))
        self._postponed.start()
        results: list[U] = []
        for chunk in chunks(inputs, _SLICE):
            # The event loop needs turns, since it sends a long statement a piece at a time.
            await asyncio.sleep(0)
            results += map(work, chunk)
        return results

    async def flush(self) -> None:
        await self._postponed.finish(with_spare=True)

    async def roll_back(self) -> None:
        await self._postponed.abandon()
        await self.control("ROLLBACK")

    def notify(self, topic: str, id: UUID) -> None:
        """Wake those who wait on `Store.listen(topic, id)`, if this transaction commits."""
        self._topics.add(f"{topic}:{id}")

    def commit_statement(self) -> str:
        return "".join(f"NOTIFY {CHANNEL}, '{topic}';" for topic in self._topics) + "COMMIT"

    async def _fetch(self, statement: str, *arguments: Any) -> list[Row]:
        require_logged(statement)
        self._counter.statements += 1
        with _translating_errors():
            rows: list[Row] = await self._connection.fetch(statement, *arguments)
        return rows


@contextmanager
def _translating_errors() -> Iterator[None]:
    try:
        yield
    except (asyncpg.DataError, asyncpg.ProgramLimitExceededError) as error:
        raise Unstorable(f"the database refused a value ({type(error).__name__})") from error
    except asyncpg.QueryCanceledError as error:
        raise Refused(f"the database gave up after {STATEMENT_TIMEOUT}") from error
    except asyncpg.InvalidCachedStatementError as error:
        raise SchemaChanged("the database has just been migrated") from error
    except WRITE_FAILED as error:
        raise cannot_write(error) from error
    except CONNECTION_LOST as error:
        raise DatabaseDown("the connection to the database was lost") from error
