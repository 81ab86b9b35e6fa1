"""Reads who did what to a GitHub issue: its creator, its history and its comments."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from ingest.outbox.markers import unmarked
from ingest.providers.github.people import login_of, person_of
from ingest.transport.json_fields import Json, dig, moment, nodes, required_moment
from ingest.transport.whole_seconds import end_of_second, in_order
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

# GitHub puts this user in the place of a deleted account, where it does not put null.
_GHOST = "ghost"


@dataclass(frozen=True, slots=True)
class People:
    """`credential` is the login that Laneway acts as, and `writers` are those who may push."""

    credential: str
    writers: frozenset[str] = frozenset()

    def actor(self, account: Json | None) -> Actor:
        if not account or (login := login_of(account)) == _GHOST:
            return Actor(ActorKind.UNNAMED)
        if account["__typename"] == "Bot":
            kind = ActorKind.BOT
        elif account["__typename"] == "User":
            kind = ActorKind.MEMBER if login in self.writers else ActorKind.READER
        else:
            # An import's placeholder may bear the login of somebody else.
            return Actor(ActorKind.EXTERNAL, login)
        identities = accounts_of([person_of({"login": login})])
        return Actor(kind, login, identities, login.lower() == self.credential.lower())

    def author(self, text: Json) -> Actor:
        """Return who answers for a text: it is trusted no more than any who wrote or edited it."""
        author, *editors = dict.fromkeys(map(self.actor, authors_of(text)))
        if not editors:
            return author
        outsider = next((each for each in editors if each.kind is not ActorKind.MEMBER), None)
        # Several people's words are no one requester's.
        return replace(outsider or author, identities=frozenset(), is_credential=False)


def authors_of(text: Json) -> list[Json | None]:
    """Return the author of a description or a comment, and then its editors."""
    return [text["author"], *(editor for editor, _ in _edits(text))]


def users_in(issue: Json) -> set[str]:
    """Return the logins whose permission matters."""
    accounts = [entry.get("actor") for entry in nodes(issue, "timelineItems")]
    accounts += [each for text in (issue, *shown_comments(issue)) for each in authors_of(text)]
    return users_among(accounts)


def users_among(accounts: Iterable[Json | None]) -> set[str]:
    return {login_of(each) for each in accounts if dig(each, "__typename") == "User"} - {_GHOST}


def shown_comments(issue: Json) -> list[Json]:
    return list(filter(_is_shown_comment, nodes(issue, "timelineItems")))


def holders_of(issue: Json) -> frozenset[str]:
    return accounts_of(map(person_of, nodes(issue, "assignees")))


def comments_of(issue: Json, people: People) -> list[TicketComment]:
    """Return a comment for each of `shown_comments`."""
    return [_comment(each, at, people) for each, at in _timeline(issue) if _is_shown_comment(each)]


def history_of(issue: Json, people: People) -> tuple[TicketEvent, ...]:
    events = [
        _event(entry, at, issue, people)
        for entry, at in _timeline(issue)
        if entry["__typename"] != "IssueComment"
    ]
    for editor, second in _edits(issue):
        at, edited = end_of_second(second), frozenset({Field.DESCRIPTION})
        events.append(TicketEvent(actor=people.actor(editor), at=at, ended_at=at, edited=edited))
    return tuple(sorted(events, key=lambda event: event.at))


def _is_shown_comment(entry: Json) -> bool:
    return entry["__typename"] == "IssueComment" and not entry["isMinimized"]


def _timeline(issue: Json) -> Iterator[tuple[Json, datetime]]:
    """Hidden comments keep their places, so that hiding one moves no other entry's time."""
    entries = nodes(issue, "timelineItems")
    times = in_order(required_moment(each, "createdAt") for each in entries)
    return zip(entries, times, strict=True)


def _edits(text: Json) -> list[tuple[Json | None, datetime]]:
    """Return each edit's editor and time, oldest first."""
    newest_first = nodes(text, "userContentEdits")
    edits = [(each["editor"], required_moment(each, "editedAt")) for each in newest_first[::-1]]
    # The first edit also puts the original text on the list.
    if (original := (text["author"], required_moment(text, "createdAt"))) in edits:
        edits.remove(original)
    # The text's own fields tell of the last edit even if the list does not.
    if (last := moment(text["lastEditedAt"])) and (text["editor"], last) not in edits:
        edits.append((text["editor"], last))
    return edits


def _comment(comment: Json, created_at: datetime, people: People) -> TicketComment:
    first, *editors = map(people.actor, authors_of(comment))
    author = people.author(comment)
    # Laneway's comment stays its own when a member ticks a box in it, but not after an outsider.
    kept = all(each == first or each.kind is ActorKind.MEMBER for each in editors)
    id, body = unmarked(comment["id"], comment["body"], first if kept else author)
    at = max([created_at, *(end_of_second(second) for _, second in _edits(comment))])
    return TicketComment(CommentInfo(id, author, created_at, at), body)


def _event(entry: Json, at: datetime, issue: Json, people: People) -> TicketEvent:
    event = TicketEvent(actor=people.actor(entry["actor"]), at=at, ended_at=at)
    match entry["__typename"]:
        case "LabeledEvent":
            return replace(event, added=frozenset({folded(entry["label"]["name"])}))
        case "UnlabeledEvent":
            return replace(event, removed=frozenset({folded(entry["label"]["name"])}))
        case "AssignedEvent" if entry["assignee"]:
            assigned = accounts_of([person_of(entry["assignee"])])
            return replace(event, assigned=assigned & holders_of(issue))
        case "ClosedEvent":
            return replace(event, state_id=CLOSED.id, from_status=OPEN.name)
        case "ReopenedEvent":
            return replace(event, state_id=OPEN.id, from_status=CLOSED.name)
        case "RenamedTitleEvent":
            return replace(event, edited=frozenset({Field.TITLE}))
    return event
