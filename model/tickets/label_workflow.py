"""Gives a forge's issue statuses, which its labels stand for, so that one set of rules serves all.

Of the labels for in progress, review and blocked, the one that was added last counts. An issue
with none is in Todo, and so is one that got waiting:agent after it was handed back.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

from model.agents.agent import AgentPolicy, StateRole
from model.items.item import Status
from model.tickets.ticket import CLOSED, WAITING_AGENT, Ticket, TicketEvent, folded

_PREFIX = "label:"
# Of labels that were added together, a later role's counts.
_LABELLED = (StateRole.REVIEW, StateRole.BLOCKED, StateRole.IN_PROGRESS)
# A forge records one person's swap of two labels as two events, up to this far apart.
_ONE_SWAP = timedelta(seconds=2)


def is_label_status(state_id: str) -> bool:
    return state_id.startswith(_PREFIX)


def status_for(role: StateRole, repository: str, policy: AgentPolicy) -> Status:
    name = policy.state_names(repository, role)[0]
    if role is StateRole.DONE:
        return CLOSED
    return Status(_PREFIX, name, "") if role is StateRole.TODO else status_of(folded(name))


def relabelling(ticket: Ticket, status: Status) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the labels to add and to remove, so that they say this status and nothing else."""
    present = set(map(folded, ticket.labels))
    wanted = {status.name} & ticket.status_labels
    is_todo = status.id == _PREFIX
    stale = ticket.status_labels if is_todo else ticket.status_labels | {WAITING_AGENT}
    return tuple(wanted - present), tuple(sorted(present & stale - wanted))


def with_label_statuses(ticket: Ticket, policy: AgentPolicy) -> Ticket:
    """Return the ticket with its status, and with each change of that as a move in its history."""
    team = ticket.team_key
    roles = {folded(name): role for role in _LABELLED for name in policy.state_names(team, role)}
    todo, counted = status_for(StateRole.TODO, team, policy), [WAITING_AGENT, *roles]

    def status(labels: Sequence[str], closed: bool) -> Status:
        return CLOSED if closed else _by_labels(labels, roles) or todo

    def then(labels: Sequence[str], added: frozenset[str], removed: frozenset[str]) -> list[str]:
        kept = [label for label in labels if label not in added | removed]
        return kept + [label for label in counted if label in added]

    events, present = list(_swaps_joined(ticket.history)), frozenset(map(folded, ticket.labels))
    first = present
    for event in reversed(events):
        first = (first - event.added) | event.removed
    labels, closed, history = then([], first, frozenset()), False, []
    for event in events:
        before = status(labels, closed)
        labels = then(labels, event.added, event.removed)
        closed = event.state_id == CLOSED.id if event.state_id else closed
        after = status(labels, closed)
        state_id, from_status = (after.id, before.name) if after != before else (None, None)
        history.append(replace(event, state_id=state_id, from_status=from_status))
    # A label that was renamed or deleted has left no event.
    labels = then(labels, present - set(labels), frozenset(labels) - present)
    return replace(
        ticket,
        status=status(labels, ticket.closed),
        history=tuple(history),
        status_labels=frozenset(roles),
    )


def status_of(label: str) -> Status:
    return Status(_PREFIX + label, label, "")


def _by_labels(labels: Sequence[str], roles: Mapping[str, StateRole]) -> Status | None:
    """`labels` are in the order in which they were added."""
    last = next((label for label in reversed(labels) if label in roles), None)
    if not last or (labels[-1] == WAITING_AGENT and roles[last] is not StateRole.IN_PROGRESS):
        return None
    return status_of(last)


def _swaps_joined(history: Sequence[TicketEvent]) -> Iterator[TicketEvent]:
    """Join a removal to the addition that follows it, so that no swap passes through Todo."""
    held: TicketEvent | None = None
    for event in history:
        if held and _completes(held, event):
            event = replace(event, at=held.at, removed=held.removed | event.removed)
        elif held:
            yield held
        held = event if _only_removes(event) else None
        if not held:
            yield event
    if held:
        yield held


def _only_removes(event: TicketEvent) -> bool:
    others = event.added or event.state_id or event.assigned or event.edited
    return bool(event.removed) and not others


def _completes(removal: TicketEvent, event: TicketEvent) -> bool:
    at_once = event.actor == removal.actor and event.at - removal.ended_at < _ONE_SWAP
    return at_once and bool(event.added or event.removed) and not event.added & removal.removed
