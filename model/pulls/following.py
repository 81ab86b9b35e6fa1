"""Decides what follows from one read of an agent's pull request."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from model.agents.agent import AgentPolicy, StateRole
from model.agents.job import JobCause
from model.agents.job_transitions import FEEDBACK_GONE, PENDING, Transition, on_pull_request_end
from model.items.item import PullRequestState
from model.outbox.entry import Note, WriteBackKind
from model.pulls.activity import PullActivity
from model.pulls.agent_pull import AgentPull, TicketOfPull
from model.pulls.feedback import Feedback, conflict_id, feedback_on, is_ticket_comment

# No delivery tells when a forge has worked out whether there is a conflict.
UNDECIDED_WAIT = timedelta(seconds=10)
# Gitea reports a conflict for as long as it is looking for one.
SHORTEST_CONFLICT = timedelta(seconds=3)


@dataclass(frozen=True, slots=True, kw_only=True)
class Followed:
    """Feedback that waits for a job is forgotten unless its id is among the `holding`."""

    firing: Sequence[Feedback] = ()
    holding: frozenset[str] = frozenset()
    # The base has moved, so the forge is looking for a conflict anew.
    restarts_conflict: bool = False
    transition: Transition | None = None
    notes: Sequence[Note] = ()


def follow(
    pull: AgentPull, activity: PullActivity | None, ticket: TicketOfPull, policy: AgentPolicy
) -> Followed:
    if not activity or activity.state is not PullRequestState.OPEN:
        merged = bool(activity and activity.state is PullRequestState.MERGED)
        return _ended(ticket, policy, merged=merged)
    feedback = feedback_on(pull, activity, policy)
    holding = holding_ids(pull, activity, feedback)
    is_idle = _serves_only_pull(ticket) and ticket.phase in PENDING and not ticket.has_started
    is_moot = is_idle and holding.isdisjoint(ticket.feedback_ids)
    return Followed(
        firing=[each for each in feedback if each.holds and each.fires],
        holding=holding,
        restarts_conflict=activity.base_sha != pull.base_sha,
        transition=FEEDBACK_GONE if is_moot else None,
    )


def holding_ids(
    pull: AgentPull, activity: PullActivity, feedback: Sequence[Feedback]
) -> frozenset[str]:
    """A conflict that was seen on this head holds until the forge says otherwise."""
    undecided = [conflict_id(pull, activity)] if activity.conflicting is None else []
    return frozenset([*undecided, *(each.id for each in feedback if each.holds)])


def needs_second_read(feedback: Feedback) -> bool:
    return feedback.cause is JobCause.CONFLICT


def next_read_in(
    pull: AgentPull, activity: PullActivity | None, interval: timedelta
) -> timedelta | None:
    if not activity or activity.state is not PullRequestState.OPEN:
        return None
    is_newly_undecided = activity.conflicting is None and not pull.undecided
    return min(UNDECIDED_WAIT, interval) if is_newly_undecided else interval


def _serves_only_pull(ticket: TicketOfPull) -> bool:
    """A comment on the ticket still wants its answer, whatever becomes of the pull request."""
    return ticket.follows_up and not any(map(is_ticket_comment, ticket.feedback_ids))


def _ended(ticket: TicketOfPull, policy: AgentPolicy, *, merged: bool) -> Followed:
    stop = on_pull_request_end(ticket.phase, merged=merged) if _serves_only_pull(ticket) else None
    if merged and policy.accepts_done(ticket.team):
        return Followed(transition=stop, notes=[Note(WriteBackKind.MOVE, StateRole.DONE)])
    # A follow-up that is stopped must not leave the ticket In Progress with nobody at work.
    back = [Note(WriteBackKind.MOVE, StateRole.REVIEW)] if stop and ticket.has_started else []
    return Followed(transition=stop, notes=back)
