"""Defines the facts that decide an item's figures, and those figures as they are stored."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from model.figures.themes import Traits


@dataclass(slots=True)
class ItemFigures:
    """Each field is a column that `ItemFiguresRow` describes."""

    item_id: UUID
    kind: str
    team: UUID | None
    parent: UUID | None
    is_counted: bool
    created_at: datetime
    updated_at: datetime
    repository: str | None
    project: str | None
    started_at: datetime | None
    start_source: str | None
    completed_at: datetime | None
    ended_at: datetime | None
    in_progress_from: datetime | None
    review_asked_at: datetime | None
    first_reviewed_at: datetime | None
    unit_id: UUID
    theme: str | None
    theme_source: str
    theme_match: str | None
    repos: list[str | None] | None
    changed_lines: list[int] | None
    active_hours: list[float] | None
    agent: str | None
    reverts_number: int | None
    reverts_title: str | None


@dataclass(slots=True, kw_only=True)
class FigureFacts:
    id: UUID
    kind: str
    key: str
    traits: Traits
    stage: str
    # It was deleted or trashed, or lives on under another id.
    is_gone: bool
    archived_at: datetime | None
    team: UUID | None
    parent: UUID | None
    has_children: bool
    created_at: datetime
    updated_at: datetime
    started_at: datetime | None
    closed_at: datetime | None
    # These two are qualified by their host. Only an item of a forge has a repository.
    repository: str | None
    project: str | None
    # These are the times and kinds of its closings, reopenings and leavings of draft, in order.
    events: Sequence[tuple[datetime, str]]
    # An issue has the pull requests that close it, and a pull request the issues that it closes.
    closing: Collection[UUID]
    # These are the issues that a pull request links to in any way.
    linked: Sequence[UUID]

    # An issue has these three. The lane is its tracker's, whatever a local move says.
    lane: str | None
    # With no statuses, this is when it first entered In progress or In review.
    first_worked_at: datetime | None
    first_pull_opened_at: datetime | None

    # A pull request has these. Its `body` is only the beginning, and only that of a revert.
    is_draft: bool
    changed_lines: int
    first_review_requested_at: datetime | None
    first_reviewed_at: datetime | None
    has_verdict: bool
    agent: str | None
    body: str

    stored: ItemFigures | None

    @property
    def ended_at(self) -> datetime | None:
        is_closed = self.stage in ("COMPLETED", "CANCELLED")
        return (self.closed_at or self.updated_at) if is_closed else None

    @property
    def completed_at(self) -> datetime | None:
        return self.ended_at if self.stage == "COMPLETED" and not self.is_gone else None

    @property
    def is_counted(self) -> bool:
        """The figures count what is on the board, and archived work that was completed."""
        return not self.archived_at or self.completed_at is not None
