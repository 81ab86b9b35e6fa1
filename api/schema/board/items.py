"""Declares issues and pull requests, whose values are rows of `model.store.board.listings`."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

import strawberry

from api import markdown
from api.context import Context, TooLarge
from api.markdown.pending import PendingHtml
from api.schema.agents.badges import JobBadge
from api.schema.board import planning
from api.schema.fields import batched, by_id, only_if
from api.schema.figures import item_figures
from api.schema.outbox import issue_writes
from api.schema.teams import attribution, catalog
from model.board.card import ArchiveReason, IssueState, PullRequestLane
from model.items.item import (
    CheckState,
    ForgeState,
    MergeBlocker,
    Priority,
    PullRequestState,
    ReviewState,
)
from model.items.keys import Kind, Provider
from model.links.link import Origin, Relation
from model.store.agents import job_reads
from model.store.board import listings
from model.store.db.transaction import Row
from model.store.items import details

strawberry.enum(Relation, name="LinkRelation")
strawberry.enum(Origin, name="LinkOrigin")
strawberry.enum(Kind, name="ItemKind")


async def _bodies(context: Context, rows: Sequence[Row], longest: int | None = None) -> list[str]:
    ids = [row["id"] for row in rows]
    if (bodies := await context.read(details.bodies, ids, longest, context.bytes_left)) is None:
        raise TooLarge.in_bytes()
    return bodies


async def _rendered(context: Context, rows: Sequence[Row]) -> list[PendingHtml]:
    # The extra character shows whether the body was cut short.
    bodies = await _bodies(context, rows, markdown.LONGEST + 1)
    return await rendered(context, bodies, rows)


async def rendered(
    context: Context, bodies: Sequence[str], rows: Sequence[Row]
) -> list[PendingHtml]:
    """Have each text rendered as Markdown of the item beside it."""
    # Rendering is the slowest thing that a field does, so a long body counts as many objects.
    context.spend(sum(map(len, bodies)) // 50)
    prefixes = frozenset(await context.read(details.scope_names))
    pending = [
        PendingHtml.of(body, Provider(row["provider"]), row["url"], prefixes)
        for body, row in zip(bodies, rows, strict=True)
    ]
    context.pending_html += pending
    return pending


async def _targets(context: Context, links: Sequence[Row]) -> list[Row | None]:
    found = await context.read(listings.by_id, {link["target_id"] for link in links})
    return [found.get(link["target_id"]) for link in links]


@strawberry.type(description="A provider's user, never a Laneway account.")
class Person:
    name: str
    identity: str


@strawberry.type
class AgentClaim:
    agent: str
    owner: str
    session: str


@strawberry.type
class Tracker:
    kind: str
    id: str
    status: str
    url: str
    state_id: str
    state_type: str


@strawberry.type
class Move:
    at: datetime
    from_state: str | None = strawberry.field(name="from")
    to_state: str = strawberry.field(name="to")
    cause: str


@strawberry.type
class Link:
    relation: Relation
    origin: Origin
    target_ref: str
    replaced: bool = strawberry.field(
        description="Whether the pull request's explicit links keep it off this issue's card."
    )
    target: "WorkItem | None" = batched(
        _targets, "Null while the target is not mirrored, or is ambiguous."
    )


@strawberry.interface
class WorkItem:
    id: strawberry.ID = strawberry.field(description="Laneway's own; survives moves and renames.")
    key: str = strawberry.field(description="KEY-7, owner/repo#7 or group/project!7")
    provider: Provider
    host: str
    repo: str
    number: int
    title: str
    erased: bool = strawberry.field(
        description="Whether its text is gone, as when it is deleted. `title` is then only a key."
    )
    url: str
    labels: list[str]
    forge_account: str
    agent: AgentClaim | None = strawberry.field(description="What the owner header claims.")
    assignees: list[Person]
    created_at: datetime
    updated_at: datetime = strawberry.field(description="The provider's time.")
    closed_at: datetime | None
    archive_reason: ArchiveReason | None
    archived_at: datetime | None = strawberry.field(description="When its card left the board.")
    sort_key: str = strawberry.field(description="A lane is in descending order of this text.")
    body: str = batched(_bodies, "Markdown, owner header stripped.")
    body_html: str = batched(_rendered, "Sanitised, with keys as links to their cards.")
    moves: list[Move] = batched(by_id(details.moves), "The last 250, newest first.")
    links: list[Link] = batched(by_id(details.links_from))
    backlinks: list[Link] = batched(
        by_id(details.links_to), "Links to this item; `target` is the item that links."
    )
    cycle: planning.Cycle | None = batched(planning.cycles)
    team: catalog.Team | None = batched(catalog.team_in(), "Null where it is UNASSIGNED.")
    attributions: list[attribution.Attribution] = batched(
        by_id(attribution.attributions), "Every candidate, the primary first."
    )
    figures: item_figures.ItemFigures | None = batched(
        item_figures.of_items, "Null for a moment after an upgrade."
    )

    @classmethod
    def resolve_type(cls, row: Row, *_: Any) -> str:
        return "Issue" if row["kind"] == Kind.ISSUE else "PullRequest"

    @classmethod
    def is_type_of(cls, *_: Any) -> bool:
        return True


@strawberry.type
class Issue(WorkItem):
    state: IssueState
    forge_state: ForgeState
    priority: Priority
    tracker: Tracker | None = batched(
        by_id(details.trackers), "Null where the issue has no status."
    )
    moved_locally: bool = strawberry.field(description="Whether `setIssueState` holds it here.")
    type: str | None = strawberry.field(description="In the tracker's own words, such as Bug.")
    estimate: float | None
    due_date: date | None
    started_at: datetime | None
    in_lane_since: datetime | None = strawberry.field(
        description="By the provider's own history; null where neither it nor Laneway knows."
    )
    project: catalog.Project | None = batched(planning.projects)
    parent: "Issue | None" = batched(planning.parents, "Null while it is not mirrored.")
    children: list["Issue"] = batched(by_id(details.children), "The mirrored ones, oldest first.")
    progress: planning.Progress | None = batched(
        only_if("has_children", by_id(details.progress), None), "Null where no child counts."
    )
    blocked_by: list["Issue"] = batched(
        only_if("has_blockers", by_id(details.blockers)),
        "The mirrored issues that block it and are still open.",
    )
    writes: list[issue_writes.IssueWrite] = batched(
        only_if("has_writes", issue_writes.writes),
        "Oldest first. `state` stays the tracker's while a move is pending.",
    )
    read_only_reason: str | None = batched(
        issue_writes.read_only_reasons, "Why its connection takes no writes, if it takes none."
    )
    job: JobBadge | None = batched(
        only_if("has_jobs", by_id(job_reads.badges), None), "Its open job, or else its latest."
    )
    pull_requests: list["PullRequest"] = batched(
        only_if("has_backlinks", by_id(details.pulls_of)), "Oldest first."
    )


@strawberry.type
class PullRequest(WorkItem):
    state: PullRequestState
    lane: PullRequestLane | None = strawberry.field(description="Null once closed unmerged.")
    draft: bool
    head_ref: str
    base_ref: str
    checks: CheckState
    review: ReviewState
    review_requested: bool
    author: Person | None
    requested_reviewers: list[Person] = strawberry.field(
        description="Those who were asked for a review, and have not given it since."
    )
    review_requested_at: datetime | None = strawberry.field(
        description="When the oldest request that still stands was made."
    )
    conflicting: bool | None = strawberry.field(
        description="Null until the provider has worked it out, and once it is not open."
    )
    unresolved_threads: int
    merge_blocker: MergeBlocker | None = strawberry.field(
        description="What keeps it out of READY, where reviews, checks and threads do not."
    )
    additions: int | None
    deletions: int | None
    changed_files: int | None
    issues: list[Issue] = batched(by_id(details.issues_of), "The issues whose cards show it.")
