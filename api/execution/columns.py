"""A list of objects is completed field by field, instead of object by object.

The standard executor spends about 10 µs on each value, and a board has thousands. Where a list's
whole selection is plain or batched fields, one field is filled in for all its objects at a time.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from operator import itemgetter
from types import NoneType
from typing import Any
from uuid import UUID

from graphql import GraphQLEnumType, GraphQLLeafType, GraphQLList, GraphQLNonNull

from api.context import BatchLoader, Context
from api.futures import ignore_unawaited_error
from api.schema.fields import value_of
from model.store.db.transaction import Row

# A response is measured as it grows, by its keys and its strings. JSON adds at least this to each.
PUNCTUATION_BYTES = 2


@dataclass(frozen=True, slots=True)
class Column:
    """A column is one selected field. `__typename` has no `attribute`, and a leaf no `inner`."""

    key: str
    type: Any
    attribute: str | None = None
    batch: BatchLoader | None = None
    inner: "list[Column] | None" = None


async def complete_values(
    context: Context,
    of_type: Any,
    columns: list[Column] | None,
    values: Sequence[Any],
    *,
    alone: bool,
) -> Any:
    """Turn values of one GraphQL type into their parts of the response, in the same order.

    They are `alone` if no other list could share their loads, which then need not wait for any.
    """
    classes = set(map(type, values))
    if isinstance(of_type, GraphQLNonNull):
        if NoneType in classes:
            raise TypeError(f"a value of the type {of_type} is null")
        of_type = of_type.of_type
    if classes <= {NoneType}:
        return values
    if NoneType in classes:
        present = [value for value in values if value is not None]
        rest = iter(await complete_values(context, of_type, columns, present, alone=alone))
        return [None if value is None else next(rest) for value in values]
    if isinstance(of_type, GraphQLList):
        flat = list(chain.from_iterable(values))
        completed = await complete_values(context, of_type.of_type, columns, flat, alone=alone)
        if completed is flat and classes == {list}:
            return values
        ends = accumulate(map(len, values), initial=0)
        return [completed[start:end] for start, end in pairwise(ends)]
    if columns:
        return await _complete_objects(context, columns, values, classes, alone)
    if classes == {str}:
        context.spend_bytes(sum(map(len, values)) + 2 * len(values))
    return _complete_leaves(of_type, values, classes)


async def _complete_objects(
    context: Context, columns: list[Column], sources: Sequence[Any], classes: set[type], alone: bool
) -> list[Any]:
    context.spend_bytes(sum([len(each.key) + PUNCTUATION_BYTES for each in columns]) * len(sources))
    blank = {each.key: None if each.attribute else each.type.name for each in columns}
    objects = [blank.copy() for _ in sources]

    async def fill(column: Column, values: Sequence[Any]) -> None:
        completed = await complete_values(context, column.type, column.inner, values, alone=alone)
        for each, value in zip(objects, completed, strict=True):
            each[column.key] = value

    if alone:
        for each in columns:
            if each.batch:
                await fill(each, await context.load_all(each.batch, sources, alone=True))
            elif each.attribute:
                await fill(each, _values_of(sources, each.attribute, classes))
        return objects
    batched = [each for each in columns if each.batch]
    # The loads go first, so that they run while the plain fields are filled in.
    loads = (context.load_all(each.batch, sources) for each in columns if each.batch)
    loading = ignore_unawaited_error(asyncio.gather(*loads))
    try:
        for each in columns:
            if each.attribute and not each.batch:
                await fill(each, _values_of(sources, each.attribute, classes))
        for each, values in zip(batched, await loading, strict=True):
            await fill(each, values)
    finally:
        loading.cancel()
    return objects


def _values_of(sources: Sequence[Any], name: str, classes: set[type]) -> list[Any]:
    if classes <= {Row, dict}:
        return list(map(itemgetter(name), sources))
    return [value_of(source, name) for source in sources]


def _complete_leaves(
    leaf: GraphQLLeafType, values: Sequence[Any], classes: set[type]
) -> Sequence[Any]:
    if (leaf.name, classes) in (("String", {str}), ("Boolean", {bool})):
        return values
    if leaf.name == "ID" and all(issubclass(each, UUID) for each in classes):
        return list(map(str, values))
    if isinstance(leaf, GraphQLEnumType):
        coerced = {value: leaf.coerce_output_value(value) for value in set(values)}
        return list(map(coerced.__getitem__, values))
    return list(map(leaf.coerce_output_value, values))
