"""Decides who may instruct an agent, and why a ticket that others have touched is held."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from model.agents.agent import AgentPolicy, StateRole
from model.tickets.hidden_text import one_line
from model.tickets.ticket import (
    WAITING_AGENT,
    WAITING_USER,
    Actor,
    ActorKind,
    Field,
    PromptKind,
    Ticket,
    TicketEvent,
)

# The project counts as text, because it brings its own description and chooses the directory.
_TEXT = (Field.TITLE, Field.DESCRIPTION, Field.PROJECT)
_LONGEST_NAME = 80
_KINDS = {
    ActorKind.MEMBER: "not in agent_requesters",
    ActorKind.GUEST: "a guest",
    ActorKind.READER: "not known to have write access",
    ActorKind.EXTERNAL: "outside the workspace",
    ActorKind.BOT: "an integration",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Approval:
    """This is what members have done about a ticket. Its times are by the tracker's clock."""

    # A member last handed it over or commented at this time, which lets in all that came before.
    at: datetime | None = None
    # It last changed with no history entry at this time. That is taken for its creator's doing.
    unrecorded_at: datetime | None = None
    # The agent reported it blocked, and it is as the agent left it.
    asked: bool = False
    # A member has commented since the agent asked.
    answered: bool = False

    def covers(self, time: datetime) -> bool:
        return self.at is not None and time < self.at


def is_requester(actor: Actor, policy: AgentPolicy) -> bool:
    return not actor.identities.isdisjoint(map(str.lower, policy.requesters))


def may_instruct(actor: Actor, policy: AgentPolicy) -> bool:
    """Members may, unless the settings name requesters, who may be guests or apps too."""
    if policy.requesters:
        return is_requester(actor, policy) and actor.kind is not ActorKind.EXTERNAL
    return actor.kind is ActorKind.MEMBER


def may_hand_over(actor: Actor, policy: AgentPolicy) -> bool:
    """Any member may start a requester's ticket, since that adds no words to it."""
    return actor.kind is ActorKind.MEMBER or may_instruct(actor, policy)


def is_hand_over(event: TicketEvent, policy: AgentPolicy) -> bool:
    return bool(event.state_id or WAITING_USER in event.removed) or _asks_for_agent(event, policy)


def handed_over_by(ticket: Ticket, policy: AgentPolicy) -> Actor:
    """Return the member who last asked for the agent, or else whoever filed the ticket."""
    asked = (each.actor for each in reversed(ticket.history) if _asks_for_agent(each, policy))
    return next((actor for actor in asked if may_hand_over(actor, policy)), ticket.creator)


def may_be_own(event: TicketEvent, policy: AgentPolicy) -> bool:
    """Under a personal key, Laneway's moves look just like those of the key's owner."""
    return event.actor.is_credential and not _asks_for_agent(event, policy)


def unapproved_origin(ticket: Ticket, policy: AgentPolicy, approval: Approval) -> str | None:
    """Say why it is held, if an outsider filed it and no member has taken it up."""
    creator = ticket.creator
    if may_instruct(creator, policy):
        return None
    if not approval.covers(ticket.created_at):
        return _held(f"{_who(creator)} filed it", policy)
    if approval.unrecorded_at and not approval.covers(approval.unrecorded_at):
        unknown = f"{policy.tracker} does not say who changed it"
        return _held(f"{_who(creator)} filed it, and {unknown}", policy)
    return None


def unapproved_hand_over(ticket: Ticket, policy: AgentPolicy, approval: Approval) -> str | None:
    """Say why it is held, if an outsider has assigned, moved or labelled it since a member did."""
    for event in _unapproved(ticket, approval):
        actor = event.actor
        # An entry that names nobody is the creator's, whom `unapproved_origin` judges.
        if actor.kind is ActorKind.UNNAMED or may_hand_over(actor, policy):
            continue
        if not is_hand_over(event, policy) or may_be_own(event, policy):
            continue
        if policy.agent_among(event.assigned):
            return _held(f"{_who(actor)} assigned it", policy)
        if WAITING_AGENT in event.added or WAITING_USER in event.removed:
            return _held(f"{_who(actor)} changed its waiting label", policy)
        if not _was_executable(event, ticket, policy):
            return _held(f"{_who(actor)} moved it", policy)
    return None


def unapproved_edit(ticket: Ticket, policy: AgentPolicy, approval: Approval) -> str | None:
    """Say why it is held, if it has an outsider's words that no member has let in."""
    for event in _unapproved(ticket, approval):
        edited = [field for field in _TEXT if field in event.edited]
        if edited and not may_instruct(event.actor, policy):
            return _held(f"{_who(event.actor)} changed its {' and '.join(edited)}", policy)
    return None


def why_stopped(ticket: Ticket, policy: AgentPolicy) -> str | None:
    """Anyone's Stop in an agent session holds, until a member comments or hands the ticket over."""
    if not (session := ticket.session) or session.prompt is not PromptKind.STOP:
        return None
    acts = [(each.author, each.created_at) for each in ticket.comments]
    acts += [(each.actor, each.at) for each in ticket.history if is_hand_over(each, policy)]
    for actor, at in acts:
        if at > session.prompted_at and may_instruct(actor, policy) and not actor.is_credential:
            return None
    return f"{one_line(session.prompted_by.name)[:_LONGEST_NAME] or 'someone'} pressed Stop"


def is_held_by_person(ticket: Ticket) -> bool:
    """Say whether a person added waiting:user, rather than the agent's last hand-back."""
    last = next((each for each in reversed(ticket.history) if WAITING_USER in each.added), None)
    return not last.actor.is_credential if last else ticket.history_lags


def who_counts(policy: AgentPolicy) -> str:
    return "one of the agent's requesters" if policy.requesters else policy.members


def _asks_for_agent(event: TicketEvent, policy: AgentPolicy) -> bool:
    return WAITING_AGENT in event.added or bool(policy.agent_among(event.assigned))


def _unapproved(ticket: Ticket, approval: Approval) -> Iterator[TicketEvent]:
    return (event for event in reversed(ticket.history) if not approval.covers(event.ended_at))


def _was_executable(move: TicketEvent, ticket: Ticket, policy: AgentPolicy) -> bool:
    """A branch that pulls a queued ticket into In Progress must not cost it its job."""
    asked = WAITING_AGENT in ticket.waiting or any(
        WAITING_AGENT in event.removed for event in ticket.history if event.at >= move.at
    )
    from_todo = policy.has_role(ticket.team_key, move.from_status or "", StateRole.TODO)
    return asked and from_todo and not ticket.blockers


def _who(actor: Actor) -> str:
    name = one_line(actor.name)[:_LONGEST_NAME]
    return f"{name} ({_KINDS[actor.kind]})" if name and actor.kind in _KINDS else "an integration"


def _held(cause: str, policy: AgentPolicy) -> str:
    return f"{cause}; {who_counts(policy)} must comment on it, or hand it over again"
