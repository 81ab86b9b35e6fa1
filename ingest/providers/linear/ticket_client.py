"""Reads agents' tickets from Linear, and writes back to them."""

from collections.abc import Collection, Sequence
from datetime import datetime
from functools import partial
from typing import Any
from uuid import UUID

from gql import GraphQLRequest

from ingest.errors import Forbidden, Unavailable
from ingest.pipeline.batch import Envelope
from ingest.providers.linear import ticket_queries as queries
from ingest.providers.linear.activity import identities
from ingest.providers.linear.tickets import details_of, status_of, ticket_of
from ingest.source import Declined
from ingest.transport.graphql import Answer, GraphQL, connection_in
from ingest.transport.json_fields import Json, dig, nodes, required_moment, text_at
from ingest.transport.nested import complete
from model.chunks import chunks
from model.items.item import Status
from model.tickets.ticket import Move, Ticket, TicketDetails, folded


class LinearTicketClient:
    def __init__(self, api: GraphQL) -> None:
        self._api = api

    def holders(self, envelope: Envelope) -> Collection[str]:
        return identities(envelope.raw, "assignee", "delegate")

    async def tickets(self, ids: Sequence[str]) -> list[Ticket]:
        tickets = []
        for part in chunks(ids, queries.TICKETS_AT_ONCE):
            found = await self._read(queries.TICKETS, part)
            tickets += [ticket_of(issue, now) for issue, now in found]
        return tickets

    async def details(self, id: str) -> TicketDetails | None:
        return next((details_of(*each) for each in await self._read(queries.DETAILS, [id])), None)

    async def ticket_and_states(self, id: str) -> tuple[Ticket, list[Status]] | None:
        for issue, now in await self._read(queries.TICKET_AND_STATES, [id]):
            return ticket_of(issue, now), list(map(status_of, nodes(issue, "team", "states")))
        return None

    async def comment(self, ticket_id: str, comment_id: UUID, body: str) -> None:
        given = {"id": str(comment_id), "issueId": ticket_id, "body": body}
        try:
            await self._write(queries.CREATE_COMMENT, input=given)
        except Declined as error:
            # Linear does not document how it refuses a repeat, so look for the comment too.
            if "conflict on insert" in str(error).lower():
                return
            if not nodes((await self._ask(queries.COMMENT, id=given["id"])).data, "comments"):
                raise

    async def move(self, ticket: Ticket, move: Move) -> datetime:
        given = {
            "stateId": move.state_id,
            "addedLabelIds": [await self._label(name, ticket) for name in move.add],
            "removedLabelIds": [
                id for name, id in ticket.label_ids.items() if folded(name) in move.remove
            ],
        }
        wanted = {name: value for name, value in given.items() if value}
        try:
            payload = await self._write(queries.UPDATE_ISSUE, id=ticket.id, input=wanted)
        except Declined:
            # It may be a repeat of a write whose reply was lost, or a person was quicker.
            now = await self.tickets([ticket.id])
            if now and (now[0].status, now[0].waiting) != (ticket.status, ticket.waiting):
                raise Unavailable("the ticket changed while it was being moved") from None
            raise
        return required_moment(payload["issue"], "updatedAt")

    async def _label(self, name: str, ticket: Ticket) -> str:
        """Return the id of the team's label, else of the workspace's, else of a new one."""
        team = ticket.handle.scope_provider_id

        async def find() -> str | None:
            answer = await self._ask(queries.LABELS, name=name, team=team)
            found = nodes(answer.data, "issueLabels")
            return text_at(min(found, key=lambda label: not label["team"], default=None), "id")

        if id := await find():
            return id
        refusal = None
        try:
            await self._write(queries.CREATE_LABEL, input={"name": name, "teamId": team})
        except Declined as error:
            refusal = error
        if id := await find():
            return id
        raise refusal or Unavailable(f"Linear does not show the new label {name} yet")

    async def _read(self, query: GraphQLRequest, ids: Sequence[str]) -> list[tuple[Json, datetime]]:
        async def after(id: str, name: str, cursor: str) -> Json | None:
            answer = await self._ask(query, ids=[id], first=1, **{name: cursor})
            return next((issue[name] for issue in nodes(answer.data, "issues")), None)

        async def older(id: str, name: str, cursor: str) -> Json | None:
            answer = await self._ask(queries.OLDER[name], id=id, after=cursor)
            return next((issue[name] for issue in nodes(answer.data, "issues")), None)

        answer = await self._ask(query, ids=ids, first=len(ids))
        issues = nodes(connection_in(answer.data, "issues"))
        for issue in issues:
            for name in issue.keys() & queries.LISTS:
                await complete(issue[name], partial(after, issue["id"], name))
            for name in issue.keys() & queries.OLDER.keys():
                await complete(issue[name], partial(older, issue["id"], name))
        return [(issue, answer.date) for issue in issues]

    async def _ask(self, query: GraphQLRequest, **variables: Any) -> Answer:
        try:
            return await self._api.execute(query, **variables)
        except Forbidden as error:
            raise Declined(str(error)) from None

    async def _write(self, mutation: GraphQLRequest, **variables: Any) -> Json:
        try:
            [payload] = (await self._api.execute(mutation, **variables)).data.values()
        except Forbidden:
            raise Declined("Linear denied the write; give the credential write access") from None
        if not dig(payload, "success"):
            raise Declined("Linear did not carry out the write, and gave no reason")
        return dict(payload)
