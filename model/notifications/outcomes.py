"""Decides what becomes of a notification after one try."""

from dataclasses import dataclass
from datetime import timedelta
from http import HTTPStatus

from model.notifications.message import MessageType, Notification
from model.outbox.entry import WriteBackStatus
from model.outbox.retries import retry_in

_LONGEST_THROTTLE = timedelta(hours=1)
_PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
# With these, a gateway says that it had no reply itself.
_OF_A_GATEWAY = (HTTPStatus.BAD_GATEWAY, HTTPStatus.GATEWAY_TIMEOUT)


@dataclass(frozen=True, slots=True)
class Try:
    """`status` is None if no reply came. `what` says what happened, and names no address."""

    what: str
    status: int | None = None
    was_sent: bool = True
    retry_after: timedelta | None = None

    @property
    def may_have_arrived(self) -> bool:
        return self.was_sent and (self.status is None or self.status in _OF_A_GATEWAY)


@dataclass(frozen=True, slots=True)
class Close:
    status: WriteBackStatus
    error: str | None = None
    pauses_rule: bool = False


@dataclass(frozen=True, slots=True)
class Retry:
    """A failure `is_own` if the receiver works, and has turned this message down."""

    error: str
    delay: timedelta
    is_own: bool


def unknown(what: str) -> Close:
    return Close(
        WriteBackStatus.UNKNOWN,
        f"{what}; it may have been posted, and is not sent again, since Slack cannot tell a repeat",
    )


def outcome_of(
    notification: Notification, tried: Try, backoff: timedelta, *, is_deduplicated: bool
) -> Close | Retry:
    """A receiver that `is_deduplicated` knows a repeat by its id, so any failure can be retried."""
    status = tried.status
    if status and HTTPStatus.OK <= status < HTTPStatus.MULTIPLE_CHOICES:
        return Close(WriteBackStatus.SENT)
    if status == HTTPStatus.GONE:
        return Close(WriteBackStatus.REFUSED, f"{tried.what}, so its rule was paused", True)
    if tried.may_have_arrived and not is_deduplicated:
        return unknown(tried.what)
    is_own = bool(status and status < HTTPStatus.INTERNAL_SERVER_ERROR and status not in _PASSING)
    # Whoever sends a test waits to hear how it went.
    is_test = notification.message.type is MessageType.TEST
    if is_own and (is_test or not is_deduplicated):
        return Close(WriteBackStatus.REFUSED, tried.what)
    if is_test or not (delay := retry_in(notification, backoff, is_own=is_own)):
        return Close(WriteBackStatus.DEAD_LETTER, tried.what)
    throttle = min(tried.retry_after or timedelta(), _LONGEST_THROTTLE)
    return Retry(tried.what, max(delay, throttle), is_own)
