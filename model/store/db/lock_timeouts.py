"""Keeps the writers of queue and scope rows from deadlocking with a batch.

A batch locks those rows over several statements, so no order of locks can be agreed on. Batches
take turns under the tenant's lock; a writer of several rows that does not hold it gives way.
"""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import asyncpg
import stamina

from model.errors import DatabaseDown
from model.store.db.database import Store
from model.store.db.transaction import Transaction

T = TypeVar("T")

# Well below the second after which PostgreSQL looks for a deadlock and may pick the batch.
LONGEST_WAIT = "200ms"
PATIENCE_SECONDS = 30
_IN_THE_WAY = (asyncpg.LockNotAvailableError, asyncpg.DeadlockDetectedError)


async def retry_on_lock_timeout(store: Store, work: Callable[[Transaction], Awaitable[T]]) -> T:
    """One transaction, which lets go of its rows and starts again when it has to wait."""
    try:
        async for attempt in stamina.retry_context(
            on=_IN_THE_WAY, attempts=None, timeout=PATIENCE_SECONDS, wait_initial=0.02, wait_max=0.1
        ):
            with attempt:
                async with store.with_lock_timeout(LONGEST_WAIT) as tx:
                    result = await work(tx)
    except _IN_THE_WAY as error:
        raise DatabaseDown(f"the database was busy for {PATIENCE_SECONDS} s") from error
    return result
