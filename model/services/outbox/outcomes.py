"""Closes one connection's entries. Closing a job's last one finishes the job."""

from datetime import datetime
from uuid import UUID

from model.agents import hand_back
from model.outbox.entry import WriteBack, WriteBackKind, WriteBackStatus
from model.services.changes import changing
from model.store.agents import jobs
from model.store.db.changes import Change
from model.store.outbox import entries
from model.store.outbox.claims import WriteBackQueue
from model.store.sync import queue
from model.tickets.ticket import ActivityKind


class Outbox(WriteBackQueue):
    async def close(
        self,
        write: WriteBack,
        status: WriteBackStatus,
        error: str | None = None,
        moved_at: datetime | None = None,
    ) -> None:
        """Record the outcome. `moved_at` is the ticket's update time after a move."""
        async with changing(self._store, "an agent's write-back") as change:
            if not (closed := await entries.close(change, write, status, error)):
                return
            if job_id := closed["job_id"]:
                if moved_at:
                    await entries.record_move(change.tx, write.id, moved_at)
                if write.kind is WriteBackKind.OPEN_PULL_REQUEST:
                    await _report_opening(change, job_id, write, status, error)
                await jobs.finish_reported(change, [job_id])
            elif status is WriteBackStatus.SENT and write.kind is not WriteBackKind.COMMENT:
                # A write reaches the board as a read, and need not wait for a delivery.
                await queue.read_again(change.tx, [closed])
            change.tx.notify(jobs.JOBS_TOPIC, self._store.tenant_id)

    async def prune(self) -> None:
        async with self._store.nondurable() as tx:
            await entries.prune(tx)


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
