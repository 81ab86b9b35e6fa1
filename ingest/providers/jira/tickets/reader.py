"""Reads Jira's issues live, as tickets."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from ingest.dag.threads import in_thread
from ingest.errors import Declined, Forbidden
from ingest.providers.jira import history
from ingest.providers.jira.edition import FIELDS
from ingest.providers.jira.links import linked_issues
from ingest.providers.jira.markup import to_markdown
from ingest.providers.jira.responses import Denied
from ingest.providers.jira.rest import NotFound, Rest
from ingest.providers.jira.settings import JiraSettings
from ingest.providers.jira.tickets import activity, files
from ingest.providers.jira.tickets.comments import is_as_posted, is_private, list_comments
from ingest.providers.jira.tickets.people import Actors, People
from ingest.providers.jira.translate import (
    envelope_of,
    handle_of,
    is_restricted,
    snapshot_from,
    status_from,
)
from ingest.transport.json_fields import Json, dig, required_moment, text_at
from ingest.transport.one_by_one import read_each
from model.agents.accounts import accounts_of
from model.items.item import Presence
from model.items.keys import Handle
from model.links.link import Relation
from model.tickets.details import TicketComment, TicketDetails, TicketFile, TicketProject
from model.tickets.ticket import LARGEST_FILE, Blocker, Ticket

_LONGEST_SLUG = 40


@dataclass(frozen=True, slots=True)
class _Read:
    """`shown` are the comments that the ticket has, and `private` all the others."""

    issue: Json
    shown: list[Json]
    private: list[Json]
    own_account: str | None

    @property
    def project_key(self) -> str:
        return str(self.issue["fields"]["project"]["key"])


class JiraTicketReader:
    def __init__(self, settings: JiraSettings, rest: Rest, people: People) -> None:
        self._settings = settings
        self._rest = rest
        self._people = people

    async def tickets(self, handles: Sequence[Handle]) -> list[Ticket]:
        async def ticket(handle: Handle) -> Ticket | None:
            read = await self._read(handle, with_files=False)
            return await self._ticket(read) if read else None

        return list(filter(None, await read_each(handles, ticket)))

    async def details(self, handle: Handle) -> TicketDetails | None:
        if not (read := await self._read(handle, with_files=True)):
            return None
        ticket, fields = await self._ticket(read), read.issue["fields"]
        bodies = await in_thread(lambda: [to_markdown(each.get("body")) for each in read.shown])
        site, key = self._settings.site, ticket.handle.key
        slug = "-".join(re.findall("[a-z0-9]+", ticket.title.lower()))[:_LONGEST_SLUG]
        return TicketDetails(
            ticket=ticket,
            url=f"{site}/browse/{key}",
            # Jira links a branch to an issue only by the key in capitals.
            branch_name=f"{key}-{slug}".rstrip("-"),
            assignee_email=text_at(fields, "assignee", "emailAddress"),
            project=TicketProject(
                name=text_at(fields, "project", "name") or ticket.team_key,
                description="",
                url=f"{site}/browse/{ticket.team_key}",
                labels=(),
                links=(),
            ),
            attachments=(),
            comments=tuple(map(TicketComment, ticket.comments, bodies)),
            files=await self._files(read),
        )

    async def download(self, handle: Handle, file: TicketFile) -> bytes:
        """Build the address from the id: the one that Jira gives may be on another host."""
        id = int(file.source)
        if self._settings.cloud:
            url = f"{self._settings.rest_url}/attachment/content/{id}?redirect=false"
        else:
            url = f"{self._settings.root_url}/secure/attachment/{id}/{quote(file.name, safe='')}"
        try:
            # Data Center redirects only to a login page, which must not pass for the file.
            return await self._rest.download(url, LARGEST_FILE, redirects=self._settings.cloud)
        except Forbidden:
            raise Declined("Jira does not let the account download the file") from None

    async def _read(self, handle: Handle, *, with_files: bool) -> _Read | None:
        rest, path = self._rest, f"issue/{handle.id_or_key}"
        fields = (*FIELDS, "attachment") if with_files else FIELDS
        expand = "changelog,renderedFields" if with_files else "changelog"
        own, cloud = await self._people.own_account(), self._settings.cloud
        try:
            issue = await rest.get(path, fields=",".join(fields), expand=expand)
            if is_restricted(issue) and not self._settings.include_confidential:
                return None
            if history.is_cut(issue):
                issue["changelog"]["histories"] = await rest.every(f"{path}/changelog", "values")
            # Comments are read last, so that no file is listed whose comment is not.
            comments = await list_comments(rest, issue["id"], own, cloud=cloud, rendered=with_files)
        except (NotFound, Denied):
            await rest.whoami()
            return None
        read = _Read(issue, [], [], own)
        for each in comments:
            # Laneway's comments are internal in a service project, and the rules must find them.
            is_shown = is_as_posted(each, own) or not is_private(each, issue)
            (read.shown if is_shown else read.private).append(each)
        return read

    async def _ticket(self, read: _Read) -> Ticket:
        users = activity.users_in(read.issue, read.shown)
        actors = await self._people.actors(read.project_key, users)
        return await in_thread(lambda: _ticket_from(read, actors, self._settings))

    async def _files(self, read: _Read) -> tuple[TicketFile, ...]:
        found = await in_thread(lambda: [*files.shareable(read.issue, read.shown, read.private)])
        actors = await self._people.actors(read.project_key, (x.get("author") for x in found))
        return tuple(
            TicketFile(
                name=each["filename"],
                source=str(each["id"]),
                author=actors.of(each.get("author")),
                at=activity.latest_for(required_moment(each, "created")),
            )
            for each in found
        )


def _ticket_from(read: _Read, actors: Actors, settings: JiraSettings) -> Ticket:
    issue = read.issue
    item, handle = snapshot_from(envelope_of(issue, {}), settings), handle_of(issue)
    category = dig(issue, "fields", "status", "statusCategory", "key")
    return Ticket(
        id=item.provider_id,
        handle=handle,
        team_key=item.key.repo,
        title=item.title,
        description=item.body,
        priority=item.priority,
        project_id=handle.scope_provider_id,
        status=status_from(issue["fields"].get("status")),
        labels=item.labels,
        label_ids={},
        closed=category == "done" or item.presence is Presence.ARCHIVED,
        holders=accounts_of(item.assignees),
        creator=actors.of(issue["fields"].get("creator")),
        blockers=tuple(dict.fromkeys(_blockers(issue))),
        comments=tuple(activity.comment_infos(read.shown, actors, read.own_account)),
        history=activity.history_of(issue, read.shown, actors),
        history_lags=False,
        created_at=item.created_at,
        updated_at=item.updated_at,
    )


def _blockers(issue: Json) -> Iterator[Blocker]:
    for relation, other in linked_issues(issue):
        category = dig(other, "fields", "status", "statusCategory", "key")
        if relation is Relation.BLOCKED_BY and category != "done":
            yield Blocker(text_at(other, "id"), text_at(other, "key") or "an issue")
