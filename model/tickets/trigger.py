"""Decides which tickets an agent may work on, by the tracker's state and never the board's."""

from dataclasses import dataclass
from enum import StrEnum

from model.agents.agent import AgentPolicy, StateRole
from model.tickets import authority
from model.tickets.authority import Approval
from model.tickets.ticket import WAITING_AGENT, WAITING_USER, PromptKind, Ticket


class Action(StrEnum):
    RUN = "RUN"
    # It will be executable once its blockers are closed, or a member lets an edit in.
    WAIT = "WAIT"
    LEAVE = "LEAVE"
    # It is no longer the agent's at all, so even a run under way must end.
    STOP = "STOP"


@dataclass(frozen=True, slots=True)
class Verdict:
    action: Action
    why: str
    agent: str | None = None
    # It would be executable but for what an outsider did.
    held: bool = False


UNASSIGNED = Verdict(Action.STOP, "it is not assigned to an agent")
GONE = Verdict(Action.STOP, "it was deleted or archived")
OUT_OF_SCOPE = Verdict(Action.STOP, "its team is not enabled")


def trigger(
    ticket: Ticket,
    policy: AgentPolicy,
    approval: Approval,
    *,
    requeued: bool = False,
    follows_up: bool = False,
) -> Verdict:
    """An operator who has `requeued` a job hands its ticket over, but lets in nobody's words.

    So does feedback, which a job `follows_up` while the ticket is where the agent left it.
    """
    if not (agent := policy.agent_among(ticket.holders)):
        return UNASSIGNED
    action, why = _action_by_state(ticket, policy, approval, requeued, follows_up)
    if action in (Action.RUN, Action.WAIT) and (
        hold := _hold_for_approval(ticket, policy, approval, requeued or follows_up)
    ):
        return Verdict(*hold, agent.name, held=True)
    return Verdict(action, why, agent.name)


def _hold_for_approval(
    ticket: Ticket, policy: AgentPolicy, approval: Approval, requeued: bool
) -> tuple[Action, str] | None:
    if why := authority.unapproved_origin(ticket, policy, approval):
        return Action.LEAVE, why
    if not requeued and (why := authority.unapproved_hand_over(ticket, policy, approval)):
        return Action.LEAVE, why
    if why := authority.unapproved_edit(ticket, policy, approval):
        return Action.WAIT, why
    return None


def _action_by_state(
    ticket: Ticket, policy: AgentPolicy, approval: Approval, requeued: bool, follows_up: bool
) -> tuple[Action, str]:
    team, status = ticket.team_key, ticket.status.name
    blocked, todo = (policy.has_role(team, status, x) for x in (StateRole.BLOCKED, StateRole.TODO))
    if ticket.closed:
        return Action.STOP, "it is closed"
    if why := authority.why_stopped(ticket, policy):
        return Action.STOP, why
    if policy.requesters and not authority.is_requester(ticket.creator, policy):
        return Action.LEAVE, "its creator is not one of those whose tickets may start an agent"
    asked = approval.asked and (blocked or WAITING_USER in ticket.waiting)
    if follows_up and (asked or _is_handed_back(ticket, policy)):
        return Action.RUN, "its work has had feedback"
    if asked and approval.answered:
        return (todo and _blockers(ticket)) or (Action.RUN, "a member has answered the agent")
    if asked and not requeued:
        return Action.LEAVE, f"the agent is blocked until {authority.who_counts(policy)} comments"
    if WAITING_USER in ticket.waiting and not requeued:
        return Action.LEAVE, f"it is labelled {WAITING_USER}"
    if policy.has_role(team, status, StateRole.IN_PROGRESS):
        return Action.RUN, f"it is {status}"
    if requeued and blocked:
        return Action.RUN, "an operator requeued it"
    if _is_prompted(ticket):
        return _blockers(ticket) or (Action.RUN, "its agent session awaits the agent")
    if not todo:
        said = "it is labelled" if ticket.status_labels else "its status is"
        return Action.LEAVE, f"{said} {status}"
    place = "it is open" if ticket.status_labels else f"it is in {status}"
    # A job that was blocked before it started has left waiting:user in place of waiting:agent.
    if WAITING_AGENT not in ticket.waiting and not (requeued and ticket.waiting):
        return Action.LEAVE, f"{place} without the label {WAITING_AGENT}"
    return _blockers(ticket) or (Action.RUN, f"{place} with the label {WAITING_AGENT}")


def _is_handed_back(ticket: Ticket, policy: AgentPolicy) -> bool:
    """A team with no status for review has it In Progress, with the agent's own waiting:user."""
    roles = (StateRole.REVIEW, StateRole.IN_PROGRESS)
    is_held = WAITING_USER in ticket.waiting and authority.is_held_by_person(ticket)
    return not is_held and any(
        policy.has_role(ticket.team_key, ticket.status.name, x) for x in roles
    )


def _is_prompted(ticket: Ticket) -> bool:
    """A delegation or a message in the session asks for work, until a person moves the ticket."""
    if not (session := ticket.session) or session.is_finished or session.prompt is PromptKind.STOP:
        return False
    move = ticket.last_move
    return not move or move.at <= session.prompted_at


def _blockers(ticket: Ticket) -> tuple[Action, str] | None:
    names = ", ".join(each.name for each in ticket.blockers)
    return (Action.WAIT, f"it is blocked by {names}") if ticket.blockers else None


def for_job(verdict: Verdict, agent: str) -> Verdict:
    """Return the verdict as it bears on one agent's job."""
    if verdict.agent in (agent, None):
        return verdict
    return Verdict(Action.STOP, f"it was reassigned to {verdict.agent}")
