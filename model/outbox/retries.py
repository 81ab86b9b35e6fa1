"""Decides when a write that failed is tried again, and when it becomes a dead letter."""

from datetime import timedelta

from model.outbox.entry import Entry

MOST_OWN_FAILURES = 10
LONGEST_OUTAGE = timedelta(days=1)
# These two are multiples of the first backoff, which is a second.
_LONGEST_BACKOFF = 60
_IN_FLIGHT = 15


def retry_in(entry: Entry, backoff: timedelta, *, is_own: bool) -> timedelta | None:
    """Return the wait after one more failure, or None to give up.

    A failure `is_own` if the provider answers other requests. An outage is waited out for longer.
    """
    if entry.own_failures + is_own >= MOST_OWN_FAILURES or entry.failing_for >= LONGEST_OUTAGE:
        return None
    return backoff * min(2 ** min(entry.failures, 20), _LONGEST_BACKOFF)


def may_arrive_for(unconfirmed_for: timedelta, backoff: timedelta) -> timedelta:
    """Return how much longer the provider may be working on a request whose reply was lost."""
    return max(backoff * _IN_FLIGHT - unconfirmed_for, timedelta())


def why_not_retry(status: str, *, overtaken: bool) -> str | None:
    if status not in ("DEAD_LETTER", "REFUSED"):
        return f"this write is {status.lower()}; only a dead letter or a refused one can be retried"
    return "a later write or job has overtaken it" if overtaken else None
