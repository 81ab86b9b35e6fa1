"""Declares what runs have used, and how that stands against a budget."""

from collections.abc import Sequence
from typing import Any

import strawberry

from api.context import Context
from api.schema.agents.registry import registry_of
from model.agents import budgets
from model.agents.budgets import BudgetState
from model.store.agents import spending
from model.store.db.transaction import Row


@strawberry.type(description="Null is unknown, never zero.")
class Usage:
    cost_usd: float | None
    input_tokens: int | None = strawberry.field(description="Cached ones included.")
    output_tokens: int | None


@strawberry.input
class UsageInput:
    cost_usd: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None


@strawberry.type
class Spending:
    cost_usd: float | None = strawberry.field(description="Null if no run's cost is known.")
    unpriced_runs: int = strawberry.field(description="Runs of unknown cost, which no budget sees.")
    budget_usd: float | None
    state: BudgetState = strawberry.field(description="WARNING from 80% of the budget.")


async def of_tickets(context: Context, jobs: Sequence[Row]) -> list[dict[str, Any]]:
    sums = await context.read(spending.of_tickets, [job["id"] for job in jobs])
    return [_against(each, registry_of(context).policy.ticket_budget) for each in sums]


async def of_days(context: Context, agents: Sequence[Row]) -> list[dict[str, Any]]:
    sums = await context.read(spending.days, [agent["name"] for agent in agents])
    return [_against(each, registry_of(context).policy.daily_budget) for each in sums]


def _against(sums: Row, limit: float | None) -> dict[str, Any]:
    return {
        "cost_usd": round(sums["spent_usd"], 6) if sums["priced_runs"] else None,
        "unpriced_runs": sums["unpriced_runs"],
        "budget_usd": limit,
        "state": budgets.Budget(limit, sums["spent_usd"]).state,
    }
