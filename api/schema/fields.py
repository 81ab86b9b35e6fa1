"""Fields get their values from rows, or from loaders that take all their parents at once.

A row, or a JSON object, stands for an object of any type whose fields are named as its columns.
"""

from collections.abc import Awaitable, Callable, Sequence
from datetime import UTC, datetime
from itertools import compress
from typing import Any, TypeVar, cast
from uuid import UUID

import strawberry

from api.context import BatchLoader, Context, Info
from model.access.roles import Role
from model.errors import Refused
from model.store.db.transaction import Row, Transaction

T = TypeVar("T")

LARGEST_PAGE = 250

# These are the keys of a field's metadata.
BATCH = "batch"
# This names the role that a root field needs, or a tuple of roles of which any will do. Without it,
# a mutation needs ADMIN.
ROLE = "role"
FOR_ADMINS = {ROLE: Role.ADMIN}
# This keeps a mutation out of the history of who changed what.
UNRECORDED = "unrecorded"
# For a mutation that can refuse without an error, this gives the reason from its result, or None.
REFUSAL = "refusal"
# This marks a query whose response changes only when the change log's revision does.
REVISIONED = "revisioned"
BY_REVISION = {REVISIONED: True}


def value_of(source: Any, name: str) -> Any:
    return source[name] if isinstance(source, (Row, dict)) else getattr(source, name)


def batched(batch: BatchLoader, description: str | None = None, name: str | None = None) -> Any:
    """Declare a field that is loaded for all of its parents at once."""

    def resolve(root: Any, info: Info):  # type: ignore[no-untyped-def]  # The field has the type.
        return info.context.load(batch, root)

    return strawberry.field(resolve, name=name, description=description, metadata={BATCH: batch})


def by_id(read: Callable[[Transaction, Sequence[UUID]], Awaitable[Sequence[Any]]]) -> BatchLoader:
    async def batch(context: Context, rows: Sequence[Row]) -> Sequence[Any]:
        return await context.read(read, [row["id"] for row in rows])

    return batch


def only_if(column: str, batch: BatchLoader, otherwise: Any = ()) -> BatchLoader:
    """Load nothing for a row whose `column` says that there is nothing, if it has that column."""

    async def load(context: Context, rows: Sequence[Row]) -> Sequence[Any]:
        wanted = [row.get(column, True) for row in rows]
        if not any(wanted):
            return [otherwise] * len(rows)
        loaded = iter(await batch(context, list(compress(rows, wanted))))
        return [next(loaded) if is_wanted else otherwise for is_wanted in wanted]

    return load


def as_type(rows: object) -> T:  # type: ignore[type-var]  # The caller's context gives the type.
    """Tell the type checker that these rows are of the GraphQL type that they stand for."""
    return cast(T, rows)


def in_utc(time: datetime | None) -> datetime | None:
    """A time that names no zone is taken to be in UTC."""
    return time.replace(tzinfo=UTC) if time and not time.tzinfo else time


def page_size(first: int, info: Info) -> int:
    if not 1 <= first <= LARGEST_PAGE:
        raise Refused(f"`first` must be from 1 to {LARGEST_PAGE}")
    info.context.spend(first)
    return first


def parse_id(given: str, noun: str) -> UUID:
    try:
        return UUID(given.strip())
    except ValueError:
        raise Refused(f"{given[:100]!r} is not a {noun}'s id") from None
