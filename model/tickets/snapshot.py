"""Tells what members do to a ticket from outsiders' doings and the echo of Laneway's own."""

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from model.agents.agent import AgentPolicy
from model.tickets.authority import Approval, handed_over_by, may_hand_over, may_instruct
from model.tickets.edits import Move
from model.tickets.ticket import (
    WAITING_AGENT,
    WAITING_USER,
    Actor,
    ActorKind,
    CommentInfo,
    PromptKind,
    Ticket,
    TicketEvent,
    folded,
)
from model.tickets.trigger import Action, Verdict

_WAITING = {WAITING_AGENT, WAITING_USER}


@dataclass(frozen=True, slots=True, kw_only=True)
class TicketSnapshot:
    """A snapshot is an agent's ticket as it was last seen or written."""

    agent: str
    action: Action
    why: str
    # This is a digest of all that Laneway never writes.
    content: str
    state_id: str
    waiting: frozenset[str]
    blocker_ids: frozenset[str]
    commented_at: datetime | None
    updated_at: datetime
    read_number: int
    # The two times of its `Approval` are kept, since no single read can tell them.
    approved_at: datetime | None
    unrecorded_at: datetime | None
    # The entries of its history up to this time have been judged.
    history_at: datetime | None
    # A member has done something that no run has seen yet.
    needs_run: bool
    # This is the id of its agent session's latest prompt, until the agent has finished with that.
    open_prompt: str | None = None
    # Feedback may start a follow-up on it, now or once an outsider's edit is let in.
    takes_feedback: bool = False
    # These are the accounts of the person whom the agent's questions wait for.
    handed_over_by: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True, kw_only=True)
class Circumstances:
    # The first sweep for this agent began then, by the tracker's clock. It is None until that ends.
    baseline: datetime | None
    has_had_job: bool = False
    own_comments: Collection[str] = ()
    # The outbox has begun these moves, and not yet seen them confirmed.
    own_moves: Sequence[Move] = ()
    # If the last job that reported anything was blocked, it said so in this comment.
    blocked_comment: str | None = None


@dataclass(frozen=True, slots=True)
class TicketChanges:
    """This is what others than Laneway did between two reads, each kind with its events.

    A kind is None if there was no such change, and empty if the history does not have it.
    """

    edits: Sequence[TicketEvent] | None
    relabellings: Sequence[TicketEvent] | None
    moves: Sequence[TicketEvent] | None

    def __bool__(self) -> bool:
        return any(each is not None for each in (self.edits, self.relabellings, self.moves))

    @property
    def unrecorded(self) -> bool:
        return [] in (self.edits, self.relabellings, self.moves)


def is_stale(before: TicketSnapshot | None, ticket: Ticket | None, read_number: int) -> bool:
    """A read that found no ticket has no update time, so only its number counts."""
    if not before:
        return False
    return ((ticket or before).updated_at, read_number) < (before.updated_at, before.read_number)


def next_snapshot(
    before: TicketSnapshot | None,
    ticket: Ticket,
    verdict: Verdict,
    read_number: int,
    *,
    policy: AgentPolicy,
    approval: Approval,
    known: Circumstances,
) -> TicketSnapshot | None:
    """Return the snapshot after this read, or None until the history says who changed it."""
    assert verdict.agent
    own = before if before and before.agent == verdict.agent else None
    if known.baseline and _waits_for_history(own, ticket, verdict, known):
        return None
    if not known.baseline:
        needs_run = False
    elif own:
        needs_run = _became_executable(own, verdict, approval) or _needs_run(
            own, ticket, policy, known
        )
    else:
        needs_run = _needs_first_run(known.baseline, ticket, policy, known)
    times = [comment.at for comment in ticket.comments]
    times += [before.commented_at] if before and before.commented_at else []
    session = ticket.session
    return TicketSnapshot(
        agent=verdict.agent,
        action=verdict.action,
        why=verdict.why,
        content=_content_digest(ticket),
        state_id=ticket.status.id,
        waiting=ticket.waiting,
        blocker_ids=frozenset(each.id for each in ticket.blockers if each.id),
        commented_at=max(times, default=None),
        updated_at=ticket.updated_at,
        read_number=read_number,
        approved_at=approval.at,
        unrecorded_at=approval.unrecorded_at,
        history_at=max([ticket.updated_at, *(event.ended_at for event in ticket.history)]),
        needs_run=needs_run or bool(before and before.needs_run),
        open_prompt=session.prompt_id if session and not session.is_finished else None,
        handed_over_by=handed_over_by(ticket, policy).identities,
    )


