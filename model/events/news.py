"""Decides which events are news. The rest is history, of which nobody should be notified."""

from datetime import timedelta
from enum import Enum, auto

from model.events.event import CHECK_KINDS, Event, EventKind, TimeSource
from model.events.reading import Reading

# A provider tells its clock in whole seconds.
_CLOCK_STEP = timedelta(seconds=1)
# An entry may reach a provider's history this long after the update that it belongs to.
_LONGEST_LAG = timedelta(minutes=1)


class Occasion(Enum):
    """This says how the item came to be read."""

    FIRST_READ = auto()
    # Its scope is, or since the last read has been, disabled or missing.
    AFTER_BREAK = auto()
    # The provider's query has changed, so the read may show old facts for the first time.
    NEW_QUERY = auto()
    WATCHING = auto()


def occasion_of(reading: Reading) -> Occasion:
    if not (recorded := reading.recorded):
        return Occasion.FIRST_READ
    if recorded.unwatched_read is not None:
        return Occasion.AFTER_BREAK
    is_same_query = recorded.query_version == reading.query_version
    return Occasion.WATCHING if is_same_query else Occasion.NEW_QUERY


def is_news(event: Event, reading: Reading, occasion: Occasion) -> bool:
    """Go by when the event happened, and never by which feed found it."""
    is_dated = event.time_source is TimeSource.PROVIDER
    if occasion is Occasion.FIRST_READ:
        return _is_news_at_first_read(event, reading)
    if event.time_source is TimeSource.LANEWAY:
        return True
    if occasion is Occasion.AFTER_BREAK:
        is_by_update = reading.is_edited and event.at == reading.item.updated_at
        since = reading.watched_since
        return (is_dated or is_by_update) and since is not None and event.at > since + _CLOCK_STEP
    if event.kind in CHECK_KINDS:
        # Checks that the credential could not see before may have any age.
        return bool(reading.recorded and reading.recorded.checks)
    if occasion is Occasion.NEW_QUERY:
        return (is_dated or reading.is_edited) and event.at > reading.previous_update
    return not is_dated or event.at >= reading.previous_update - _LONGEST_LAG


def _is_news_at_first_read(event: Event, reading: Reading) -> bool:
    is_only_a_place = event.kind is EventKind.MOVED and not event.from_lane
    if not (since := reading.watched_since) or is_only_a_place:
        return False
    # What has no time of its own is only known to be no older than the item.
    at = event.at if event.time_source is TimeSource.PROVIDER else reading.item.created_at
    # What the cold start itself finds of its first second came before it, and what it misses after.
    return at > since + _CLOCK_STEP if reading.in_cold_start else at >= since
