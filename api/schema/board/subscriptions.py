"""These subscriptions follow the change log."""

from collections.abc import AsyncGenerator

import strawberry

from api.context import Context, Info
from api.live.event_stream import EventStream
from api.live.views import View, ViewUpdate
from api.schema.board.issues import SHOWN_STATES, Counts
from api.schema.board.items import Issue, PullRequest
from api.schema.board.pulls import PULL_STATES
from api.schema.fields import as_type
from api.schema.filters import ItemFilter, selection_as_typed
from model.board.card import NO_LANE, IssueState, PullRequestLane
from model.errors import Refused
from model.items.keys import Kind
from model.store.board import log
from model.store.board.selection import Selection

_RESET = "True where `since` is too old or there is too much to send: query the board again."


@strawberry.type
class CardChange:
    id: strawberry.ID = strawberry.field(name="issueId")
    was_in: IssueState | None = strawberry.field(
        name="from", description="Null where the card was not in the view before."
    )
    is_in: IssueState | None = strawberry.field(
        name="to", description="Null, like `issue`, where the card left the view."
    )
    item: Issue | None = strawberry.field(name="issue")


@strawberry.type
class LaneUpdate:
    revision: str
    reset: bool = strawberry.field(description=_RESET)
    changes: list[CardChange]
    counts: Counts


@strawberry.type
class PullRequestChange:
    id: strawberry.ID = strawberry.field(name="pullRequestId")
    was_in: PullRequestLane | None = strawberry.field(name="from")
    is_in: PullRequestLane | None = strawberry.field(name="to")
    item: PullRequest | None = strawberry.field(name="pullRequest")


@strawberry.type
class PullRequestCounts:
    in_progress: int
    in_review: int
    ready: int
    merged: int


@strawberry.type
class PullRequestUpdate:
    revision: str
    reset: bool = strawberry.field(description=_RESET)
    changes: list[PullRequestChange]
    counts: PullRequestCounts


@strawberry.type
class ItemUpdate:
    revision: str
    reset: bool = strawberry.field(description=_RESET)
    ids: list[strawberry.ID]


def _counts_event(update: ViewUpdate, previous: ViewUpdate | None) -> Counts | None:
    counts = Counts.of(update.counts)
    return None if previous and counts == Counts.of(previous.counts) else counts


def _lane_event(update: ViewUpdate, _: ViewUpdate | None) -> LaneUpdate | None:
    if not update.moved and not update.reset:
        return None
    return LaneUpdate(
        revision=str(update.revision),
        reset=update.reset,
        changes=as_type(update.moved),
        counts=Counts.of(update.counts),
    )


def _pull_event(update: ViewUpdate, _: ViewUpdate | None) -> PullRequestUpdate | None:
    if not update.moved and not update.reset:
        return None
    return PullRequestUpdate(
        revision=str(update.revision),
        reset=update.reset,
        changes=as_type(update.moved),
        counts=as_type({lane.lower(): update.counts.get(lane, 0) for lane in PULL_STATES}),
    )


def _item_event(update: ViewUpdate, _: ViewUpdate | None) -> ItemUpdate | None:
    if not update.moved and not update.reset:
        return None
    ids = [moved.id for moved in update.moved]
    return ItemUpdate(revision=str(update.revision), reset=update.reset, ids=as_type(ids))


async def _event_stream(context: Context, view: View, since: str | None = None) -> EventStream:
    revision = await context.read(log.head) if since is None else _revision(since)
    return EventStream(context, view, revision)


def _revision(since: str) -> int:
    if not (since.isascii() and since.isdigit() and len(since) < 19):
        raise Refused("`since` is not a revision; give the `revision` of a board or an update")
    return int(since)


@strawberry.type
class Subscription:
    @strawberry.subscription(description="The counts at once, then again whenever they differ.")
    async def counts(
        self, info: Info, filter: ItemFilter | None = None
    ) -> AsyncGenerator[Counts, None]:
        view = View(await selection_as_typed(info.context, filter, Kind.ISSUE), (), _counts_event)
        return as_type(await _event_stream(info.context, view))

    @strawberry.subscription(
        description="Every change after revision `since` (default: now) to a card that is in the"
        " view or leaves it. The view holds ARCHIVED cards only with `archived`."
    )
    async def lanes(
        self,
        info: Info,
        filter: ItemFilter | None = None,
        since: str | None = None,
        archived: bool = False,
    ) -> AsyncGenerator[LaneUpdate, None]:
        states = tuple(IssueState) if archived else SHOWN_STATES
        view = View(await selection_as_typed(info.context, filter, Kind.ISSUE), states, _lane_event)
        return as_type(await _event_stream(info.context, view, since))

    @strawberry.subscription(description="As `lanes`, for pull requests.")
    async def pull_request_lanes(
        self, info: Info, filter: ItemFilter | None = None, since: str | None = None
    ) -> AsyncGenerator[PullRequestUpdate, None]:
        view = View(
            await selection_as_typed(info.context, filter, Kind.PULL_REQUEST),
            PULL_STATES,
            _pull_event,
        )
        return as_type(await _event_stream(info.context, view, since))

    @strawberry.subscription(
        description="The ids of the items that change after revision `since` (default: now): of"
        " both kinds, and on a board or not."
    )
    async def changed_items(
        self, info: Info, since: str | None = None
    ) -> AsyncGenerator[ItemUpdate, None]:
        view = View(Selection(None), (*IssueState, *PULL_STATES, NO_LANE), _item_event)
        return as_type(await _event_stream(info.context, view, since))
