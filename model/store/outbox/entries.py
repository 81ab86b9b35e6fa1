"""Adds, closes and reads the outbox's entries."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime, timedelta
from uuid import UUID

from model.outbox.entry import Asker, Note, WriteBack, WriteBackStatus
from model.outbox.overtaking import Seen
from model.store.db.changes import Change
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.sync import queue
from model.tickets.ticket import WAITING_AGENT, WAITING_USER

sql = Statements(__file__)

OUTBOX_TOPIC = "outbox"
KEPT_FOR = timedelta(days=90)


async def add(change: Change, item_id: UUID, agent: str, notes: Sequence[Note]) -> list[UUID]:
    """Add an agent's writes to its own ticket, and return the ids of the new entries."""
    return await _add(change, sql.of_item, notes, item_id, agent)


async def add_for_person(
    change: Change, item_id: UUID, asker: Asker, seen: Seen, notes: Sequence[Note]
) -> None:
    await _add(change, sql.of_person, notes, item_id, asker.name, asker, seen)
    change.touch([item_id])


async def add_for_job(change: Change, job_id: UUID, notes: Sequence[Note]) -> None:
    await _add(change, sql.of_job, notes, job_id)


async def _add(change: Change, owner: str, notes: Sequence[Note], *arguments: object) -> list[UUID]:
    rows = list(map(asdict, notes))
    if ids := await change.tx.column(sql.add.format(owner=owner), rows, *arguments):
        _notify(change)
    return ids


async def drop_unsent(tx: Transaction, job_ids: Sequence[UUID], why: str, if_tried: str) -> None:
    if job_ids:
        await tx.rows(sql.drop_unsent, job_ids, why, if_tried)


async def close(
    change: Change, write: WriteBack, status: WriteBackStatus, error: str | None
) -> Row | None:
    """Return its `job_id` and its item, or None if this claim no longer holds it."""
    _notify(change)
    return await change.tx.row(sql.close, write.id, write.claim, status, error)


async def add_to_report(tx: Transaction, job_id: UUID, remark: str) -> bool:
    """Add a paragraph to the job's closing comment, unless that has already been sent."""
    return bool(await tx.rows(sql.add_to_report, job_id, remark))


async def pull_request_of(tx: Transaction, job_id: UUID) -> str:
    return str(await tx.value(sql.pull_request_of, job_id))


async def record_move(tx: Transaction, id: UUID, moved_at: datetime) -> None:
    """Record a move that an agent made for its job."""
    moved = await tx.rows(sql.record_move, id, moved_at, [WAITING_AGENT, WAITING_USER])
    await queue.read_again(tx, moved)


async def send_again(change: Change, ids: Sequence[UUID]) -> None:
    _log_cards(change, await change.tx.rows(sql.send_again, ids))
    _notify(change)


async def discard(change: Change, id: UUID, why: str) -> None:
    _log_cards(change, await change.tx.rows(sql.discard, id, why))


async def by_id(tx: Transaction, ids: Sequence[UUID]) -> list[Row]:
    return await tx.rows(f"{sql.select} WHERE entry.id = ANY($1::uuid[]) ORDER BY position", ids)


async def of_jobs(tx: Transaction, job_ids: Sequence[UUID]) -> list[list[Row]]:
    by_job = defaultdict(list)
    statement = f"{sql.select} WHERE job_id = ANY($1::uuid[]) ORDER BY position"
    for row in await tx.rows(statement, job_ids):
        by_job[row["job_id"]].append(row)
    return [by_job[id] for id in job_ids]


async def listed(
    tx: Transaction,
    statuses: Sequence[WriteBackStatus] | None,
    item_ids: Sequence[UUID] | None,
    first: int,
) -> list[Row]:
    """Return the newest entries first."""
    await tx.plan_each()
    return await tx.rows(f"{sql.select} {sql.matching}", statuses or None, item_ids, first)


async def dead_letters(tx: Transaction) -> list[UUID]:
    return await tx.column(sql.dead_letters)


async def prune(change: Change) -> None:
    pruned = await change.tx.rows(sql.prune, KEPT_FOR)
    change.touch([entry["item_id"] for entry in pruned if entry["shown"]])


def _log_cards(change: Change, entries: Sequence[Row]) -> None:
    """A card shows people's writes."""
    change.touch([entry["item_id"] for entry in entries if not entry["by_agent"]])


def _notify(change: Change) -> None:
    change.tx.notify(OUTBOX_TOPIC, change.store.tenant_id)
