"""Sends a write that a provider would carry out twice, after a search has not found it."""

from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import TypeVar

from ingest.context import ConnectionContext
from ingest.errors import Declined, ProviderError
from model.outbox.entry import WriteBack
from model.outbox.retries import may_arrive_for

T = TypeVar("T")


class ClaimLost(Exception):
    """The entry was closed, or another worker has claimed it."""


class Dropped(Exception):
    """The write is no longer wanted, for this reason."""


class MayStillArrive(Exception):
    """The provider may yet carry out an earlier try, so the next one waits."""

    def __init__(self, delay: timedelta) -> None:
        self.delay = delay


async def send_once(
    context: ConnectionContext,
    write: WriteBack,
    send: Callable[[], Awaitable[T]],
    *,
    is_deduplicated: bool = False,
) -> T:
    waited = None if is_deduplicated else write.unconfirmed_for
    if waited is not None and (delay := may_arrive_for(waited, context.policy.backoff)):
        raise MayStillArrive(delay)
    outbox = context.mirror.outbox
    if not await outbox.mark_in_flight(write):
        raise ClaimLost
    try:
        return await send()
    except Declined:
        raise
    except ProviderError:
        # The request may have waited long for the rate limit, so its time runs from now.
        await outbox.mark_in_flight(write)
        raise
