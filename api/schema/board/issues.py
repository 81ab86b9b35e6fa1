"""Serves the board of issues, with its lanes and counts."""

from collections.abc import Mapping

import strawberry

from api.context import Info
from api.schema import refs
from api.schema.board.items import Issue
from api.schema.fields import BY_REVISION, as_type
from api.schema.filters import ItemFilter, selection_of
from api.schema.pagination import IssueConnection, connection
from model.board.card import IssueState, lane_title
from model.items.keys import Kind
from model.store.board import log, pages
from model.store.board.listings import Listing
from model.store.board.selection import Selection

LANES = (
    IssueState.QUEUED,
    IssueState.BLOCKED,
    IssueState.IN_PROGRESS,
    IssueState.IN_REVIEW,
    IssueState.DONE,
)
SHOWN_STATES = (IssueState.BACKLOG, IssueState.TODO, *LANES)


@strawberry.type
class Counts:
    active: int = strawberry.field(description="inProgress + inReview")
    backlog: int
    todo: int
    queued: int
    blocked: int
    in_progress: int
    in_review: int
    done: int

    @classmethod
    def of(cls, by_state: Mapping[str, int]) -> "Counts":
        counts = {state.lower(): by_state.get(state, 0) for state in SHOWN_STATES}
        return cls(active=counts["in_progress"] + counts["in_review"], **counts)


@strawberry.type
class Lane:
    state: IssueState
    title: str
    count: int
    selection: strawberry.Private[Selection]

    @strawberry.field(
        description="By priority, then newest update; DONE by newest close; ARCHIVED by the latest"
        " to leave the board."
    )
    async def issues(
        self, info: Info, first: int = 50, after: str | None = None
    ) -> IssueConnection:
        listing = Listing(self.selection, [self.state], in_lane=True)
        return as_type(await connection(info, listing, first, after))


@strawberry.type
class Board:
    revision: str = strawberry.field(
        description="Opaque. Everything in one response is of it; pass it to `lanes(since:)`."
    )
    counts: Counts
    selection: strawberry.Private[Selection]
    by_state: strawberry.Private[Mapping[str, int]]

    @strawberry.field(description="QUEUED, BLOCKED, IN_PROGRESS, IN_REVIEW, DONE, in that order.")
    def lanes(self) -> list[Lane]:
        return [self._lane(state) for state in LANES]

    @strawberry.field(description="Any one state's lane: BACKLOG, TODO and ARCHIVED too.")
    def lane(self, state: IssueState) -> Lane:
        return self._lane(state)

    def _lane(self, state: IssueState) -> Lane:
        title, count = lane_title(state), self.by_state.get(state, 0)
        return Lane(state=state, title=title, count=count, selection=self.selection)


@strawberry.type
class Query:
    @strawberry.field(metadata=BY_REVISION)
    async def board(self, info: Info, filter: ItemFilter | None = None) -> Board:
        selection = await selection_of(info.context, filter, Kind.ISSUE)
        by_state = await info.context.read(pages.counts_of_lanes, selection)
        return Board(
            revision=str(await info.context.read(log.head)),
            counts=Counts.of(by_state),
            selection=selection,
            by_state=by_state,
        )

    @strawberry.field(
        description="Without `states`: every state but ARCHIVED. Newest update first.",
        metadata=BY_REVISION,
    )
    async def issues(
        self,
        info: Info,
        filter: ItemFilter | None = None,
        states: list[IssueState] | None = None,
        first: int = 50,
        after: str | None = None,
    ) -> IssueConnection:
        listing = Listing(
            await selection_of(info.context, filter, Kind.ISSUE), states or SHOWN_STATES
        )
        return as_type(await connection(info, listing, first, after))

    @strawberry.field(
        description="`ref` is an id, KEY-7, owner/repo#7 or the URL, current or former.",
        metadata=BY_REVISION,
    )
    async def issue(self, info: Info, ref: str) -> Issue | None:
        return as_type((await refs.named(info.context, ref)).one(Kind.ISSUE))
