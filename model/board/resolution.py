"""Works out an item's whole card: its lane, whether it is archived, its facets and its order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from model.board.archive import archive_reason, archived_at
from model.board.card import NO_LANE, Card, CardFacts, IssueState, StatusRule
from model.board.cycles import CURRENT, is_current, next_turn
from model.board.issue_lane import move_locally, place
from model.board.lane_time import in_lane_since
from model.board.pull_lane import pull_lane
from model.board.pull_waits import waits_of
from model.items.item import Priority
from model.items.keys import Kind

_WEIGHT = {priority: weight for weight, priority in enumerate(reversed(Priority))}
_FINISHED = ("DONE", "MERGED", NO_LANE)


@dataclass(frozen=True, slots=True)
class BoardTerms:
    """The terms bear on every card alike. `news` is as in `issue_lane.place`."""

    rules: Sequence[StatusRule]
    now: datetime
    done_for: timedelta
    news: bool = True


def card_of(terms: BoardTerms, item: CardFacts, move: IssueState | None = None) -> Card:
    """Return the card as it should be. `move` is where a person has just put it."""
    seen, stored, cycle = item.seen, item.stored, item.cycle
    placement, since, waits = None, None, {}
    lane: str
    if seen.pull:
        lane = pull_lane(seen.pull) or NO_LANE
        noticed_at = terms.now if stored and terms.news else None
        waits = waits_of(seen.pull, stored.waits if stored else {}, noticed_at)
    else:
        previous = stored.placement if stored else None
        placement = place(previous, seen, terms.rules, news=terms.news)
        placement = move_locally(placement, move) if move else placement
        lane = placement.lane
        since = in_lane_since(item, placement, terms.rules, terms.now, news=terms.news)
    reason = archive_reason(seen, placement, terms.now, terms.done_for)
    left_at = None
    if reason:
        left_at = archived_at(reason, seen, _noticed_at(item, terms.now), terms.done_for)
    closed_at = seen.closed_at if lane in _FINISHED else None
    return Card(
        item_id=item.id,
        kind=Kind.PULL_REQUEST if seen.pull else Kind.ISSUE,
        state=IssueState.ARCHIVED if reason else lane,
        archive_reason=reason,
        archived_at=left_at,
        lane=lane,
        resolved_state=placement.resolved_state if placement else None,
        resolved_status_id=placement.resolved_status_id if placement else None,
        archived_by_person=bool(placement and placement.archived_by_person),
        provider=seen.provider,
        repo=seen.repo.lower(),
        labels=_values(seen.labels),
        assignees=_values(item.assignees),
        agent=item.claimed_agent,
        job_agent=item.job_agent,
        team=item.team,
        project=_value(item.project),
        cycle=_value(cycle.name) if cycle else None,
        cycle_phase=CURRENT if cycle and is_current(cycle, terms.now) else None,
        parent=item.parent,
        type=_value(item.type),
        authors=_values(item.authors),
        reviewers=_values(item.reviewers),
        in_lane_since=since,
        waits=waits,
        weight=0 if reason or lane in _FINISHED else _WEIGHT[item.priority],
        sort_at=left_at or closed_at or item.updated_at,
        updated_at=item.updated_at,
        ages_from=None if reason else closed_at,
        cycle_turns_at=next_turn(cycle, terms.now) if cycle else None,
    )


def _value(text: str | None) -> str | None:
    return text.strip().lower() or None if text else None


def _values(texts: Iterable[str]) -> list[str]:
    return sorted({text.strip().lower() for text in texts})


def _noticed_at(item: CardFacts, now: datetime) -> datetime:
    """For a card that was never on the board, the item's last update is the best that is known."""
    if not item.stored:
        return item.updated_at
    was_on_board = item.stored.state != IssueState.ARCHIVED
    return now if was_on_board else item.stored.archived_at or item.updated_at
