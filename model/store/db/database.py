"""Opens transactions, and provides the store that confines them to one tenant."""

import asyncio
from collections import defaultdict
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

from migrations import LATEST
from model.errors import DatabaseDown
from model.items.references import ItemUrls
from model.store.db.health import Health
from model.store.db.notifications import Listener, Notifications
from model.store.db.pools import Pools, Workload
from model.store.db.transaction import UNREACHABLE, CannotWrite, Transaction, out_of_reach

# A database user that would otherwise bypass row-level security takes on this role.
APPLICATION_ROLE = "laneway_app"

_BYPASSES = "SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user"
# It waits for a migration that is under way, and fails once the database is past this release.
_REQUIRE_MIGRATION = f"SELECT require_migration('{LATEST}')"
_PLAN_ONCE = "; SET LOCAL plan_cache_mode = force_generic_plan"


class Database:
    def __init__(self, url: str) -> None:
        self.url = url
        self.pools = Pools(url)
        self.health = Health(url, self.pools)
        self.notifications = Notifications(url)
        self.statements = 0
        # Bulk changes wait here before they wait in PostgreSQL, where each holds a connection.
        self.bulk_turns: defaultdict[UUID, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._role = ""

    @classmethod
    @asynccontextmanager
    async def open(cls, url: str) -> AsyncIterator["Database"]:
        database = cls(url)
        await database.pools.start()
        loops = [
            asyncio.create_task(each)
            for each in (database.notifications.listen(), database.health.watch())
        ]
        try:
            if await database._value(Workload.GENERAL, _BYPASSES):
                database._role = f"SET LOCAL ROLE {APPLICATION_ROLE};"
            yield database
        finally:
            for each in loops:
                each.cancel()
            await asyncio.wait(loops)
            database.pools.close()

    def directory(self) -> AbstractAsyncContextManager[Transaction]:
        """Begin a transaction that sees only tenants, connections and what grants access."""
        return self.transaction("BEGIN; SET LOCAL laneway.directory = 'on';", Workload.GENERAL)

    async def revision_of(self, tenant_id: UUID) -> int | None:
        """Return the latest revision of the tenant's change log, or raise `DatabaseDown`."""
        revision: int | None = await self._value(
            Workload.READERS, "SELECT revision_of($1)", tenant_id
        )
        return revision

    async def as_owner(self, statement: str, *arguments: object) -> Any:
        """Run upkeep that reads no tenant's rows, without taking on the application's role."""
        return await self._value(Workload.GENERAL, statement, *arguments)

    @asynccontextmanager
    async def transaction(self, begin: str, workload: Workload) -> AsyncIterator[Transaction]:
        """Raise `DatabaseDown` if the database is out of reach, or cannot take writes."""
        try:
            async with self.pools.borrow(workload) as borrowed:
                tx = Transaction(borrowed.connection, self)
                try:
                    await tx.control(begin + self._role)
                    yield tx
                    await tx.flush()
                except BaseException:
                    with suppress(DatabaseDown):
                        await tx.roll_back()
                        borrowed.idle = True
                    raise
                await tx.control(tx.commit_statement())
                borrowed.idle = True
        except CannotWrite as error:
            self.health.note_failed_write(error)
            raise
        except UNREACHABLE as error:
            raise out_of_reach(error) from error

    async def _value(self, workload: Workload, statement: str, *arguments: object) -> Any:
        """Run one statement, with no transaction around it."""
        async with self.pools.borrow(workload) as borrowed:
            value = await Transaction(borrowed.connection, self).value(statement, *arguments)
            borrowed.idle = True
        return value


@dataclass(frozen=True)
class Store:
    """A store is one tenant's part of the database.

    `done_for` is how long finished work stays on show, and `urls` reads the URLs that people paste.
    """

    database: Database
    tenant_id: UUID
    done_for: timedelta = timedelta(days=30)
    urls: ItemUrls = field(default_factory=ItemUrls)
    workload: Workload = Workload.GENERAL

    def transaction(self, *, routine: bool = False) -> AbstractAsyncContextManager[Transaction]:
        """Begin a transaction for writes that show on no card. `routine` is as in `snapshot`."""
        return self._begin_writing(f"BEGIN{_PLAN_ONCE if routine else ''}")

    def nondurable(self) -> AbstractAsyncContextManager[Transaction]:
        """Begin a transaction that waits for no disk, for what a crash may forget, like leases."""
        return self._begin_writing("BEGIN; SET LOCAL synchronous_commit = off")

    def with_lock_timeout(self, longest_wait: str) -> AbstractAsyncContextManager[Transaction]:
        """Begin a transaction that fails on a longer wait for a lock: see `lock_timeouts`."""
        return self._begin_writing(f"BEGIN; SET LOCAL lock_timeout = '{longest_wait}'")

    def snapshot(self, *, routine: bool = False) -> AbstractAsyncContextManager[Transaction]:
        """Begin a read-only transaction in which every statement sees the same committed state.

        `routine` reads are planned once for all arguments: planning takes half of their time.
        """
        plans = _PLAN_ONCE if routine else ""
        return self._begin(f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY{plans}")

    def listen(self, topic: str, id: UUID) -> AbstractContextManager[Listener]:
        return self.database.notifications.on(f"{topic}:{id}")

    def _begin_writing(self, begin: str) -> AbstractAsyncContextManager[Transaction]:
        # Intake skips the check: any release can queue a read, and a delivery is never resent.
        is_intake = self.workload is Workload.INTAKE
        return self._begin(begin if is_intake else f"{begin}; {_REQUIRE_MIGRATION}")

    def _begin(self, begin: str) -> AbstractAsyncContextManager[Transaction]:
        confined = f"{begin}; SET LOCAL laneway.tenant = '{self.tenant_id}';"
        return self.database.transaction(confined, self.workload)
