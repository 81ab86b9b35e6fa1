"""Compares each read of a ticket with its snapshot, and decides what becomes of its job."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from uuid import UUID

from model.agents.agent import AgentPolicy
from model.agents.job_transitions import HELD, PENDING, Transition, on_verdict
from model.agents.sessions import session_note
from model.items.item import Presence
from model.items.keys import Handle
from model.outbox.entry import Note
from model.tickets.approval import approval_of
from model.tickets.authority import Approval
from model.tickets.snapshot import (
    Circumstances,
    TicketSnapshot,
    instructions,
    is_stale,
    next_snapshot,
)
from model.tickets.ticket import Blocker, Ticket
from model.tickets.trigger import GONE, OUT_OF_SCOPE, UNASSIGNED, Action, Verdict, for_job, trigger


@dataclass(frozen=True, slots=True)
class OpenJob:
    id: UUID
    agent: str
    phase: str
    detail: str | None
    requeued: bool
    follows_up: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class TrackedItem:
    """This is what is stored of an item that is assigned to an agent, or was until now."""

    id: UUID
    handle: Handle
    presence: Presence
    in_enabled_scope: bool
    # This is false while the mirrored item is older than the snapshot.
    mirror_is_current: bool
    holders: Collection[str]
    snapshot: TicketSnapshot | None
    job: OpenJob | None
    # The baselines are by account. `circumstances_for` picks the one that applies.
    baselines: Mapping[str, datetime]
    circumstances: Circumstances
    # The mirror knows these from text, so they may be at any provider.
    blockers: tuple[Blocker, ...]

    def with_blockers(self, ticket: Ticket) -> Ticket:
        blockers = {each.name: each for each in (*self.blockers, *ticket.blockers)}
        return replace(ticket, blockers=tuple(blockers.values())) if self.blockers else ticket

    def circumstances_for(self, ticket: Ticket, policy: AgentPolicy) -> Circumstances:
        agent = policy.agent_among(ticket.holders)
        holding = ticket.holders.intersection(agent.accounts if agent else ())
        baseline = min(filter(None, map(self.baselines.get, holding)), default=None)
        return replace(self.circumstances, baseline=baseline)

    def approval(self, ticket: Ticket, policy: AgentPolicy) -> Approval:
        return approval_of(self.snapshot, ticket, policy, self.circumstances_for(ticket, policy))


@dataclass
class Detected:
    # Each item's new snapshot comes with the reason, if any, why even a requeue would not run it.
    snapshots: dict[UUID, tuple[TicketSnapshot, str | None]] = field(default_factory=dict)
    # These items are no longer an agent's.
    released: list[UUID] = field(default_factory=list)
    # The tracker has yet to say who changed these.
    read_again: list[Handle] = field(default_factory=list)
    transitions: dict[UUID, Transition] = field(default_factory=dict)
    # These are to be said in the items' agent sessions, each by the agent that comes with it.
    notes: dict[UUID, tuple[str, Note]] = field(default_factory=dict)

    # Members have newly written these comments, each with whether it came during a run.
    comments: dict[UUID, dict[str, bool]] = field(default_factory=dict)

    def stops(self, job: OpenJob | None) -> bool:
        transition = self.transitions.get(job.id) if job else None
        return bool(transition and transition.phase not in PENDING)

    def release(self, item: TrackedItem, verdict: Verdict) -> None:
        self.released.append(item.id)
        self.steer(item.job, verdict)

    def steer(self, job: OpenJob | None, verdict: Verdict) -> None:
        if job and (transition := on_verdict(job.phase, job.detail, verdict)):
            self.transitions[job.id] = transition


def detect(
    items: Sequence[TrackedItem],
    tickets: Sequence[Ticket],
    policy: AgentPolicy,
    read_number: int,
    now: datetime,
) -> Detected:
    """Judge each item by its ticket or, where none was read, by what the mirror has of it."""
    by_id: dict[str | None, Ticket] = {ticket.id: ticket for ticket in tickets}
    detected = Detected()
    for item in items:
        ticket = by_id.get(item.handle.provider_id)
        if ticket and is_stale(item.snapshot, ticket, read_number):
            continue
        if not item.in_enabled_scope:
            detected.release(item, OUT_OF_SCOPE)
        elif ticket:
            _compare(item, item.with_blockers(ticket), policy, read_number, now, detected)
        elif item.presence not in (Presence.PRESENT, Presence.DISPLACED):
            detected.release(item, GONE)
        elif item.mirror_is_current and not policy.agent_among(item.holders):
            detected.release(item, UNASSIGNED)
    return detected


def _compare(
    item: TrackedItem,
    ticket: Ticket,
    policy: AgentPolicy,
    read_number: int,
    now: datetime,
    detected: Detected,
) -> None:
    if not (agent := policy.agent_among(ticket.holders)):
        return detected.release(item, UNASSIGNED)
    known, approval = item.circumstances_for(ticket, policy), item.approval(ticket, policy)
    verdict = trigger(ticket, policy, approval)
    requeued = trigger(ticket, policy, approval, requeued=True)
    follow_up = trigger(ticket, policy, approval, follows_up=True)
    snapshot = next_snapshot(
        item.snapshot, ticket, verdict, read_number, policy=policy, approval=approval, known=known
    )
    if job := item.job:
        own = requeued if job.requeued else follow_up if job.follows_up else verdict
        own = for_job(own, job.agent)
        # Taking a ticket back needs no authority, so it does not wait for the history.
        if snapshot or own.action is Action.STOP:
            detected.steer(job, own)
    gets_job = snapshot and snapshot.needs_run and verdict.action is Action.RUN
    if ticket.session and (
        note := session_note(
            ticket.session,
            verdict,
            now,
            has_job=bool(job or gets_job),
            has_had_job=known.has_had_job,
            is_decided=snapshot is not None,
        )
    ):
        detected.notes[item.id] = agent.name, note
    if not snapshot:
        return detected.read_again.append(item.handle)
    if not job and verdict.action not in (Action.RUN, Action.WAIT):
        snapshot = replace(snapshot, needs_run=False)
    if known.has_had_job and follow_up.action in (Action.RUN, Action.WAIT):
        snapshot = replace(snapshot, takes_feedback=True)
        if item.snapshot and (comments := _new_comments(item, ticket, policy, known)):
            detected.comments[item.id] = comments
    refusal = None if requeued.action in (Action.RUN, Action.WAIT) else requeued.why
    detected.snapshots[item.id] = snapshot, refusal
    return None


def _new_comments(
    item: TrackedItem, ticket: Ticket, policy: AgentPolicy, known: Circumstances
) -> dict[str, bool]:
    """One that is first read after the run came during it if the agent's report follows it."""
    since = item.snapshot and item.snapshot.commented_at
    own = [each.created_at for each in ticket.comments if each.id in known.own_comments]
    is_running = bool(item.job and item.job.phase in HELD)
    return {
        each.id: is_running or any(each.at < at for at in own)
        for each in instructions(ticket, policy, known)
        if (not since or each.at > since) and not policy.agent_among(each.author.identities)
    }
