"""Transactions that may write the change log."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime

from model.store.db.database import Store
from model.store.db.statements import Statements
from model.store.db.transaction import Transaction

sql = Statements(__file__)

# A revision is a random step above the last, so that a restored database does not use again the
# numbers that its subscribers hold.
LONGEST_STEP = 2**20


@dataclass
class Change:
    """Holds the tenant's lock, so revisions are drawn in commit order."""

    tx: Transaction
    store: Store
    cause: str
    revision: int
    now: datetime
    # Set it for whatever may change an answer about the board: answers are kept by revision.
    logged: bool = False
    # False in a pass over what is already stored.
    news: bool = True


@asynccontextmanager
async def changing(store: Store, cause: str) -> AsyncIterator[Change]:
    """`cause` is recorded with each move. No revision is spent unless something is logged."""
    async with store.transaction() as tx:
        [head] = await tx.rows(sql.lock)
        revision = head["revision"] + 1 + secrets.randbelow(LONGEST_STEP)
        change = Change(tx, store, cause, revision, head["now"])
        yield change
        if change.logged:
            await tx.rows(sql.advance, change.revision)
            tx.notify("log", store.tenant_id)


async def reset_subscribers(change: Change) -> None:
    """For a change that the log's entries cannot tell: no earlier revision can be resumed."""
    await change.tx.rows(sql.raise_floor, change.revision)
    change.logged = True
