"""Works out who did what to an issue, from its notes and its label and state events."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from ingest.outbox.markers import unmarked
from ingest.providers.gitlab.people import people
from ingest.providers.gitlab.tickets.users import Actors
from ingest.transport.json_fields import Json, required_moment, text_at
from model.agents.accounts import accounts_of
from model.tickets.details import TicketComment
from model.tickets.ticket import (
    CLOSED,
    OPEN,
    Actor,
    ActorKind,
    CommentInfo,
    Field,
    TicketEvent,
    folded,
)

# System notes are stored in English, whatever a reader's language.
_EDITS = {
    Field.TITLE: re.compile(r"(?:<p[^>]*>)?changed title from "),
    # An edit that ticks a box leaves only that note, whatever else it changed.
    Field.DESCRIPTION: re.compile(
        r"changed the description|(?:<p[^>]*>)?marked the (?:checklist item|task) "
    ),
    Field.PROJECT: re.compile(r"(?:moved|cloned) from "),
}
_ASSIGNED = re.compile(r"assigned to (.*?)(?: and unassigned .*)?", re.DOTALL)
_USERNAME = re.compile(r"@([\w.-]+)")
_STATES = {"closed": CLOSED.id, "opened": OPEN.id, "reopened": OPEN.id}


@dataclass(frozen=True, slots=True)
class NoteEdit:
    by: Json
    at: datetime


@dataclass(frozen=True, slots=True)
class Activity:
    """This is an issue's record as GitLab gave it. `edits` are the comments' last, by note id."""

    notes: Sequence[Json]
    label_events: Sequence[Json]
    state_events: Sequence[Json]
    edits: Mapping[str, NoteEdit]

    @property
    def users(self) -> Iterator[Json | None]:
        yield from (note.get("author") for note in self.notes if is_comment(note) or _tells(note))
        yield from (event.get("user") for event in (*self.label_events, *self.state_events))
        yield from (edit.by for edit in self.edits.values())


def is_comment(note: Json) -> bool:
    """Say whether a person wrote it for everyone who can see the issue."""
    return not any(map(note.get, ("system", "internal", "confidential")))


def creator_of(issue: Json, actors: Actors) -> Actor:
    by_email = bool(issue.get("service_desk_reply_to") or issue.get("external_author"))
    author = _author_of(issue, actors)
    return _external(author) if by_email else author


def comments_of(activity: Activity, actors: Actors) -> list[TicketComment]:
    notes = sorted(filter(is_comment, activity.notes), key=in_order)
    return [comment_of(note, activity.edits, actors) for note in notes]


def comment_of(note: Json, edits: Mapping[str, NoteEdit], actors: Actors) -> TicketComment:
    id, created_at = str(note["id"]), required_moment(note, "created_at")
    author, at = _author_of(note, actors), created_at
    if edit := edits.get(id):
        author, at = _both(author, actors.of(edit.by)), max(at, edit.at)
    id, body = unmarked(id, text_at(note, "body") or "", author)
    return TicketComment(CommentInfo(id, author, created_at, at), body)


def history_of(activity: Activity, actors: Actors, holders: frozenset[str]) -> list[TicketEvent]:
    """Entries of one millisecond keep the order in which one update writes them."""
    events = [
        *_moves(activity.state_events, actors),
        *_relabellings(activity.label_events, actors),
        *_from_system_notes(activity.notes, actors, holders),
    ]
    return sorted(events, key=lambda event: event.at)


def _moves(events: Sequence[Json], actors: Actors) -> Iterator[TicketEvent]:
    for event in sorted(events, key=in_order):
        if state_id := _STATES.get(text_at(event, "state") or ""):
            at, actor = required_moment(event, "created_at"), actors.of(event.get("user"))
            before = OPEN if state_id == CLOSED.id else CLOSED
            yield TicketEvent(
                actor=actor, at=at, ended_at=at, state_id=state_id, from_status=before.name
            )


def _relabellings(events: Sequence[Json], actors: Actors) -> Iterator[TicketEvent]:
    """Join the events of one update, which share their time. A deleted label's has no name."""
    updates = defaultdict[tuple[datetime, Actor], list[Json]](list)
    for event in sorted(events, key=in_order):
        if text_at(event, "label", "name"):
            at = required_moment(event, "created_at")
            updates[at, actors.of(event.get("user"))].append(event)
    for (at, actor), update in updates.items():
        added, removed = (
            frozenset(folded(each["label"]["name"]) for each in update if each["action"] == action)
            for action in ("add", "remove")
        )
        yield TicketEvent(actor=actor, at=at, ended_at=at, added=added, removed=removed - added)


def _from_system_notes(
    notes: Sequence[Json], actors: Actors, holders: frozenset[str]
) -> Iterator[TicketEvent]:
    """GitLab's page folds a run of description notes into one, but its API gives each."""
    for note in sorted(filter(_tells, notes), key=in_order):
        at, edited, assigned = required_moment(note, "created_at"), _edited(note), _assigned(note)
        if edited or assigned & holders:
            yield TicketEvent(
                actor=_author_of(note, actors),
                at=at,
                ended_at=at,
                assigned=assigned & holders,
                edited=edited,
            )


def _tells(note: Json) -> bool:
    """Say whether it is a system note that matters, as the many cross-references do not."""
    return note.get("system") is True and bool(_edited(note) or _assigned(note))


def _edited(note: Json) -> frozenset[Field]:
    body = text_at(note, "body") or ""
    return frozenset(field for field, opening in _EDITS.items() if opening.match(body))


def _assigned(note: Json) -> frozenset[str]:
    match = _ASSIGNED.fullmatch(text_at(note, "body") or "")
    names = _USERNAME.findall(match[1]) if match else ()
    return accounts_of(people([{"username": name} for name in names]))


def _author_of(text: Json, actors: Actors) -> Actor:
    """An import puts strangers' words under the name of whoever ran it."""
    author = actors.of(text.get("author"))
    return _external(author) if text.get("imported") else author


def _external(actor: Actor) -> Actor:
    return Actor(ActorKind.EXTERNAL, actor.name)


def _both(author: Actor, editor: Actor) -> Actor:
    """A Maintainer can edit anyone's comment, which then counts only as far as both of them do."""
    if editor.identities == author.identities or author.kind is ActorKind.EXTERNAL:
        return author
    if editor.kind is ActorKind.MEMBER:
        return replace(author, identities=frozenset())
    return Actor(editor.kind, editor.name)


def in_order(entry: Json) -> tuple[datetime, int]:
    return required_moment(entry, "created_at"), entry["id"]
