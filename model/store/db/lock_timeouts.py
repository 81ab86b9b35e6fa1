"""Keeps the writers of queue and scope rows from deadlocking with a batch.

A batch locks those rows over several statements, so no order of locks can be agreed on. Batches
take turns under the tenant's lock; any other writer of several rows times out and retries.
"""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import asyncpg
import stamina

from model.errors import DatabaseDown
from model.store.db.database import Store
from model.store.db.transaction import Transaction

T = TypeVar("T")

# This is well below the second after which PostgreSQL looks for a deadlock and may abort the batch.
LONGEST_WAIT = "200ms"
RETRY_SECONDS = 30
_LOCK_ERRORS = (asyncpg.LockNotAvailableError, asyncpg.DeadlockDetectedError)


async def retry_on_lock_timeout(store: Store, work: Callable[[Transaction], Awaitable[T]]) -> T:
    """Run `work` in one transaction, which rolls back and starts again when it has to wait."""
    try:
        async for attempt in stamina.retry_context(
            on=_LOCK_ERRORS, attempts=None, timeout=RETRY_SECONDS, wait_initial=0.02, wait_max=0.1
        ):
            with attempt:
                async with store.with_lock_timeout(LONGEST_WAIT) as tx:
                    result = await work(tx)
    except _LOCK_ERRORS as error:
        raise DatabaseDown(f"the database was busy for {RETRY_SECONDS} s") from error
    return result
