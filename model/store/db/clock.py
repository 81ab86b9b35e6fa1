"""Keeps ingest on schedule when the database's clock steps back.

Reads are ordered by a sequence. Waits rest on the clock, so after a step they are brought forward:
otherwise each would last as much longer, and what had just happened would seem yet to come.
"""

from datetime import timedelta

from model.store.db.changes import locked
from model.store.db.database import Store
from model.store.db.log_guard import UNLOGGED
from model.store.db.statements import Statements
from model.sync.read import ReadStart

sql = Statements(__file__)

SMALLEST_STEP = timedelta(seconds=2)

# It does no harm if one of these times comes early.
_TIMES = {
    "pending_read": ("queued_at", "due_at", "lease_until", "checks_due_at"),
    "scope": (
        *("sweep_due_at", "bulk_due_at", "lease_until"),
        *("last_sweep_at", "last_audit_at", "last_delivery_at"),
    ),
    "sweep_state": (
        *("swept_at", "delivered_at", "bad_signature_at", "unannounced_at"),
        *("check_requested_at", "loss_checked_at"),
    ),
    "connection_lease": ("until",),
    "rate_gate": ("shut_until", "resets_at", "observed_at", "reads_paused_until"),
    "team_import": ("began_at",),
    "log_head": ("unsettled_since",),
    "job": ("not_before",),
    "write_back": ("due_at", "in_flight_at", "failing_since"),
    "agent_pull": ("pushed_at", "due_at", "lease_until"),
    "feedback": ("noticed_at",),
    "runner": ("present_until", "paused_until"),
}
# One of these may have been renewed since the step, and its holder needs time to renew it again.
_LEASES = {"attempt": ("lease_until",), "write_back": ("lease_until",)}
_LEASE_GRACE = timedelta(minutes=5)


async def begin_read(store: Store) -> ReadStart:
    async with store.nondurable() as tx:
        [row] = await tx.rows(sql.begin_read)
    return ReadStart(*row)


async def correct_step_back(store: Store) -> timedelta | None:
    """Return how far the clock has gone back since the last call by any process."""
    async with store.nondurable() as tx:
        if await tx.value(sql.record_time, SMALLEST_STEP):
            return None
    async with locked(store, "a step of the clock") as change:
        step: timedelta | None = await change.tx.value(sql.take_step, SMALLEST_STEP)
        if step:
            for tables, least_wait in ((_TIMES, timedelta()), (_LEASES, _LEASE_GRACE)):
                for table, columns in tables.items():
                    await change.tx.rows(_bring_forward(table, columns), step, least_wait)
    return step


def _bring_forward(table: str, columns: tuple[str, ...]) -> str:
    soonest = "now() + $2::interval"
    moved = ", ".join(
        f"{each} = CASE WHEN {each} > {soonest}"
        f" THEN greatest({each} - $1::interval, {soonest}) ELSE {each} END"
        for each in columns
    )
    return (
        f"{UNLOGGED} no card shows a wait.\n"
        f"UPDATE {table} SET {moved} WHERE greatest({', '.join(columns)}) > {soonest}"
    )
