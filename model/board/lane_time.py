"""Works out since when an issue has been in its lane."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from model.board.card import CardFacts, Observation, Placement, StatusRule
from model.board.issue_lane import choose_lane
from model.board.status_rules import fold
from model.items.item import ForgeState, Transition


def in_lane_since(
    item: CardFacts, placement: Placement, rules: Sequence[StatusRule], now: datetime, *, news: bool
) -> datetime | None:
    """Go by the provider's history, and by what Laneway saw where that history has a gap."""
    stored = item.stored
    seen_since = stored.in_lane_since if stored else None
    has_moved = stored is not None and stored.lane != placement.lane
    if placement.lane is not placement.resolved_state:
        return now if has_moved else seen_since
    by_history = _entered_at(item, placement, rules)
    if not stored or not has_moved:
        return max(filter(None, (by_history, seen_since)), default=None)
    if not news or (by_history and (not seen_since or by_history >= seen_since)):
        return by_history
    # The history has no entry for this move, as when a pull request was closed unmerged.
    return item.updated_at if item.updated_at > stored.updated_at else now


def _entered_at(
    item: CardFacts, placement: Placement, rules: Sequence[StatusRule]
) -> datetime | None:
    if item.seen.stage.forge_state is ForgeState.CLOSED:
        return item.seen.closed_at
    if not item.history:
        return None
    for at, before in undone(item, item.history.transitions, item.history.complete):
        if choose_lane(before, rules).state is not placement.lane:
            return at
    return item.created_at if item.history.complete else None


def undone(
    item: CardFacts, transitions: Sequence[Transition], is_complete: bool
) -> Iterator[tuple[datetime, Observation]]:
    """Yield each instant at which the issue changed, newest first, with how it was before."""
    pulls = list(zip(item.closing_opened, item.seen.closing_drafts, strict=True))
    known_from = item.created_at if is_complete else min((x.at for x in transitions), default=None)
    openings = {at for at, _ in pulls if known_from and at > known_from}
    seen, assignees, left = item.seen, item.assignee_count, list(transitions)
    # A swap of two labels is two entries of one instant, between which the issue was in no lane.
    for at in sorted(openings.union(each.at for each in transitions), reverse=True):
        while left and left[-1].at >= at:
            transition = left.pop()
            assignees -= transition.assignees_added
            seen = _before(seen, transition, is_assigned=assignees > 0)
        if at in openings:
            seen = replace(seen, closing_drafts=tuple(x for opened, x in pulls if opened < at))
        yield at, seen


def _before(seen: Observation, transition: Transition, *, is_assigned: bool) -> Observation:
    added = set(map(fold, transition.labels_added))
    labels = [label for label in seen.labels if fold(label) not in added]
    return replace(
        seen,
        stage=transition.from_stage or seen.stage,
        status=transition.from_status or seen.status,
        labels=(*labels, *transition.labels_removed),
        assigned=is_assigned,
    )
