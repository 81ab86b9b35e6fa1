"""Works out the write that gives a ticket a role, in its tracker's statuses or in labels."""

from collections.abc import Sequence
from dataclasses import replace

from model.agents.agent import AgentPolicy, StateRole
from model.items.item import Status
from model.tickets import label_workflow
from model.tickets.edits import Move, TicketEdit
from model.tickets.ticket import CLOSED, OPEN, Ticket


def state_for(
    role: StateRole, ticket: Ticket, states: Sequence[Status], policy: AgentPolicy
) -> Status | None:
    """Find the role's status among the `states` that the ticket can be given."""
    if not policy.has_statuses:
        return label_workflow.status_for(role, ticket.team_key, policy)
    by_name = {state.name.strip().casefold(): state for state in states}
    names = map(str.casefold, policy.state_names(ticket.team_key, role))
    return next(filter(None, map(by_name.get, names)), None)


def move_to(state: Status, ticket: Ticket) -> Move:
    """Return what is still to be written. It is nothing if the ticket is there."""
    add, remove = label_workflow.relabelling(ticket, state) if ticket.status_labels else ((), ())
    if state.id == ticket.status.id:
        return Move(add=add, remove=remove)
    return Move(state.id, add, remove, state_name=state.name)


def edit_for(move: Move, ticket: Ticket) -> TicketEdit:
    """Return what the writer sends. A forge takes a status only to close or to reopen."""
    status_id = move.state_id
    if status_id and ticket.status_labels and status_id != CLOSED.id:
        status_id = OPEN.id if ticket.closed else None
    return TicketEdit(status_id, move.add, move.remove)


def joined(begun: Move | None, rest: Move) -> Move:
    """Return the whole move, of which an earlier try may have written a part."""
    if not begun:
        return rest
    return replace(
        rest if rest.state_id else begun,
        add=tuple(dict.fromkeys((*begun.add, *rest.add))),
        remove=tuple(dict.fromkeys((*begun.remove, *rest.remove))),
        comment=begun.comment or rest.comment,
    )
