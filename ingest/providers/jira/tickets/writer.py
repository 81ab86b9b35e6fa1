"""Writes to Jira's issues."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from ingest.advice import Advice
from ingest.dag.threads import in_thread
from ingest.errors import Declined, ProviderError
from ingest.providers.jira.markup.outgoing import from_markdown
from ingest.providers.jira.responses import Denied
from ingest.providers.jira.rest import NotFound, Rest, rows
from ingest.providers.jira.settings import JiraSettings
from ingest.providers.jira.tickets import comments
from ingest.providers.jira.tickets.advice import advice_on
from ingest.providers.jira.tickets.people import People, account_of, spelling, user_for
from ingest.providers.jira.tickets.transitions import plan_for
from ingest.providers.jira.translate import status_from
from ingest.transport.json_fields import Json, required_moment, text_at
from model.items.item import Status
from model.items.keys import Handle, ScopeName
from model.outbox.entry import OutgoingComment
from model.tickets.edits import TicketEdit
from model.tickets.ticket import Ticket, folded

_GONE = "Jira has no such issue, or the account may no longer see it"
_EMPTY: tuple[Any, ...] = (None, "", [])


class JiraWriter:
    deduplicates_comments = False

    def __init__(self, settings: JiraSettings, rest: Rest, people: People) -> None:
        self._settings = settings
        self._cloud = settings.cloud
        self._rest = rest
        self._people = people

    async def comment(self, handle: Handle, comment: OutgoingComment) -> None:
        issue = await self._get(f"issue/{handle.id_or_key}", fields="project")
        internal = comments.may_have_customers(issue)
        body = {
            "body": await in_thread(lambda: from_markdown(comment.body, cloud=self._cloud)),
            "properties": comments.properties_for(comment.id, internal=internal),
        }
        needs = "the Add comments permission"
        await self._rest.write("POST", f"issue/{issue['id']}/comment", body, needs)

    async def has_comment(self, handle: Handle, id: UUID) -> bool:
        # This is asked live, since a bad token would see no internal comment.
        own = account_of(await self._rest.myself())
        try:
            found = await comments.list_comments(
                self._rest, handle.id_or_key, own, cloud=self._cloud
            )
        except (NotFound, Denied):
            raise Declined(_GONE) from None
        return any(comments.marker_of(each, own) == str(id) for each in found)

    async def statuses(self, ticket: Ticket) -> Sequence[Status]:
        targets = (status_from(each.get("to")) for each in await self._transitions(ticket))
        return list({each.id: each for each in (ticket.status, *targets)}.values())

    async def edit(self, ticket: Ticket, edit: TicketEdit) -> datetime:
        # A repeat must not take the transition again, since that runs its post functions again.
        fields = await self._fields(ticket, "status", "labels")
        if edit.status_id and edit.status_id != (status_id := text_at(fields, "status", "id")):
            if status_id != ticket.status.id:
                # The next try reads the ticket again, and decides whether the move is still wanted.
                raise ProviderError("it was moved in Jira while the write was being prepared")
            await self._move(ticket, edit.status_id)
        if changes := _label_changes(fields.get("labels") or [], edit):
            needs = "the Edit issues permission, and Labels on the issue's edit screen"
            body = {"update": {"labels": changes}}
            await self._rest.write("PUT", f"issue/{ticket.id}", body, needs)
        return required_moment(await self._fields(ticket, "updated"), "updated")

    async def assign(self, ticket: Ticket, identity: str | None) -> None:
        nobody = {"accountId" if self._cloud else "name": None}
        if not (user := user_for(identity, cloud=self._cloud) if identity else nobody):
            example = spelling(cloud=self._cloud)
            raise Declined(f"{identity} is not an account of this Jira site; write {example}")
        needs = "the Assign issues permission, and an assignee needs Assignable user"
        await self._rest.write("PUT", f"issue/{ticket.id}/assignee", user, needs)

    async def advice(self, scopes: Sequence[ScopeName], accounts: Sequence[str]) -> list[Advice]:
        return await advice_on(self._settings, self._rest, self._people, scopes, accounts)

    async def _move(self, ticket: Ticket, status_id: str) -> None:
        transitions = await self._transitions(ticket, expand="transitions.fields")
        if not (plan := plan_for(status_id, transitions, self._settings.cancelled_resolutions)):
            raise Declined(
                f"Jira offers no transition from {ticket.status.name} to that status; the workflow"
                " needs one, and the account needs the Transition issues permission"
            )
        present = await self._fields(ticket, *plan.unfilled) if plan.unfilled else {}
        if empty := [name for id, name in plan.unfilled.items() if present.get(id) in _EMPTY]:
            raise Declined(
                f"the transition requires {' and '.join(empty)}, which Laneway cannot choose; fill"
                " that in on the issue, or make it optional"
            )
        needs = "the Transition issues permission, and must satisfy the workflow's validators"
        await self._rest.write("POST", f"issue/{ticket.id}/transitions", plan.body, needs)

    async def _transitions(self, ticket: Ticket, **params: str) -> list[Json]:
        listed = rows(await self._get(f"issue/{ticket.id}/transitions", **params), "transitions")
        return [each for each in listed if each.get("isAvailable", True)]

    async def _fields(self, ticket: Ticket, *names: str) -> Json:
        issue = await self._get(f"issue/{ticket.id}", fields=",".join(names))
        return issue.get("fields") or {}

    async def _get(self, path: str, **params: str) -> Json:
        try:
            found: Json = await self._rest.get(path, **params)
        except (NotFound, Denied):
            await self._rest.whoami()
            raise Declined(_GONE) from None
        return found


def _label_changes(labels: Sequence[str], edit: TicketEdit) -> list[Json]:
    """Jira tells labels apart by case, so each spelling of one is removed."""
    unwanted = set(map(folded, edit.remove))
    skipped = unwanted.union(map(folded, labels))
    return [
        *({"add": label} for label in edit.add if folded(label) not in skipped),
        *({"remove": label} for label in labels if folded(label) in unwanted),
    ]
