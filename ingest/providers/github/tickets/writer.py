"""Writes to GitHub's issues."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from uuid import UUID

from ingest.advice import Advice
from ingest.errors import Declined
from ingest.outbox.markers import has_marker, marked
from ingest.providers.github.access import Access
from ingest.providers.github.lists import complete_lists, fill, require_whole
from ingest.providers.github.partial import found
from ingest.providers.github.settings import GitHubSettings
from ingest.providers.github.tickets import queries
from ingest.providers.github.tickets.activity import People
from ingest.providers.github.tickets.advice import write_advice
from ingest.providers.github.tickets.assignable import assignable_user, why_unassignable
from ingest.providers.github.tickets.mutations import (
    GIVE_WRITE_ACCESS,
    Mutations,
    declining_denials,
)
from ingest.providers.github.tickets.plain_text import defused
from ingest.transport.graphql import GraphQL
from ingest.transport.json_fields import Json, nodes, required_moment, text_at
from model.items.item import Status
from model.items.keys import Handle, ScopeName
from model.outbox.entry import OutgoingComment
from model.tickets.edits import TicketEdit
from model.tickets.ticket import CLOSED, OPEN, Ticket, folded

_LABEL_COLOUR = "ededed"


class GitHubWriter:
    deduplicates_comments = False

    def __init__(self, settings: GitHubSettings, access: Access, mutations: Mutations) -> None:
        self._settings = settings
        self._access = access
        self._mutations = mutations

    async def comment(self, handle: Handle, comment: OutgoingComment) -> None:
        api, id = await self._api(handle), handle.provider_id
        body = marked(replace(comment, body=defused(comment.body)))
        with declining_denials():
            await self._mutations.send(api, queries.ADD_COMMENT, subjectId=id, body=body)

    async def has_comment(self, handle: Handle, id: UUID) -> bool:
        api = await self._api(handle)
        answer = await api.execute(queries.ISSUE_COMMENTS, id=handle.provider_id)
        if not (issue := found(answer, "node")):
            return False
        await complete_lists(api, queries.COMMENTS, [issue])
        require_whole([issue])
        people = People(answer.data["viewer"]["login"])
        return any(
            has_marker(each["body"], id) and people.actor(each["author"]).is_credential
            for each in nodes(issue, "comments")
        )

    async def statuses(self, ticket: Ticket) -> Sequence[Status]:
        return ()

    async def edit(self, ticket: Ticket, edit: TicketEdit) -> datetime:
        """Send only the steps that change something, and each only once the last has worked."""
        api, names = await self._api(ticket.handle), {folded(each): each for each in edit.add}
        variables = {f"name{n}": name for n, name in enumerate(names.values())}
        with declining_denials():
            answer = await api.execute(queries.before_edit(len(names)), id=ticket.id, **variables)
            if not (issue := found(answer, "node")):
                raise Declined("GitHub no longer has the issue, or hides it from the credential")
            repository = issue["repository"]
            ids = [
                text_at(repository, f"at{n}", "id") or await self._new_label(api, repository, name)
                for n, name in enumerate(names.values())
                if folded(name) not in _labels(issue)
            ]
            if edit.status_id not in (None, _status(issue).id):
                issue = await self._set_status(api, ticket.id, edit.status_id)
            if ids:
                issue = await self._add_labels(api, ticket.id, ids)
            unwanted = set(map(folded, edit.remove))
            if ids := [id for name, id in _labels(issue).items() if name in unwanted]:
                issue = await self._remove_labels(api, ticket.id, ids)
        return required_moment(issue, "updatedAt")

    async def assign(self, ticket: Ticket, identity: str | None) -> None:
        api, users = await self._api(ticket.handle), []
        with declining_denials():
            if identity:
                if not (user := await assignable_user(api, ticket.team_key, identity)):
                    raise Declined(why_unassignable(ticket.team_key, identity))
                users.append(user)
            ids = [each["id"] for each in users]
            sent = await self._mutations.send(
                api, queries.SET_ASSIGNEES, id=ticket.id, assigneeIds=ids
            )
        assigned = [each["login"] for each in nodes(sent, "issue", "assignees")]
        _require(assigned == [each["login"] for each in users], "assignee")

    async def advice(self, scopes: Sequence[ScopeName], accounts: Sequence[str]) -> list[Advice]:
        return await write_advice(self._settings, self._access, scopes, accounts)

    async def _api(self, handle: Handle) -> GraphQL:
        return (await self._access.api_for(handle.scope.repo)).graphql

    async def _set_status(self, api: GraphQL, id: str, status_id: str | None) -> Json:
        if status_id == CLOSED.id:
            sent = await self._mutations.send(
                api, queries.CLOSE, issueId=id, stateReason="COMPLETED"
            )
        elif status_id == OPEN.id:
            sent = await self._mutations.send(api, queries.REOPEN, issueId=id)
        else:
            raise Declined(f"a GitHub issue is open or closed, and cannot be {status_id}")
        _require(_status(sent["issue"]).id == status_id, "state")
        return dict(sent["issue"])

    async def _add_labels(self, api: GraphQL, id: str, ids: list[str]) -> Json:
        sent = await self._mutations.send(api, queries.ADD_LABELS, labelableId=id, labelIds=ids)
        _require(set(ids).issubset(_labels(sent["issue"]).values()), "labels")
        return dict(sent["issue"])

    async def _remove_labels(self, api: GraphQL, id: str, ids: list[str]) -> Json:
        sent = await self._mutations.send(api, queries.REMOVE_LABELS, labelableId=id, labelIds=ids)
        _require(set(ids).isdisjoint(_labels(sent["issue"]).values()), "labels")
        return dict(sent["issue"])

    async def _new_label(self, api: GraphQL, repository: Json, name: str) -> str:
        label = {"repositoryId": repository["id"], "name": name, "color": _LABEL_COLOUR}
        try:
            created = await self._mutations.send(api, queries.CREATE_LABEL, **label)
        except Declined:
            # Another ticket's write may have just created it.
            await fill(api, queries.REPOSITORY_LABELS, [repository])
            require_whole([repository])
            if id := _labels(repository).get(folded(name)):
                return id
            raise
        return str(created["label"]["id"])


def _labels(holder: Json) -> dict[str, str]:
    return {folded(label["name"]): label["id"] for label in nodes(holder, "labels")}


def _status(issue: Json) -> Status:
    return CLOSED if issue["state"] == "CLOSED" else OPEN


def _require(changed: bool, part: str) -> None:
    if not changed:
        raise Declined(f"GitHub ignored the change of the issue's {part}; {GIVE_WRITE_ACCESS}")
