"""Reads agents' tickets from Linear."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Any

from gql import GraphQLRequest

from ingest.providers.linear.settings import LinearSettings
from ingest.providers.linear.tickets import queries
from ingest.providers.linear.tickets.sessions import latest_session, with_session
from ingest.providers.linear.tickets.translate import details_of, ticket_of
from ingest.transport.graphql import GraphQL, connection_in
from ingest.transport.http import Http
from ingest.transport.json_fields import Json, nodes, text_at
from ingest.transport.nested import complete
from model.chunks import chunks
from model.items.keys import Handle
from model.tickets.details import TicketDetails, TicketFile
from model.tickets.ticket import LARGEST_FILE, Ticket


class LinearTicketReader:
    def __init__(self, api: GraphQL, http: Http, settings: LinearSettings) -> None:
        self._api = api
        self._http = http
        self._settings = settings

    async def tickets(self, handles: Sequence[Handle]) -> list[Ticket]:
        tickets = []
        for part in chunks(handles, queries.TICKETS_AT_ONCE):
            tickets += [
                await self._ticket(*each) for each in await self._read(queries.TICKETS, part)
            ]
        return tickets

    async def details(self, handle: Handle) -> TicketDetails | None:
        for issue, now in await self._read(queries.DETAILS, [handle]):
            return details_of(issue, await self._ticket(issue, now), self._settings.uploads_url)
        return None

    async def download(self, handle: Handle, file: TicketFile) -> bytes:
        return await self._http.download(file.source, LARGEST_FILE)

    async def session_id(self, handle: Handle) -> str | None:
        """Return the id of the issue's latest agent session, if the app is its agent."""
        found = await self._read(queries.TICKETS, [handle])
        return next((text_at(latest_session(issue), "id") for issue, _ in found), None)

    async def _ticket(self, issue: Json, now: datetime) -> Ticket:
        ticket = ticket_of(issue, now)
        if not (session := latest_session(issue)):
            return ticket

        async def read(cursor: str | None) -> Json:
            query = queries.SESSION_ACTIVITIES
            return (await self._api.execute(query, id=session["id"], after=cursor)).data

        async def after(cursor: str) -> Json:
            return connection_in(await read(cursor), "agentSession", "activities")

        first = await read(None)
        await complete(activities := connection_in(first, "agentSession", "activities"), after)
        return with_session(ticket, first["agentSession"], nodes(activities))

    async def _read(
        self, query: GraphQLRequest, handles: Sequence[Handle]
    ) -> list[tuple[Json, datetime]]:
        """Return each issue, with the time of the reply by Linear's clock."""
        sessions = self._settings.app_is_agent

        async def page(asked: GraphQLRequest, name: str, **variables: Any) -> Json | None:
            answer = await self._api.execute(asked, **variables)
            return next((issue[name] for issue in nodes(answer.data, "issues")), None)

        async def after(id: str, name: str, cursor: str) -> Json | None:
            return await page(query, name, ids=[id], first=1, sessions=sessions, **{name: cursor})

        async def older(id: str, name: str, cursor: str) -> Json | None:
            more = {"sessions": sessions} if name == "comments" else {}
            return await page(queries.OLDER[name], name, id=id, after=cursor, **more)

        ids = [handle.provider_id for handle in handles]
        answer = await self._api.execute(query, ids=ids, first=len(ids), sessions=sessions)
        issues = nodes(connection_in(answer.data, "issues"))
        for issue in issues:
            for name in issue.keys() & queries.LISTS:
                await complete(issue[name], partial(after, issue["id"], name))
            for name in issue.keys() & queries.OLDER.keys():
                await complete(issue[name], partial(older, issue["id"], name))
        return [(issue, answer.date) for issue in issues]
