"""Stores notification rules, and how far each has got."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from pydantic import TypeAdapter

from model.notifications.alerts import Failure
from model.notifications.rule import Rule
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.db.upsert import upsert_of
from model.tables.notifications import NotificationRuleRow

sql = Statements(__file__)


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredRule(Rule):
    """Each field is a column that `NotificationRuleRow` describes."""

    id: UUID
    saved_at: datetime
    news_cursor: str
    digest_cursor: str
    digest_due_at: datetime | None
    told_reviews: list[UUID]
    failures: Mapping[str, Failure]


_PUT = upsert_of(NotificationRuleRow)
_STORED_RULE = TypeAdapter(StoredRule)


async def by_name(tx: Transaction) -> list[StoredRule]:
    return _loaded(await tx.rows(sql.by_name))


async def health(tx: Transaction) -> list[Row]:
    """Say of each rule whether the last notification that it has tried is `failing`."""
    return await tx.rows(sql.health)


async def lock_all(tx: Transaction) -> list[StoredRule]:
    return _loaded(await tx.rows(sql.lock_all))


async def lock_running(tx: Transaction, destinations: Collection[str]) -> list[StoredRule]:
    return _loaded(await tx.rows(sql.lock_running, list(destinations)))


async def put(tx: Transaction, rules: Collection[StoredRule]) -> None:
    if rules:
        await tx.rows(_PUT, rules)


async def pause(tx: Transaction, id: UUID) -> None:
    await tx.rows(sql.pause, id)


async def delete(tx: Transaction, id: UUID) -> None:
    await tx.rows(sql.delete, id)


async def now(tx: Transaction) -> datetime:
    moment: datetime = await tx.value("SELECT now()")
    return moment


def _loaded(rows: list[Row]) -> list[StoredRule]:
    return [_STORED_RULE.validate_python(dict(row)) for row in rows]
