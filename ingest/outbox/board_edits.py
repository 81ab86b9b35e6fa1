"""Makes a person's edit, unless the tracker has overtaken it since they asked."""

from ingest.context import ConnectionContext
from ingest.errors import Declined
from ingest.outbox.once import ClaimLost, Dropped
from ingest.outbox.workflow import workflow_of
from model.errors import Refused
from model.outbox import moves, overtaking
from model.outbox.entry import WriteBack, WriteBackKind
from model.outbox.lane_moves import LANE_BY_AIM, Workflow
from model.tickets.edits import Move
from model.tickets.ticket import Ticket, folded


class BoardEdit:
    """This is one try at one entry. `ticket` has just been read live."""

    def __init__(self, context: ConnectionContext, write: WriteBack, ticket: Ticket) -> None:
        self._context = context
        self._writer = context.source.writer
        self._tracker = context.plugin.title
        self._write = write
        self._ticket = ticket

    async def make(self) -> None:
        write, ticket = self._write, self._ticket
        assigns = write.kind.assigns and self._needs_assigning()
        move = await self._move()
        # A try that has nothing left to send still records that, for the entries behind it.
        whole = moves.joined(write.begun, move)
        if not await self._context.mirror.outbox.begin_move(write, whole, ticket.updated_at):
            raise ClaimLost
        if assigns:
            await self._writer.assign(ticket, write.text or None)
        if move.edits:
            await self._writer.edit(ticket, moves.edit_for(move, ticket))

    def _needs_assigning(self) -> bool:
        write, ticket = self._write, self._ticket
        is_there = write.text in ticket.holders if write.text else not ticket.holders
        if write.seen and overtaking.is_reassigned(write.seen, ticket):
            if not is_there:
                raise Dropped(overtaking.why_reassigned(self._tracker))
            return False
        if write.sent_after and not is_there and overtaking.may_be_undone(ticket, write.sent_after):
            raise Dropped(overtaking.why_not_assigned_again(self._tracker))
        # One who is among several assignees is still to become the only one.
        return not (is_there and write.kind is WriteBackKind.HAND_OVER)

    async def _move(self) -> Move:
        label = folded(self._write.text)
        has_label = label in map(folded, self._ticket.labels)
        match self._write.kind:
            case WriteBackKind.MOVE | WriteBackKind.HAND_OVER:
                return await self._move_to_lane()
            case WriteBackKind.ADD_LABEL if not has_label:
                return Move(add=(self._write.text,))
            case WriteBackKind.REMOVE_LABEL if has_label:
                return Move(remove=(label,))
        return Move()

    async def _move_to_lane(self) -> Move:
        write, ticket = self._write, self._ticket
        if not (workflow := await workflow_of(self._context, write.handle)):
            raise Dropped("it is no longer mirrored")
        statuses, overtaken = await self._writer.statuses(ticket), self._overtaken(workflow)
        try:
            if write.kind is WriteBackKind.HAND_OVER:
                move = workflow.hand_over(ticket, statuses)
            else:
                move = workflow.move_for(LANE_BY_AIM[write.text], write.choice, ticket, statuses)
        except Refused as refusal:
            raise overtaken or Declined(str(refusal)) from None
        if overtaken and move.edits:
            raise overtaken
        return move

    def _overtaken(self, workflow: Workflow) -> Dropped | None:
        write, ticket = self._write, self._ticket
        labels = workflow.labels | ticket.status_labels
        if not write.seen:
            return None
        # After a lost reply, someone may have undone the move, which leaves it as it was seen.
        since = [x for x in ticket.history if write.sent_after and x.at > write.sent_after]
        by_others = overtaking.moves_by_others(since, labels)
        if overtaking.is_moved(write.seen, ticket, labels, write.begun) or any(by_others):
            return Dropped(overtaking.why_moved(ticket, self._tracker, labels))
        return None
