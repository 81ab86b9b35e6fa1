"""Lists the items behind a figure of investment, flow or agents."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from enum import StrEnum

import strawberry

from api.context import Info
from api.schema.fields import as_type
from api.schema.figures.periods import PERIOD, subject_of
from api.schema.filters import ItemFilter, selection_of
from api.schema.pagination import WorkItemConnection, items_behind
from model.errors import Refused
from model.figures.agent_worth import AgentTicket
from model.figures.durations import Span
from model.figures.themes import Theme
from model.store.figures import agents, flow, investment


@strawberry.enum(description="What a figure counts.")
class Measure(StrEnum):
    EFFORT = "EFFORT"
    REPO_FLOW = "REPO_FLOW"
    SHARED_UNITS = "SHARED_UNITS"
    COMPLETED = "COMPLETED"
    IN_PROGRESS = "IN_PROGRESS"
    FIRST_REVIEW = "FIRST_REVIEW"
    AWAITING_REVIEW = "AWAITING_REVIEW"
    MERGED = "MERGED"
    AGENT_TAKEN = "AGENT_TAKEN"
    AGENT_MERGED = "AGENT_MERGED"
    AGENT_BLOCKED = "AGENT_BLOCKED"
    AGENT_REVERTED = "AGENT_REVERTED"
    AGENT_FEEDBACK = "AGENT_FEEDBACK"
    AGENT_COMPLETED = "AGENT_COMPLETED"
    PEOPLE_COMPLETED = "PEOPLE_COMPLETED"


_BETWEEN_REPOS = (Measure.REPO_FLOW, Measure.SHARED_UNITS)
_SPANS = {
    Measure.COMPLETED: Span.CYCLE,
    Measure.IN_PROGRESS: Span.IN_PROGRESS,
    Measure.FIRST_REVIEW: Span.FIRST_REVIEW,
    Measure.AWAITING_REVIEW: Span.AWAITING_REVIEW,
    Measure.MERGED: Span.MERGE,
}
_OF_AGENTS: dict[Measure, Callable[[AgentTicket], object]] = {
    Measure.AGENT_TAKEN: lambda _: True,
    Measure.AGENT_MERGED: lambda ticket: ticket.merged_changes,
    Measure.AGENT_BLOCKED: lambda ticket: ticket.was_blocked,
    Measure.AGENT_REVERTED: lambda ticket: ticket.was_reverted,
    Measure.AGENT_FEEDBACK: lambda ticket: ticket.feedback_rounds,
    Measure.AGENT_COMPLETED: lambda ticket: ticket.cycle_time_hours is not None,
}
_TAKEN_BY = {
    "theme": (Measure.EFFORT,),
    "repo": (Measure.EFFORT, *_BETWEEN_REPOS),
    "noRepo": (Measure.EFFORT,),
    "otherRepo": _BETWEEN_REPOS,
    "agent": tuple(_OF_AGENTS),
}


def _require_fitting(measure: Measure, **given: object) -> None:
    """An argument that was ignored would list other items than were meant."""
    for name, measures in _TAKEN_BY.items():
        if given[name] and measure not in measures:
            raise Refused(f"the measure {measure} takes no `{name}`")
    for name, opposite in (("team", "noTeam"), ("repo", "noRepo")):
        if given[name] and given[opposite]:
            raise Refused(f"give `{name}` or `{opposite}`, but not both")
    if measure in _BETWEEN_REPOS and not (given["repo"] and given["otherRepo"]):
        raise Refused(f"the measure {measure} needs `repo` and `otherRepo`")


@strawberry.type
class Query:
    @strawberry.field(
        description="The items behind a figure. EFFORT takes `theme`, and `repo` or `noRepo`; the"
        " two measures between repositories take `repo` and `otherRepo`; agents' take `agent`."
        f" {PERIOD}"
    )
    async def figure_items(
        self,
        info: Info,
        measure: Measure,
        since: datetime | None = None,
        until: datetime | None = None,
        team: strawberry.ID | None = None,
        no_team: bool = False,
        theme: Theme | None = None,
        repo: str | None = None,
        no_repo: bool = False,
        other_repo: str | None = None,
        agent: str | None = None,
        filter: ItemFilter | None = None,
        first: int = 50,
        after: str | None = None,
    ) -> WorkItemConnection:
        context = info.context
        repo, other_repo, agent = ((x or "").strip().lower() for x in (repo, other_repo, agent))
        _require_fitting(
            measure,
            team=team,
            noTeam=no_team,
            theme=theme,
            repo=repo,
            noRepo=no_repo,
            otherRepo=other_repo,
            agent=agent,
        )
        subject = replace(await subject_of(context, since, until, team), no_team=no_team)
        base, tickets = await selection_of(context, filter, None), None
        if measure is Measure.EFFORT:
            selection = investment.units(base, subject, theme, repo, no_repo=no_repo)
        elif measure in _BETWEEN_REPOS:
            only_shared = measure is Measure.SHARED_UNITS
            selection = investment.flowing_units(
                base, subject, repo, other_repo, only_shared=only_shared
            )
        elif measure in _SPANS:
            past = replace(subject, period=subject.period.up_to(datetime.now(UTC)))
            selection = flow.items(base, _SPANS[measure], past)
        elif measure is Measure.PEOPLE_COMPLETED:
            selection = agents.completed_by_people(base, subject)
        else:
            taken = await context.read(agents.tickets, subject, agent)
            tickets = [ticket for ticket in taken if _OF_AGENTS[measure](ticket)]
            ids = [ticket.item_id for ticket in tickets]
            selection = base.narrowed("card.item_id = ANY({}::uuid[])", ids)
        page = await items_behind(info, selection, first, after)
        # An export has a row for each of these, so that its columns add up to the figure.
        parts = {"tickets": tickets, "by_repo": measure is Measure.EFFORT, "repo": repo}
        return as_type(page | parts)
