"""Adds events. Each write takes a `Change`, whose lock keeps their serials in commit order."""

from collections.abc import Sequence
from uuid import UUID

from model.events.event import Event
from model.events.reading import Recorded
from model.store.db.changes import Change
from model.store.db.statements import Statements
from model.store.db.upsert import upsert_of
from model.tables.events import RecordedItemRow

sql = Statements(__file__)

_ADD = sql.in_batch.format(insert=sql.add)
_ADD_RUNS = sql.in_batch.format(insert=sql.add_runs)
_PUT_RECORDED = upsert_of(RecordedItemRow)


def add(change: Change, events: Sequence[Event], recorded: Sequence[Recorded]) -> None:
    """Postpone the writes, so that other work can be done while they run."""
    if events:
        change.tx.postpone(_ADD, change.revision, events)
        change.logged = True
    if recorded:
        change.tx.postpone(_PUT_RECORDED, recorded)


async def add_runs(
    change: Change, attempt_ids: Sequence[UUID], job_ids: Sequence[UUID] = ()
) -> None:
    """Add what these attempts, their jobs and the other jobs tell, unless it has been told.

    The events have the rows' own times. They are news if the change is.
    """
    await _add_runs(change, attempt_ids, job_ids, news=change.news)


async def add_past_runs(change: Change, item_ids: Sequence[UUID]) -> None:
    """Add, as history, what all the jobs of these items tell."""
    [(attempt_ids, job_ids)] = await change.tx.rows(sql.runs_of, item_ids)
    if job_ids:
        await _add_runs(change, attempt_ids, job_ids, news=False)


async def _add_runs(
    change: Change, attempt_ids: Sequence[UUID], job_ids: Sequence[UUID], *, news: bool
) -> None:
    if await change.tx.rows(_ADD_RUNS, change.revision, news, attempt_ids, job_ids):
        change.logged = True
