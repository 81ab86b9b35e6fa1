"""Leaves nothing of the text of an item that is deleted, or hidden from the credential."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from model.store.agents import jobs
from model.store.db.changes import Change
from model.store.items import purge

WHY = "it is deleted or hidden at its provider, so its text was erased here"
# A scope can go missing by a slip in permissions, and no read brings back a transcript or a write.
GRACE_PERIOD = timedelta(days=7)


async def purge_text(change: Change, item_ids: Sequence[UUID]) -> None:
    """Writes that wait are dropped: they have lost their text, and the item cannot take them."""
    if not item_ids:
        return
    await purge.transcripts(change, item_ids, WHY)
    if job_ids := await purge.outbox(change, item_ids, WHY):
        await jobs.finish_reported(change, job_ids)
