"""Works out what a tracker has really taken of an entry."""

from dataclasses import dataclass
from enum import StrEnum

from model.outbox.entry import WriteBackKind, WriteBackStatus
from model.tickets.edits import Move
from model.tickets.label_workflow import is_label_status


class WriteKind(StrEnum):
    COMMENT = "COMMENT"
    STATUS = "STATUS"
    LABEL_ADDED = "LABEL_ADDED"
    LABEL_REMOVED = "LABEL_REMOVED"
    ASSIGNEE = "ASSIGNEE"
    PULL_REQUEST = "PULL_REQUEST"


@dataclass(frozen=True, slots=True)
class Write:
    """A write is a change that the tracker took. Older releases did not keep a status's name."""

    kind: WriteKind
    text: str | None


_KINDS = {
    WriteBackKind.COMMENT: WriteKind.COMMENT,
    WriteBackKind.ADD_LABEL: WriteKind.LABEL_ADDED,
    WriteBackKind.REMOVE_LABEL: WriteKind.LABEL_REMOVED,
    WriteBackKind.ASSIGN: WriteKind.ASSIGNEE,
    WriteBackKind.OPEN_PULL_REQUEST: WriteKind.PULL_REQUEST,
}


def written(
    kind: WriteBackKind, status: WriteBackStatus, text: str, move: Move | None
) -> list[Write]:
    """Return the writes in the order in which they were sent."""
    sent = status is WriteBackStatus.SENT
    if kind is WriteBackKind.HAND_OVER:
        assigned = written(WriteBackKind.ASSIGN, status, text, None)
        return assigned + written(WriteBackKind.MOVE, status, text, move)
    if kind is not WriteBackKind.MOVE:
        return [Write(_KINDS[kind], text or None)] if sent else []
    if not move:
        return []
    # A move is stored only once its comment is posted, so that stands whatever came next.
    writes = [Write(WriteKind.COMMENT, move.comment)] if move.comment else []
    if sent:
        if move.state_id and not is_label_status(move.state_id):
            writes.append(Write(WriteKind.STATUS, move.state_name))
        writes += [Write(WriteKind.LABEL_ADDED, label) for label in move.add]
        writes += [Write(WriteKind.LABEL_REMOVED, label) for label in move.remove]
    return writes
