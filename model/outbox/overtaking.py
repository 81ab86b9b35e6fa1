"""Decides whether the tracker has changed what a person meant to change, since they asked."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from model.board.card import lane_title
from model.tickets.edits import Move
from model.tickets.label_workflow import is_label_status
from model.tickets.ticket import CLOSED, Ticket, TicketEvent, folded


@dataclass(frozen=True, slots=True, kw_only=True)
class Seen:
    """This is the issue as the board had it when a person asked for a write.

    A forge's status is open or closed. `holders` is None where any will do.
    """

    status_id: str
    labels: Sequence[str]
    holders: Sequence[str] | None

    def after(self, move: Move | None, *, assigned: bool) -> "Seen":
        """Take on an earlier write from the board, which the person already saw as pending."""
        seen = replace(self, holders=None) if assigned else self
        if not move:
            return seen
        labels = {*self.labels, *map(folded, move.add)}.difference(map(folded, move.remove))
        return replace(seen, status_id=move.state_id or self.status_id, labels=sorted(labels))


@dataclass(frozen=True, slots=True)
class PendingMove:
    lane: str
    asker_key: str | None
    asker_name: str


def why_out_of_date(
    shown_in: str, lane: str, pending: PendingMove | None, asker_key: str
) -> str | None:
    """Say why a move that was made on a card in `shown_in` comes too late. It is now in `lane`."""
    if not pending:
        return None if lane == shown_in else f"it has been moved to {lane_title(lane)} meanwhile"
    if pending.asker_key == asker_key or pending.lane == shown_in:
        return None
    return f"{pending.asker_name} has just moved it to {lane_title(pending.lane)}"


def is_moved(seen: Seen, ticket: Ticket, lane_labels: Collection[str], begun: Move | None) -> bool:
    """Say whether someone else has moved it. An earlier try may have written a part of `begun`."""
    begun = begun or Move()
    expected = {_kind_of(each, ticket) for each in (seen.status_id, begun.state_id) if each}
    if _kind_of(ticket.status.id, ticket) not in expected:
        return True
    changed = set(seen.labels) ^ set(map(folded, ticket.labels))
    return not changed.difference(map(folded, (*begun.add, *begun.remove))).isdisjoint(lane_labels)


def is_reassigned(seen: Seen, ticket: Ticket) -> bool:
    return seen.holders is not None and _ids(seen.holders) != _ids(ticket.holders)


def may_be_undone(ticket: Ticket, sent_after: datetime) -> bool:
    """Say whether someone may have taken back an assignment whose reply was lost.

    A ticket's history tells nothing of an assignment to nobody, so there any change counts.
    """
    if not ticket.holders:
        return ticket.updated_at > sent_after
    return any(x.assigned and x.at > sent_after and _is_by_others(x) for x in ticket.history)


def moves_by_others(
    events: Sequence[TicketEvent], lane_labels: Collection[str]
) -> Iterator[TicketEvent]:
    for event in events:
        moves = event.state_id or not (event.added | event.removed).isdisjoint(lane_labels)
        if moves and _is_by_others(event):
            yield event


def why_moved(ticket: Ticket, tracker: str, lane_labels: Collection[str]) -> str:
    if not ticket.status_labels:
        return f"it was changed in {tracker} meanwhile, and is now in {ticket.status.name}"
    labels = " and ".join(each for each in ticket.labels if folded(each) in lane_labels)
    now = "closed" if ticket.closed else f"labelled {labels}" if labels else "open, in no status"
    return f"it was changed in {tracker} meanwhile, and is now {now}"


def why_reassigned(tracker: str) -> str:
    return f"its assignee was changed in {tracker} meanwhile"


def why_not_assigned_again(tracker: str) -> str:
    return f"{tracker} did not confirm it, and someone may have undone it there since"


def _is_by_others(event: TicketEvent) -> bool:
    return not (event.actor.is_credential or event.actor.through_board)


def _kind_of(status_id: str, ticket: Ticket) -> str | bool:
    """A forge's labels are compared as labels, so of its status only being closed is left."""
    is_forge = ticket.status_labels or is_label_status(status_id)
    return status_id == CLOSED.id if is_forge else status_id


def _ids(accounts: Collection[str]) -> set[str]:
    """Leave out Linear's addresses, which only repeat its ids."""
    return {each for each in accounts if ":" in each or "@" not in each}
