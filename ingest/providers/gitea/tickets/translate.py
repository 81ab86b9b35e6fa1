"""Translates an issue, its timeline and its comments into an agent's ticket."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

from ingest.outbox.markers import unmarked
from ingest.providers.gitea.people import people
from ingest.providers.gitea.translate import handle_of, key_of
from ingest.transport.json_fields import Json, objects, required_moment, text_at
from ingest.transport.whole_seconds import end_of_second, in_order
from model.agents.accounts import accounts_of
from model.items.item import Priority
from model.tickets.details import TicketComment, TicketDetails, TicketFile
from model.tickets.repository import branch_name, repository_as_project
from model.tickets.ticket import (
    CLOSED,
    OPEN,
    Actor,
    ActorKind,
    Blocker,
    CommentInfo,
    Field,
    Ticket,
    TicketEvent,
    folded,
)

_STATES = {"close": CLOSED.id, "reopen": OPEN.id}
_NEED_WRITE_ACCESS = ("label", "assignees")
_EVENTS = (*_STATES, *_NEED_WRITE_ACCESS, "change_title")
# An issue's template labels and assigns it in its creator's name, whoever that is.
_TEMPLATE = timedelta(seconds=10)


@dataclass(frozen=True)
class IssueRead:
    """This is all that was read of one issue. `me` is the token's login."""

    issue: Json
    timeline: Sequence[Json]
    comments: Sequence[Json]
    blockers: Sequence[Json]
    me: str

    @cached_property
    def events(self) -> list[Json]:
        return [entry for entry in self.timeline if entry.get("type") in _EVENTS]

    @property
    def logins(self) -> set[str]:
        return set(filter(None, map(login_of, (self.issue, *self.events, *self.comments))))

    @property
    def seen_writing(self) -> set[str]:
        """Return the logins of those who did here what only write access allows."""
        filed_by = required_moment(self.issue, "created_at") + _TEMPLATE
        return {
            login_of(each)
            for each in self.events
            if each["type"] in _NEED_WRITE_ACCESS
            and (
                login_of(each) != login_of(self.issue)
                or required_moment(each, "created_at") > filed_by
            )
        }


def details_of(read: IssueRead, writers: Collection[str], site: str) -> TicketDetails:
    issue, handle = read.issue, handle_of(read.issue)
    assert handle.key
    assert handle.provider_id

    def actor(made: Json) -> Actor:
        return actor_of(made, writers, read.me)

    times = _times(read)
    holders = accounts_of(people(objects(issue.get("assignees"))))
    comments = [_comment(each, actor(each), times[each["id"]]) for each in read.comments]
    labels = {label["name"]: str(label["id"]) for label in objects(issue.get("labels"))}
    ticket = Ticket(
        id=handle.provider_id,
        handle=handle,
        team_key=handle.key.repo,
        title=text_at(issue, "title") or "",
        description=text_at(issue, "body") or "",
        priority=Priority.NONE,
        project_id=None,
        status=OPEN if issue["state"] == "open" else CLOSED,
        labels=tuple(sorted(labels)),
        label_ids=labels,
        closed=issue["state"] != "open",
        holders=holders,
        creator=actor(issue),
        blockers=tuple(_blocker(each) for each in read.blockers if each.get("state") != "closed"),
        comments=tuple(comment.info for comment in comments),
        history=tuple(_event(x, actor(x), times[x["id"]], holders) for x in read.events),
        history_lags=False,
        hides_edits=True,
        created_at=required_moment(issue, "created_at"),
        updated_at=required_moment(issue, "updated_at"),
    )
    files = list(_files(issue, ticket.creator, ticket.created_at, site))
    for raw, comment in zip(read.comments, comments, strict=True):
        files += _files(raw, comment.info.author, comment.info.at, site)
    url = text_at(issue, "html_url") or ""
    return TicketDetails(
        ticket=ticket,
        url=url,
        branch_name=branch_name(handle.key.number, ticket.title),
        assignee_email=None,
        project=repository_as_project(handle.key.repo, url.rpartition("/issues/")[0]),
        attachments=(),
        comments=tuple(comments),
        files=tuple(files),
    )


def _times(read: IssueRead) -> Mapping[int, datetime]:
    """Comments and events draw their ids from one sequence, which orders those of one second."""
    entries = {each["id"]: each for each in (*read.events, *read.comments)}
    ids = sorted(entries)
    return dict(
        zip(ids, in_order(required_moment(entries[id], "created_at") for id in ids), strict=True)
    )


def login_of(made: Json) -> str:
    """Return its author's login. Gitea's ghost and its Actions user have negative ids."""
    is_real = int(text_at(made, "user", "id") or 0) > 0 and not made.get("original_author")
    return (text_at(made, "user", "login") or "").lower() if is_real else ""


def actor_of(made: Json, writers: Collection[str], me: str) -> Actor:
    # What was migrated from another forge is posted in the name of whoever ran the migration.
    if author := text_at(made, "original_author"):
        return Actor(ActorKind.EXTERNAL, author)
    name = text_at(made, "user", "login") or ""
    if not (login := login_of(made)):
        return Actor(ActorKind.BOT, name) if "actions" in name else Actor(ActorKind.UNNAMED)
    kind = ActorKind.MEMBER if login in writers else ActorKind.READER
    return Actor(kind, name, accounts_of(people([made["user"]])), login == me)


def _comment(comment: Json, author: Actor, created_at: datetime) -> TicketComment:
    id, body = unmarked(str(comment["id"]), text_at(comment, "body") or "", author)
    updated_at = required_moment(comment, "updated_at")
    at = end_of_second(updated_at) if updated_at > created_at else created_at
    return TicketComment(CommentInfo(id, author, created_at, at), body)


def _event(entry: Json, actor: Actor, at: datetime, holders: frozenset[str]) -> TicketEvent:
    event = TicketEvent(actor=actor, at=at, ended_at=at, state_id=_STATES.get(entry["type"]))
    match entry["type"]:
        case "label" if name := text_at(entry, "label", "name"):
            label = frozenset({folded(name)})
            return replace(event, added=label) if entry["body"] else replace(event, removed=label)
        case "assignees" if not entry.get("removed_assignee"):
            assigned = accounts_of(people(objects([entry.get("assignee")])))
            return replace(event, assigned=assigned & holders)
        case "change_title":
            return replace(event, edited=frozenset({Field.TITLE}))
    return event


def _blocker(item: Json) -> Blocker:
    key = key_of(item)
    return Blocker(text_at(item, "id"), str(key)) if key else Blocker(None, "an unreadable issue")


def _files(made: Json, author: Actor, at: datetime, site: str) -> Iterator[TicketFile]:
    """Date a file that was added later than its text by its own upload."""
    for asset in objects(made.get("assets")):
        uploaded = required_moment(asset, "created_at")
        yield TicketFile(
            name=asset["name"],
            source=f"{site}/attachments/{asset['uuid']}",
            author=author,
            at=end_of_second(uploaded) if uploaded > at else at,
        )
