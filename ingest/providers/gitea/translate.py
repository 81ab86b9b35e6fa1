"""Translates Gitea's issues and pull requests into snapshots."""

import re

from ingest.pipeline.batch import Envelope
from ingest.providers.gitea.history import history_of
from ingest.providers.gitea.people import people
from ingest.providers.gitea.pulls.states import pull_of
from ingest.transport.days import day, end_of_day
from ingest.transport.json_fields import Json, moment, number_at, objects, required_moment, text_at
from model.items.item import Cycle, ItemSnapshot, Stage
from model.items.keys import Handle, Key

# Gitea keeps no reason for closing. These are how its two stock sets of labels give one.
_DROPPED = re.compile(r"(?:.*/)?(?:duplicate|invalid|won'?t ?fix|abandoned)", re.IGNORECASE)


def key_of(item: Json) -> Key | None:
    repo, number = text_at(item, "repository", "full_name"), number_at(item, "number")
    return Key(repo, "#", number) if repo and number else None


def handle_of(item: Json) -> Handle:
    """Identify a pull request by its id as an issue, since its own may equal an issue's."""
    return Handle(text_at(item, "id"), key_of(item), text_at(item, "repository", "id"))


def envelope_of(item: Json) -> Envelope:
    body = text_at(item, "body") or ""
    return Envelope(handle_of(item), moment(item.get("updated_at")), body, item)


def snapshot_from(envelope: Envelope) -> ItemSnapshot:
    item, handle = envelope.raw, envelope.handle
    if not (handle.provider_id and handle.key and handle.scope_provider_id):
        raise ValueError("unexpected reply: the item has no id, no number or no repository")
    if item.get("state") not in ("open", "closed"):
        raise ValueError("unexpected reply: the item has no state")
    pull = pull_of(item) if item.get("pull_request") else None
    labels = tuple(sorted({label["name"] for label in objects(item.get("labels"))}))
    stage = pull.state.stage if pull else _issue_stage(item, labels)
    updated_at = required_moment(item, "updated_at")
    return ItemSnapshot(
        provider_id=handle.provider_id,
        scope_provider_id=handle.scope_provider_id,
        key=handle.key,
        title=text_at(item, "title") or "",
        body=envelope.body,
        agent=envelope.agent,
        url=text_at(item, "html_url") or "",
        stage=stage,
        labels=labels,
        assignees=people(objects(item.get("assignees"))),
        # What was migrated from another forge is posted by a ghost, in its author's name.
        forge_account=text_at(item, "original_author") or text_at(item, "user", "login") or "",
        cycle=_cycle(item.get("milestone")),
        due_date=day(item.get("due_date")),
        history=history_of(item),
        pull=pull,
        created_at=required_moment(item, "created_at"),
        updated_at=updated_at,
        closed_at=None if stage is Stage.OPEN else moment(item.get("closed_at")) or updated_at,
    )


def _issue_stage(issue: Json, labels: tuple[str, ...]) -> Stage:
    if issue["state"] == "open":
        return Stage.OPEN
    return Stage.CANCELLED if any(map(_DROPPED.fullmatch, labels)) else Stage.COMPLETED


def _cycle(milestone: Json | None) -> Cycle | None:
    """An open milestone need not be under way, so only a closed one says whether it is active."""
    if not (milestone and milestone.get("title")):
        return None
    active = False if milestone.get("state") == "closed" else None
    return Cycle(milestone["title"], ends_at=end_of_day(milestone.get("due_on")), active=active)
