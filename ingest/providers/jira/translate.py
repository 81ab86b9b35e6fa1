"""Translates Jira's issues into snapshots."""

import math
from collections.abc import Collection, Mapping
from datetime import date
from pathlib import PurePosixPath
from typing import Any

from ingest.pipeline.batch import Envelope
from ingest.providers.jira import history
from ingest.providers.jira.custom_fields import NO_CUSTOM_FIELDS, CustomFields
from ingest.providers.jira.markup import to_markdown
from ingest.providers.jira.settings import JiraSettings
from ingest.providers.jira.sprints import cycle_from, sprints_in
from ingest.transport.json_fields import Json, dig, moment, objects, required_moment, text_at
from model.items.item import (
    ForgeState,
    History,
    ItemSnapshot,
    Person,
    Presence,
    Priority,
    Project,
    Stage,
    Status,
    Transition,
)
from model.items.keys import Handle
from model.items.references import parse_key

_STAGES = {"new": Stage.UNSTARTED, "indeterminate": Stage.STARTED, "done": Stage.COMPLETED}
# These cover today's default scheme, the one before it, and the usual numbered one.
_PRIORITIES = {
    name: priority
    for priority, names in {
        Priority.URGENT: ("highest", "blocker", "urgent", "p0"),
        Priority.HIGH: ("high", "critical", "p1"),
        Priority.MEDIUM: ("medium", "major", "normal", "p2"),
        Priority.LOW: ("low", "lowest", "minor", "trivial", "p3", "p4"),
    }.items()
    for name in names
}


def handle_of(issue: Json) -> Handle:
    key = parse_key(text_at(issue, "key") or "")
    return Handle(text_at(issue, "id"), key, text_at(issue, "fields", "project", "id"))


def envelope_of(
    issue: Json, statuses: Mapping[str, Status], custom: CustomFields = NO_CUSTOM_FIELDS
) -> Envelope:
    """Wrap an issue, keeping only what its changelog tells: that can be many times its size."""
    started, moved = history.started_at(issue, statuses), history.last_transition_at(issue)
    fields = issue.get("fields")
    raw = {
        "id": issue.get("id"),
        "key": issue.get("key"),
        "fields": _own_fields(fields, custom) if isinstance(fields, dict) else fields,
        "sprints": sprints_in(dig(fields, id) for id in custom.sprints),
        "storyPoints": next(filter(_is_number, (dig(fields, id) for id in custom.points)), None),
        "history": history.lane_changes(issue, statuses),
        "startedAt": started and started.isoformat(),
        "lastTransitionAt": moved and moved.isoformat(),
        "formerKeys": history.former_keys(issue),
    }
    body = to_markdown(dig(issue, "fields", "description"))
    return Envelope(handle_of(issue), moment(dig(issue, "fields", "updated")), body, raw)


def _own_fields(fields: Json, custom: CustomFields) -> Json:
    """Cut other issues down to what names them: one may be restricted, and a dry run shows this."""
    own = {name: value for name, value in fields.items() if name not in (*custom.ids, "subtasks")}
    return own | {
        "parent": {"id": text_at(fields, "parent", "id")},
        "issuelinks": list(map(_bare_link, objects(fields.get("issuelinks")))),
    }


def _bare_link(link: Json) -> Json:
    sides = (side for side in ("outwardIssue", "inwardIssue") if link.get(side))
    return {"type": link.get("type")} | {side: {"key": dig(link, side, "key")} for side in sides}


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)


