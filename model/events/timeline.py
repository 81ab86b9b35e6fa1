"""Splits an item's life into waiting, work, agent, checks and review, by its events.

Each thing that can be going on is a track of phases over time. At any moment the life is in the
phase of the first track that has one, so the spans never overlap and leave no gap.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from itertools import pairwise

from model.board.card import IssueState, PullRequestLane
from model.events.event import CHECK_KINDS, Event, EventKind
from model.items.item import ReviewState


class Phase(StrEnum):
    WAITING = "WAITING"
    WORK = "WORK"
    AGENT = "AGENT"
    CHECKS = "CHECKS"
    REVIEW = "REVIEW"
    # Neither the provider nor Laneway knows what went on.
    UNKNOWN = "UNKNOWN"


@dataclass(frozen=True, slots=True)
class Span:
    phase: Phase
    start: datetime
    end: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Life:
    """This is an item with its events in the order of their writing. It has no `end` while open."""

    is_pull: bool
    start: datetime
    end: datetime | None
    events: Sequence[Event]
    # The tracker says that work on it began then.
    started_at: datetime | None = None
    # These two stand in for the events of a stay in a lane that has outlasted them.
    lane: str | None = None
    in_lane_since: datetime | None = None
    # Its scope has been disabled or missing since then.
    unwatched_since: datetime | None = None


_BY_LANE: dict[str | None, Phase] = {
    IssueState.IN_PROGRESS: Phase.WORK,
    IssueState.IN_REVIEW: Phase.REVIEW,
    None: Phase.UNKNOWN,
}
_BY_REVIEW = {ReviewState.APPROVED: Phase.WAITING, ReviewState.CHANGES_REQUESTED: Phase.WORK}
_BY_CHECKS = {EventKind.CHECKS_STARTED: Phase.CHECKS, EventKind.CHECKS_FAILED: Phase.WORK}
_BUSIEST_FIRST = (Phase.CHECKS, Phase.REVIEW, Phase.WORK, Phase.WAITING)
_SHUT = (EventKind.CLOSED, EventKind.MERGED, EventKind.REMOVED)
_OPENED_AGAIN = (EventKind.REOPENED, EventKind.RESTORED)


class _Track:
    """It has each phase from its time until the next one's. None leaves the time to others."""

    def __init__(self) -> None:
        self.times: list[datetime] = []
        self._phases: list[Phase | None] = []

    @property
    def last(self) -> Phase | None:
        return self._phases[-1] if self._phases else None

    def enter(self, at: datetime, phase: Phase | None) -> None:
        """Keep the order of entry, since the provider's clock and Laneway's may disagree."""
        self.times.append(max(at, self.times[-1]) if self.times else at)
        self._phases.append(phase)

    def follow(self, event: Event, phase: Phase | None) -> None:
        """If nobody knows when the event ended the last phase, none of that phase is known."""
        if event.is_undated and self.last not in (None, phase):
            self.forget_last()
        self.enter(event.at, phase)

    def forget_last(self) -> None:
        if self._phases:
            self._phases[-1] = Phase.UNKNOWN

    def at(self, moment: datetime) -> Phase | None:
        index = bisect_right(self.times, moment)
        return self._phases[index - 1] if index else None


def spans_of(life: Life, related: Sequence[Life], now: datetime) -> list[Span]:
    """`related` are an issue's pull requests, or a pull request's issues, whose runs count."""
    end = max(life.start, life.end or now)
    runs = _runs(event for each in (life, *related) for event in each.events)
    if life.is_pull:
        tracks = [runs, _unwatched(life), _shut(life, Phase.WAITING), _pull_track(life)]
    else:
        pulls = _busiest([_open_pull_track(each) for each in related])
        tracks = [runs, _unwatched(life), _shut(life, Phase.WAITING), _blocked(life), pulls]
        tracks.append(_lane_track(life))
    whole = _first_of(tracks)
    times = sorted({life.start, end, *(at for at in whole.times if life.start < at < end)})
    spans: list[Span] = []
    for start, until in pairwise(times):
        phase = whole.at(start) or Phase.UNKNOWN
        is_same = bool(spans) and spans[-1].phase is phase
        spans.append(Span(phase, spans.pop().start if is_same else start, until))
    return spans


def _first_of(tracks: Sequence[_Track]) -> _Track:
    merged = _Track()
    for at in sorted({at for each in tracks for at in each.times}):
        merged.enter(at, next(filter(None, (each.at(at) for each in tracks)), None))
    return merged


