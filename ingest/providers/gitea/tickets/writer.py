"""Writes to Gitea's issues."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from datetime import datetime
from uuid import UUID

from ingest.advice import Advice
from ingest.errors import Declined
from ingest.outbox.markers import has_marker, marked
from ingest.providers.gitea.responses import MissingScope, NotFound
from ingest.providers.gitea.rest import Rest, in_repository
from ingest.providers.gitea.tickets.access import WriteAccess
from ingest.providers.gitea.tickets.reader import GiteaTicketReader, issue_route
from ingest.transport.json_fields import dig, required_moment
from model.items.item import Status
from model.items.keys import Handle, ScopeName
from model.outbox.entry import OutgoingComment
from model.tickets.edits import TicketEdit
from model.tickets.ticket import Ticket, folded

_NEW_LABEL_COLOUR = "#ededed"


class GiteaWriter:
    deduplicates_comments = False

    def __init__(self, rest: Rest, reader: GiteaTicketReader, access: WriteAccess) -> None:
        self._rest = rest
        self._reader = reader
        self._access = access
        # Gitea lets two labels have one name, so only one write at a time may make a label.
        self._making_label = asyncio.Lock()

    async def comment(self, handle: Handle, comment: OutgoingComment) -> None:
        await self._rest.write("POST", issue_route(handle, "comments"), {"body": marked(comment)})

    async def has_comment(self, handle: Handle, id: UUID) -> bool:
        # Gitea answers HTTP 500 for the comments of an issue that it does not have.
        if not await self._rest.maybe(issue_route(handle)):
            raise Declined("Gitea no longer has the issue")
        me = await self._reader.me()
        return any(
            has_marker(each["body"], id) and each["user"]["login"].lower() == me
            for each in await self._reader.comments(handle)
        )

    async def statuses(self, ticket: Ticket) -> Sequence[Status]:
        return ()

    async def edit(self, ticket: Ticket, edit: TicketEdit) -> datetime:
        rest, handle = self._rest, ticket.handle
        if edit.status_id:
            await rest.write("PATCH", issue_route(handle), {"state": edit.status_id})
        if ids := [await self._label(ticket.team_key, name) for name in edit.add]:
            await rest.write("POST", issue_route(handle, "labels"), {"labels": ids})
        for name, id in ticket.label_ids.items():
            if folded(name) in edit.remove:
                await rest.write("DELETE", issue_route(handle, "labels", id))
        return required_moment(await rest.one(issue_route(handle)), "updated_at")

    async def assign(self, ticket: Ticket, identity: str | None) -> None:
        """Check the login first: for one that it does not know, Gitea answers HTTP 500."""
        logins = [identity.lower().removeprefix("gitea:")] if identity else []
        if logins and logins[0] not in await self._access.assignable(ticket.team_key):
            raise Declined(f"Gitea cannot assign {logins[0]!r} to an issue of {ticket.team_key}")
        reply = await self._rest.write("PATCH", issue_route(ticket.handle), {"assignees": logins})
        # An issue's own author may edit it without write access, and is then not obeyed.
        if [each["login"].lower() for each in reply.json.get("assignees") or ()] != logins:
            raise Declined("Gitea ignored the assignment; give the token's user write access")

    async def advice(self, scopes: Sequence[ScopeName], accounts: Sequence[str]) -> list[Advice]:
        found = [each for scope in scopes async for each in self._of(scope.repo, accounts)]
        return list(dict.fromkeys(found))

    async def _of(self, repo: str, accounts: Sequence[str]) -> AsyncIterator[Advice]:
        # No issue has the number 0, and Gitea checks the token's scopes before it looks for one.
        try:
            await self._rest.write(
                "POST", in_repository(repo, "issues", 0, "labels"), {"labels": []}
            )
        except MissingScope as error:
            yield Advice(str(error), must_fix=True)
        except Declined:
            pass
        if not dig(await self._rest.one(in_repository(repo)), "permissions", "push"):
            yield Advice(f"the token's user has no write access to {repo}", must_fix=True)
        if not accounts:
            return
        assignable = await self._access.assignable(repo)
        for login in (account.removeprefix("gitea:") for account in accounts):
            if login in assignable:
                continue
            if not await self._rest.maybe(("users", login)):
                yield Advice(
                    f"Gitea has no user {login!r}; check the agent's account", must_fix=True
                )
            else:
                yield Advice(f"the agent's user {login} cannot be assigned issues of {repo}")
        writers = await self._access.writers(repo)
        if teams := ", ".join(writers.hidden_teams):
            yield Advice(
                f"the token cannot see who is in the teams {teams}, so some who may write to {repo}"
                " cannot instruct an agent; add its user to those teams, or to Owners",
                must_fix=True,
            )
        if writers.hides_collaborators:
            yield Advice(
                f"the token cannot see which collaborators may write to {repo}, so some of them"
                " cannot instruct an agent; make its user an administrator of the repository",
                must_fix=True,
            )

    async def _label(self, repo: str, name: str) -> int:
        """Return the id of the repository's label, else the organisation's, else a new one's."""
        own = in_repository(repo, "labels")
        async with self._making_label:
            for route in (own, ("orgs", repo.partition("/")[0], "labels")):
                with suppress(NotFound):
                    for label in await self._rest.every(route):
                        if folded(label["name"]) == folded(name):
                            return int(label["id"])
            made = await self._rest.write("POST", own, {"name": name, "color": _NEW_LABEL_COLOUR})
            return int(made.json["id"])
