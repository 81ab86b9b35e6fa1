"""Stores the history of who changed what."""

from collections.abc import Mapping
from dataclasses import astuple
from typing import Any

from model.access.history import KEPT_FOR, Author, Outcome, summary_of
from model.store.db.database import Store
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.text import storable

sql = Statements(__file__)


async def add(
    tx: Transaction,
    author: Author,
    action: str,
    arguments: Mapping[str, Any] | None = None,
    *,
    subject: str | None = None,
    outcome: Outcome = Outcome.ACCEPTED,
    reason: str | None = None,
) -> int:
    """Return the entry's serial. Only a summary of the arguments is stored."""
    summary = summary_of(arguments or {})
    return int(await tx.value(sql.add, *astuple(author), action, summary, subject, outcome, reason))


async def conclude(
    tx: Transaction, serial: int, outcome: Outcome, subject: str | None, reason: str | None
) -> None:
    await tx.rows(sql.conclude, serial, outcome, subject, reason)


async def page(tx: Transaction, before: int | None, search: str, most: int) -> list[Row]:
    """Return entries from the newest down."""
    return await tx.rows(sql.page, before, storable(search).strip().lower(), most)


async def prune(store: Store) -> None:
    async with store.nondurable() as tx:
        await tx.rows(sql.prune, KEPT_FOR)
