"""Provides a transaction that holds the tenant's lock, and tracks what it has yet to log."""

import re
import secrets
from collections.abc import AsyncIterator, Collection, Iterable
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from model.store.db.database import Store
from model.store.db.log_guard import LOGGED, UnloggedWrite, shown_tables_written
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction

sql = Statements(__file__)

LOG_TOPIC = "log"
# A revision is a random step above the last, so that a restored database does not use again the
# numbers that its subscribers hold.
LONGEST_STEP = 2**20

_RETURNS_ITEMS = re.compile(r"\bRETURNING\b.*item_id\b", re.DOTALL)


@dataclass
class Change:
    """A change holds the tenant's lock, so revisions are drawn in commit order."""

    tx: Transaction
    store: Store
    cause: str
    revision: int
    now: datetime
    # Responses are cached by revision, so whatever may change a response about the board sets this.
    logged: bool = False
    # This is false in a recompute, which sees nothing new from a provider.
    news: bool = True
    # The next four sets must be emptied before the commit.
    to_attribute: set[UUID] = field(default_factory=set)
    to_resolve: set[UUID] = field(default_factory=set)
    to_measure: set[UUID] = field(default_factory=set)
    # Subscribers hear of these items even if their cards stay as they are.
    to_log: set[UUID] = field(default_factory=set)
    # The cards of these scopes, or of all, are recomputed after the commit.
    dirty_scopes: set[UUID] = field(default_factory=set)
    all_dirty: bool = False

    async def write(
        self, statement: str, *arguments: Any, items: Iterable[UUID] | None = None
    ) -> list[Row]:
        """Run a write that changes what items show, and have them logged.

        They are the `items`, or else those in the returned columns whose names end in `item_id`.
        """
        if items is None and not _RETURNS_ITEMS.search(statement):
            raise UnloggedWrite("a write must be given its items, or return them as `item_id`")
        rows = await self.tx.rows(LOGGED + statement, *arguments)
        if items is None:
            items = (
                id for row in rows for name, id in row.items() if id and name.endswith("item_id")
            )
        self._note_write(statement, set(items))
        return rows

    def postpone(self, statement: str, *arguments: Any, items: Collection[UUID]) -> None:
        """Do as `write` does, but by `Transaction.postpone`."""
        self.tx.postpone(LOGGED + statement, *arguments)
        self._note_write(statement, items)

    def touch(self, ids: Collection[UUID]) -> None:
        """Have these items attributed, resolved and logged, as after a write to their content."""
        for pending in (self.to_attribute, self.to_resolve, self.to_measure, self.to_log):
            pending.update(ids)

    def _note_write(self, statement: str, ids: Collection[UUID]) -> None:
        tables = shown_tables_written(statement)
        self.to_log.update(ids)
        if "card" not in tables:
            self.to_resolve.update(ids)
        if tables != {"job"}:
            self.to_measure.update(ids)
        if tables & {"item", "link"}:
            self.to_attribute.update(ids)


@asynccontextmanager
async def locked(
    store: Store, cause: str, *, routine: bool = False, bulk: bool = False
) -> AsyncIterator[Change]:
    """Take the tenant's lock. No revision is spent unless something is logged.

    `cause` is recorded with each move. `bulk` changes take turns, so that any other waits for only
    one of them. To write items, use `model.services.changes.changing`.
    """
    turn = store.database.bulk_turns[store.tenant_id] if bulk else nullcontext()
    # Only one process's large batch at a time asks for the lock, so a small one waits for no more.
    kinds = ("bulk", "change") if bulk else ("change",)
    async with turn, store.transaction(routine=routine) as tx:
        [head] = await tx.rows(sql.lock, [f"laneway {kind} {store.tenant_id}" for kind in kinds])
        revision = head["revision"] + 1 + secrets.randbelow(LONGEST_STEP)
        change = Change(tx, store, cause, revision, head["now"])
        yield change
        if change.to_log or change.dirty_scopes or change.all_dirty:
            raise UnloggedWrite(f"{cause} has changed items, and has not resolved their cards")
        if change.logged:
            await tx.rows(sql.advance, change.revision)
            tx.notify(LOG_TOPIC, store.tenant_id)


async def reset_subscribers(change: Change) -> None:
    """Let no earlier revision be resumed, after a change that the log's entries cannot tell."""
    await change.tx.rows(sql.raise_floor, change.revision)
    change.logged = True
