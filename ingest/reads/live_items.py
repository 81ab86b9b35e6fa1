"""Reads live what the mirror does not hold of an item: its comments, and where it can be moved."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from datetime import datetime

from ingest.agents.live_read import read_live
from ingest.context import ConnectionContext
from ingest.forge import HasPullRequests
from ingest.outbox.workflow import workflow_of
from ingest.transport.rate_gate import spending
from ingest.transport.recent import Recent
from model.errors import Refused
from model.items.item import PullRequestState
from model.items.keys import Handle, Kind
from model.outbox.lane_moves import MoveOption
from model.sync.budget import Urgency
from model.tickets.ticket import Actor

# Everyone at a stand-up opens the same card, and one read serves them all.
COMMENTS_KEPT_SECONDS = 10
_GONE = "the provider no longer shows it"


@dataclass(frozen=True, slots=True)
class Comment:
    author: Actor
    body: str
    created_at: datetime


class LiveItems:
    """The readers leave out every internal or restricted comment."""

    def __init__(self, context: ConnectionContext) -> None:
        self._context = context
        self._comments: Recent[Hashable, Sequence[Comment]] = Recent(COMMENTS_KEPT_SECONDS)

    async def comments(self, handle: Handle, kind: Kind, version: Hashable) -> Sequence[Comment]:
        """Return them oldest first. A recent answer is used again while `version` is the same."""
        read = self._of_issue if kind is Kind.ISSUE else self._of_pull_request
        # Readers must not use up the part of the budget that is kept for deliveries.
        with spending(Urgency.CHANGES):
            return await self._comments.get(
                (handle, version), lambda: read_live(read(handle), "comments")
            )

    async def move_options(self, handle: Handle) -> list[MoveOption]:
        return await read_live(self._move_options(handle), "statuses")

    async def _move_options(self, handle: Handle) -> list[MoveOption]:
        context = self._context
        for ticket in await context.tickets.tickets([handle]):
            if workflow := await workflow_of(context, handle):
                return workflow.options(ticket, await context.source.writer.statuses(ticket))
        raise Refused(_GONE)

    async def _of_issue(self, handle: Handle) -> list[Comment]:
        if not (details := await self._context.tickets.details(handle)):
            raise Refused(_GONE)
        found = [Comment(x.info.author, x.body, x.info.created_at) for x in details.comments]
        return sorted(found, key=lambda each: each.created_at)

    async def _of_pull_request(self, handle: Handle) -> list[Comment]:
        source = self._context.source
        assert isinstance(source, HasPullRequests)
        if not (activity := await source.pull_requests.activity(handle)):
            raise Refused(_GONE)
        if activity.state is not PullRequestState.OPEN:
            raise Refused("a pull request's comments are read only while it is open")
        found = [
            *activity.comments,
            *(each.review for each in activity.change_requests if each.review.body.strip()),
            *(comment for thread in activity.threads for comment in thread.comments),
        ]
        found.sort(key=lambda each: each.created_at)
        return [Comment(each.author, each.body, each.created_at) for each in found]
