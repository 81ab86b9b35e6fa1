"""Decides whether a ticket that an agent blocked still waits on a person."""

from dataclasses import dataclass

from model.agents.agent import AgentPolicy, StateRole


@dataclass(frozen=True, slots=True, kw_only=True)
class BlockedTicket:
    """This open ticket's latest job ended as blocked, and the ticket is still that agent's."""

    team: str
    status: str
    state_id: str
    # The job found or left the ticket in this state.
    left_in: str | None


def still_waits(ticket: BlockedTicket, policy: AgentPolicy) -> bool:
    """A person who has moved the ticket elsewhere has dealt with it."""
    unmoved = ticket.state_id == ticket.left_in
    return unmoved or policy.has_role(ticket.team, ticket.status, StateRole.BLOCKED)


def why_idle(why: str, *, executable: bool, has_had_job: bool) -> str:
    """Say why a ticket has no open job. `why` is the reason for the verdict on it."""
    since = "its last job" if has_had_job else "the baseline"
    return f"{why}, but no member has changed it since {since}" if executable else why
