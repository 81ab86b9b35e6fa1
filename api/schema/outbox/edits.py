"""Lets a member change an issue at its provider. Each change waits in the outbox to be sent."""

from contextlib import suppress
from dataclasses import replace

import strawberry

from api.context import Context, Info
from api.schema import refs
from api.schema.board.items import Issue
from api.schema.fields import ROLE, as_type, parse_id
from api.schema.outbox.issue_writes import connector_of, why_read_only
from api.viewer import viewer_of
from ingest.connector import Connector
from model.access.roles import Role
from model.agents.accounts import accounts_of
from model.board.card import IssueState
from model.errors import Refused
from model.items.item import ForgeState
from model.items.keys import Kind
from model.outbox import notes
from model.outbox.entry import Asker, Note
from model.services.outbox import requests
from model.store.access import people
from model.store.db.transaction import Row

_LATER = " `writes` has it until the issue shows it; `outbox` says what became of it."
_MEMBER = {ROLE: Role.MEMBER}


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="Moves it at its provider. `status` is an id or a name from `moveOptions`."
        f" With `shownIn`, it is refused if someone has taken the card out of that lane.{_LATER}",
        metadata=_MEMBER,
    )
    async def move_issue(
        self,
        info: Info,
        ref: str,
        state: IssueState,
        status: str | None = None,
        shown_in: IssueState | None = None,
    ) -> Issue:
        issue, connector = await writable(info.context, ref)
        return await _request(info.context, issue, connector, [notes.move(state, status)], shown_in)

    @strawberry.mutation(
        description="`person` is any of a person's accounts, addresses or aliases, an agent's"
        f" name, or null.{_LATER}",
        metadata=_MEMBER,
    )
    async def assign_issue(self, info: Info, ref: str, person: str | None = None) -> Issue:
        context = info.context
        issue, connector = await writable(context, ref)
        provider, joined = connector.connection.provider, frozenset[str]()
        # An agent's name is no identity.
        with suppress(Refused):
            joined = await context.read(people.accounts_of, person) if person else joined
        note = notes.assignment(person, joined, provider, connector.agents)
        if note.text:
            known = await context.read(people.known_accounts, provider, note.text, 10)
            names = (each.name for each in known if note.text in accounts_of([each]))
            note = replace(note, choice=next(names, None))
        return await _request(context, issue, connector, [note])

    @strawberry.mutation(
        description="Assigns it to the agent, and makes it a ticket that the agent starts on."
        f" The viewer is who instructs the agent.{_LATER}",
        metadata=_MEMBER,
    )
    async def give_to_agent(self, info: Info, ref: str, agent: str) -> Issue:
        issue, connector = await writable(info.context, ref)
        if issue["forge_state"] == ForgeState.CLOSED:
            raise Refused(f"{issue['key']} is closed; move it to an open lane first")
        note = notes.hand_over(agent, await _asker(info.context), connector.agents_here)
        return await _request(info.context, issue, connector, [note])

    @strawberry.mutation(
        description=f"A label that is missing is created.{_LATER}", metadata=_MEMBER
    )
    async def label_issue(
        self, info: Info, ref: str, add: list[str] | None = None, remove: list[str] | None = None
    ) -> Issue:
        issue, connector = await writable(info.context, ref)
        return await _request(info.context, issue, connector, notes.labels(add or (), remove or ()))

    @strawberry.mutation(
        description="Posts Markdown, signed with the viewer's name. The same text with the same"
        " `key` is posted once, so that a request whose reply was lost can be repeated.",
        metadata=_MEMBER,
    )
    async def comment_on_issue(
        self, info: Info, ref: str, body: str, key: str | None = None
    ) -> Issue:
        issue, connector = await writable(info.context, ref)
        asker = await _asker(info.context)
        note = notes.comment(asker.name, body)
        if key is not None:
            note = notes.repeatable(note, issue["id"], asker, key)
        return await _request(info.context, issue, connector, [note])

    @strawberry.mutation(
        description="Takes a write that failed out of its issue's `writes`.", metadata=_MEMBER
    )
    async def dismiss_write(self, info: Info, id: strawberry.ID) -> Issue:
        context, grant = info.context, info.context.grant
        item_id = await requests.dismiss(
            context.store, parse_id(id, "write"), grant.key, grant.role
        )
        return as_type(await refs.reread(context, item_id))


async def writable(context: Context, ref: str) -> tuple[Row, Connector]:
    issue = (await refs.named(context, ref)).required(Kind.ISSUE)
    if why := why_read_only(context, issue):
        raise Refused(why)
    connector = connector_of(context, issue)
    assert connector
    return issue, connector


async def _asker(context: Context) -> Asker:
    return notes.asker_of(await viewer_of(context), context.grant.role)


async def _request(
    context: Context,
    issue: Row,
    connector: Connector,
    wanted: list[Note],
    shown_in: IssueState | None = None,
) -> Issue:
    has_statuses = connector.plugin.has_statuses
    asker = await _asker(context)
    await requests.request(
        context.store, issue["id"], asker, wanted, has_statuses=has_statuses, shown_in=shown_in
    )
    return as_type(await refs.reread(context, issue["id"]))
