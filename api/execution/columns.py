"""Completes a list of objects field by field, instead of object by object.

The standard executor spends about 10 µs on each value, and a board has thousands. Where a list's
whole selection is plain or batched fields, this fills in one field for all its objects at a time.
"""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, chain, pairwise
from operator import itemgetter
from types import NoneType
from typing import Any, cast
from uuid import UUID

import graphql
from graphql import (
    ExecutionResult,
    GraphQLEnumType,
    GraphQLLeafType,
    GraphQLList,
    GraphQLNonNull,
    GraphQLObjectType,
    GraphQLResolveInfo,
    get_named_type,
    is_leaf_type,
)
from graphql.execution import Executor
from graphql.execution.collect_fields import FieldDetailsList

from api.abandoned import may_be_abandoned
from api.context import BatchLoader, Context, TooLarge
from api.execution.operation import SCHEMA, Request, metadata_of
from api.schema.fields import BATCH, value_of
from model.store.db.transaction import Row

# An answer is weighed as it grows, by its keys and its strings. This is the least that JSON adds.
_PUNCTUATION = 2


@dataclass(frozen=True, slots=True)
class _Column:
    """Without an `attribute`, it is `__typename`. Without `inner`, its type is a leaf."""

    key: str
    type: Any
    attribute: str | None = None
    batch: BatchLoader | None = None
    inner: "list[_Column] | None" = None


