"""Adds up what came of the tickets that an agent took, and what they cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from model.figures.durations import Durations


@dataclass(slots=True)
class AgentTicket:
    """This is all that one agent did on one ticket. `known_cost_usd` is of the priced runs."""

    agent: str
    item_id: UUID
    team: UUID | None
    taken_at: datetime
    runs: int
    unpriced_runs: int
    known_cost_usd: float | None
    feedback_rounds: int
    was_blocked: bool
    merged_changes: int
    was_reverted: bool
    cycle_time_hours: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class AgentWorth:
    agent: str
    team_id: UUID | None
    taken: int
    merged: int
    blocked: int
    reverted: int
    merged_changes: int
    feedback_rounds: int
    runs: int
    unpriced_runs: int
    known_cost_usd: float | None
    cycle_time: Durations
    people_cycle_time: Durations

    @property
    def cost_usd(self) -> float | None:
        """One run with no price makes the sum unknown, and not just too small."""
        return None if self.unpriced_runs else self.known_cost_usd

    @property
    def cost_per_merged_change_usd(self) -> float | None:
        """The tickets that came to nothing are paid for by those that were merged."""
        cost = self.cost_usd
        return cost / self.merged_changes if cost is not None and self.merged_changes else None


def worth_of(
    tickets: Sequence[AgentTicket], team_id: UUID | None, people_cycle_time: Durations
) -> AgentWorth:
    """The tickets are all of one agent."""
    costs = [each.known_cost_usd for each in tickets if each.known_cost_usd is not None]
    hours = [each.cycle_time_hours for each in tickets if each.cycle_time_hours is not None]
    return AgentWorth(
        agent=tickets[0].agent,
        team_id=team_id,
        taken=len(tickets),
        merged=sum(each.merged_changes > 0 for each in tickets),
        blocked=sum(each.was_blocked for each in tickets),
        reverted=sum(each.was_reverted for each in tickets),
        merged_changes=sum(each.merged_changes for each in tickets),
        feedback_rounds=sum(each.feedback_rounds for each in tickets),
        runs=sum(each.runs for each in tickets),
        unpriced_runs=sum(each.unpriced_runs for each in tickets),
        known_cost_usd=sum(costs) if costs else None,
        cycle_time=Durations.of(hours),
        people_cycle_time=people_cycle_time,
    )
