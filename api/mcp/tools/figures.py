"""Gives the figures of flow, investment and agents, a page of rows at a time."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from api.mcp.arguments import AnyCase, Arguments, Cursor, Limit, Text, Time
from api.mcp.caller_api import CallerApi
from api.mcp.items import Team
from api.mcp.paging import NextCursor, page_of
from api.mcp.teams import id_of_team
from api.mcp.tool import Answer, Tool
from api.mcp.untrusted import Untrusted
from model.figures.themes import Theme

Figure = Literal["FLOW", "FLOW_BY_WEEK", "INVESTMENT", "AGENTS"]
Rounded = Annotated[float, AfterValidator(lambda number: round(number, 2))]

_IN_PERIOD = "since: $since, until: $until"
_PERIOD = "$since: DateTime, $until: DateTime"
_HOURS = "{ count p50Hours p85Hours }"
_FLOW = f"""
  since until partial throughput workInProgress cycleTime {_HOURS} workInProgressAge {_HOURS}
  firstReviewWait {_HOURS} awaitingReview {_HOURS} timeToMerge {_HOURS}"""
_PARTIAL = f"coverage: investmentCoverage({_IN_PERIOD}, team: $team) {{ partial }}"
_QUERIES: dict[Figure, str] = {
    "FLOW": f"""
query({_PERIOD}) {{ rows: flowByTeam({_IN_PERIOD}) {{ team {{ id key name }} {_FLOW} }} }}""",
    "FLOW_BY_WEEK": f"""
query({_PERIOD}, $team: ID) {{ rows: flowByWeek({_IN_PERIOD}, team: $team) {{ {_FLOW} }} }}""",
    "INVESTMENT": f"""
query({_PERIOD}, $team: ID) {{
  rows: investment({_IN_PERIOD}, team: $team) {{
    team {{ key name }} theme repo units changedLines activeHours
  }}
  {_PARTIAL}
}}""",
    "AGENTS": f"""
query({_PERIOD}, $team: ID) {{
  rows: agentFigures({_IN_PERIOD}, team: $team) {{
    agent taken merged blocked reverted feedbackRounds runs unpricedRuns costUsd knownCostUsd
    costPerMergedChangeUsd cycleTime {_HOURS} peopleCycleTime {_HOURS}
  }}
  {_PARTIAL}
}}""",
}


class GetFigures(Arguments):
    figure: AnyCase[Figure] = "FLOW"
    team: Text | None = Field(None, description="A team's key or name. By default, all.")
    since: Time | None = Field(None, description="ISO 8601. By default, 30 days before `until`.")
    until: Time | None = Field(None, description="ISO 8601, and excluded. By default, now.")
    limit: Limit = 15
    cursor: Cursor = None


class Durations(Answer):
    count: int
    p50_hours: Rounded | None = None
    p85_hours: Rounded | None = None


class Flow(Answer):
    team: Team | None = None
    since: datetime
    until: datetime
    throughput: int = Field(description="The issues that were completed.")
    work_in_progress: int
    cycle_time: Durations
    work_in_progress_age: Durations
    first_review_wait: Durations
    awaiting_review: Durations
    time_to_merge: Durations


class Investment(Answer):
    team: Team | None = None
    theme: Theme
    repo: Untrusted | None = None
    units: int = Field(description="Finished issues with their pull requests, and lone merges.")
    changed_lines: int
    active_hours: Rounded


class AgentFigures(Answer):
    agent: str
    taken: int
    merged: int
    blocked: int
    reverted: int
    feedback_rounds: int
    runs: int
    unpriced_runs: int
    cost_usd: Rounded | None = Field(None, description="Absent if a run has no price.")
    known_cost_usd: Rounded | None = None
    cost_per_merged_change_usd: Rounded | None = None
    cycle_time: Durations
    people_cycle_time: Durations


class Figures(Answer):
    partial: bool = Field(description="The mirror lacks some of the period's finished work.")
    total_count: int
    flow: list[Flow] | None = None
    flow_by_week: list[Flow] | None = None
    investment: list[Investment] | None = None
    agents: list[AgentFigures] | None = None
    next_cursor: NextCursor = None


async def get_figures(api: CallerApi, given: GetFigures) -> Figures:
    team = given.team and await id_of_team(api, given.team)
    data = await api.execute(
        _QUERIES[given.figure], since=given.since, until=given.until, team=team
    )
    rows = data["rows"]
    partial = any(each.get("partial") for each in (data.get("coverage", {}), *rows))
    if given.figure == "FLOW" and team:
        rows = [row for row in rows if row["team"] and row["team"]["id"] == team]
    if given.figure == "INVESTMENT":
        rows.sort(key=lambda row: -row["units"])
    page, next_cursor = page_of(rows, given.cursor, given.limit)
    paging = {"total_count": len(rows), "next_cursor": next_cursor}
    return Figures.model_validate({given.figure.lower(): page, "partial": partial, **paging})


GET_FIGURES = Tool(
    name="get_figures",
    title="Get the figures",
    description="Get figures of teams and agents for a period. FLOW: each team's throughput, work"
    " in progress, cycle time, wait for review and time to merge, as medians and 85th percentiles"
    " in wall-clock hours. FLOW_BY_WEEK: the same for each week, in UTC. INVESTMENT: finished work"
    " by team, theme and repository, most first. AGENTS: what each coding agent took, merged and"
    " cost. If `partial` is true, say that the figures are incomplete.",
    arguments=GetFigures,
    answer=Figures,
    run=get_figures,
)
