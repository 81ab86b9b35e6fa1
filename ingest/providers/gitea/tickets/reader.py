"""Reads agents' tickets from Gitea."""

from collections.abc import Sequence
from contextlib import suppress

from ingest.providers.gitea.responses import NotFound
from ingest.providers.gitea.rest import Rest, Route, in_repository, rows_in
from ingest.providers.gitea.tickets.access import WriteAccess
from ingest.providers.gitea.tickets.translate import IssueRead, details_of
from ingest.providers.gitea.translate import handle_of
from ingest.transport.json_fields import Json
from ingest.transport.one_by_one import read_each
from ingest.transport.recent import Recent
from model.items.keys import Handle
from model.tickets.details import TicketDetails, TicketFile
from model.tickets.ticket import Ticket


def issue_route(handle: Handle, *parts: str | int) -> Route:
    assert handle.key
    return in_repository(handle.key.repo, "issues", handle.key.number, *parts)


class GiteaTicketReader:
    def __init__(self, rest: Rest, access: WriteAccess) -> None:
        self._rest = rest
        self._access = access
        self._user: Recent[None, Json] = Recent()

    async def tickets(self, handles: Sequence[Handle]) -> list[Ticket]:
        return [each.ticket for each in await read_each(handles, self.details) if each]

    async def details(self, handle: Handle) -> TicketDetails | None:
        try:
            read = await self._read(handle)
        except NotFound:
            return None
        # Another repository may have taken the name.
        if (
            read.issue.get("pull_request")
            or handle_of(read.issue).provider_id != handle.provider_id
        ):
            return None
        return details_of(read, await self._writers_among(read), self._rest.site)

    async def download(self, handle: Handle, file: TicketFile) -> bytes:
        return await self._rest.download(file.source)

    async def me(self) -> str:
        user = await self._user.get(None, lambda: self._rest.one(("user",)))
        return str(user["login"]).lower()

    async def comments(self, handle: Handle) -> list[Json]:
        """Read them all: this list is not paged."""
        return rows_in(await self._rest.get(issue_route(handle, "comments")))

    async def _read(self, handle: Handle) -> IssueRead:
        """Read the timeline first, so that it has no event whose effect the issue lacks."""
        timeline = await self._rest.every(issue_route(handle, "timeline"), counted=False)
        issue = await self._rest.one(issue_route(handle))
        comments = await self.comments(handle) if issue.get("comments") else []
        blockers = []
        # A repository may have dependencies switched off.
        with suppress(NotFound):
            blockers = await self._rest.every(issue_route(handle, "dependencies"))
        return IssueRead(issue, timeline, comments, blockers, await self.me())

    async def _writers_among(self, read: IssueRead) -> set[str]:
        """Where Gitea will not say, go by what the person has been able to do to this issue."""
        repo, writers = read.issue["repository"]["full_name"].lower(), set()
        for login in read.logins:
            known = await self._access.of(repo, login)
            if known or (known is None and login in read.seen_writing):
                writers.add(login)
        return writers
