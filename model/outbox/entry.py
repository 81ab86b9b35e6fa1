"""Defines the outbox's entries. A write-back is one write to an item, on behalf of an actor."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from uuid import UUID

from model.items.keys import Handle
from model.outbox.overtaking import Seen
from model.tickets.edits import Move
from model.tickets.ticket import ActivityKind

LONGEST_COMMENT = 20_000


class WriteBackKind(StrEnum):
    COMMENT = "COMMENT"
    MOVE = "MOVE"
    ADD_LABEL = "ADD_LABEL"
    REMOVE_LABEL = "REMOVE_LABEL"
    ASSIGN = "ASSIGN"
    OPEN_PULL_REQUEST = "OPEN_PULL_REQUEST"
    # It assigns an agent's account, and then makes the ticket one that the agent starts on.
    HAND_OVER = "HAND_OVER"

    @property
    def assigns(self) -> bool:
        return self in (WriteBackKind.ASSIGN, WriteBackKind.HAND_OVER)


class WriteBackStatus(StrEnum):
    PENDING = "PENDING"
    SENT = "SENT"
    DROPPED = "DROPPED"
    REFUSED = "REFUSED"
    DEAD_LETTER = "DEAD_LETTER"
    # Only a notification ends so: it may have arrived, and its receiver cannot tell a repeat.
    UNKNOWN = "UNKNOWN"


@dataclass(frozen=True, slots=True)
class Note:
    """A note is to be written.

    `text` is a comment, the aim of a move, a label, a pull request's branch, or an account,
    which is empty for nobody. The outbox ignores a note whose `id` it already has.
    """

    kind: WriteBackKind
    text: str
    activity: ActivityKind | None = None
    id: UUID | None = None
    # This connection sends it, where that is not the item's own.
    connection_id: UUID | None = None
    # This is the status that a person chose for a move, or the name of whom they assign.
    choice: str | None = None


@dataclass(frozen=True, slots=True)
class Asker:
    """This viewer asked for a write. Agents judge it as by `accounts`.

    Those are None for an admin's token that is nobody's, whose writes are the credential's own.
    """

    key: str
    name: str
    accounts: Sequence[str] | None


@dataclass(frozen=True, slots=True)
class OutgoingComment:
    """`body` is Markdown. In an agent session, an agent's comment is this kind of `activity`."""

    id: UUID
    body: str
    activity: ActivityKind | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """A worker has claimed this entry."""

    id: UUID
    # An earlier try sent it this long ago, and heard nothing back.
    unconfirmed_for: timedelta | None = None
    # Only the worker that made this claim may go on with it.
    claim: int = 0
    failures: int = 0
    # During so many of its failures, the receiver answered other requests.
    own_failures: int = 0
    failing_for: timedelta = timedelta()


@dataclass(frozen=True, slots=True, kw_only=True)
class WriteBack(Entry):
    """A comment is posted under its `id`."""

    kind: WriteBackKind
    text: str
    handle: Handle
    actor: str
    # The actor is an agent, and the item its own ticket.
    by_agent: bool = True
    activity: ActivityKind | None = None
    # The actor found or left the ticket in this state.
    state_id: str | None = None
    requeued: bool = False
    choice: str | None = None
    seen: Seen | None = None
    # An earlier try began a person's edit when the ticket had this update time.
    sent_after: datetime | None = None
    # An earlier try began this move, and may have made all or a part of it.
    begun: Move | None = None
