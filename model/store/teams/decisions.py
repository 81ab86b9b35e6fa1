"""What people decide about drift: a team's policy, and each pending change."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from uuid import UUID

from model.errors import Refused
from model.store.db.database import Store
from model.store.db.statements import Statements
from model.store.db.transaction import Row
from model.store.teams import origins, team_reads
from model.store.teams.origins import TeamOrigin
from model.store.teams.recompute import revising
from model.teams import review
from model.teams.drift import TEXT_FIELDS, Part
from model.teams.review import Reason
from model.teams.team import DriftStatus, SyncPolicy
from model.text import storable

sql = Statements(__file__)


async def set_policy(store: Store, team: str, policy: SyncPolicy) -> UUID:
    """AUTO applies at once all that was last observed, but for what is dismissed."""
    async with revising(store) as change:
        id = await team_reads.required(change.tx, team)
        loaded = [
            replace(each, policy=policy, holds=review.after_policy(each.holds, each.policy, policy))
            for each in await origins.load(change.tx, [id])
        ]
        await change.tx.rows(sql.set_policy, id, policy)
        await origins.reconcile(change, loaded)
    return id


async def decide(
    store: Store, change_ids: Sequence[str] | None, status: DriftStatus, *, only_pending: bool
) -> list[str]:
    """Decide these changes, or all that are pending.

    To decide one the same way again does nothing. Without `only_pending`, a dismissal that still
    holds can be approved.
    """
    wanted = change_ids and [storable(id).strip().lower() for id in change_ids]
    async with revising(store) as change:
        tx = change.tx
        rows = {row["change_id"]: row for row in await tx.rows(sql.changes, wanted)}
        _refuse_closed(wanted or (), rows, status, only_pending)
        deciding = {id: row for id, row in rows.items() if row["status"] != status}
        await tx.rows(sql.decide, list(deciding), status)
        loaded = await origins.load(tx, {row["team_id"] for row in deciding.values()})
        await origins.reconcile(change, [_decided(each, deciding, status) for each in loaded])
    return list(rows)


def _refuse_closed(
    ids: Iterable[str], rows: Mapping[str, Row], status: DriftStatus, only_pending: bool
) -> None:
    for id in ids:
        if id not in rows:
            raise Refused(f"no change has the id {id[:100]!r}")
        stands = rows[id]["status"]
        if stands not in (DriftStatus.PENDING, status) and (only_pending or not rows[id]["holds"]):
            raise Refused(
                f"{_described(rows[id])} is {stands.lower()} and no longer pending, so nothing was"
                f" {status.lower()}"
            )


def _described(row: Row) -> str:
    team, added, removed = row["team_name"], ", ".join(row["added"]), ", ".join(row["removed"])
    if row["field"] in TEXT_FIELDS:
        return f"the new {row['field']} of {team}"
    if added and removed:
        return f"the change to {added} of {team}"
    return f"adding {added} to {team}" if added else f"removing {removed} from {team}"


def _decided(origin: TeamOrigin, rows: Mapping[str, Row], status: DriftStatus) -> TeamOrigin:
    dismissed = {
        part: id for part, hold in origin.holds.items() if (id := hold.change_id) and id in rows
    }
    pending = {
        Part(row["field"], row["target"]): id
        for id, row in rows.items()
        if row["origin_id"] == origin.id and row["status"] == DriftStatus.PENDING
    }
    holds = review.after_decision(origin.holds, dismissed | pending, Reason(status))
    return replace(origin, holds=holds)
