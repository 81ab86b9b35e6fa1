"""Finds the items that deliveries name, and records each delivery."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from model.items.keys import Handle
from model.store.db.statements import Statements
from model.store.db.transaction import Transaction
from model.store.items.lookup import handle_of
from model.sync.run import DeliveryResult
from model.sync.scope import Scope
from model.webhooks.admission import Admission
from model.webhooks.delivery import CommentHint, CommitHint, CycleHint, Hint, LabelHint, ProjectHint

sql = Statements(__file__)


@dataclass(frozen=True, slots=True)
class Arrival:
    """An arrival is what one group of deliveries says of the webhook's health."""

    at: datetime
    scope_ids: list[UUID]
    good: bool
    bad_signature: bool
    # The row of its connection or of a scope was locked, so `record_arrivals` must follow.
    skipped: bool


async def known(tx: Transaction, connection_id: UUID, named: Sequence[Handle]) -> dict[str, Handle]:
    """Return those that are mirrored or queued, by the id or key that each was named by."""
    ids = [handle.provider_id for handle in named if handle.provider_id]
    keys = [handle.id_or_key for handle in named if not handle.provider_id]
    return {
        row["asked"]: handle_of(row) for row in await tx.rows(sql.known, connection_id, ids, keys)
    }


async def matching(
    tx: Transaction, connection_id: UUID, hint: Hint, scope: Scope | None
) -> list[Handle]:
    """Return the items that a hint stands for without naming them. `scope` is the hint's own."""
    match hint:
        case CommentHint(id_or_key):
            rows = await tx.rows(sql.agents_ticket, connection_id, id_or_key)
        case CommitHint(_, sha) if scope:
            rows = await tx.rows(sql.with_head, scope.id, sha)
        case LabelHint(label, name) if scope or not name:
            rows = await tx.rows(
                sql.with_label, connection_id, scope and scope.id, label.strip().lower()
            )
        case CycleHint(cycle, name) if scope or not name:
            rows = await tx.rows(sql.in_cycle, connection_id, scope and scope.id, cycle)
        case ProjectHint(id):
            rows = await tx.rows(sql.in_project, connection_id, id)
        case _:
            return []
    return list(map(handle_of, rows))


async def record(tx: Transaction, connection_id: UUID, admission: Admission) -> Arrival:
    rows = [
        {"event": each.event, "result": each.result, "detail": each.detail, "keys": keys}
        for each, keys in admission.deliveries
    ]
    results = {each.result for each, _ in admission.deliveries}
    good = not results.isdisjoint({DeliveryResult.QUEUED, DeliveryResult.IGNORED})
    bad = DeliveryResult.BAD_SIGNATURE in results
    scope_ids = list(admission.heard_from)
    [row] = await tx.rows(sql.record, connection_id, rows, scope_ids, good, bad)
    return Arrival(row["at"], scope_ids, good, bad, row["skipped"])


async def record_arrivals(
    tx: Transaction, connection_id: UUID, arrivals: Sequence[Arrival]
) -> None:
    """Write them to the rows of the connection and its scopes, waiting for any that is locked."""
    await tx.rows(sql.record_arrivals, connection_id, arrivals)
