"""Reads and writes tickets' snapshots, in the table `watch`, where `needs_run` is `owed`."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, fields
from datetime import datetime
from typing import Any
from uuid import UUID

from sqlmodel import col, delete, update

from model.agents.accounts import accounts_of
from model.agents.agent import AgentPolicy
from model.agents.detection import Detected, OpenJob, TrackedItem
from model.items.item import Person, Presence
from model.items.keys import ScopeName
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.db.upsert import upsert_of
from model.store.items.lookup import handle_of
from model.store.sync import queue
from model.sync.run import Feed
from model.tables.agents import WatchRow
from model.tickets.edits import Move
from model.tickets.snapshot import Circumstances, TicketSnapshot
from model.tickets.ticket import Blocker, Ticket
from model.tickets.trigger import Action

sql = Statements(__file__)

_SETS = ("waiting", "blocker_ids", "handed_over_by")
_PUT = upsert_of(WatchRow, read_at="now()")


async def load(
    tx: Transaction, connection_id: UUID, tickets: Sequence[Ticket], others: Collection[UUID] = ()
) -> list[TrackedItem]:
    """Return the tickets' items, and those of the `others` that have a snapshot or an open job."""
    ids = [ticket.id for ticket in tickets]
    comment_ids = [comment.id for ticket in tickets for comment in ticket.comments]
    return list(
        map(_tracked, await tx.rows(sql.load, connection_id, ids, list(others), comment_ids))
    )


async def save(tx: Transaction, detected: Detected) -> None:
    if detected.released:
        await tx.perform(delete(WatchRow).where(col(WatchRow.item_id).in_(detected.released)))
    if detected.snapshots:
        await tx.rows(_PUT, [_row(id, *each) for id, each in detected.snapshots.items()])


async def set_needs_run(
    tx: Transaction, item_ids: Sequence[UUID], agents: Sequence[str]
) -> list[UUID]:
    """Mark and return the items that are these agents', may run, and have no open job."""
    return await tx.column(sql.set_needs_run, item_ids, agents)


async def clear_needs_run(tx: Transaction, item_id: UUID) -> None:
    await tx.perform(update(WatchRow).filter_by(item_id=item_id).values(owed=False))


async def mark_seen(tx: Transaction, job_id: UUID, ticket: Ticket, read_number: int) -> None:
    """Record that this job's run sees all that was done up to that read."""
    await tx.rows(sql.mark_seen, job_id, ticket.status.id, ticket.updated_at, read_number)


async def read_unblocked(
    tx: Transaction, changed: Collection[UUID], relinked: Collection[UUID]
) -> None:
    """Read again the waiting tickets whose blocker is among the `changed`, and closed or gone.

    So are those among the `relinked`, to which another item has added or dropped a link.
    """
    if changed or relinked:
        await queue.read_again(tx, await tx.rows(sql.unblocked, list(changed), list(relinked)))


async def read_unreported(tx: Transaction, connection_id: UUID, policy: AgentPolicy) -> None:
    """Read again the tickets whose changes no webhook or sweep would report.

    Those are the blocked ones, whose relation may be removed or whose blocker may be in another
    team, those whose job has an agent session, and any whose change was mirrored by a process that
    has no agents.
    """
    await queue.read_again(tx, await tx.rows(sql.unreported, connection_id, policy.accounts))


async def add_baselines(
    tx: Transaction,
    connection_id: UUID,
    policy: AgentPolicy,
    scopes: Collection[ScopeName],
    at: datetime,
) -> None:
    """Give each agent a baseline where it has none, and read its mirrored tickets there again."""
    ids = [scope.provider_id for scope in scopes]
    unseen = await tx.rows(sql.add_baselines, connection_id, ids, policy.accounts, at)
    await queue.enqueue(tx, connection_id, map(handle_of, unseen), Feed.SWEEP)


def _row(item_id: UUID, snapshot: TicketSnapshot, requeue_refusal: str | None) -> dict[str, Any]:
    return asdict(snapshot) | {
        "item_id": item_id,
        **{name: sorted(getattr(snapshot, name)) for name in _SETS},
        "owed": snapshot.needs_run,
        "requeue_refusal": requeue_refusal,
    }


def _tracked(row: Row) -> TrackedItem:
    columns = ("job_id", "job_agent", "phase", "detail", "requeued", "follows_up")
    job = OpenJob(*(row[name] for name in columns))
    blockers = (Blocker(*each) for each in row["blockers"] or ())
    return TrackedItem(
        id=row["id"],
        handle=handle_of(row),
        presence=Presence(row["presence"]),
        in_enabled_scope=row["enabled"],
        mirror_is_current=row["mirror_is_current"],
        holders=accounts_of(Person(**each) for each in row["assignees"]),
        blockers=tuple(sorted(blockers, key=lambda blocker: blocker.name)),
        snapshot=_snapshot(row) if row["agent"] else None,
        job=job if job.id else None,
        baselines={who: datetime.fromisoformat(at) for who, at in (row["baselines"] or {}).items()},
        circumstances=Circumstances(
            baseline=None,
            has_had_job=row["has_had_job"],
            own_comments=row["own_comments"],
            own_moves=[Move(**move) for move in row["own_moves"] or ()],
            blocked_comment=row["blocked_comment"],
        ),
    )


def _snapshot(row: Row) -> TicketSnapshot:
    stored = {field.name: row[field.name] for field in fields(TicketSnapshot)}
    stored.update({name: frozenset(row[name]) for name in _SETS}, action=Action(row["action"]))
    return TicketSnapshot(**stored)