class ColumnExecutor(Executor[Any]):
    """`plans` keeps what the document alone decides, for as long as the caller keeps it."""

    def __init__(self, *arguments: Any, plans: dict[Hashable, Any], **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._plans = plans
        # No resolver uses them, and they refer back to the executor: with that cycle, the request
        # and its HTML would stay in memory until a collection.
        self.async_helpers = cast(Any, None)

    def collect_subfields(self, type: GraphQLObjectType, selected: FieldDetailsList) -> Any:
        return self._kept("fields", super().collect_subfields, type, selected)

    def complete_value(
        self, return_type: Any, fields: Any, info: Any, path: Any, result: Any, position: Any
    ) -> Any:
        if not isinstance(return_type, GraphQLNonNull):
            text = len(result) if type(result) is str else 0
            self.context_value.spend_bytes(_PUNCTUATION + len(str(path.key)) + text)
        return super().complete_value(return_type, fields, info, path, result, position)

    def handle_field_error(self, error: Exception, type: Any, fields: Any, path: Any) -> None:
        if isinstance(getattr(error, "original_error", error), TooLarge):
            raise graphql.located_error(error, path=path.as_list())
        super().handle_field_error(error, type, fields, path)

    def complete_list_value(
        self,
        return_type: GraphQLList[Any],
        field_details_list: FieldDetailsList,
        info: GraphQLResolveInfo[Any],
        path: Any,
        result: Any,
        position_context: Any,
    ) -> Any:
        named = get_named_type(return_type)
        columns = self._kept("columns", self._plan, named, field_details_list)
        if columns and isinstance(result, list):
            return self._complete(return_type.of_type, columns, result)
        return super().complete_list_value(
            return_type, field_details_list, info, path, result, position_context
        )

    def _kept(
        self, name: str, plan: Callable[..., Any], type: Any, selected: FieldDetailsList
    ) -> Any:
        if (key := (name, type, *[id(each.node) for each in selected])) not in self._plans:
            self._plans[key] = plan(type, selected)
        return self._plans[key]

    def _plan(self, type: Any, selected: FieldDetailsList) -> list[_Column] | None:
        if not isinstance(type, GraphQLObjectType):
            return None
        columns = []
        for key, details in self.collect_subfields(type, selected).grouped_field_set.items():
            if (name := details[0].node.name.value) == "__typename":
                columns.append(_Column(key, type))
                continue
            field = type.fields[name]
            if not (source := _source_of(type, name)):
                return None
            named, inner = get_named_type(field.type), None
            if not is_leaf_type(named) and not (inner := self._plan(named, details)):
                return None
            columns.append(_Column(key, field.type, *source, inner))
        return columns

    async def _complete(self, of: Any, columns: list[_Column] | None, values: Sequence[Any]) -> Any:
        kinds = set(map(type, values))
        if isinstance(of, GraphQLNonNull):
            if NoneType in kinds:
                raise TypeError(f"a value of the type {of} is null")
            of = of.of_type
        if kinds <= {NoneType}:
            return values
        if NoneType in kinds:
            present = [value for value in values if value is not None]
            rest = iter(await self._complete(of, columns, present))
            return [None if value is None else next(rest) for value in values]
        if isinstance(of, GraphQLList):
            flat = list(chain.from_iterable(values))
            done = await self._complete(of.of_type, columns, flat)
            if done is flat and kinds == {list}:
                return values
            ends = accumulate(map(len, values), initial=0)
            return [done[start:end] for start, end in pairwise(ends)]
        if columns:
            return await self._objects(columns, values, kinds)
        if kinds == {str}:
            self.context_value.spend_bytes(sum(map(len, values)) + 2 * len(values))
        return _leaves(of, values, kinds)

    async def _objects(
        self, columns: list[_Column], sources: Sequence[Any], kinds: set[type]
    ) -> list[Any]:
        keys = sum([len(each.key) + _PUNCTUATION for each in columns])
        self.context_value.spend_bytes(keys * len(sources))
        blank = {each.key: None if each.attribute else each.type.name for each in columns}
        objects = [blank.copy() for _ in sources]

        async def fill(column: _Column, values: Sequence[Any]) -> None:
            key, completed = column.key, await self._complete(column.type, column.inner, values)
            for each, value in zip(objects, completed, strict=True):
                each[key] = value

        batched = [each for each in columns if each.batch]
        # The loads go first, and run while the plain fields are filled in.
        loads = (self.context_value.load_all(each.batch, sources) for each in batched)
        loading = may_be_abandoned(asyncio.gather(*loads))
        try:
            for each in columns:
                if each.attribute and not each.batch:
                    await fill(each, _values_of(sources, each.attribute, kinds))
            for each, values in zip(batched, await loading, strict=True):
                await fill(each, values)
        finally:
            loading.cancel()
        return objects


async def execute(
    request: Request,
    context: Context,
    event: Any = None,
    executor: type[ColumnExecutor] = ColumnExecutor,
) -> ExecutionResult:
    operation = request.operation
    result = graphql.execute(
        SCHEMA,
        operation.document,
        event,
        context,
        request.variables,
        operation.name,
        executor_class=executor,
        plans={} if operation.plans is None else operation.plans,
    )
    return result if isinstance(result, ExecutionResult) else await result


@cache
def _source_of(type: GraphQLObjectType, name: str) -> tuple[str, BatchLoader | None] | None:
    """The attribute or the batch that gives a field's values. None where a resolver does."""
    field = type.fields[name]
    definition, batch = field.extensions.get("strawberry-definition"), metadata_of(field).get(BATCH)
    return (
        (definition.python_name, batch)
        if batch or (definition and definition.is_basic_field)
        else None
    )


def _values_of(sources: Sequence[Any], name: str, kinds: set[type]) -> list[Any]:
    if kinds <= {Row, dict}:
        return list(map(itemgetter(name), sources))
    return [value_of(source, name) for source in sources]


def _leaves(leaf: GraphQLLeafType, values: Sequence[Any], kinds: set[type]) -> Sequence[Any]:
    if (leaf.name, kinds) in (("String", {str}), ("Boolean", {bool})):
        return values
    if leaf.name == "ID" and all(issubclass(kind, UUID) for kind in kinds):
        return list(map(str, values))
    if isinstance(leaf, GraphQLEnumType):
        coerced = {value: leaf.coerce_output_value(value) for value in set(values)}
        return list(map(coerced.__getitem__, values))
    return list(map(leaf.coerce_output_value, values))
