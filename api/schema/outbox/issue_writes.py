"""Declares what a card shows of the writes that people have asked for."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import strawberry

from api.context import Context
from ingest.connector import Connector
from model.board.card import IssueState
from model.outbox.entry import WriteBackKind, WriteBackStatus
from model.outbox.lane_moves import LANE_BY_AIM
from model.store.db.transaction import Row
from model.store.outbox import board_writes


@strawberry.type(description="A person's write that is pending, or has failed.")
class IssueWrite:
    id: strawberry.ID
    kind: WriteBackKind
    status: WriteBackStatus
    actor: str
    actor_key: str | None = strawberry.field(description="The `key` of the viewer who asked.")
    state: IssueState | None = strawberry.field(description="The lane that a move aims at.")
    text: str = strawberry.field(
        description="The comment, the label, or the assignee's or agent's name. Empty for a move,"
        " and for assigning nobody."
    )
    retrying: bool = strawberry.field(description="It is pending, and a try has failed.")
    error: str | None = strawberry.field(description="Why it failed.")
    created_at: datetime


def connector_of(context: Context, item: Row) -> Connector | None:
    return next((x for x in context.connectors if x.connection.id == item["connection_id"]), None)


def why_read_only(context: Context, issue: Row) -> str | None:
    if not (connector := connector_of(context, issue)):
        return f"this server has no connection to the provider of {issue['key']}"
    return connector.why_read_only


async def read_only_reasons(context: Context, issues: Sequence[Row]) -> list[str | None]:
    return [why_read_only(context, issue) for issue in issues]


async def writes(context: Context, issues: Sequence[Row]) -> list[list[dict[str, Any]]]:
    found = await context.read(board_writes.shown, [issue["id"] for issue in issues])
    return [list(map(_write, entries)) for entries in found]


def _write(entry: Row) -> dict[str, Any]:
    if entry["kind"] == WriteBackKind.MOVE:
        return {**entry, "state": LANE_BY_AIM[entry["text"]], "text": ""}
    return {**entry, "state": None, "text": entry["choice"] or entry["text"]}
