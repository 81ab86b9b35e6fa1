"""Reads GitHub's issues live, as tickets."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ingest.errors import UnexpectedReply
from ingest.providers.github.access import Access, Api
from ingest.providers.github.lists import complete_lists, fill, require_whole
from ingest.providers.github.partial import errors_at, mark_missing_parts
from ingest.providers.github.responses import failure, is_miss
from ingest.providers.github.settings import GitHubSettings
from ingest.providers.github.tickets import activity, queries
from ingest.providers.github.tickets.activity import People
from ingest.providers.github.tickets.permissions import Permissions
from ingest.providers.github.tickets.uploads import Uploads
from ingest.providers.github.translate import handle_of, key_of, scope_of
from ingest.transport.batch_size import BatchSize
from ingest.transport.graphql import Answer
from ingest.transport.http import HttpContext
from ingest.transport.json_fields import Json, dig, nodes, required_moment, text_at
from model.items.item import Priority
from model.items.keys import Handle
from model.tickets.details import TicketComment, TicketDetails, TicketFile
from model.tickets.repository import branch_name, repository_as_project
from model.tickets.ticket import CLOSED, OPEN, Blocker, Field, Ticket, folded

# GitHub has been seen to cut timelines short, and say nothing, at 60 issues to a query.
TICKETS_AT_ONCE = 20
_UNREADABLE = Blocker(None, "an issue that the credential may not read")


@dataclass(frozen=True, slots=True)
class _Read:
    issue: Json
    people: People
    ticket: Ticket
    comments: list[TicketComment]


class GitHubTicketReader:
    def __init__(self, settings: GitHubSettings, access: Access, http_context: HttpContext) -> None:
        self._access = access
        self._dependencies = not settings.enterprise_server
        self._permissions = Permissions(settings.rest_url)
        self._uploads = Uploads(settings, http_context)
        self._size = BatchSize(TICKETS_AT_ONCE)

    async def tickets(self, handles: Sequence[Handle]) -> list[Ticket]:
        by_api = defaultdict(list)
        for handle in handles:
            by_api[await self._access.api_for(handle.scope.repo)].append(handle)
        return [
            read.ticket
            for api, asked in by_api.items()
            for part in await self._size.split(asked, partial(self._read, api))
            for read in part
        ]

    async def details(self, handle: Handle) -> TicketDetails | None:
        api = await self._access.api_for(handle.scope.repo)
        reads = await self._read(api, [handle], html=True)
        return self._details(reads[0]) if reads else None

    async def download(self, handle: Handle, file: TicketFile) -> bytes:
        api = await self._access.api_for(handle.scope.repo)
        return await self._uploads.download(api.graphql, file)

    async def _read(self, api: Api, handles: Sequence[Handle], html: bool = False) -> list[_Read]:
        query, ids = queries.tickets(self._dependencies, html), [h.provider_id for h in handles]
        answer = await api.graphql.execute(query, ids=ids)
        issues = _issues_in(answer, len(ids))
        for nested in queries.ticket_lists(self._dependencies, html):
            await complete_lists(api.graphql, nested, issues)
        comments = [each for issue in issues for each in activity.shown_comments(issue)]
        edited = [each for each in comments if each["lastEditedAt"]]
        await fill(api.graphql, queries.COMMENT_EDITS, edited)
        require_whole([*issues, *edited])
        reads = []
        for issue in issues:
            scope, users = scope_of(issue["repository"]), activity.users_in(issue)
            writers = await self._permissions.writers(api.rest, scope, users)
            reads.append(_translated(issue, People(answer.data["viewer"]["login"], writers)))
        return reads

    def _details(self, read: _Read) -> TicketDetails:
        issue, ticket = read.issue, read.ticket
        edits = [each.at for each in ticket.history if Field.DESCRIPTION in each.edited]
        described_at = max(edits, default=ticket.created_at)
        files = list(self._uploads.files_in(issue, read.people.author(issue), described_at))
        for text, info in zip(activity.shown_comments(issue), ticket.comments, strict=True):
            files += self._uploads.files_in(text, info.author, info.at)
        return TicketDetails(
            ticket=ticket,
            url=issue["url"],
            branch_name=branch_name(issue["number"], ticket.title),
            assignee_email=None,
            project=repository_as_project(ticket.team_key, issue["repository"]["url"]),
            attachments=(),
            comments=tuple(read.comments),
            files=tuple(files),
        )


def _issues_in(answer: Answer, count: int) -> list[Json]:
    """Leave out pull requests and what is gone. A ticket with a gap in it would be misjudged."""
    items = answer.data.get("nodes")
    if not isinstance(items, list) or len(items) != count:
        raise UnexpectedReply("it does not answer each id that was asked for")
    for n, item in enumerate(items):
        errors = mark_missing_parts(item, errors_at(answer, "nodes", n))
        if fatal := [each for each in errors if item or not is_miss(each)]:
            raise failure(fatal)
    return [item for item in items if dig(item, "__typename") == "Issue"]


def _translated(issue: Json, people: People) -> _Read:
    handle, labels = handle_of(issue), nodes(issue, "labels")
    comments, closed = activity.comments_of(issue, people), issue["state"] == "CLOSED"
    ticket = Ticket(
        id=issue["id"],
        handle=handle,
        team_key=handle.scope.repo,
        title=issue["title"],
        description=text_at(issue, "body") or "",
        priority=Priority.NONE,
        project_id=None,
        status=CLOSED if closed else OPEN,
        labels=tuple(sorted(label["name"] for label in labels)),
        label_ids={folded(label["name"]): label["id"] for label in labels},
        closed=closed,
        holders=activity.holders_of(issue),
        creator=people.actor(issue["author"]),
        blockers=_blockers(issue),
        comments=tuple(comment.info for comment in comments),
        history=activity.history_of(issue, people),
        history_lags=False,
        created_at=required_moment(issue, "createdAt"),
        updated_at=required_moment(issue, "updatedAt"),
    )
    return _Read(issue, people, ticket, comments)


def _blockers(issue: Json) -> tuple[Blocker, ...]:
    """Only the counts tell of a blocker that the credential may not read."""
    seen, counts = nodes(issue, "blockedBy"), issue.get("issueDependenciesSummary")
    blockers = [Blocker(each["id"], str(key_of(each))) for each in seen if each["state"] == "OPEN"]
    if counts and counts["totalBlockedBy"] > len(seen) and counts["blockedBy"] > len(blockers):
        blockers.append(_UNREADABLE)
    return tuple(blockers)
