"""Declares what an agent did on one ticket, whose values are `AgentTicket`s."""

from datetime import datetime
from typing import Any

import strawberry

from api.schema.fields import as_type


@strawberry.type
class AgentWork:
    item_id: strawberry.ID
    agent: str
    taken_at: datetime
    runs: int
    unpriced_runs: int
    known_cost_usd: float | None = strawberry.field(description="Of the runs that have a price.")
    feedback_rounds: int
    merged_changes: int
    was_blocked: bool
    was_reverted: bool


def on_page(root: dict[str, Any]) -> list[AgentWork]:
    ids = set(root["nodes"].ids)
    return as_type([ticket for ticket in root.get("tickets") or () if ticket.item_id in ids])
