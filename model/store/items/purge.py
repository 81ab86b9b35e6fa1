"""Purges the text that transcripts and the outbox hold of items."""

from collections.abc import Sequence
from uuid import UUID

from model.store.agents import jobs
from model.store.db.changes import Change
from model.store.db.statements import Statements

sql = Statements(__file__)


async def transcripts(change: Change, item_ids: Sequence[UUID], instead: str) -> None:
    await jobs.write(change, sql.transcripts, item_ids, instead)


async def outbox(change: Change, item_ids: Sequence[UUID], why: str) -> list[UUID]:
    """Also drop whatever has not been sent. Return the jobs of the entries that were changed."""
    rows = await jobs.write(change, sql.outbox, item_ids, why)
    return list({row["job_id"] for row in rows if row["job_id"]})
