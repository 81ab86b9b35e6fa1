"""Translates GitHub's issues and pull requests into snapshots."""

from ingest.pipeline.batch import Envelope
from ingest.providers.github.history import history_of
from ingest.providers.github.people import login_of, people
from ingest.providers.github.planning import cycle_of, due_date_of, estimate_of, project_of
from ingest.providers.github.pulls.states import pull_of
from ingest.transport.json_fields import (
    Json,
    dig,
    moment,
    nodes,
    number_at,
    required_moment,
    text_at,
)
from model.items.item import ItemSnapshot, Pull, Stage
from model.items.keys import Handle, Key, ScopeName


def scope_of(repository: Json | None) -> ScopeName:
    """Use the numeric id, the only one that the API and deliveries are sure to spell alike."""
    id = text_at(repository, "databaseId") or text_at(repository, "id")
    path = (text_at(repository, "nameWithOwner") or "").lower()
    return ScopeName(path, id, archived=bool(dig(repository, "isArchived")))


def key_of(item: Json) -> Key | None:
    repo, number = text_at(item, "repository", "nameWithOwner"), number_at(item, "number")
    return Key(repo, "#", number) if repo and number else None


def handle_of(item: Json) -> Handle:
    return Handle(text_at(item, "id"), key_of(item), scope_of(item.get("repository")).provider_id)


def envelope_of(item: Json) -> Envelope:
    body = text_at(item, "body") or ""
    return Envelope(handle_of(item), moment(item.get("updatedAt")), body, item)


def snapshot_from(envelope: Envelope) -> ItemSnapshot:
    item, handle = envelope.raw, envelope.handle
    if not handle.key or not handle.scope_provider_id:
        raise ValueError("unexpected reply: the item has no repository or no number")
    pull = pull_of(item) if item["__typename"] == "PullRequest" else None
    stage = _stage(item, pull)
    closed_at = moment(item.get("mergedAt") or item.get("closedAt"))
    return ItemSnapshot(
        provider_id=item["id"],
        scope_provider_id=handle.scope_provider_id,
        key=handle.key,
        title=item["title"] or "",
        body=envelope.body,
        agent=envelope.agent,
        url=item["url"] or "",
        stage=stage,
        labels=tuple(sorted(label["name"] for label in nodes(item, "labels"))),
        assignees=people(nodes(item, "assignees")),
        forge_account=login_of(item.get("author")),
        type=text_at(item, "issueType", "name"),
        parent_provider_id=text_at(item, "parent", "id"),
        project=project_of(item),
        cycle=cycle_of(item),
        estimate=estimate_of(item),
        due_date=due_date_of(item),
        history=history_of(item) if not pull and stage is Stage.OPEN else None,
        pull=pull,
        created_at=required_moment(item, "createdAt"),
        updated_at=required_moment(item, "updatedAt"),
        closed_at=None if stage is Stage.OPEN else closed_at,
    )


def _stage(item: Json, pull: Pull | None) -> Stage:
    if pull:
        return pull.state.stage
    if item["issueState"] != "CLOSED":
        return Stage.OPEN
    cancelled = item.get("stateReason") in ("NOT_PLANNED", "DUPLICATE")
    return Stage.CANCELLED if cancelled else Stage.COMPLETED
