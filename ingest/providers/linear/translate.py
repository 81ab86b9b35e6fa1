"""Translates Linear's issues into snapshots."""

from datetime import date

from ingest.pipeline.batch import Envelope
from ingest.providers.linear.history import history_from
from ingest.transport.json_fields import (
    Json,
    dig,
    moment,
    nodes,
    number_at,
    required_moment,
    text_at,
)
from model.items.item import (
    Cycle,
    ForgeState,
    ItemSnapshot,
    Person,
    Presence,
    Priority,
    Project,
    Stage,
    Status,
)
from model.items.keys import Handle, Key
from model.items.references import parse_key

_STAGES = {
    "triage": Stage.BACKLOG,
    "backlog": Stage.BACKLOG,
    "unstarted": Stage.UNSTARTED,
    "started": Stage.STARTED,
    "completed": Stage.COMPLETED,
    "canceled": Stage.CANCELLED,
    "duplicate": Stage.CANCELLED,
}
_PRIORITIES = {1: Priority.URGENT, 2: Priority.HIGH, 3: Priority.MEDIUM, 4: Priority.LOW}


def handle_of(issue: Json) -> Handle:
    team, number = text_at(issue, "team", "key"), number_at(issue, "number")
    key = Key(team, "-", number) if team and number else None
    return Handle(text_at(issue, "id"), key, text_at(issue, "team", "id"))


def envelope_of(issue: Json) -> Envelope:
    body = text_at(issue, "description") or ""
    return Envelope(handle_of(issue), moment(issue.get("updatedAt")), body, issue)


def snapshot_from(envelope: Envelope) -> ItemSnapshot:
    issue, key = envelope.raw, envelope.handle.key
    if not key:
        raise ValueError("unexpected reply: the issue has no team key or no number")
    if not (state := issue.get("state")):
        raise ValueError("unexpected reply: the issue has no state")
    project, creator = issue.get("project"), issue.get("creator")
    cycle, estimate, due = issue.get("cycle"), issue.get("estimate"), issue.get("dueDate")
    return ItemSnapshot(
        provider_id=issue["id"],
        scope_provider_id=issue["team"]["id"],
        native_team_id=issue["team"]["id"],
        key=key,
        former_keys=tuple(filter(None, map(parse_key, issue.get("previousIdentifiers") or ()))),
        title=issue["title"] or "",
        body=envelope.body,
        agent=envelope.agent,
        url=issue["url"] or "",
        stage=stage_of(state["type"]),
        status=Status(state["id"], state["name"], state["type"]),
        presence=_presence(issue),
        priority=priority_of(issue),
        labels=tuple(sorted(label["name"] for label in nodes(issue, "labels"))),
        assignees=tuple(dict.fromkeys(_people(issue))),
        forge_account="" if dig(creator, "app") else dig(creator, "displayName") or "",
        project=project_of(project) if project else None,
        parent_provider_id=text_at(issue, "parent", "id"),
        cycle=_cycle(cycle) if cycle else None,
        estimate=None if estimate is None else float(estimate),
        due_date=_day(due),
        history=history_from(issue, stage_of) if is_open(issue) else None,
        created_at=required_moment(issue, "createdAt"),
        updated_at=required_moment(issue, "updatedAt"),
        started_at=moment(issue.get("startedAt")),
        closed_at=moment(issue.get("completedAt") or issue.get("canceledAt")),
    )


def stage_of(state_type: str) -> Stage:
    return _STAGES.get(state_type, Stage.UNKNOWN)


def is_open(issue: Json) -> bool:
    return stage_of(text_at(issue, "state", "type") or "").forge_state is ForgeState.OPEN


def cycle_name(cycle: Json) -> str:
    """Name the cycle as Linear's pages do, since most have only a number."""
    return text_at(cycle, "name") or f"Cycle {number_at(cycle, 'number') or 0}"


def _cycle(cycle: Json) -> Cycle:
    ends_at, completed_at = moment(cycle.get("endsAt")), moment(cycle.get("completedAt"))
    # Linear moves the end of a cycle that is completed early to that moment.
    early = completed_at and ends_at and completed_at <= ends_at
    starts_at = moment(cycle.get("startsAt"))
    return Cycle(cycle_name(cycle), starts_at, ends_at, active=False if early else None)


def _day(text: str | None) -> date | None:
    return midnight.date() if (midnight := moment(text)) else None


def priority_of(issue: Json) -> Priority:
    return _PRIORITIES.get(issue.get("priority") or 0, Priority.NONE)


def _presence(issue: Json) -> Presence:
    if issue.get("trashed"):
        return Presence.TRASHED
    return Presence.ARCHIVED if issue.get("archivedAt") else Presence.PRESENT


def _people(issue: Json) -> list[Person]:
    users = filter(None, (issue.get("assignee"), issue.get("delegate")))
    return list(map(person_of, users))


def person_of(user: Json) -> Person:
    return Person(user["name"], f"linear:{user['id']}", user.get("email") or None)


def project_of(project: Json) -> Project:
    return Project(project["id"], project["slugId"], project["name"])