def snapshot_from(envelope: Envelope, settings: JiraSettings) -> ItemSnapshot:
    handle, fields = envelope.handle, envelope.raw["fields"]
    if not (handle.provider_id and handle.key and handle.scope_provider_id):
        raise ValueError("unexpected reply: the issue has no id, no key or no project")
    status, creator = fields.get("status"), fields.get("creator")
    stage = _stage(fields, settings.cancelled_resolutions)
    updated_at = required_moment(fields, "updated")
    # Some workflows close an issue without resolving it.
    closed_at = (
        moment(fields.get("resolutiondate"))
        or moment(fields.get("statuscategorychangedate"))
        or moment(envelope.raw["lastTransitionAt"])
        or updated_at
    )
    assignee = person_from(fields.get("assignee"))
    by_app = dig(creator, "accountType") == "app"
    points, changes = envelope.raw["storyPoints"], envelope.raw["history"]
    is_open = stage.forge_state is ForgeState.OPEN
    return ItemSnapshot(
        provider_id=handle.provider_id,
        scope_provider_id=handle.scope_provider_id,
        key=handle.key,
        former_keys=tuple(filter(None, map(parse_key, envelope.raw["formerKeys"]))),
        title=text_at(fields, "summary") or "",
        body=envelope.body,
        agent=envelope.agent,
        url=f"{settings.site}/browse/{handle.key}",
        stage=stage,
        status=status_from(status),
        presence=Presence.ARCHIVED if fields.get("archiveddate") else Presence.PRESENT,
        priority=_priority(fields.get("priority")),
        labels=tuple(sorted({str(label) for label in fields.get("labels") or () if label})),
        assignees=(assignee,) if assignee else (),
        forge_account="" if by_app else text_at(creator, "displayName") or "",
        project=project_from({"key": handle.key.repo} | fields["project"]),
        type=text_at(fields, "issuetype", "name"),
        parent_provider_id=text_at(fields, "parent", "id"),
        cycle=cycle_from(envelope.raw["sprints"]),
        estimate=None if points is None else float(points),
        due_date=_day(fields.get("duedate")),
        history=_history(changes) if changes and is_open else None,
        created_at=moment(fields.get("created")) or updated_at,
        updated_at=updated_at,
        started_at=moment(envelope.raw["startedAt"]),
        closed_at=None if is_open else closed_at,
    )


def status_from(status: Any) -> Status:
    return Status(
        text_at(status, "id") or "",
        text_at(status, "name") or "",
        text_at(status, "statusCategory", "key") or "undefined",
    )


def project_from(project: Json) -> Project:
    key = (text_at(project, "key") or "").upper()
    return Project(str(project["id"]), key, text_at(project, "name") or key)


def person_from(user: Any) -> Person | None:
    """Identify a person: Cloud does so by account id, and Data Center by user name."""
    id, login = text_at(user, "accountId"), text_at(user, "name") or ""
    if not (id or login):
        return None
    identity = f"jira:accountid:{id}" if id else f"jira:{login.lower()}"
    name = text_at(user, "displayName") or id or login
    return Person(name, identity, text_at(user, "emailAddress"))


def is_restricted(issue: Json) -> bool:
    """Say whether it has a security level or, in a team-managed project, is for certain roles."""
    roles = dig(issue, "fields", "issuerestriction", "issuerestrictions")
    restricted = any(roles.values()) if isinstance(roles, dict) else bool(roles)
    return restricted or bool(dig(issue, "fields", "security"))


def is_backlog(status: Any) -> bool:
    return stage_of(status_from(status)) is Stage.BACKLOG


def stage_of(status: Status) -> Stage:
    if status.type == "new" and folded_name(status.name) == "backlog":
        return Stage.BACKLOG
    return _STAGES.get(status.type, Stage.UNKNOWN)


def _stage(fields: Json, cancelled: Collection[str]) -> Stage:
    """Find the stage. Cancelled work is in the category `done` too: only a name tells it apart."""
    stage = stage_of(status_from(fields.get("status")))
    names = {folded_name(text_at(fields, each, "name")) for each in ("resolution", "status")}
    if stage is Stage.COMPLETED and not names.isdisjoint(map(folded_name, cancelled)):
        return Stage.CANCELLED
    return stage


def _history(raw: Json) -> History:
    return History.of(map(_transition, raw["changes"]), complete=raw["complete"])


def _transition(change: Json) -> Transition:
    left = Status(**change["from"]) if change["from"] else None
    return Transition(
        at=required_moment(change, "at"),
        from_stage=stage_of(left) if left else None,
        from_status=left,
        labels_added=tuple(change["added"]),
        labels_removed=tuple(change["removed"]),
    )


def _day(text: Any) -> date | None:
    try:
        return date.fromisoformat(text)
    except (TypeError, ValueError):
        return None


def _priority(priority: Any) -> Priority:
    """Go by name, or by the stock icon that a renamed priority keeps. Ids are no ranking."""
    icon = PurePosixPath(text_at(priority, "iconUrl") or "").stem.removesuffix("_new")
    by_name = _PRIORITIES.get(folded_name(text_at(priority, "name")))
    return by_name or _PRIORITIES.get(icon, Priority.NONE)


def folded_name(name: str | None) -> str:
    return (name or "").strip().casefold().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
