"""Derives the events of an item's way through the lanes: opened, moved, closed and reopened."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from model.board.card import NO_LANE, CardFacts, IssueState, PullRequestLane, StatusRule
from model.board.issue_lane import choose_lane
from model.board.lane_time import undone
from model.board.resolution import BoardTerms
from model.events.event import Event, EventKind, TimeSource
from model.events.reading import Reading, Recorded
from model.items.item import ForgeState, Stage

_NOT_OPEN = (IssueState.ARCHIVED, IssueState.DONE, PullRequestLane.MERGED, NO_LANE)


@dataclass(frozen=True, slots=True)
class _Place:
    """`lane` is None where it is not known."""

    lane: str | None
    closed: bool = False


@dataclass(frozen=True, slots=True)
class _Step:
    at: datetime
    before: _Place
    after: _Place


def is_closed(item: CardFacts) -> bool:
    return item.seen.stage.forge_state is ForgeState.CLOSED


def first_lane_events(reading: Reading, terms: BoardTerms) -> list[Event]:
    """Tell all that is known of the past of an item that has no events yet."""
    item, card = reading.item, reading.card
    steps = _replayed(reading, terms.rules)
    opened = Event(item.id, EventKind.OPENED, item.created_at, TimeSource.PROVIDER)
    events = [opened]
    if item.history and item.history.complete and not is_closed(item):
        opened.to_lane = steps[0].before.lane if steps else card.resolved_state
    elif _is_as_opened(reading):
        opened.to_lane = card.resolved_state
    else:
        events += _past_moves(reading, steps[0].at if steps else item.seen.closed_at)
    events += [_event(reading, x.before, x.after, x.at, TimeSource.PROVIDER) for x in steps]

    last, place = events[-1], _Place(card.lane, is_closed(item))
    before = _Place(last.to_lane)
    if place.closed:
        events.append(_closing(reading, before, place))
    elif not reading.pull and not before.lane and card.lane == card.resolved_state:
        events.append(_event(reading, before, place, _in_lane_by(item), TimeSource.NOTICED))
    elif not reading.pull and before.lane != card.lane:
        at = max(card.in_lane_since or terms.now, last.at)
        events.append(_event(reading, before, place, at, TimeSource.NOTICED))
    return events


def lane_events(
    reading: Reading, recorded: Recorded, terms: BoardTerms, *, follows_old_pull: bool
) -> list[Event]:
    """Tell how the item came from where it was recorded to where it is."""
    item, events = reading.item, []
    place = _Place(item.stored.lane if item.stored else None, recorded.closed)
    goal, moved_at = _Place(reading.card.lane, is_closed(item)), recorded.moved_at
    # The issue may have passed through other lanes between two reads.
    if terms.news and (reading.is_edited or place != goal):
        since = max(moved_at, reading.previous_update)
        own = {each.at for each in item.history.transitions} if item.history else set()
        for step in _replayed(reading, terms.rules) if own and max(own) >= since else ():
            is_new = step.at > since or (step.at == since and step.after == goal)
            if is_new and step.at in own and step.after != place:
                events.append(_event(reading, place, step.after, step.at, TimeSource.PROVIDER))
                place, moved_at = step.after, step.at
    if place == goal:
        return events
    if goal.closed and not place.closed:
        return [*events, _closing(reading, place, goal)]
    at, source = _time_of_move(reading, terms, follows_old_pull=follows_old_pull)
    if at < moved_at and source is not TimeSource.LANEWAY:
        at, source = moved_at, TimeSource.NOTICED
    return [*events, _event(reading, place, goal, at, source)]


def _time_of_move(
    reading: Reading, terms: BoardTerms, *, follows_old_pull: bool
) -> tuple[datetime, TimeSource]:
    """Date a move that the provider's history has no entry for."""
    item, card = reading.item, reading.card
    if reading.is_edited:
        return item.updated_at, TimeSource.NOTICED
    is_local = (
        card.resolved_state
        and item.stored
        and (
            (card.resolved_state, card.resolved_status_id)
            == (item.stored.resolved_state, item.stored.resolved_status_id)
        )
    )
    if is_local or not terms.news:
        return terms.now, TimeSource.LANEWAY
    if follows_old_pull and item.closing_opened:
        return max(item.closing_opened), TimeSource.PROVIDER
    return reading.noticed_at(terms.now), TimeSource.NOTICED


def _replayed(reading: Reading, rules: Sequence[StatusRule]) -> list[_Step]:
    """Return the changes of lane in an open issue's history at its provider, oldest first."""
    item, steps = reading.item, []
    if not item.history or is_closed(item):
        return []
    after = _Place(reading.card.resolved_state)
    for at, seen in undone(item, item.history.transitions, item.history.complete):
        before = _Place(choose_lane(seen, rules).state, seen.stage.forge_state is ForgeState.CLOSED)
        if before != after:
            steps.append(_Step(at, before, after))
        after = before
    return steps[::-1]


def _is_as_opened(reading: Reading) -> bool:
    item, has_moved = reading.item, len(reading.past_moves) > 1
    is_untouched = item.updated_at == item.created_at and not item.closing_opened
    return is_untouched and not has_moved and not is_closed(item)


def _past_moves(reading: Reading, until: datetime | None) -> Iterator[Event]:
    """Tell the moves between open lanes that the board saw before there were events."""
    lane = None
    for move in reading.past_moves:
        if until and move.at >= until:
            return
        if move.to_state in (*_NOT_OPEN, lane):
            continue
        was_watched = lane and move.from_state == lane
        source = TimeSource.LANEWAY if was_watched else TimeSource.NOTICED
        if lane or not reading.pull:
            yield _event(reading, _Place(lane), _Place(move.to_state), move.at, source)
        lane = move.to_state


def _in_lane_by(item: CardFacts) -> datetime:
    """Return the earliest time from which the issue is known to have stayed in its lane."""
    if item.history and item.history.transitions:
        return item.history.transitions[0].at
    return max([item.updated_at, *item.closing_opened])


def _closing(reading: Reading, before: _Place, after: _Place) -> Event:
    item = reading.item
    at = item.seen.closed_at or item.updated_at
    event = _event(reading, before, after, at, TimeSource.PROVIDER)
    if event.kind is EventKind.CLOSED:
        event.completed = item.seen.stage is Stage.COMPLETED
    return event


def _event(
    reading: Reading, before: _Place, after: _Place, at: datetime, source: TimeSource
) -> Event:
    if after.lane == PullRequestLane.MERGED:
        kind = EventKind.MERGED
    elif before.closed == after.closed:
        kind = EventKind.MOVED
    else:
        kind = EventKind.CLOSED if after.closed else EventKind.REOPENED
    return Event(reading.item.id, kind, at, source, from_lane=before.lane, to_lane=after.lane)
