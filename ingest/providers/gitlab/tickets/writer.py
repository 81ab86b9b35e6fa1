"""Writes to GitLab's issues and merge requests.

GitLab answers 200 to an update whose parts it has dropped, so each reply is compared with the wish.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from uuid import UUID

from ingest.advice import Advice
from ingest.errors import Declined, Forbidden
from ingest.outbox.markers import has_marker, marked
from ingest.providers.gitlab.responses import Invalid, NotFound
from ingest.providers.gitlab.rest import Rest, project_route
from ingest.providers.gitlab.tickets.advice import advise_on_writes
from ingest.providers.gitlab.tickets.plain_text import as_plain_text, mentioned
from ingest.providers.gitlab.tickets.routes import item_route
from ingest.providers.gitlab.tickets.users import Users
from ingest.providers.gitlab.translate import labels_of
from ingest.transport.json_fields import objects, required_moment, text_at
from model.items.item import Status
from model.items.keys import Handle, ScopeName
from model.outbox.entry import OutgoingComment
from model.tickets.edits import TicketEdit
from model.tickets.ticket import CLOSED, OPEN, Ticket, folded

# Each name costs a request. Any beyond these pings nobody.
MOST_MENTIONS = 10
_STATE_EVENTS = {OPEN.id: "reopen", CLOSED.id: "close"}
_PERMISSION = "give the token the api scope and the Reporter role (Developer for a merge request)"


class GitLabWriter:
    deduplicates_comments = False

    def __init__(self, rest: Rest, users: Users) -> None:
        self._rest = rest
        self._users = users

    async def comment(self, handle: Handle, comment: OutgoingComment) -> None:
        with _declining():
            # A group is mentioned just as a person is, and the two never share a name.
            names = mentioned(comment.body)[:MOST_MENTIONS]
            usernames = [name for name in names if await self._users.named(name)]
            body = marked(OutgoingComment(comment.id, as_plain_text(comment.body, usernames)))
            await self._rest.write("POST", (*item_route(handle), "notes"), {"body": body})

    async def has_comment(self, handle: Handle, id: UUID) -> bool:
        with _declining():
            my_id = await self._users.my_id()
            notes = await self._rest.every_despite_deletions(
                (*item_route(handle), "notes"), sort="asc", activity_filter="only_comments"
            )
        own = (note for note in notes if text_at(note, "author", "id") == my_id)
        return any(has_marker(text_at(note, "body") or "", id) for note in own)

    async def statuses(self, ticket: Ticket) -> Sequence[Status]:
        return ()

    async def edit(self, ticket: Ticket, edit: TicketEdit) -> datetime:
        # GitLab splits a name at its commas even inside a list, and no label can have one.
        if unfit := next((name for name in edit.add if "," in name), None):
            raise Declined(f"GitLab allows no label named {unfit!r}; choose a name without a comma")
        if edit.status_id and edit.status_id not in _STATE_EVENTS:
            raise Declined(f"a GitLab item is open or closed, and never {edit.status_id}")
        unwanted = {folded(name) for name in edit.remove if "," not in name}
        wanted = {folded(name): name.strip() for name in edit.add if folded(name) not in unwanted}
        present = [name for name in ticket.labels if folded(name) in unwanted]
        with _declining():
            changes = {
                "state_event": _STATE_EVENTS.get(edit.status_id or ""),
                "add_labels": ",".join([await self._spelled(ticket, it) for it in wanted.values()]),
                "remove_labels": ",".join(sorted({*present, *unwanted})),
            }
            if not (changes := {name: value for name, value in changes.items() if value}):
                return ticket.updated_at
            item = await self._rest.write("PUT", item_route(ticket.handle), changes)
        labels = set(map(folded, labels_of(item)))
        if ignored := sorted((set(wanted) - labels) | (unwanted & labels)):
            raise Declined(
                f"GitLab ignored the change of the label {', '.join(ignored)}; {_PERMISSION}, and"
                " check that the label is not archived"
            )
        if edit.status_id and (item.get("state") == "opened") != (edit.status_id == OPEN.id):
            raise Declined(f"GitLab did not {_STATE_EVENTS[edit.status_id]} it; {_PERMISSION}")
        return required_moment(item, "updated_at")

    async def assign(self, ticket: Ticket, identity: str | None) -> None:
        with _declining():
            user = await self._users.with_account(identity) if identity else None
            if identity and not user:
                raise Declined(f"GitLab has no user {identity}; write gitlab: and a username")
            changes = {"assignee_ids": [user["id"] if user else 0]}
            item = await self._rest.write("PUT", item_route(ticket.handle), changes)
        assignees = [each.get("id") for each in objects(item.get("assignees"))]
        if assignees != ([user["id"]] if user else []):
            fix = f"make {identity} a member of the project, and " if identity else ""
            raise Declined(f"GitLab ignored the change of assignee; {fix}{_PERMISSION}")

    async def advice(self, scopes: Sequence[ScopeName], accounts: Sequence[str]) -> list[Advice]:
        return await advise_on_writes(self._rest, self._users, scopes, accounts)

    async def _spelled(self, ticket: Ticket, name: str) -> str:
        """Spell the label as it exists, since GitLab would create another in a different case."""
        same = [each for each in ticket.labels if folded(each) == folded(name)]
        if not same:
            route = (*project_route(ticket.handle.scope), "labels")
            found = await self._rest.every(route, search=name)
            usable = (text_at(each, "name") or "" for each in found if not each.get("archived"))
            same = [each for each in usable if folded(each) == folded(name)]
        return name if name in same or not same else same[0]


@contextmanager
def _declining() -> Iterator[None]:
    try:
        yield
    except Forbidden:
        raise Declined(
            f"GitLab refused the write; {_PERMISSION}, and check that the project is not archived"
        ) from None
    except NotFound:
        raise Declined("GitLab no longer has it, or the token cannot see it") from None
    except Invalid as error:
        raise Declined(str(error)) from None
