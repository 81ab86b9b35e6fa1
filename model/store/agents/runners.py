"""Records which runners are connected. Each counts as present for `period`, unless extended."""

from datetime import timedelta

from model.agents.job import RunnerPause
from model.store.agents.attempts import digest_of
from model.store.db.database import Store
from model.store.db.statements import Statements
from model.store.db.transaction import Transaction

sql = Statements(__file__)


async def put(
    store: Store, agent: str, runner: str, period: timedelta, pause: RunnerPause | None = None
) -> None:
    """Record the runner and replace any earlier pause, which merely extending leaves alone."""
    until, reason = (pause.until, pause.reason) if pause else (None, None)
    async with store.nondurable() as tx:
        await tx.rows(sql.put, agent, runner, period, until, reason)


async def extend(store: Store, agent: str, runner: str, period: timedelta) -> None:
    async with store.nondurable() as tx:
        await tx.rows(sql.extend, agent, runner, period)


async def extend_for_attempt(store: Store, secret: str, period: timedelta) -> None:
    async with store.nondurable() as tx:
        await tx.rows(sql.extend_for_attempt, digest_of(secret), period)


async def record_call(store: Store, agent: str) -> None:
    async with store.nondurable() as tx:
        await tx.rows(sql.record_call, agent)


async def prune(tx: Transaction) -> None:
    await tx.rows(sql.prune)
