"""Queues tickets that were already waiting, as a live read shows them."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from ingest.agents.live_tickets import Staff, read_live
from model.agents.agent import Agent
from model.store.agents import job_reads
from model.store.agents.snapshots import Watches
from model.store.db import clock
from model.store.db.changes import changing
from model.store.db.database import Store
from model.store.db.transaction import Row
from model.tickets.trigger import UNASSIGNED

CHUNK = 100


@dataclass(frozen=True, slots=True)
class Adoption:
    identifier: str
    job_id: UUID | None = None
    why: str | None = None


async def adopt(
    store: Store, staff: Staff, agents: Sequence[Agent], item_ids: Sequence[UUID]
) -> list[Adoption]:
    names = [agent.name for agent in agents]
    async with store.snapshot() as tx:
        rows = await job_reads.standing(tx, item_ids)
    for connection_id, desk in staff.desks.items():
        own = [row for row in rows if row["connection_id"] == connection_id]
        for start in range(0, len(own), CHUNK):
            chunk = own[start : start + CHUNK]
            began = await clock.begin_read(store)
            tickets = await read_live(desk.tickets([row["provider_id"] for row in chunk]))
            async with changing(store, "an operator") as change:
                watches = Watches(change, connection_id)
                await watches.observe(staff.policy, tickets, began.number)
                await watches.adopt([row["id"] for row in chunk], names)
    async with store.snapshot() as tx:
        return [_result(row, names) for row in await job_reads.standing(tx, item_ids)]


def _result(row: Row, names: Sequence[str]) -> Adoption:
    if row["job_agent"] in names:
        return Adoption(row["key"], row["job_id"])
    if row["agent"] and row["agent"] not in names:
        return Adoption(row["key"], why=f"it is assigned to {row['agent']}")
    return Adoption(row["key"], why=row["why"] or UNASSIGNED.why)
