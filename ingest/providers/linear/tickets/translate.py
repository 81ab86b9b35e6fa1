"""Translates Linear's issues into agents' tickets."""

import re
from collections.abc import Iterator
from datetime import datetime

from yarl import URL

from ingest.errors import UnexpectedReply
from ingest.providers.linear.tickets.activity import (
    comment_info,
    creator_of,
    history_lags,
    history_of,
    identities,
)
from ingest.providers.linear.tickets.sessions import is_anchor
from ingest.providers.linear.translate import handle_of, priority_of, stage_of
from ingest.transport.json_fields import Json, dig, nodes, required_moment, text_at
from model.items.item import ForgeState, Status
from model.tickets.details import (
    Attachment,
    TicketComment,
    TicketDetails,
    TicketFile,
    TicketLink,
    TicketProject,
)
from model.tickets.ticket import Actor, Blocker, Ticket

# An image's description is not shown to a reader, so only a name with an ending is taken from it.
_UPLOAD = re.compile(
    r"(?:\[(?P<name>[\w .()-]{1,60}\.\w{1,8})\]\(<?)?"
    r"(?P<url>https://uploads\.linear\.app(?P<path>(?:/[\w-]{1,100}){1,5}))"
)


def status_of(state: Json) -> Status:
    return Status(state["id"], state["name"], state["type"])


def ticket_of(issue: Json, now: datetime) -> Ticket:
    """Build the ticket, or raise `UnexpectedReply`. `now` is by Linear's clock."""
    try:
        return _ticket(issue, now)
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise UnexpectedReply(
            "the ticket lacks a part that agents need, such as its state"
        ) from error


def _ticket(issue: Json, now: datetime) -> Ticket:
    return Ticket(
        id=issue["id"],
        handle=handle_of(issue),
        team_key=issue["team"]["key"].upper(),
        title=issue["title"] or "",
        description=issue["description"] or "",
        priority=priority_of(issue),
        project_id=text_at(issue, "project", "id"),
        status=status_of(issue["state"]),
        labels=tuple(sorted(label["name"] for label in nodes(issue, "labels"))),
        label_ids={label["name"]: label["id"] for label in nodes(issue, "labels")},
        closed=_is_closed(issue),
        holders=identities(issue, "assignee", "delegate"),
        creator=creator_of(issue),
        blockers=_blockers(issue),
        comments=tuple(
            comment_info(each) for each in nodes(issue, "comments") if not is_anchor(each)
        ),
        history=history_of(issue),
        history_lags=history_lags(issue, now),
        created_at=required_moment(issue, "createdAt"),
        updated_at=required_moment(issue, "updatedAt"),
    )


def details_of(issue: Json, ticket: Ticket, uploads: URL) -> TicketDetails:
    thread = (each for each in reversed(nodes(issue, "thread")) if not is_anchor(each))
    comments = [TicketComment(comment_info(each), each["body"]) for each in thread]
    files = list(_files_in(ticket.description, ticket.creator, ticket.created_at, uploads))
    for each in comments:
        files += _files_in(each.body, each.info.author, each.info.at, uploads)
    return TicketDetails(
        ticket=ticket,
        files=tuple(files),
        url=issue["url"],
        branch_name=issue["branchName"],
        assignee_email=text_at(issue, "assignee", "email"),
        project=_project(issue["project"]) if issue["project"] else None,
        attachments=tuple(map(_attachment, nodes(issue, "attachments"))),
        comments=tuple(sorted(comments, key=lambda comment: comment.info.created_at)),
    )


def _files_in(markdown: str, author: Actor, at: datetime, uploads: URL) -> Iterator[TicketFile]:
    """Yield the uploads. Only the path is kept, so the credential goes only to Linear."""
    for match in _UPLOAD.finditer(markdown):
        path = match["path"]
        yield TicketFile(
            name=match["name"] or path.rpartition("/")[2],
            source=str(uploads.with_path(path)),
            author=author,
            at=at,
            mention=match["url"],
        )


def _is_closed(issue: Json | None) -> bool:
    """Count an archived issue as closed. One in the trash is archived too, and keeps its state."""
    stage = stage_of(dig(issue, "state", "type"))
    return bool(dig(issue, "archivedAt")) or stage.forge_state is ForgeState.CLOSED


def _blockers(issue: Json) -> tuple[Blocker, ...]:
    others = (r.get("issue") for r in nodes(issue, "inverseRelations") if r["type"] == "blocks")
    return tuple(
        Blocker(text_at(other, "id"), text_at(other, "identifier") or "an unreadable issue")
        for other in others
        if not _is_closed(other)
    )


def _attachment(attachment: Json) -> Attachment:
    at = required_moment(attachment, "updatedAt")
    return Attachment(attachment["title"], attachment["url"], creator_of(attachment), at)


def _project(project: Json) -> TicketProject:
    return TicketProject(
        name=project["name"],
        description="\n\n".join(filter(None, (project["description"], project["content"]))),
        url=project["url"],
        labels=tuple(label["name"] for label in nodes(project, "labels")),
        links=tuple(TicketLink(x["label"], x["url"]) for x in nodes(project, "externalLinks")),
    )