def _busiest(tracks: Sequence[_Track]) -> _Track:
    """Where no pull request's phase is known, the issue's own lane says more."""
    merged = _Track()
    for at in sorted({at for each in tracks for at in each.times}):
        phases = {each.at(at) for each in tracks}
        merged.enter(at, next((phase for phase in _BUSIEST_FIRST if phase in phases), None))
    return merged


def _runs(events: Iterable[Event]) -> _Track:
    track, running = _Track(), set()
    for event in sorted(events, key=lambda each: each.at):
        if event.kind is EventKind.RUN_STARTED:
            running.add(event.run_id)
        elif event.kind is EventKind.RUN_ENDED:
            running.discard(event.run_id)
        else:
            continue
        track.enter(event.at, Phase.AGENT if running else None)
    return track


def _unwatched(life: Life) -> _Track:
    track = _Track()
    if life.unwatched_since:
        track.enter(life.unwatched_since, Phase.UNKNOWN)
    return track


def _shut(life: Life, phase: Phase) -> _Track:
    """Give this phase to each time between the item's closing and its reopening."""
    track = _Track()
    for event in life.events:
        if event.kind in _SHUT or event.kind in _OPENED_AGAIN:
            track.follow(event, phase if event.kind in _SHUT else None)
    return track


def _lane_changes(life: Life) -> list[Event]:
    return [each for each in life.events if each.to_lane or each.from_lane]


def _blocked(life: Life) -> _Track:
    """A blocked issue waits, whatever its pull requests do."""
    track = _Track()
    for event in _lane_changes(life):
        track.follow(event, Phase.WAITING if event.to_lane == IssueState.BLOCKED else None)
    return track


def _lane_track(life: Life) -> _Track:
    track, changes = _Track(), _lane_changes(life)
    first = changes[0] if changes else None
    known_from = first.at if first else life.in_lane_since
    if life.started_at and (not known_from or life.started_at <= known_from):
        track.enter(life.start, Phase.WAITING)
        track.enter(life.started_at, Phase.UNKNOWN)
    if not first and life.in_lane_since:
        track.enter(life.in_lane_since, _BY_LANE.get(life.lane, Phase.WAITING))
    for event in changes:
        track.follow(event, _BY_LANE.get(event.to_lane, Phase.WAITING))
    return track


def _open_pull_track(life: Life) -> _Track:
    """Return a pull request's phases for as long as it is open."""
    closed = _shut(life, Phase.UNKNOWN)
    if life.end:
        closed.enter(life.end, Phase.UNKNOWN)
    return _first_of([closed, _pull_track(life)])


def _pull_track(life: Life) -> _Track:
    checks, draft = _Track(), _Track()
    for event in life.events:
        if event.kind in CHECK_KINDS:
            checks.follow(event, _BY_CHECKS.get(event.kind))
        elif event.kind in (EventKind.MARKED_DRAFT, EventKind.MARKED_READY):
            draft.follow(event, Phase.WORK if event.kind is EventKind.MARKED_DRAFT else None)
    return _first_of([checks, draft, _review_track(life)])


def _review_track(life: Life) -> _Track:
    """A pull request is its author's work until a review is asked for."""
    track = _Track()
    # Of the reviews before Laneway looked, a provider tells only the first and the last verdict.
    may_have_gap = False
    for event in sorted(life.events, key=lambda each: each.at):
        if not (phase := _after(event, track.last)):
            continue
        if may_have_gap and not event.news:
            track.forget_last()
        track.follow(event, phase)
        is_old_review = event.kind is EventKind.REVIEWED and not event.news
        may_have_gap = is_old_review and event.review is not ReviewState.APPROVED
    return track


def _after(event: Event, phase: Phase | None) -> Phase | None:
    """Return a pull request's phase after the event, or None if it has no bearing on that."""
    match event.kind:
        case EventKind.OPENED:
            return Phase.WORK
        case EventKind.REVIEW_REQUESTED:
            return Phase.REVIEW
        case EventKind.REVIEWED:
            return _BY_REVIEW.get(event.review or ReviewState.NONE, Phase.REVIEW)
        case EventKind.CLOSED | EventKind.MERGED:
            return phase
        case EventKind.MOVED if event.to_lane == PullRequestLane.IN_PROGRESS:
            return Phase.WORK
        case EventKind.MOVED if event.to_lane == PullRequestLane.READY:
            return Phase.WAITING
        case EventKind.MOVED if event.from_lane == PullRequestLane.READY and phase is Phase.WAITING:
            return Phase.REVIEW
    return None
