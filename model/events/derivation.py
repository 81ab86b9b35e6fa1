"""Turns what was recorded of an item, and what is read now, into its new events."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from datetime import datetime

from model.board.card import ScopeState
from model.board.resolution import BoardTerms
from model.events.event import Event, EventKind
from model.events.lane_events import first_lane_events, is_closed, lane_events
from model.events.news import Occasion, is_news, occasion_of
from model.events.pull_events import pull_events
from model.events.reading import Reading, Recorded
from model.items.item import Presence

_REMOVED = (Presence.TRASHED, Presence.DELETED, Presence.MOVED)
# Of an item's first read, these say nothing that the item does not, unless they have a time.
_NEED_A_TIME = (EventKind.ASSIGNED, EventKind.CHECKS_PASSED)


@dataclass(slots=True)
class Derived:
    """`recorded` is None if it is as it was. A read `is_of_the_past` if it only caught up."""

    events: list[Event]
    recorded: Recorded | None
    is_of_the_past: bool


def derive(terms: BoardTerms, reading: Reading, *, follows_old_pull: bool = False) -> Derived:
    """Return the new events, oldest first.

    An issue `follows_old_pull` if it was resolved for a pull request whose read is of the past.
    """
    item, before = reading.item, reading.recorded
    now = reading.noticed_at(terms.now)
    if before:
        moves = lane_events(reading, before, terms, follows_old_pull=follows_old_pull)
        recorded = copy(before)
    else:
        moves, recorded = first_lane_events(reading, terms), Recorded(item.id, item.created_at)
    events = [*moves, *_assignments(reading, recorded, now), *_removal(reading, recorded, now)]
    if reading.pull:
        events += pull_events(reading, reading.pull, recorded, now)

    occasion = occasion_of(reading)
    if terms.news and (reading.is_edited or not follows_old_pull):
        for event in events:
            event.news = is_news(event, reading, occasion)
    if not before:
        events = [x for x in events if not (x.kind in _NEED_A_TIME and x.is_undated)]
    events.sort(key=_order)

    recorded.moved_at = moves[-1].at if moves else recorded.moved_at
    recorded.closed, recorded.query_version = is_closed(item), reading.query_version
    recorded.unwatched_read = _unwatched_read(reading)
    is_of_the_past = occasion is not Occasion.WATCHING and not any(x.news for x in events)
    return Derived(events, None if recorded == before else recorded, is_of_the_past)


def _order(event: Event) -> tuple[datetime, int]:
    """Within one instant, an item is opened first, and its lane follows from all else."""
    has_lane = event.to_lane or event.from_lane
    return event.at, 0 if event.kind is EventKind.OPENED else 2 if has_lane else 1


def _unwatched_read(reading: Reading) -> int | None:
    """A break in watching an item lasts until its scope is back and it has been read again."""
    if reading.item.seen.scope_state is not ScopeState.ENABLED:
        return reading.read_number
    is_same_read = reading.recorded and reading.recorded.unwatched_read == reading.read_number
    return reading.read_number if is_same_read else None


def _assignments(reading: Reading, recorded: Recorded, now: datetime) -> Iterator[Event]:
    before, after = recorded.assignees, reading.assignees
    for kind, step, these, others in (
        (EventKind.UNASSIGNED, -1, before, after),
        (EventKind.ASSIGNED, 1, after, before),
    ):
        known = {each.identity for each in others}
        if people := tuple(each for each in these if each.identity not in known):
            event = reading.event(kind, _reassigned_at(reading, step), now)
            event.people = people
            yield event
    recorded.assignees = after


def _reassigned_at(reading: Reading, step: int) -> datetime | None:
    """A forge's history counts assignees without naming them, so only its last change is sure."""
    history = reading.item.history
    changes = [x for x in history.transitions if x.assignees_added] if history else []
    if not changes or (last := changes[-1].at) < reading.previous_update:
        return None
    return last if any(x.at == last and x.assignees_added == step for x in changes) else None


def _removal(reading: Reading, recorded: Recorded, now: datetime) -> Iterator[Event]:
    presence = reading.item.seen.presence
    # What became of a displaced item is not known until it has been read again.
    if presence is not Presence.DISPLACED and (presence in _REMOVED) != recorded.removed:
        recorded.removed = not recorded.removed
        kind = EventKind.REMOVED if recorded.removed else EventKind.RESTORED
        yield reading.event(kind, None, now)