def changes_since(before: TicketSnapshot, ticket: Ticket, known: Circumstances) -> TicketChanges:
    since, own = before.history_at or before.updated_at, known.own_moves
    events = [event for event in ticket.history if event.ended_at > since]
    added = (ticket.waiting - before.waiting).difference(*(move.add for move in own))
    removed = (before.waiting - ticket.waiting).difference(*(move.remove for move in own))
    moved = ticket.status.id not in (before.state_id, *(move.state_id for move in own))
    own_labels = ticket.status_labels | _WAITING
    edits = [each for each in events if each.edited or (each.added | each.removed) - own_labels]
    relabellings = [each for each in events if each.added & added or each.removed & removed]
    last_move = ticket.last_move
    return TicketChanges(
        edits if _content_digest(ticket) != before.content else None,
        relabellings if added or removed else None,
        [each for each in events if each is last_move] if moved else None,
    )


def instructions(ticket: Ticket, policy: AgentPolicy, known: Circumstances) -> list[CommentInfo]:
    """Return the comments of those who may instruct an agent."""
    return [
        comment
        for comment in ticket.comments
        if may_instruct(comment.author, policy) and comment.id not in known.own_comments
    ]


def _waits_for_history(
    before: TicketSnapshot | None, ticket: Ticket, verdict: Verdict, known: Circumstances
) -> bool:
    if not ticket.history_lags:
        return False
    changed = not before or bool(changes_since(before, ticket, known))
    return verdict.held or (changed and verdict.action in (Action.RUN, Action.WAIT))


def _became_executable(before: TicketSnapshot, verdict: Verdict, approval: Approval) -> bool:
    """Say whether its last blocker has closed, or a member has approved it anew."""
    if verdict.action is not Action.RUN or before.action is Action.RUN:
        return False
    # A snapshot from an older release has no approval, though members may have given many.
    approved = before.history_at is not None and approval.at != before.approved_at
    return before.action is Action.WAIT or approved


def _needs_run(
    before: TicketSnapshot, ticket: Ticket, policy: AgentPolicy, known: Circumstances
) -> bool:
    changes = changes_since(before, ticket, known)
    # A move that names nobody is an automation's, which must not restart what was handed back.
    pulled_back = known.has_had_job and any(
        move.actor.kind is ActorKind.UNNAMED for move in changes.moves or ()
    )
    return (
        _commented(ticket, before.commented_at, policy, known)
        or _is_newly_prompted(before, ticket, policy)
        or any(may_instruct(actor, policy) for actor in _actors(changes.edits, ticket))
        or any(may_hand_over(actor, policy) for actor in _actors(changes.relabellings, ticket))
        or any(
            may_hand_over(actor, policy) and not pulled_back
            for actor in _actors(changes.moves, ticket)
        )
    )


def _is_newly_prompted(before: TicketSnapshot, ticket: Ticket, policy: AgentPolicy) -> bool:
    """A read may see a delegation or a comment before the prompt that makes it executable."""
    session = ticket.session
    if not session or session.is_finished or session.prompt_id == before.open_prompt:
        return False
    if session.prompt is PromptKind.DELEGATION:
        return may_hand_over(session.prompted_by, policy)
    return session.prompt is PromptKind.MESSAGE and may_instruct(session.prompted_by, policy)


def _needs_first_run(
    baseline: datetime, ticket: Ticket, policy: AgentPolicy, known: Circumstances
) -> bool:
    """Say whether a ticket that is first seen as this agent's needs a run."""
    events = [event for event in ticket.history if event.ended_at > baseline]
    actors = _actors(events if events or ticket.updated_at > baseline else None, ticket)
    actors += [ticket.creator] if ticket.created_at > baseline else []
    by_member = any(may_hand_over(actor, policy) for actor in actors)
    return by_member or _commented(ticket, baseline, policy, known)


def _actors(events: Sequence[TicketEvent] | None, ticket: Ticket) -> list[Actor]:
    """Return who made a change. Where the history names nobody, it was the creator."""
    if events is None:
        return []
    named = [event.actor for event in events if event.actor.kind is not ActorKind.UNNAMED]
    return named or [ticket.creator]


def _commented(
    ticket: Ticket, since: datetime | None, policy: AgentPolicy, known: Circumstances
) -> bool:
    return any(not since or each.at > since for each in instructions(ticket, policy, known))


def _content_digest(ticket: Ticket) -> str:
    labels = sorted(set(map(folded, ticket.labels)) - ticket.waiting - ticket.status_labels)
    parts = [ticket.title, ticket.description, ticket.priority, ticket.project_id, labels]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
