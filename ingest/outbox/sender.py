"""Sends one entry through the provider's writer, so that it takes effect once however often tried.

An edit is worked out anew from a live read each time. A comment is looked for before it is resent.
"""

from datetime import datetime
from functools import partial

from ingest.context import ConnectionContext
from ingest.errors import Declined
from ingest.outbox.board_edits import BoardEdit
from ingest.outbox.once import ClaimLost, Dropped, send_once
from ingest.outbox.pull_opener import open_pull_request
from ingest.sweeps.identify import ScopeNotFound
from model.agents import hand_back
from model.outbox import moves
from model.outbox.entry import OutgoingComment, WriteBack, WriteBackKind
from model.tickets.ticket import Ticket


class Sender:
    def __init__(self, context: ConnectionContext) -> None:
        self._context = context
        self._outbox = context.mirror.outbox
        self._writer = context.source.writer
        self._agents = context.policy.agents

    async def send(self, write: WriteBack) -> datetime | None:
        """Return the ticket's update time after an agent's move."""
        if not write.by_agent and (why := self._context.why_read_only):
            raise Declined(why)
        if write.kind is WriteBackKind.OPEN_PULL_REQUEST:
            await open_pull_request(self._context, write)
            return None
        try:
            return await self._send_to_ticket(write)
        except Declined:
            await self._require_scope(write)
            raise

    async def _require_scope(self, write: WriteBack) -> None:
        """All issues of a scope that is hidden from the credential look deleted, but may return."""
        if not await self._context.tickets.sees_scope_of(write.handle):
            raise ScopeNotFound(self._context.plugin, write.handle.scope.repo)

    async def _send_to_ticket(self, write: WriteBack) -> datetime | None:
        if write.kind is WriteBackKind.COMMENT:
            await self._comment(write, OutgoingComment(write.id, write.text, write.activity))
            return None
        if not (found := await self._context.tickets.tickets([write.handle])):
            await self._require_scope(write)
            raise Dropped("it was deleted")
        [ticket] = found
        if write.by_agent:
            return await self._move(write, ticket)
        await BoardEdit(self._context, write, ticket).make()
        return None

    async def _comment(self, write: WriteBack, comment: OutgoingComment) -> None:
        writer = self._writer
        if write.unconfirmed_for is None or not await writer.has_comment(write.handle, write.id):
            send = partial(writer.comment, write.handle, comment)
            await send_once(
                self._context, write, send, is_deduplicated=writer.deduplicates_comments
            )

    async def _move(self, write: WriteBack, ticket: Ticket) -> datetime:
        states = await self._writer.statuses(ticket)
        move = hand_back.move_for(write, ticket, states, self._agents)
        if not (move.edits or move.comment):
            return ticket.updated_at
        if why := hand_back.overruled(write, ticket, self._agents):
            raise Dropped(why)
        if move.comment and not (write.begun and write.begun.comment):
            await self._comment(write, OutgoingComment(write.id, move.comment))
        if not await self._outbox.begin_move(
            write, moves.joined(write.begun, move), ticket.updated_at
        ):
            raise ClaimLost
        if not move.edits:
            return ticket.updated_at
        return await self._writer.edit(ticket, moves.edit_for(move, ticket))
