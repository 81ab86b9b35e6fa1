"""Decides what follows from the money that a ticket, and an agent in a day, have cost."""

from dataclasses import dataclass
from enum import StrEnum

from model.agents.agent import AgentPolicy

WARNING_SHARE = 0.8
# Sums of floating-point costs may fall short of a limit that they really reach.
_ROUNDING = 1e-9


class BudgetState(StrEnum):
    WITHIN = "WITHIN"
    WARNING = "WARNING"
    SPENT = "SPENT"


@dataclass(frozen=True, slots=True)
class Budget:
    """`spent_usd` leaves out the runs of unknown cost. No `limit_usd` means no limit."""

    limit_usd: float | None
    spent_usd: float

    @property
    def state(self) -> BudgetState:
        share = self.spent_usd / self.limit_usd + _ROUNDING if self.limit_usd else 0
        if share >= 1:
            return BudgetState.SPENT
        return BudgetState.WARNING if share >= WARNING_SHARE else BudgetState.WITHIN

    @property
    def is_spent(self) -> bool:
        return self.state is BudgetState.SPENT

    def __str__(self) -> str:
        return f"${self.spent_usd:,.2f} of its budget of ${self.limit_usd or 0:,.2f}"


@dataclass(frozen=True, slots=True)
class Spending:
    """These are dollars: the ticket's in all, and its agent's in the last 24 hours."""

    ticket: float
    day: float

    def budgets(self, policy: AgentPolicy) -> tuple[Budget, Budget]:
        return Budget(policy.ticket_budget, self.ticket), Budget(policy.daily_budget, self.day)

    def left(self, policy: AgentPolicy) -> float | None:
        """Return what a run may cost, by the tighter of the two budgets."""
        left = [x.limit_usd - x.spent_usd for x in self.budgets(policy) if x.limit_usd]
        return max(min(left), 0) if left else None


def is_news(budget: Budget, last_cost: float) -> bool:
    """Say whether the last run took the budget into its warning, or to its end."""
    return Budget(budget.limit_usd, budget.spent_usd - last_cost).state is not budget.state


def ticket_warning(budget: Budget) -> str:
    then = "No further run starts." if budget.is_spent else "Work on it pauses once that is spent."
    return f"This ticket has cost {budget}. {then}"
