"""Serves what is read from the provider when it is asked for: comments, and an issue's options."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import strawberry

from api import markdown
from api.context import Context, Info
from api.markdown.pending import PendingHtml
from api.schema import refs
from api.schema.board.items import Person, rendered
from api.schema.fields import ROLE, as_type, batched
from api.schema.outbox.issue_writes import connector_of
from ingest.connector import Connector
from model.access.roles import Role
from model.agents.accounts import identity_at
from model.board.card import ArchiveReason, IssueState
from model.errors import Refused
from model.items.keys import Handle, Kind, Provider
from model.store.db.transaction import Row
from model.store.items.lookup import handle_of
from model.store.outbox import board_writes
from model.store.sync import runs
from model.tickets.ticket import Actor

# Each read spends the provider's budget, so it counts as this many objects of a response.
LIVE_READ_NODES = 4000
_READABLE = (
    None,
    ArchiveReason.AGED_OUT,
    ArchiveReason.ARCHIVED_AT_PROVIDER,
    ArchiveReason.BY_PERSON,
)


async def _rendered(context: Context, comments: Sequence[Any]) -> list[PendingHtml]:
    bodies = [each["body"][: markdown.LONGEST + 1] for each in comments]
    return await rendered(context, bodies, [each["item"] for each in comments])


@strawberry.type
class Comment:
    author: Person | None = strawberry.field(description="Null where the provider names nobody.")
    body: str
    created_at: datetime
    body_html: str = batched(_rendered, "Sanitised, with keys as links to their cards.")


@strawberry.type(description="A status of the issue's own scope. On a forge, a label.")
class MoveOption:
    id: str = strawberry.field(description="For `moveIssue(status:)`.")
    name: str
    state: IssueState = strawberry.field(description="The lane that it puts the issue in.")
    why: str


@strawberry.type
class Query:
    @strawberry.field(
        description="Read from the provider, oldest first, without internal or restricted ones."
        " A pull request has them while it is open, without its resolved threads."
    )
    async def comments(self, info: Info, ref: str) -> list[Comment]:
        live = await _mirrored(info.context, ref, None)
        item, provider = live.item, Provider(live.item["provider"])
        version = item["updated_at"], live.comments_sent
        found = await live.connector.live.comments(live.handle, Kind(item["kind"]), version)
        info.context.spend(len(found))
        return as_type(
            [
                {
                    "author": _person(each.author, provider),
                    "body": each.body,
                    "created_at": each.created_at,
                    "item": item,
                }
                for each in found
            ]
        )

    @strawberry.field(
        description="The statuses that it can be given now, read from the provider.",
        metadata={ROLE: Role.MEMBER},
    )
    async def move_options(self, info: Info, ref: str) -> list[MoveOption]:
        live = await _mirrored(info.context, ref, Kind.ISSUE)
        if why := live.connector.why_read_only:
            raise Refused(why)
        options = await live.connector.live.move_options(live.handle)
        return as_type([each for each in options if each.state])


@dataclass(frozen=True, slots=True)
class _Mirrored:
    item: Row
    connector: Connector
    handle: Handle
    comments_sent: int


async def _mirrored(context: Context, ref: str, kind: Kind | None) -> _Mirrored:
    """Use a snapshot of its own, so that none is held open while the provider answers."""
    context.spend(LIVE_READ_NODES)
    async with context.store.snapshot() as tx:
        item = (await refs.named_in(tx, context.store.urls, ref)).required(kind)
        origin = await runs.origin(tx, item["id"])
        comments_sent = await board_writes.comments_sent(tx, item["id"])
    if item["archive_reason"] not in _READABLE:
        raise Refused(f"{item['key']} is gone from its provider, or from every enabled scope")
    if not origin or not (connector := connector_of(context, item)):
        raise Refused(f"this server has no connection to the provider of {item['key']}")
    return _Mirrored(item, connector, handle_of(origin), comments_sent)


def _person(author: Actor, provider: Provider) -> dict[str, str] | None:
    identity = identity_at(provider, author.identities)
    return {"name": author.name, "identity": identity or ""} if author.name else None
