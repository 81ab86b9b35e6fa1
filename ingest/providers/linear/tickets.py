"""Linear's issues as agents' tickets."""

from datetime import datetime, timedelta

from ingest.errors import UnexpectedReply
from ingest.providers.linear.translate import handle_of, priority_of, stage_of
from ingest.replies import Json, dig, moment, nodes, required_moment, text_at
from model.item import ForgeState, Status
from model.ticket import (
    Blocker,
    Dossier,
    Mover,
    Remark,
    Ticket,
    TicketComment,
    TicketLink,
    TicketProject,
)

# An entry reaches an issue's history within seconds, or never.
HISTORY_LAG = timedelta(seconds=10)


def identities(issue: Json, *roles: str) -> frozenset[str]:
    facets = (text_at(issue, role, facet) for role in roles for facet in ("id", "email"))
    return frozenset(facet.lower() for facet in facets if facet)


def status_of(state: Json) -> Status:
    return Status(state["id"], state["name"], state["type"])


def ticket_of(issue: Json, now: datetime) -> Ticket:
    """`now` is by Linear's clock. Raises `UnexpectedReply`."""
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
        creator=identities(issue, "creator"),
        blockers=_blockers(issue),
        remarks=tuple(map(_remark, nodes(issue, "comments"))),
        mover=_mover(issue, now),
        updated_at=required_moment(issue, "updatedAt"),
    )


def dossier_of(issue: Json, now: datetime) -> Dossier:
    comments = (
        TicketComment(_author(each), each["body"], required_moment(each, "createdAt"))
        for each in reversed(nodes(issue, "thread"))
    )
    return Dossier(
        ticket=ticket_of(issue, now),
        url=issue["url"],
        branch_name=issue["branchName"],
        assignee_email=text_at(issue, "assignee", "email"),
        project=_project(issue["project"]) if issue["project"] else None,
        links=tuple(TicketLink(each["title"], each["url"]) for each in nodes(issue, "attachments")),
        comments=tuple(sorted(comments, key=lambda comment: comment.created_at)),
    )


def _is_closed(issue: Json | None) -> bool:
    """An issue in the trash is archived too, and keeps the state that it had."""
    stage = stage_of(dig(issue, "state", "type"))
    return bool(dig(issue, "archivedAt")) or stage.forge_state is ForgeState.CLOSED


def _blockers(issue: Json) -> tuple[Blocker, ...]:
    others = (r.get("issue") for r in nodes(issue, "inverseRelations") if r["type"] == "blocks")
    return tuple(
        Blocker(text_at(other, "id"), text_at(other, "identifier") or "an unreadable issue")
        for other in others
        if not _is_closed(other)
    )


def _remark(comment: Json) -> Remark:
    at = moment(comment["editedAt"]) or required_moment(comment, "createdAt")
    user = comment["user"]
    return Remark(comment["id"], at, bool(comment["externalUser"] or (user and not user["app"])))


def _mover(issue: Json, now: datetime) -> Mover:
    moves = [entry for entry in nodes(issue, "history") if entry["toStateId"]]
    last = max(moves, key=lambda entry: entry["createdAt"], default=None)
    if last and last["toStateId"] == issue["state"]["id"]:
        automatic = last["botActor"] or not last["actor"] or last["actor"]["app"]
        return Mover.INTEGRATION if automatic else Mover.PERSON
    recent = now - required_moment(issue, "updatedAt") < HISTORY_LAG
    return Mover.NOT_YET_KNOWN if recent else Mover.PERSON


def _author(comment: Json) -> str:
    names = (text_at(comment, kind, "name") for kind in ("user", "externalUser", "botActor"))
    return next(filter(None, names), "An integration")


def _project(project: Json) -> TicketProject:
    return TicketProject(
        name=project["name"],
        description="\n\n".join(filter(None, (project["description"], project["content"]))),
        url=project["url"],
        labels=tuple(label["name"] for label in nodes(project, "labels")),
        links=tuple(TicketLink(x["label"], x["url"]) for x in nodes(project, "externalLinks")),
    )
