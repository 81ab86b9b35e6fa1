"""Reads GitLab's issues live, with who did what to them."""

from collections.abc import Sequence
from datetime import datetime

from ingest.errors import Declined
from ingest.providers.gitlab.kinds import ISSUE
from ingest.providers.gitlab.responses import NoSuchRoute, NotFound
from ingest.providers.gitlab.rest import Rest, Route
from ingest.providers.gitlab.settings import GitLabSettings
from ingest.providers.gitlab.tickets.activity import (
    Activity,
    comments_of,
    creator_of,
    history_of,
)
from ingest.providers.gitlab.tickets.edits import edits_of
from ingest.providers.gitlab.tickets.routes import item_route
from ingest.providers.gitlab.tickets.uploads import files_in, upload_route
from ingest.providers.gitlab.tickets.users import Users
from ingest.providers.gitlab.translate import envelope_of, snapshot_from
from ingest.transport.graphql import GraphQL
from ingest.transport.json_fields import Json, moment, text_at
from ingest.transport.one_by_one import read_each
from model.agents.accounts import accounts_of
from model.items.item import ItemSnapshot, Priority
from model.items.keys import Handle, Key
from model.tickets.details import TicketComment, TicketDetails, TicketFile
from model.tickets.repository import branch_name, repository_as_project
from model.tickets.ticket import CLOSED, LARGEST_FILE, OPEN, Blocker, Ticket

_MOST_READS = 3


class GitLabTicketReader:
    def __init__(
        self, rest: Rest, graphql: GraphQL, users: Users, settings: GitLabSettings
    ) -> None:
        self._rest = rest
        self._graphql = graphql
        self._users = users
        self._settings = settings

    async def tickets(self, handles: Sequence[Handle]) -> list[Ticket]:
        found = await read_each(list(dict.fromkeys(handles)), self.details)
        return [each.ticket for each in found if each]

    async def details(self, handle: Handle) -> TicketDetails | None:
        if not handle.key or handle.key.sigil != ISSUE.sigil:
            return None
        try:
            read = await self._read(handle, handle.key)
            return await self._details(*read) if read else None
        except NotFound:
            return None

    async def download(self, handle: Handle, file: TicketFile) -> bytes:
        try:
            return await self._rest.download(upload_route(handle.scope, file), LARGEST_FILE)
        except NotFound:
            raise Declined("the GitLab project has no such upload") from None
        except NoSuchRoute:
            raise Declined("GitLab's API serves uploads from 17.4 on; upgrade it") from None

    async def _read(self, handle: Handle, key: Key) -> tuple[Json, ItemSnapshot, Activity] | None:
        """Read the history after the issue, so that it has the author of every word that is shown.

        The history may then be ahead of the issue, and a second look at the issue tells.
        """
        route = item_route(handle)
        issue, read_at = await self._rest.dated(route)
        for reads_left in reversed(range(_MOST_READS)):
            item = snapshot_from(envelope_of(ISSUE, issue, key.repo))
            if handle.provider_id not in (None, item.provider_id) or self._is_secret(issue):
                return None
            activity = await self._activity(route, item.key)
            if not reads_left or not _has_change_since(activity, read_at):
                break
            again, read_at = await self._rest.dated(route)
            if again.get("updated_at") == issue["updated_at"]:
                break
            issue = again
        return issue, item, activity

    async def _activity(self, route: Route, key: Key) -> Activity:
        notes = await self._rest.every_despite_deletions((*route, "notes"), sort="asc")
        return Activity(
            notes,
            await self._rest.every((*route, "resource_label_events")),
            await self._rest.every((*route, "resource_state_events")),
            await edits_of(self._graphql, key, notes),
        )

    async def _details(self, issue: Json, item: ItemSnapshot, activity: Activity) -> TicketDetails:
        handle, holders = item.handle, accounts_of(item.assignees)
        actors = await self._users.actors(handle.scope, [issue.get("author"), *activity.users])
        comments, closed = comments_of(activity, actors), issue["state"] == "closed"
        ticket = Ticket(
            id=item.provider_id,
            handle=handle,
            team_key=item.key.repo,
            title=item.title,
            description=item.body,
            priority=Priority.NONE,
            project_id=item.scope_provider_id,
            status=CLOSED if closed else OPEN,
            labels=item.labels,
            label_ids={},
            closed=closed,
            holders=holders,
            creator=creator_of(issue, actors),
            blockers=await self._blockers(handle),
            comments=tuple(comment.info for comment in comments),
            history=tuple(history_of(activity, actors, holders)),
            history_lags=False,
            created_at=item.created_at,
            updated_at=item.updated_at,
        )
        return TicketDetails(
            ticket=ticket,
            url=item.url,
            branch_name=branch_name(item.key.number, item.title),
            assignee_email=next((each.email for each in item.assignees if each.email), None),
            project=repository_as_project(item.key.repo, item.url.rpartition("/-/")[0]),
            attachments=(),
            comments=tuple(comments),
            files=self._files(ticket, comments),
        )

    async def _blockers(self, handle: Handle) -> tuple[Blocker, ...]:
        blockers = []
        for other in await self._rest.every((*item_route(handle), "links")):
            if other.get("link_type") == "is_blocked_by" and other.get("state") != "closed":
                named = envelope_of(ISSUE, other).handle
                key = named.key or self._settings.key_at(text_at(other, "web_url") or "")
                id = None if self._is_secret(other) else named.provider_id
                blockers.append(Blocker(id, str(key or "another issue")))
        return tuple(blockers)

    def _files(self, ticket: Ticket, comments: Sequence[TicketComment]) -> tuple[TicketFile, ...]:
        texts = [(ticket.description, ticket.creator, ticket.created_at)]
        texts += [(each.body, each.info.author, each.info.at) for each in comments]
        scope = ticket.handle.scope
        return tuple(file for text in texts for file in files_in(*text, scope, self._settings))

    def _is_secret(self, issue: Json) -> bool:
        return bool(issue.get("confidential")) and not self._settings.include_confidential


def _has_change_since(activity: Activity, time: datetime) -> bool:
    system_notes = (note for note in activity.notes if note.get("system"))
    entries = (*system_notes, *activity.label_events, *activity.state_events)
    return any((moment(entry.get("created_at")) or time) >= time for entry in entries)
