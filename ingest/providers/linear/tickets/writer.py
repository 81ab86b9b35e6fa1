"""Writes to Linear's issues and agent sessions."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any
from uuid import UUID

from gql import GraphQLRequest

from ingest.advice import Advice
from ingest.errors import Declined, Forbidden, Unavailable
from ingest.providers.linear import filters
from ingest.providers.linear.settings import LinearSettings
from ingest.providers.linear.tickets import queries
from ingest.providers.linear.tickets.reader import LinearTicketReader
from ingest.providers.linear.tickets.translate import status_of
from ingest.transport.graphql import GraphQL
from ingest.transport.json_fields import Json, dig, nodes, required_moment, text_at
from model.agents.accounts import spelled
from model.items.item import Status
from model.items.keys import Handle, ScopeName
from model.outbox.entry import OutgoingComment
from model.tickets.edits import TicketEdit
from model.tickets.ticket import Ticket, folded

_DENIED = "Linear denied the write; give the credential write access"
_NO_ISSUE = "00000000-0000-4000-8000-000000000000"


class LinearWriter:
    deduplicates_comments = True

    def __init__(self, api: GraphQL, reader: LinearTicketReader, settings: LinearSettings) -> None:
        self._api = api
        self._reader = reader
        self._app_is_agent = settings.app_is_agent

    async def comment(self, handle: Handle, comment: OutgoingComment) -> None:
        """Send an activity where there is a session: Linear makes the comment of it."""
        given: Json = {"id": str(comment.id)}
        activity = comment.activity if self._app_is_agent else None
        if activity and (session := await self._reader.session_id(handle)):
            content = {"type": activity.lower(), "body": comment.body}
            mutation = queries.CREATE_ACTIVITY
            given |= {"agentSessionId": session, "content": content}
        else:
            mutation = queries.CREATE_COMMENT
            given |= {"issueId": handle.provider_id, "body": comment.body}
        try:
            await self._write(mutation, input=given)
        except Declined as error:
            # Linear does not document how it refuses a repeat, so look for the comment too.
            is_repeat = "conflict on insert" in str(error).lower()
            if not is_repeat and not await self.has_comment(handle, comment.id):
                raise

    async def has_comment(self, handle: Handle, id: UUID) -> bool:
        if nodes((await self._api.execute(queries.COMMENT, id=str(id))).data, "comments"):
            return True
        answer = (
            await self._api.execute(queries.ACTIVITY, id=str(id)) if self._app_is_agent else None
        )
        return bool(answer and nodes(answer.data, "agentActivities"))

    async def statuses(self, ticket: Ticket) -> Sequence[Status]:
        answer = await self._api.execute(queries.STATES, id=ticket.handle.scope_provider_id)
        return [status_of(x) for team in nodes(answer.data, "teams") for x in nodes(team, "states")]

    async def edit(self, ticket: Ticket, edit: TicketEdit) -> datetime:
        given = {
            "stateId": edit.status_id,
            "addedLabelIds": [await self._label(name, ticket) for name in edit.add],
            "removedLabelIds": [
                id for name, id in ticket.label_ids.items() if folded(name) in edit.remove
            ],
        }
        wanted = {name: value for name, value in given.items() if value}
        try:
            payload = await self._write(queries.UPDATE_ISSUE, id=ticket.id, input=wanted)
        except Declined:
            # A person may have been quicker.
            now = await self._reader.tickets([ticket.handle])
            if now and (now[0].status, now[0].labels) != (ticket.status, ticket.labels):
                raise Unavailable("the ticket changed while it was being moved") from None
            raise
        return required_moment(payload["issue"], "updatedAt")

    async def assign(self, ticket: Ticket, identity: str | None) -> None:
        """Delegate to an app, which cannot be an assignee."""
        wanted: Json = {"assigneeId": None, "delegateId": None}
        if identity:
            if not (user := await self._user(spelled(identity))):
                raise Declined(f"Linear has no user {spelled(identity)}")
            wanted = (
                {"delegateId": user["id"]} if user["app"] else wanted | {"assigneeId": user["id"]}
            )
        await self._write(queries.UPDATE_ISSUE, id=ticket.id, input=wanted)

    async def advice(self, scopes: Sequence[ScopeName], accounts: Sequence[str]) -> list[Advice]:
        faults = [] if await self._may_write() else [_DENIED]
        users = {account: await self._user(account) for account in accounts}
        faults += [f"Linear has no user {account}" for account, user in users.items() if not user]
        is_agent = any(user and user["isMe"] and user["app"] for user in users.values())
        if is_agent and not self._app_is_agent:
            faults.append("an agent is Laneway's own app; set LANEWAY_LINEAR_APP_IS_AGENT=true")
        if self._app_is_agent and not is_agent:
            faults.append("LANEWAY_LINEAR_APP_IS_AGENT is set, and no agent's account is the app")
        return [Advice(fault, must_fix=True) for fault in faults]

    async def _may_write(self) -> bool:
        """Edit an issue that does not exist: Linear checks the scope before it looks for one."""
        try:
            with suppress(Declined):
                await self._api.execute(queries.UPDATE_ISSUE, id=_NO_ISSUE, input={})
        except Forbidden:
            return False
        return True

    async def _user(self, account: str) -> Json | None:
        answer = await self._api.execute(queries.USERS, filter=filters.user(account))
        return next(iter(nodes(answer.data, "users")), None)

    async def _label(self, name: str, ticket: Ticket) -> str:
        """Return the id of the team's label, else of the workspace's, else of a new one."""
        team = ticket.handle.scope_provider_id

        async def find() -> str | None:
            answer = await self._api.execute(queries.LABELS, name=name, team=team)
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

    async def _write(self, mutation: GraphQLRequest, **variables: Any) -> Json:
        try:
            [payload] = (await self._api.execute(mutation, **variables)).data.values()
        except Forbidden:
            raise Declined(_DENIED) from None
        if not dig(payload, "success"):
            raise Declined("Linear did not carry out the write, and gave no reason")
        return dict(payload)
