"""Defines a ticket's pull request as Laneway follows it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from model.items.item import PullRequestState
from model.items.keys import Handle
from model.pulls.activity import PullActivity

LONGEST_LAG = timedelta(minutes=1)


@dataclass(frozen=True, slots=True, kw_only=True)
class AgentPull:
    id: UUID
    item_id: UUID
    agent: str
    connection_id: UUID
    handle: Handle
    url: str
    state: str
    branch: str
    base: str
    pushed_sha: str
    former_sha: str | None
    since_push: timedelta
    # The last read found this base, and may have been unable to say whether there is a conflict.
    base_sha: str | None
    undecided: bool
    # An attempt is under way, or has ended since the last read.
    has_had_run: bool
    reads: int

    @property
    def is_open(self) -> bool:
        return self.state == PullRequestState.OPEN

    def is_ahead_of(self, activity: PullActivity) -> bool:
        """Say whether the forge has yet to show the runner's last push."""
        return activity.head_sha == self.former_sha and self.since_push < LONGEST_LAG


@dataclass(frozen=True, slots=True, kw_only=True)
class TicketOfPull:
    """This is a pull request's ticket. All but `team` is of its open job, if it has one."""

    team: str
    job_id: UUID | None
    phase: str
    # Feedback queued the job while this pull request was open.
    follows_up: bool
    has_started: bool
    feedback_ids: Collection[str]
