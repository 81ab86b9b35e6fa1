"""Sends the outbox's writes to the tracker. Any may be repeated: a repeat changes nothing."""

import asyncio

import structlog

from ingest.errors import ProviderError, describe
from ingest.lease import renewing
from ingest.policy import Policy
from ingest.source import Declined, TicketClient
from model.agents import hand_back
from model.agents.job import WriteBack, WriteBackKind, WriteBackStatus
from model.errors import DatabaseDown
from model.services.agents.outbox import Outbox

log = structlog.get_logger()

AT_ONCE = 4


class OutboxWorker:
    def __init__(self, outbox: Outbox, ticket_client: TicketClient, policy: Policy) -> None:
        self._outbox = outbox
        self._ticket_client = ticket_client
        self._policy = policy

    async def run(self) -> None:
        """Send writes until cancelled. A slow ticket holds up no other."""
        sending: set[asyncio.Task[None]] = set()
        with self._outbox.listen() as listener:
            async with asyncio.TaskGroup() as group:
                while True:
                    room = AT_ONCE - len(sending := {task for task in sending if not task.done()})
                    claimed = await self._outbox.claim(room, self._policy.lease)
                    sending.update(group.create_task(self._deliver(each)) for each in claimed)
                    if len(sending) == AT_ONCE:
                        await asyncio.wait(sending, return_when=asyncio.FIRST_COMPLETED)
                    else:
                        await listener.wait(min(await self._outbox.next_due_in() or 1, 1))

    async def _deliver(self, write: WriteBack) -> None:
        outbox, lease = self._outbox, self._policy.lease
        async with renewing(lambda: outbox.renew(write.id, lease), lease):
            try:
                await (self._move if write.kind is WriteBackKind.MOVE else self._comment)(write)
            except Declined as error:
                log.warning("a write-back was refused", agent=write.agent, error=describe(error))
                await outbox.close(write.id, WriteBackStatus.REFUSED, describe(error))
            except DatabaseDown:
                raise
            except Exception as error:
                if not isinstance(error, ProviderError):
                    log.exception("a write-back failed")
                await outbox.retry_later(write.id, describe(error), self._policy.backoff)

    async def _comment(self, write: WriteBack) -> None:
        await self._ticket_client.comment(write.issue_id, write.id, write.text)
        await self._outbox.close(write.id, WriteBackStatus.SENT)

    async def _move(self, write: WriteBack) -> None:
        outbox, agents = self._outbox, self._policy.agents
        if not (found := await self._ticket_client.ticket_and_states(write.issue_id)):
            return await outbox.close(write.id, WriteBackStatus.DROPPED, "it was deleted")
        ticket, states = found
        move, moved_at = hand_back.move_for(write, ticket, states, agents), ticket.updated_at
        if (move.edits or move.comment) and (why := hand_back.overruled(write, ticket, agents)):
            return await outbox.close(write.id, WriteBackStatus.DROPPED, why)
        if move.comment:
            await self._ticket_client.comment(ticket.id, write.id, move.comment)
        wanted = (move.edits or move.comment) and await outbox.begin_move(write.id, move)
        if wanted and move.edits:
            moved_at = await self._ticket_client.move(ticket, move)
        return await outbox.close(write.id, WriteBackStatus.SENT, moved_at=moved_at)
