"""Adds notifications to the outbox, and lists those of each rule."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from pydantic import TypeAdapter

from model.notifications.message import Message
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.items.details import by_owner

sql = Statements(__file__)

NOTIFICATIONS_TOPIC = "notifications"
KEPT_OF_A_RULE = 50
# A burst that never goes quiet is sent after so many times its quiet.
_LONGEST_BURST = 12

message_from = TypeAdapter(Message).validate_python


async def add(
    tx: Transaction, rule_id: UUID, message: Message, delay: timedelta = timedelta()
) -> UUID:
    id: UUID = await tx.value(sql.add, rule_id, message, delay)
    await tx.rows(sql.prune, rule_id, KEPT_OF_A_RULE)
    return id


async def lock_open_burst(tx: Transaction, rule_id: UUID) -> tuple[UUID, Message] | None:
    """Return the rule's news that no worker has taken yet."""
    row = await tx.row(sql.lock_open_burst, rule_id)
    return (row["id"], message_from(row["message"])) if row else None


async def extend_burst(tx: Transaction, id: UUID, message: Message, quiet: timedelta) -> None:
    await tx.rows(sql.extend_burst, id, message, quiet, quiet * _LONGEST_BURST)


async def drop_unsent(tx: Transaction, rule_id: UUID, why: str) -> None:
    await tx.rows(sql.drop_unsent, rule_id, why)


async def send_again(tx: Transaction, id: UUID) -> bool:
    return bool(await tx.rows(sql.send_again, id))


async def by_id(tx: Transaction, id: UUID) -> Row:
    [row] = await tx.rows(f"{sql.select} WHERE id = $1", id)
    return row


async def latest(tx: Transaction, rule_ids: Sequence[UUID], most: int) -> list[list[Row]]:
    return await by_owner(tx, sql.latest.format(select=sql.select, most=most), rule_ids)
