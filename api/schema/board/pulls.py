"""Serves the board of pull requests."""

import strawberry

from api.context import Info
from api.schema import refs
from api.schema.board.items import PullRequest
from api.schema.fields import BY_REVISION, as_type
from api.schema.filters import ItemFilter, selection_of
from api.schema.pagination import PullRequestConnection, connection
from model.board.card import NO_LANE, PullRequestLane, lane_title
from model.items.keys import Kind
from model.store.board import log, pages
from model.store.board.listings import Listing
from model.store.board.selection import Selection

PULL_STATES = tuple(PullRequestLane)


@strawberry.type
class PullRequestColumn:
    lane: PullRequestLane
    title: str
    count: int
    selection: strawberry.Private[Selection]

    @strawberry.field
    async def pull_requests(
        self, info: Info, first: int = 50, after: str | None = None
    ) -> PullRequestConnection:
        listing = Listing(self.selection, [self.lane], in_lane=True)
        return as_type(await connection(info, listing, first, after))


@strawberry.type
class PullRequestBoard:
    revision: str = strawberry.field(description="For `pullRequestLanes(since:)`.")
    lanes: list[PullRequestColumn]

    @strawberry.field
    def lane(self, lane: PullRequestLane) -> PullRequestColumn:
        return next(column for column in self.lanes if column.lane is lane)


@strawberry.type
class Query:
    @strawberry.field(
        description="Without `lanes`: all that are not archived. Newest update first.",
        metadata=BY_REVISION,
    )
    async def pull_requests(
        self,
        info: Info,
        filter: ItemFilter | None = None,
        lanes: list[PullRequestLane] | None = None,
        first: int = 50,
        after: str | None = None,
    ) -> PullRequestConnection:
        states: list[str] = [*lanes] if lanes else [*PULL_STATES, NO_LANE]
        listing = Listing(await selection_of(info.context, filter, Kind.PULL_REQUEST), states)
        return as_type(await connection(info, listing, first, after))

    @strawberry.field(
        description="`ref` is an id, owner/repo#7, group/project!7 or the URL.",
        metadata=BY_REVISION,
    )
    async def pull_request(self, info: Info, ref: str) -> PullRequest | None:
        return as_type((await refs.named(info.context, ref)).one(Kind.PULL_REQUEST))

    @strawberry.field(metadata=BY_REVISION)
    async def pull_request_board(
        self, info: Info, filter: ItemFilter | None = None
    ) -> PullRequestBoard:
        selection = await selection_of(info.context, filter, Kind.PULL_REQUEST)
        counts = await info.context.read(pages.counts_of_lanes, selection)
        lanes = [
            PullRequestColumn(
                lane=lane,
                title=lane_title(lane),
                count=counts.get(lane, 0),
                selection=selection,
            )
            for lane in PullRequestLane
        ]
        return PullRequestBoard(revision=str(await info.context.read(log.head)), lanes=lanes)
