"""Serves what agents deliver and what that costs, by agent and by team."""

from collections import defaultdict
from datetime import datetime
from uuid import UUID

import strawberry

from api.context import Context, Info
from api.schema.fields import as_type, batched
from api.schema.figures.flow import Durations
from api.schema.figures.periods import PERIOD, subject_of
from api.schema.teams.catalog import Team, team_in
from model.figures import durations
from model.figures.agent_worth import AgentTicket, AgentWorth, worth_of
from model.figures.subject import Subject
from model.store.figures import agents
from model.store.teams import figures


@strawberry.type(
    description="Of the tickets that the agent first ran on in the period, and what came of them."
)
class AgentFigures:
    agent: str
    team: Team | None = batched(team_in())
    taken: int
    merged: int = strawberry.field(description="The tickets with a merged change of the agent's.")
    blocked: int = strawberry.field(description="Those with a job that ended blocked, ever.")
    reverted: int = strawberry.field(description="Those with a change that was later reverted.")
    merged_changes: int = strawberry.field(description="Its merged pull requests.")
    feedback_rounds: int = strawberry.field(
        description="The jobs that a comment, a review, a failed check or a conflict started."
    )
    runs: int
    unpriced_runs: int
    known_cost_usd: float | None = strawberry.field(description="Of the runs that have a price.")
    cost_usd: float | None = strawberry.field(description="Null is unknown: a run has no price.")
    cost_per_merged_change_usd: float | None = strawberry.field(
        description="All of `costUsd`, over `mergedChanges`. Null if it is unknown, or none merged."
    )
    cycle_time: Durations
    people_cycle_time: Durations = strawberry.field(
        description="Of the issues completed in the period, by that team, on which no agent ran."
    )


async def _worth(context: Context, subject: Subject, *, by_team: bool) -> list[AgentWorth]:
    groups: dict[tuple[str, UUID | None], list[AgentTicket]] = defaultdict(list)
    for ticket in await context.read(agents.tickets, subject):
        groups[ticket.agent.lower(), ticket.team if by_team else subject.team].append(ticket)
    if not groups:
        return []
    people = await context.read(agents.people_cycle_times, subject, by_team=by_team)
    teams = [*await context.read(figures.teams_by_name), None]
    places = {team: place for place, team in enumerate(teams)}
    return [
        worth_of(groups[agent, team], team, people.get(team, durations.Durations()))
        for agent, team in sorted(groups, key=lambda x: (x[0], places.get(x[1], len(places))))
    ]


@strawberry.type
class Query:
    @strawberry.field(description=f"One for each agent that took a ticket, by name. {PERIOD}")
    async def agent_figures(
        self,
        info: Info,
        since: datetime | None = None,
        until: datetime | None = None,
        team: strawberry.ID | None = None,
    ) -> list[AgentFigures]:
        subject = await subject_of(info.context, since, until, team)
        return as_type(await _worth(info.context, subject, by_team=False))

    @strawberry.field(description=f"One for each agent and team. A null team is none. {PERIOD}")
    async def agent_figures_by_team(
        self, info: Info, since: datetime | None = None, until: datetime | None = None
    ) -> list[AgentFigures]:
        subject = await subject_of(info.context, since, until, None)
        return as_type(await _worth(info.context, subject, by_team=True))
