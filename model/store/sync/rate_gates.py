"""Stores a connection's rate gate, which every process shares."""

from datetime import datetime
from uuid import UUID

from sqlmodel import update

from model.store.db.database import Store
from model.store.db.statements import Statements
from model.store.db.transaction import Row
from model.sync.budget import Budget, GateState
from model.tables.tenants import RateGateRow

sql = Statements(__file__)


def gate_of(row: Row) -> GateState:
    budget = None
    if row["allowance"]:
        budget = Budget(
            row["allowance"], row["remaining"], row["period"], row["resets_at"], row["cost"]
        )
    return GateState(
        row["shut_until"], budget, row["observed_at"], row["sweep_share"] or 0, row["trouble"]
    )


class RateGates:
    def __init__(self, store: Store, connection_id: UUID) -> None:
        self._store = store
        self._id = connection_id

    async def state(self) -> tuple[GateState, datetime]:
        """Return the gate's state, and the database's time."""
        async with self._store.snapshot() as tx:
            [row] = await tx.rows(sql.state, self._id)
        return gate_of(row), row["now"]

    async def observe(self, budget: Budget) -> tuple[GateState, datetime] | None:
        """Store the budget, and return what `state` now would."""
        async with self._store.nondurable() as tx:
            row = await tx.row(sql.observe, self._id, budget)
        return (gate_of(row), row["now"]) if row else None

    async def shut(self, seconds: float) -> bool:
        """Shut the gate for that long, and say whether it was open."""
        async with self._store.nondurable() as tx:
            return bool(await tx.value(sql.shut, self._id, seconds))

    async def set_trouble(self, trouble: str | None) -> None:
        async with self._store.nondurable() as tx:
            await tx.perform(
                update(RateGateRow).filter_by(connection_id=self._id).values(trouble=trouble)
            )
