"""Closes one connection's entries. Closing a job's last one finishes the job."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from uuid import UUID

from model.agents import hand_back
from model.board.card import Observation, StatusRule
from model.items.keys import Handle
from model.outbox.entry import WriteBack, WriteBackKind, WriteBackStatus
from model.services.board.resolve import release_card
from model.services.changes import changing
from model.store.agents import jobs
from model.store.board import cards, status_rules
from model.store.db.changes import Change
from model.store.db.transaction import Row
from model.store.outbox import board_writes, entries
from model.store.outbox.claims import WriteBackQueue
from model.store.sync import queue
from model.tickets.board_writes import BoardWrite
from model.tickets.edits import Move
from model.tickets.ticket import ActivityKind

# A write is dropped when the tracker has changed in a way that the board may not show yet.
_CHANGED = (WriteBackStatus.SENT, WriteBackStatus.DROPPED)


class Outbox(WriteBackQueue):
    async def close(
        self,
        write: WriteBack,
        status: WriteBackStatus,
        error: str | None = None,
        moved_at: datetime | None = None,
        *,
        is_mirrored: bool = False,
    ) -> None:
        """Record the outcome. `moved_at` is the ticket's update time after a move.

        The item `is_mirrored` if it has been read again since the write.
        """
        async with changing(self._store, "an agent's write-back") as change:
            if not (closed := await entries.close(change, write, status, error)):
                return
            if job_id := closed["job_id"]:
                if moved_at:
                    await entries.record_move(change.tx, write.id, moved_at)
                if write.kind is WriteBackKind.OPEN_PULL_REQUEST:
                    await _report_opening(change, job_id, write, status, error)
                await jobs.finish_reported(change, [job_id])
            elif not is_mirrored and write.kind is not WriteBackKind.COMMENT:
                # A write reaches the board as a read, and need not wait for a delivery.
                await queue.read_again(change.tx, [closed] if status in _CHANGED else [])
            if not write.by_agent:
                change.touch([closed["item_id"]])
                if status is WriteBackStatus.SENT:
                    await _record_sending(change, write, closed, is_mirrored=is_mirrored)
            change.tx.notify(jobs.JOBS_TOPIC, self._store.tenant_id)

    async def record_failure(
        self, write: WriteBack, error: str, delay: timedelta, *, is_own: bool
    ) -> None:
        """A card says that a person's write is being retried, from its first failure on."""
        await self.retry_later(write, error, delay, is_own=is_own)
        if not write.by_agent and not write.failures:
            async with changing(self._store, "a write failed") as change:
                id = await board_writes.item_id_of(change.tx, self._id, write.handle.provider_id)
                change.touch([id] if id else [])

    async def prune(self) -> None:
        async with changing(self._store, "age") as change:
            await entries.prune(change)

    async def by_people(self, handles: Sequence[Handle]) -> Mapping[str, Sequence[BoardWrite]]:
        """Return people's writes to these issues, by provider id."""
        async with self._store.snapshot() as tx:
            return await board_writes.by_people(tx, self._id, [x.provider_id for x in handles])

    async def lane_facts(self, handle: Handle) -> tuple[Observation, list[StatusRule]] | None:
        """Return the issue as it is mirrored, and the rules that decide its lane."""
        async with self._store.snapshot() as tx:
            id = await board_writes.item_id_of(tx, self._id, handle.provider_id)
            for item in await cards.facts(tx, {id}) if id else ():
                return item.seen, await status_rules.load(tx)
        return None


async def _record_sending(
    change: Change, write: WriteBack, closed: Row, *, is_mirrored: bool
) -> None:
    """The writes that wait behind this one were asked for with it in view."""
    tx, move = change.tx, Move(**closed["move"]) if closed["move"] else None
    later = await board_writes.waiting_after(tx, closed["item_id"], closed["position"])
    for id, seen in later.items():
        await board_writes.set_seen(tx, id, seen.after(move, assigned=write.kind.assigns))
    if is_mirrored:
        await board_writes.set_sent_until(tx, write.id)
    if write.kind is WriteBackKind.MOVE:
        await release_card(change, closed["item_id"])


async def _report_opening(
    change: Change, job_id: UUID, write: WriteBack, status: WriteBackStatus, error: str | None
) -> None:
    """Tell the ticket of its pull request, in a comment of its own after an operator's retry."""
    if is_sent := status is WriteBackStatus.SENT:
        remark = hand_back.pull_request_remark(await entries.pull_request_of(change.tx, job_id))
    else:
        remark = hand_back.no_pull_request_remark(write.text, str(error).rstrip("."))
        if status is not WriteBackStatus.DROPPED:
            remark += " Once that is put right, retry the write on Laneway's Agents page."
    if not await entries.add_to_report(change.tx, job_id, remark) and is_sent:
        note = hand_back.comment(write.actor, remark, ActivityKind.RESPONSE)
        await entries.add_for_job(change, job_id, [note])
