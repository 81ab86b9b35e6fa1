"""Puts what Laneway wrote for a person under that person's name, in place of the credential's."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from model.tickets.details import TicketDetails
from model.tickets.edits import Move
from model.tickets.label_workflow import is_label_status
from model.tickets.ticket import OPEN, Actor, CommentInfo, Ticket, TicketEvent, folded

# A forge stamps an issue and the entries of its history up to this far apart.
_SKEW = timedelta(seconds=2)


@dataclass(frozen=True, slots=True, kw_only=True)
class BoardWrite:
    """A person asked for this write. A comment has its `id` at the tracker too.

    By the tracker's clock, an edit was made between `sent_after` and `sent_until`.
    """

    id: str
    actor: Actor
    move: Move | None = None
    account: str | None = None
    sent_after: datetime | None = None
    sent_until: datetime | None = None


def as_asked(ticket: Ticket, writes: Sequence[BoardWrite]) -> Ticket:
    """Call this before a forge's labels are read as statuses."""
    if not writes:
        return ticket
    history = list(ticket.history)
    for write in writes:
        for index in list(_echoes(write, history)):
            history[index] = replace(history[index], actor=write.actor)
    comments = tuple(_authored(each, writes) for each in ticket.comments)
    return replace(ticket, history=tuple(history), comments=comments)


def details_as_asked(details: TicketDetails, writes: Sequence[BoardWrite]) -> TicketDetails:
    comments = tuple(replace(x, info=_authored(x.info, writes)) for x in details.comments)
    return replace(details, ticket=as_asked(details.ticket, writes), comments=comments)


def _authored(comment: CommentInfo, writes: Sequence[BoardWrite]) -> CommentInfo:
    asked = (each.actor for each in writes if each.id == comment.id)
    actor = next(asked, None) if comment.author.is_credential else None
    return replace(comment, author=actor) if actor else comment


def _echoes(write: BoardWrite, history: Sequence[TicketEvent]) -> Iterator[int]:
    """Yield, for each thing that the write did, the credential's first entry that has it."""
    if not write.sent_after:
        return
    during = [
        (index, event)
        for index, event in enumerate(history)
        if event.actor.is_credential
        and event.ended_at >= write.sent_after - _SKEW
        and (not write.sent_until or event.at <= write.sent_until + _SKEW)
    ]
    # Within the skew, an entry from just before the write is taken only if there is no later one.
    during.sort(key=lambda pair: pair[1].ended_at < (write.sent_after or pair[1].ended_at))
    for has_effect in _effects(write):
        yield from [index for index, event in during if has_effect(event)][:1]


def _effects(write: BoardWrite) -> Iterator[Callable[[TicketEvent], bool]]:
    move = write.move or Move()
    if account := write.account:
        yield lambda event: account in event.assigned
    if state_id := move.state_id:
        yield lambda event: event.state_id == (OPEN.id if is_label_status(state_id) else state_id)
    yield from map(_adding, move.add)
    yield from map(_removing, move.remove)


def _adding(label: str) -> Callable[[TicketEvent], bool]:
    return lambda event: folded(label) in event.added


def _removing(label: str) -> Callable[[TicketEvent], bool]:
    return lambda event: folded(label) in event.removed
