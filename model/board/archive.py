"""Derives why a card is off the board. Its lane is kept, so a card that returns goes back there."""

from datetime import datetime, timedelta

from model.board.card import ArchiveReason, IssueState, Observation, Placement, ScopeState
from model.items.item import Presence

_BY_PRESENCE = {
    Presence.ARCHIVED: ArchiveReason.ARCHIVED_AT_PROVIDER,
    Presence.TRASHED: ArchiveReason.TRASHED,
    Presence.DELETED: ArchiveReason.DELETED,
    Presence.MOVED: ArchiveReason.MOVED,
    Presence.DISPLACED: ArchiveReason.DISPLACED,
}
_BY_SCOPE_STATE = {
    ScopeState.NO_SCOPE: ArchiveReason.OUT_OF_SCOPE,
    ScopeState.DISABLED: ArchiveReason.SCOPE_DISABLED,
    ScopeState.ARCHIVED: ArchiveReason.ARCHIVED_AT_PROVIDER,
    ScopeState.MISSING: ArchiveReason.SCOPE_MISSING,
}


def archive_reason(
    seen: Observation, placement: Placement | None, now: datetime, done_for: timedelta
) -> ArchiveReason | None:
    """A pull request has no `placement`."""
    if reason := _BY_PRESENCE.get(seen.presence) or _BY_SCOPE_STATE.get(seen.scope_state):
        return reason
    if placement and placement.archived_by_person:
        return ArchiveReason.BY_PERSON
    finished = not placement or placement.lane is IssueState.DONE
    if finished and seen.closed_at and seen.closed_at < now - done_for:
        return ArchiveReason.AGED_OUT
    return None


def archived_at(
    reason: ArchiveReason, seen: Observation, noticed_at: datetime, done_for: timedelta
) -> datetime:
    """A card ages out at a fixed time, however much later Laneway first reads or resolves it."""
    if reason is ArchiveReason.AGED_OUT and seen.closed_at:
        return seen.closed_at + done_for
    return noticed_at
