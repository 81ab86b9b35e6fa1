"""Derives the events of a pull request's draft, reviews and checks.

Each function takes `recorded` as it was, and brings it up to date with what it tells.
"""

from collections.abc import Iterator
from datetime import datetime

from model.events.event import Event, EventKind, TimeSource
from model.events.reading import Reading, Recorded
from model.items.item import CheckState, Pull, PullRequestState, ReviewState

_VERDICTS = (ReviewState.APPROVED, ReviewState.CHANGES_REQUESTED)
_BY_CHECKS = {
    CheckState.PENDING: EventKind.CHECKS_STARTED,
    CheckState.SUCCESS: EventKind.CHECKS_PASSED,
    CheckState.FAILURE: EventKind.CHECKS_FAILED,
    CheckState.NONE: EventKind.CHECKS_CLEARED,
}


def pull_events(reading: Reading, pull: Pull, recorded: Recorded, now: datetime) -> Iterator[Event]:
    was_open = reading.recorded is not None and not reading.recorded.closed
    if was_open or pull.state is PullRequestState.OPEN:
        yield from _draft(reading, pull, recorded, now)
        yield from _checks(reading, pull, recorded, now)
    yield from _requests(reading, pull, recorded, now)
    yield from _reviews(reading, pull, recorded, now)


def _draft(reading: Reading, pull: Pull, recorded: Recorded, now: datetime) -> Iterator[Event]:
    if pull.draft != recorded.draft:
        kind = EventKind.MARKED_DRAFT if pull.draft else EventKind.MARKED_READY
        yield reading.event(kind, None, now)
    recorded.draft = pull.draft


def _checks(reading: Reading, pull: Pull, recorded: Recorded, now: datetime) -> Iterator[Event]:
    """Checks move no update time, so they are dated by the read that found them."""
    checks, before = pull.checks, recorded.checks
    if checks is CheckState.UNKNOWN:
        return
    if checks is CheckState.NONE:
        has_changed = before in (CheckState.PENDING, CheckState.FAILURE)
    else:
        is_new_result = checks is not CheckState.PENDING and pull.head_sha != recorded.head_sha
        has_changed = checks is not before or is_new_result
    if has_changed:
        yield Event(reading.item.id, _BY_CHECKS[checks], now, TimeSource.NOTICED)
    recorded.checks, recorded.head_sha = checks, pull.head_sha


def _requests(reading: Reading, pull: Pull, recorded: Recorded, now: datetime) -> Iterator[Event]:
    awaited = tuple(each.identity for each in pull.requested_reviewers)
    asked = tuple(x for x in pull.requested_reviewers if x.identity not in recorded.reviewers)
    is_requested = pull.review_requested and pull.state is PullRequestState.OPEN
    first, told = pull.first_review_requested_at, recorded.first_requested_at
    is_first_new = first is not None and (told is None or first < told)

    standing = None
    # A request of a team names nobody.
    if asked or (is_requested and not recorded.review_requested):
        # The provider dates only the oldest request that stands, which may be one already told.
        at = None if set(awaited) & set(recorded.reviewers) else pull.review_requested_at
        if not at and is_first_new and not pull.first_reviewed_at:
            at = first
        standing = reading.event(EventKind.REVIEW_REQUESTED, at, now)
        standing.people = asked or None
    if first and is_first_new and (not standing or first < standing.at):
        yield reading.event(EventKind.REVIEW_REQUESTED, first, now)
        recorded.first_requested_at = first
    if standing:
        yield standing
        recorded.first_requested_at = _earliest(reading, recorded.first_requested_at, standing)
    recorded.reviewers, recorded.review_requested = awaited, is_requested


def _reviews(reading: Reading, pull: Pull, recorded: Recorded, now: datetime) -> Iterator[Event]:
    at, told = pull.reviewed_at, recorded.reviewed_at
    is_later = at is not None and (told is None or at > told)
    # Two verdicts may share a second. An older time means that the latest one was dismissed.
    has_turned = pull.review in _VERDICTS and pull.review is not recorded.review
    verdict = None
    if is_later or (has_turned and (at is None or at >= reading.previous_update)):
        verdict = reading.event(EventKind.REVIEWED, at, now)
        verdict.review = pull.review

    first, first_told = pull.first_reviewed_at, recorded.first_reviewed_at
    if first and (not first_told or first < first_told) and (not verdict or first < verdict.at):
        event = reading.event(EventKind.REVIEWED, first, now)
        # What a review said is known only if it is the last to have changed anything.
        event.review = None if at or pull.review in _VERDICTS else ReviewState.COMMENTED
        yield event
        recorded.first_reviewed_at = first
    if verdict:
        yield verdict
        recorded.first_reviewed_at = _earliest(reading, recorded.first_reviewed_at, verdict)
    recorded.review, recorded.reviewed_at = pull.review, at if is_later else told


def _earliest(reading: Reading, told: datetime | None, event: Event) -> datetime:
    """An event without the provider's time may be the first, which must not be told again."""
    if event.time_source is not TimeSource.PROVIDER:
        return told or reading.item.created_at
    return min(told or event.at, event.at)
