"""Lets people see the outbox, and retry or discard what has failed."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

import strawberry

from api.context import Context, Info
from api.schema import refs
from api.schema.fields import as_type, batched, page_size, parse_id
from model.items.keys import Provider
from model.outbox import written
from model.outbox.entry import WriteBackKind, WriteBackStatus
from model.outbox.written import WriteKind
from model.services.outbox import requests
from model.store.db.transaction import Row
from model.store.outbox import entries
from model.tickets.edits import Move


async def _written(_: Context, rows: Sequence[Row]) -> list[list[written.Write]]:
    return [
        written.written(
            WriteBackKind(row["kind"]),
            WriteBackStatus(row["status"]),
            row["url"] or row["text"],
            Move(**row["move"]) if row["move"] else None,
        )
        for row in rows
    ]


async def _retry_refusals(_: Context, rows: Sequence[Row]) -> list[str | None]:
    return list(map(requests.retry_refusal, rows))


@strawberry.type
class Write:
    kind: WriteKind
    text: str | None = strawberry.field(
        description="The comment, the label, the assignee, the pull request's URL, or the status's"
        " own name where that was kept."
    )


@strawberry.type
class WriteBack:
    id: strawberry.ID
    identifier: str = strawberry.field(description="The key of the item that it is for.")
    provider: Provider
    actor: str = strawberry.field(description="The agent, or the viewer who asked.")
    job_id: strawberry.ID | None
    kind: WriteBackKind
    status: WriteBackStatus = strawberry.field(
        description="DROPPED: no longer wanted, as when a person had moved the ticket. REFUSED: the"
        " tracker said no. DEAD_LETTER: it kept failing."
    )
    text: str = strawberry.field(
        description="The comment, the label, the account, the branch, or a move's aim."
    )
    error: str | None
    created_at: datetime
    written: list[Write] = batched(_written, "What the tracker has really taken of it.")
    retry_refusal: str | None = batched(_retry_refusals, "Why `retryWrite` would be refused.")


@strawberry.type
class Query:
    @strawberry.field(description="Writes to the providers, newest first.")
    async def outbox(
        self,
        info: Info,
        statuses: list[WriteBackStatus] | None = None,
        ref: str | None = None,
        first: int = 50,
    ) -> list[WriteBack]:
        context = info.context
        ids = None if ref is None else [i["id"] for i in (await refs.named(context, ref)).items]
        return as_type(await context.read(entries.listed, statuses, ids, page_size(first, info)))


@strawberry.type
class Mutation:
    @strawberry.mutation(description="Sends a dead letter or a refused write again.")
    async def retry_write(self, info: Info, id: strawberry.ID) -> WriteBack:
        await requests.retry(info.context.store, entry_id := parse_id(id, "write"))
        return (await _now(info.context, [entry_id]))[0]

    @strawberry.mutation(description="Sends again every dead letter that nothing has overtaken.")
    async def retry_dead_letters(self, info: Info) -> list[WriteBack]:
        return await _now(info.context, await requests.retry_dead_letters(info.context.store))

    @strawberry.mutation(description="Gives a dead letter up.")
    async def discard_write(self, info: Info, id: strawberry.ID) -> WriteBack:
        await requests.discard(info.context.store, entry_id := parse_id(id, "write"))
        return (await _now(info.context, [entry_id]))[0]


async def _now(context: Context, ids: Sequence[UUID]) -> list[WriteBack]:
    return as_type(await context.read(entries.by_id, ids))
