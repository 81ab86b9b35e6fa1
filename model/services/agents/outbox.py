"""Closes one connection's write-backs. Closing a job's last one finishes the job."""

from datetime import datetime
from uuid import UUID

from model.agents.job import WriteBackStatus
from model.services.changes import changing
from model.store.agents import jobs, outbox


class Outbox(outbox.WriteBackQueue):
    async def close(
        self,
        id: UUID,
        status: WriteBackStatus,
        error: str | None = None,
        moved_at: datetime | None = None,
    ) -> None:
        """Record the outcome. `moved_at` is the ticket's update time after a move."""
        async with changing(self._store, "an agent's write-back") as change:
            if not (job_id := await outbox.close(change, id, status, error)):
                return
            if moved_at:
                await outbox.record_move(change.tx, id, moved_at)
            await jobs.finish_reported(change, [job_id])
            change.tx.notify(jobs.JOBS_TOPIC, self._store.tenant_id)
