"""Queues follow-ups for one tracker's tickets, as the feedback on each goes quiet."""

import structlog

from ingest.agents.live_read import read_live
from ingest.agents.tickets import Tickets
from model.agents.follow_ups import WaitingFeedback
from model.services.agents.registry import TicketUnavailable
from model.services.pulls.follow_ups import FollowUps

log = structlog.get_logger()

POLL_SECONDS = 5.0


async def queue_follow_ups(follow_ups: FollowUps, tickets: Tickets) -> None:
    """Run until cancelled."""
    with follow_ups.listen() as listener:
        while True:
            waiting = await follow_ups.waiting(tickets.policy)
            due = [each for each in waiting if each.due_in <= 0]
            # Those that need no read of the tracker go first.
            for each in sorted(due, key=lambda each: bool(each.unread)):
                await _queue(follow_ups, tickets, each)
            later = (each.due_in for each in waiting if each.due_in > 0)
            await listener.wait(min([POLL_SECONDS, *later]))


async def _queue(follow_ups: FollowUps, tickets: Tickets, waiting: WaitingFeedback) -> None:
    if waiting.unread:
        try:
            details = await read_live(tickets.details(waiting.handle))
        except TicketUnavailable as error:
            log.warning("a comment waits", ticket=str(waiting.handle.key), error=str(error))
            return
        await follow_ups.judge_comments(waiting, details, tickets.policy)
    await follow_ups.queue(waiting.item_id, tickets.policy)
