"""Translates GitLab's issues and merge requests into snapshots."""

from ingest.pipeline.batch import Envelope
from ingest.providers.gitlab.history import history_of, started_at
from ingest.providers.gitlab.kinds import KINDS, MERGE_REQUEST, ItemKind
from ingest.providers.gitlab.people import people
from ingest.providers.gitlab.planning import PARENT, cycle_of, estimate_of, type_of
from ingest.providers.gitlab.pulls.states import pull_of
from ingest.transport.days import day
from ingest.transport.json_fields import Json, dig, moment, objects, required_moment, text_at
from model.items.item import (
    ForgeState,
    ItemSnapshot,
    Presence,
    Project,
    Stage,
    Status,
)


def envelope_of(kind: ItemKind, item: Json, path: str = "") -> Envelope:
    """Wrap an item. `path` is the project that was asked, which its own reference overrules."""
    path = (text_at(item, "references", "full") or "").rpartition(kind.sigil)[0] or path
    handle = kind.handle(item, path, text_at(item, "project_id"))
    body = text_at(item, "description") or ""
    return Envelope(handle, moment(item.get("updated_at")), body, item)


def has_moved(issue: Json) -> bool:
    """Say whether the issue was closed by a move, which copies it. It can be reopened."""
    return bool(issue.get("moved_to_id")) and issue.get("state") == "closed"


def snapshot_from(envelope: Envelope) -> ItemSnapshot:
    item, handle = envelope.raw, envelope.handle
    if not (handle.provider_id and handle.key and handle.scope_provider_id):
        raise ValueError("unexpected reply: the item has no id, iid or project_id")
    if not item.get("state"):
        raise ValueError("unexpected reply: the item has no state")
    pull = pull_of(item) if KINDS[handle.key.sigil] is MERGE_REQUEST else None
    status = _status(item.get("status"))
    stage = pull.state.stage if pull else _issue_stage(item, status)
    updated_at = required_moment(item, "updated_at")
    closed_at = moment(item.get("merged_at") or item.get("closed_at")) or updated_at
    assignees = objects(item.get("assignees") or [item.get("assignee")])
    is_open = stage.forge_state is ForgeState.OPEN
    return ItemSnapshot(
        provider_id=handle.provider_id,
        scope_provider_id=handle.scope_provider_id,
        key=handle.key,
        title=text_at(item, "title") or "",
        body=envelope.body,
        agent=envelope.agent,
        url=text_at(item, "web_url") or "",
        stage=stage,
        status=status,
        presence=Presence.MOVED if has_moved(item) else Presence.PRESENT,
        labels=labels_of(item),
        assignees=people(assignees),
        forge_account=text_at(item, "author", "username") or "",
        project=project_at(handle.scope_provider_id, handle.key.repo),
        created_at=required_moment(item, "created_at"),
        updated_at=updated_at,
        started_at=started_at(item),
        closed_at=None if is_open else closed_at,
        type=type_of(item),
        parent_provider_id=item.get(PARENT),
        cycle=cycle_of(item),
        estimate=estimate_of(item),
        due_date=day(item.get("due_date")),
        history=history_of(item, stage) if is_open and not pull else None,
        pull=pull,
    )


def project_at(id: str, path: str, name: str | None = None) -> Project:
    """Name the project after its path by default, since an item does not carry its name."""
    return Project(id, path.lower(), name or path.rpartition("/")[2])


def labels_of(item: Json) -> tuple[str, ...]:
    """Return the labels' names. They come as objects where the list was asked for details."""
    names = (text_at(label, "name") or text_at(label) for label in item.get("labels") or ())
    return tuple(sorted(set(filter(None, names))))


def _status(status: Json | None) -> Status | None:
    """Read the status, which only paid tiers have. Versions spell a category differently."""
    if not (name := text_at(status, "name")):
        return None
    category = (text_at(status, "category") or "").lower().replace("cancelled", "canceled")
    return Status(text_at(status, "id") or name, name, category)


def _issue_stage(issue: Json, status: Status | None) -> Stage:
    """Ignore To do, which every new issue has: its merge requests and assignees decide."""
    category = status and status.type
    if issue["state"] != "closed":
        return Stage.STARTED if category == "in_progress" else Stage.OPEN
    dropped = has_moved(issue) or dig(issue, "_links", "closed_as_duplicate_of")
    return Stage.CANCELLED if dropped or category == "canceled" else Stage.COMPLETED
