"""Decides what a person's approval or dismissal of flagged changes may do, and what it leaves."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from model.errors import Refused
from model.teams import review
from model.teams.drift import TEXT_FIELDS, Part
from model.teams.reconciliation import TeamOrigin
from model.teams.review import Reason
from model.teams.team import DriftStatus


@dataclass(frozen=True, slots=True, kw_only=True)
class FlaggedChange:
    change_id: str
    origin_id: UUID
    team_id: UUID
    team_name: str
    field: str
    target: str
    added: Sequence[str]
    removed: Sequence[str]
    status: str
    # This is true of a dismissal that still keeps the change from being applied.
    holds: bool


def to_decide(
    ids: Iterable[str],
    changes: Mapping[str, FlaggedChange],
    status: DriftStatus,
    *,
    only_pending: bool,
) -> dict[str, FlaggedChange]:
    """Return those that do not yet have this status. Raise `Refused` if one of `ids` is closed."""
    for id in ids:
        if not (change := changes.get(id)):
            raise Refused(f"no change has the id {id[:100]!r}")
        if change.status not in (DriftStatus.PENDING, status) and (
            only_pending or not change.holds
        ):
            raise Refused(
                f"{_described(change)} is {change.status.lower()} and no longer pending, so nothing"
                f" was {status.lower()}"
            )
    return {id: change for id, change in changes.items() if change.status != status}


def decided(
    origin: TeamOrigin, changes: Mapping[str, FlaggedChange], status: DriftStatus
) -> TeamOrigin:
    dismissed = {
        part: id for part, hold in origin.holds.items() if (id := hold.change_id) and id in changes
    }
    pending = {
        Part(change.field, change.target): id
        for id, change in changes.items()
        if change.origin_id == origin.id and change.status == DriftStatus.PENDING
    }
    return replace(
        origin, holds=review.after_decision(origin.holds, dismissed | pending, Reason(status))
    )


def _described(change: FlaggedChange) -> str:
    team, added, removed = change.team_name, ", ".join(change.added), ", ".join(change.removed)
    if change.field in TEXT_FIELDS:
        return f"the new {change.field} of {team}"
    if added and removed:
        return f"the change to {added} of {team}"
    return f"adding {added} to {team}" if added else f"removing {removed} from {team}"
