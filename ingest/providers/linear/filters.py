"""Says which issues, attachments and comments a list takes."""

from collections.abc import Sequence

from ingest.transport.json_fields import Json, stamp
from model.agents.agent import Agent
from model.items.keys import ScopeName
from model.sync.walk import Part, Window

_FINISHED = ["completed", "canceled", "duplicate"]
_NOT_ARCHIVED: Json = {"archivedAt": {"null": True}}


def conditions(
    listing: str, teams: Sequence[ScopeName], window: Window, agents: Sequence[Agent]
) -> list[Json]:
    """Build a list's filter. Attachments cannot be filtered by team, so span the workspace."""
    ids = [team.provider_id for team in teams]
    in_teams = {"team": {"id": {"eq": ids[0]} if len(ids) == 1 else {"in": ids}}}
    if listing == "issues":
        return [in_teams, *_issues(window)]
    changed: list[Json] = [{"updatedAt": {"gte": stamp(window.since)}}] if window.since else []
    if listing == "comments":
        changed.append({"issue": {"and": [in_teams, _held_by(agents)]}})
    return changed


def _issues(window: Window) -> list[Json]:
    if window.part is Part.BACKLOG:
        return [{"state": {"type": {"nin": _FINISHED}}}, _NOT_ARCHIVED]
    if not window.since:
        return []
    since = {"gte": stamp(window.since)}
    if window.part is Part.FINISHED:
        until = {"lte": stamp(window.until)} if window.until else {}
        return [{"state": {"type": {"in": _FINISHED}}}, {"updatedAt": since | until}]
    # Archiving moves no update time.
    live = {"and": [{"state": {"type": {"in": ["started", "unstarted"]}}}, _NOT_ARCHIVED]}
    return [{"or": [{"updatedAt": since}, live if window.cold else {"archivedAt": since}]}]


def _held_by(agents: Sequence[Agent]) -> Json:
    users = [
        {"email": {"eqIgnoreCase": each}} if "@" in each else {"id": {"eq": each}}
        for each in (agent.identity for agent in agents)
    ]
    return {"or": [{role: user} for role in ("assignee", "delegate") for user in users]}
