"""Decides what waits for a person, and since when."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from uuid import UUID

from model.board.card import IssueState
from model.board.pull_waits import AttentionReason


@dataclass(frozen=True, slots=True, kw_only=True)
class OpenItem:
    """This item is on the board and unfinished. The flags say what the person is to it."""

    id: UUID
    state: str
    updated_at: datetime
    is_assignee: bool
    is_author: bool
    is_reviewer: bool
    # These are a pull request's. One that is `by_agent` came of a ticket, which the person may have
    # `handed_over`.
    by_agent: bool
    handed_over: bool
    draft: bool
    review_requested_at: datetime | None
    waits: Mapping[str, str | None]
    is_pull_request: bool
    # The rest is an issue's.
    in_lane_since: datetime | None
    due_date: date | None
    has_blockers: bool
    agent_waits: bool
    agent_stopped_at: datetime | None


@dataclass(frozen=True, slots=True)
class Attention:
    reason: AttentionReason
    item_id: UUID
    since: datetime | None


def attention_of(items: Sequence[OpenItem], today: date) -> list[Attention]:
    """Return the oldest first. One whose start is unknown goes by its item's last update."""
    found = [
        (since or item.updated_at, Attention(reason, item.id, since))
        for item in items
        for reason, since in (_of_pull(item) if item.is_pull_request else _of_issue(item, today))
    ]
    found.sort(key=lambda each: (each[0], each[1].item_id, each[1].reason))
    return [attention for _, attention in found]


def _of_pull(pull: OpenItem) -> Iterable[tuple[AttentionReason, datetime | None]]:
    if pull.is_reviewer and not pull.draft:
        yield AttentionReason.REVIEW_REQUESTED, pull.review_requested_at
    # An agent's pull request has the credential for its author, and the agent answers its feedback.
    is_own = pull.is_assignee or (pull.is_author and not pull.by_agent)
    for reason, since in pull.waits.items():
        if is_own or (pull.handed_over and reason == AttentionReason.READY_TO_MERGE):
            yield AttentionReason(reason), datetime.fromisoformat(since) if since else None


def _of_issue(issue: OpenItem, today: date) -> Iterator[tuple[AttentionReason, datetime | None]]:
    if issue.agent_waits:
        yield AttentionReason.AGENT_WAITING, issue.agent_stopped_at
    if not issue.is_assignee:
        return
    if issue.state == IssueState.BLOCKED and not issue.agent_waits:
        yield AttentionReason.BLOCKED, issue.in_lane_since
    # Backlog is planned with its blockers in mind, so only work that is due to be done counts.
    elif issue.has_blockers and issue.state not in (IssueState.BACKLOG, IssueState.BLOCKED):
        yield AttentionReason.BLOCKED, None
    if issue.due_date and issue.due_date < today:
        day_after = issue.due_date + timedelta(days=1)
        yield AttentionReason.OVERDUE, datetime.combine(day_after, time(), UTC)
