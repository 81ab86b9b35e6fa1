"""Serves what waits for a person. It depends on the viewer, so it is never cached or shared."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any

import strawberry

from api.context import Context, Info
from api.schema.agents.queue import still_blocked
from api.schema.board.items import WorkItem
from api.schema.fields import as_type, batched
from api.viewer import viewer_of
from model.board.attention import attention_of
from model.board.facets import PEOPLE_FACETS
from model.board.pull_waits import AttentionReason
from model.store.access import people
from model.store.board import attention, listings, log
from model.store.board.log import LogDifference
from model.store.db.transaction import Row

# A day's end and a new alias reach no card, so the answer is also sent at this interval.
REFRESH_SECONDS = 60
THROTTLE_SECONDS = 0.25
_PERSON = "`person` is any of their accounts, addresses or aliases; by default, the viewer."


async def _items(context: Context, waiting: Sequence[Any]) -> list[Row]:
    found = await context.read(listings.by_id, {each.item_id for each in waiting})
    return [found[each.item_id] for each in waiting]


@strawberry.type
class Attention:
    reason: AttentionReason
    since: datetime | None = strawberry.field(
        description="The provider's time, or else when Laneway saw it begin, if it did."
    )
    item: WorkItem = batched(_items)


@strawberry.type
class Query:
    @strawberry.field(description=f"What waits for that person, oldest first. {_PERSON}")
    async def attention(self, info: Info, person: str | None = None) -> list[Attention]:
        return await _attention(info.context, person)


@strawberry.type
class Day:
    person: strawberry.Private[str | None]

    @strawberry.field
    async def attention(self, info: Info) -> list[Attention]:
        return await _attention(info.context, self.person)

    @strawberry.field(description="The identities and addresses that are this person's.")
    async def accounts(self, info: Info) -> list[str]:
        return sorted(await _accounts(info.context, self.person))


@strawberry.type
class Subscription:
    @strawberry.subscription(
        description=f"At once, then whenever one of that person's items changes. {_PERSON}"
    )
    async def day(self, info: Info, person: str | None = None) -> AsyncGenerator[Day, None]:
        context = info.context
        async with context.log_followers.of(context.store) as follower:
            while True:
                revision = await follower.read(log.head)
                accounts = await _accounts(context, person)
                yield Day(person=person)
                with suppress(TimeoutError):
                    async with asyncio.timeout(REFRESH_SECONDS):
                        await follower.until_changed(revision, partial(_concerns_any, accounts))
                await asyncio.sleep(THROTTLE_SECONDS)


async def _accounts(context: Context, person: str | None) -> frozenset[str]:
    if person is None:
        return (await viewer_of(context)).accounts
    return await context.read(people.accounts_of, person)


async def _attention(context: Context, person: str | None) -> list[Attention]:
    if not (accounts := await _accounts(context, person)):
        return []
    items = await context.read(attention.open_items, accounts, set(await still_blocked(context)))
    found = attention_of(items, datetime.now(UTC).date())
    context.spend(len(found))
    return as_type(found)


def _concerns_any(accounts: frozenset[str], change: LogDifference) -> bool:
    entries = (entry for pair in change.entries.values() for entry in pair if entry)
    return any(_concerns(entry, accounts) for entry in entries)


def _concerns(entry: Any, accounts: frozenset[str]) -> bool:
    """An entry does not say who handed a ticket to its agent, so every agent's ticket counts."""
    named = (text for facet in PEOPLE_FACETS for text in entry.get(facet, ()))
    return bool(entry.get("job_agent")) or not accounts.isdisjoint(named)
