"""Lets admins read who changed what."""

import json
from datetime import datetime

import strawberry

from api.context import Info
from api.schema.fields import FOR_ADMINS, page_size
from api.schema.pagination import PageInfo
from model.access.history import KEPT_FOR, Outcome
from model.access.roles import Role
from model.errors import Refused
from model.store.access import history
from model.store.db.transaction import Row

strawberry.enum(
    Outcome,
    name="ChangeOutcome",
    description="A write to a provider is ACCEPTED once it is in the outbox. UNKNOWN is for a"
    " change that is under way, was cut short or met a fault.",
)


@strawberry.type
class ChangeAuthor:
    key: str = strawberry.field(description="As `Viewer.key`, or `cli` for the command line.")
    name: str
    role: Role | None
    account: str | None = strawberry.field(description="A verified address, or a token's person.")


@strawberry.type
class ChangeArgument:
    name: str
    value: str = strawberry.field(description="Secrets are hidden, and long texts only counted.")


@strawberry.type
class HistoryEntry:
    id: strawberry.ID
    at: datetime
    author: ChangeAuthor
    action: str = strawberry.field(
        description="A mutation's name, or signIn, signOut, createToken or revokeToken."
    )
    subject: str | None = strawberry.field(description="What was changed, such as an item's key.")
    arguments: list[ChangeArgument]
    outcome: Outcome
    reason: str | None = strawberry.field(description="Why it was refused.")


@strawberry.type
class HistoryPage:
    nodes: list[HistoryEntry]
    page_info: PageInfo
    kept_days: int = KEPT_FOR.days


@strawberry.type
class Query:
    @strawberry.field(
        description="Who changed what, newest first. `search` is part of an author, an action, a"
        " subject or an argument.",
        metadata=FOR_ADMINS,
    )
    async def history(
        self, info: Info, first: int = 50, after: str | None = None, search: str | None = None
    ) -> HistoryPage:
        size = page_size(first, info)
        rows = await info.context.read(history.page, _serial(after), search or "", size + 1)
        nodes = list(map(_entry, rows[:size]))
        end = nodes[-1].id if nodes else None
        return HistoryPage(
            nodes=nodes, page_info=PageInfo(has_next_page=len(rows) > size, end_cursor=end)
        )


def _serial(cursor: str | None) -> int | None:
    if cursor is None:
        return None
    if not ((digits := cursor.strip()).isdecimal() and len(digits) < 19):
        raise Refused("`after` must be the `endCursor` of a page of the history")
    return int(digits)


def _entry(row: Row) -> HistoryEntry:
    return HistoryEntry(
        id=strawberry.ID(str(row["serial"])),
        at=row["at"],
        author=ChangeAuthor(
            key=row["author_key"],
            name=row["author_name"],
            role=row["author_role"] and Role(row["author_role"]),
            account=row["author_account"],
        ),
        action=row["action"],
        subject=row["subject"],
        arguments=[
            ChangeArgument(name=name, value=_text(value))
            for name, value in row["arguments"].items()
        ],
        outcome=Outcome(row["outcome"]),
        reason=row["reason"],
    )


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
