"""Reads who did what to a Linear issue: its creator, its history and its comments."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from ingest.providers.linear.history import HISTORY_BEGINS, HISTORY_LAG
from ingest.transport.json_fields import Json, dig, moment, nodes, objects, required_moment, text_at
from model.tickets.ticket import Actor, ActorKind, CommentInfo, Field, TicketEvent, folded


def identities(issue: Json, *roles: str) -> frozenset[str]:
    facets = (text_at(issue, role, facet) for role in roles for facet in ("id", "email"))
    return frozenset(facet.lower() for facet in facets if facet)


def creator_of(made: Json) -> Actor:
    """Return the creator of an issue or an attachment."""
    external = made["externalUserCreator"] or made.get("asksExternalUserRequester")
    actor = actor_of(made["creator"], made.get("botActor"), external)
    by_integration = made.get("integrationSourceType") and not external
    return replace(actor, kind=ActorKind.BOT) if by_integration else actor


def comment_info(comment: Json) -> CommentInfo:
    user, bot = comment["user"], comment["botActor"]
    author = actor_of(user, bot, comment["externalUser"])
    # Linear puts a member's name on a synced comment on the word of the other service.
    if user and not user["app"] and (bot or comment["externalThread"] or comment["syncedWith"]):
        author = replace(author, kind=ActorKind.EXTERNAL)
    created_at = required_moment(comment, "createdAt")
    return CommentInfo(comment["id"], author, created_at, moment(comment["editedAt"]) or created_at)


def history_of(issue: Json) -> tuple[TicketEvent, ...]:
    events = (
        event for entry in reversed(nodes(issue, "history")) for event in _events(entry, issue)
    )
    return tuple(sorted(events, key=lambda event: event.at))


def history_lags(issue: Json, now: datetime) -> bool:
    """Say whether the last edit may yet reach the history. `now` is by Linear's clock."""
    created_at, updated_at = (required_moment(issue, name) for name in ("createdAt", "updatedAt"))
    entries = [required_moment(entry, "updatedAt") for entry in nodes(issue, "history")]
    recorded_until = max(entries, default=created_at + HISTORY_BEGINS)
    return recorded_until < updated_at and now - updated_at < HISTORY_LAG


def actor_of(user: Json | None, bot: Json | None = None, external: Json | None = None) -> Actor:
    if external:
        kind = ActorKind.EXTERNAL
    elif bot or dig(user, "app"):
        kind = ActorKind.BOT
    elif user:
        kind = ActorKind.GUEST if user["guest"] else ActorKind.MEMBER
    else:
        kind = ActorKind.UNNAMED
    name = text_at(external or user or bot, "name") or ""
    return Actor(kind, name, identities({"user": user}, "user"), bool(dig(user, "isMe")))


def _events(entry: Json, issue: Json) -> Iterator[TicketEvent]:
    user, bot = entry["actor"], entry["botActor"]
    # An integration may act in the name of the person whose pull request set it off.
    actor = actor_of(None if bot and not dig(user, "app") else user, bot)
    at, ended_at = required_moment(entry, "createdAt"), required_moment(entry, "updatedAt")
    editors = objects(entry["descriptionUpdatedBy"])
    edited = {
        Field.TITLE: entry["toTitle"] is not None,
        Field.DESCRIPTION: entry["updatedDescription"] and (bot or not editors),
        Field.PROJECT: entry["toProjectId"] or entry["fromProjectId"],
        Field.PRIORITY: entry["toPriority"] is not None,
    }
    given = {"assignee": entry["toAssigneeId"], "delegate": text_at(entry, "toDelegate", "id")}
    roles = [role for role, id in given.items() if id and id == text_at(issue, role, "id")]
    yield TicketEvent(
        actor=actor,
        at=at,
        ended_at=ended_at,
        state_id=entry["toStateId"],
        from_status=text_at(entry, "fromState", "name"),
        assigned=identities(issue, *roles),
        added=frozenset(folded(label["name"]) for label in objects(entry["addedLabels"])),
        removed=frozenset(folded(label["name"]) for label in objects(entry["removedLabels"])),
        edited=frozenset(field for field, changed in edited.items() if changed),
    )
    # Several people's edits of a description share one entry.
    for editor in editors:
        yield TicketEvent(
            actor=actor_of(editor), at=at, ended_at=ended_at, edited=frozenset({Field.DESCRIPTION})
        )
