"""Only this module uses private or unstable parts of graphql-core and Strawberry.

Check these before allowing a newer version of either.

In graphql-core 3.3:
- `Executor.build` returns an executor, or a list of errors, for `create_source_event_stream`.
- `execute` passes its unknown keyword arguments on to the constructor of `executor_class`.
- An `Executor` calls `collect_subfields`, `complete_value`, `complete_list_value` and
  `handle_field_error` with the arguments below, and works without its `async_helpers`.
- `collect_subfields` returns a `grouped_field_set`, whose entries have the document's own `node`.

In Strawberry:
- `Schema._schema` is the graphql-core schema, and can be executed without Strawberry.
- A field's extension `strawberry-definition` has `metadata`, `python_name` and `is_basic_field`.
"""

from collections.abc import Callable, Hashable
from functools import cache
from inspect import isawaitable
from typing import Any, cast

import graphql
from graphql import (
    DocumentNode,
    ExecutionResult,
    GraphQLList,
    GraphQLNonNull,
    GraphQLObjectType,
    get_named_type,
    is_leaf_type,
)
from graphql.execution import Executor, create_source_event_stream
from graphql.execution.collect_fields import FieldDetailsList

from api.context import BatchLoader, Context, TooLarge
from api.execution import cached_cards
from api.execution.columns import PUNCTUATION_BYTES, Column, complete_values
from api.schema import schema
from api.schema.fields import BATCH
from api.schema.pagination import ItemList

SCHEMA = schema._schema
_DEFINITION = "strawberry-definition"

# Plans hold what the document alone decides: which fields are selected, and as which columns.
Plans = dict[Hashable, Any]
# It is told of each page that is put together from the card cache.
OnPage = Callable[[cached_cards.CardSelection, ItemList], None]


class EventBatch(list[Any]):
    """As the root value, a batch is executed at once, and gives a list in place of one result."""


def metadata_of(field: graphql.GraphQLField) -> Any:
    definition = field.extensions.get(_DEFINITION)
    return definition.metadata if definition else {}


async def execute(
    document: DocumentNode,
    name: str | None,
    variables: dict[str, Any],
    context: Context,
    root: Any,
    plans: Plans,
    middleware: list[Any] | None = None,
    on_page: OnPage | None = None,
) -> ExecutionResult:
    result = graphql.execute(
        SCHEMA,
        document,
        root,
        context,
        variables,
        name,
        middleware=middleware,
        executor_class=_Executor,
        plans=plans,
        on_page=on_page,
    )
    return result if isinstance(result, ExecutionResult) else await result


async def open_event_stream(
    document: DocumentNode, name: str | None, variables: dict[str, Any], context: Context
) -> Any:
    """Return what the subscription's resolver returns, or else an `ExecutionResult` of errors."""
    executor = Executor.build(
        SCHEMA, document, context_value=context, raw_variable_values=variables, operation_name=name
    )
    if isinstance(executor, list):
        return ExecutionResult(None, executor)
    stream = create_source_event_stream(executor)
    return await stream if isawaitable(stream) else stream


class _Executor(Executor[Any]):
    """This executor counts a response's bytes as it grows, and completes lists by column."""

    def __init__(
        self, *arguments: Any, plans: Plans, on_page: OnPage | None, **options: Any
    ) -> None:
        super().__init__(*arguments, **options)
        self._plans = plans
        self._on_page = on_page
        # No resolver uses the helpers, and they refer back to the executor: with that cycle, the
        # request and its HTML would stay in memory until a collection.
        self.async_helpers = cast(Any, None)

    def collect_subfields(self, type: GraphQLObjectType, selected: FieldDetailsList) -> Any:
        return self._cached_plan("fields", super().collect_subfields, type, selected)

    def complete_value(
        self, return_type: Any, fields: Any, info: Any, path: Any, result: Any, position: Any
    ) -> Any:
        if type(result) is EventBatch:
            return_type, result = GraphQLList(return_type), list(result)
        if not isinstance(return_type, GraphQLNonNull):
            text = len(result) if type(result) is str else 0
            self.context_value.spend_bytes(PUNCTUATION_BYTES + len(str(path.key)) + text)
        return super().complete_value(return_type, fields, info, path, result, position)

    def complete_list_value(
        self, return_type: Any, fields: Any, info: Any, path: Any, result: Any, position: Any
    ) -> Any:
        if type(result) is ItemList:
            return self._complete_items(return_type, fields, info, path, result, position)
        columns = self._cached_plan("columns", self._columns, get_named_type(return_type), fields)
        if columns and isinstance(result, list):
            context, alone = (
                self.context_value,
                type(self.root_value) is EventBatch and not path.prev,
            )
            return complete_values(context, return_type.of_type, columns, result, alone=alone)
        return super().complete_list_value(return_type, fields, info, path, result, position)

    async def _complete_items(
        self, return_type: Any, fields: Any, info: Any, path: Any, items: ItemList, position: Any
    ) -> Any:
        selection = self._cached_plan("cards", self._card_selection, return_type.of_type, fields)
        if selection and self._on_page:
            self._on_page(selection, items)
        if selection and items.context.card_cache:
            return await cached_cards.complete_page(selection, items)
        rows = list(await items.rows())
        completed = self.complete_list_value(return_type, fields, info, path, rows, position)
        return await completed if isawaitable(completed) else completed

    def _card_selection(self, type: Any, selected: FieldDetailsList) -> Any:
        columns = self._columns(get_named_type(type), selected)
        return columns and cached_cards.cacheable(type, columns)

    def handle_field_error(self, error: Exception, type: Any, fields: Any, path: Any) -> None:
        if isinstance(getattr(error, "original_error", error), TooLarge):
            raise graphql.located_error(error, path=path.as_list())
        super().handle_field_error(error, type, fields, path)

    def _cached_plan(
        self, name: str, plan: Callable[..., Any], type: Any, selected: FieldDetailsList
    ) -> Any:
        if (key := (name, type, *[id(each.node) for each in selected])) not in self._plans:
            self._plans[key] = plan(type, selected)
        return self._plans[key]

    def _columns(self, type: Any, selected: FieldDetailsList) -> list[Column] | None:
        """Return None unless every selected field, at any depth, is plain or batched."""
        if not isinstance(type, GraphQLObjectType):
            return None
        columns = []
        for key, details in self.collect_subfields(type, selected).grouped_field_set.items():
            if (name := details[0].node.name.value) == "__typename":
                columns.append(Column(key, type))
                continue
            field = type.fields[name]
            if not (source := _source_of(type, name)):
                return None
            named, inner = get_named_type(field.type), None
            if not is_leaf_type(named) and not (inner := self._columns(named, details)):
                return None
            columns.append(Column(key, field.type, *source, inner))
        return columns


@cache
def _source_of(type: GraphQLObjectType, name: str) -> tuple[str, BatchLoader | None] | None:
    """Return the attribute and the loader that give a field's values, or None for a resolver."""
    field = type.fields[name]
    definition, batch = field.extensions.get(_DEFINITION), metadata_of(field).get(BATCH)
    if definition and (batch or definition.is_basic_field):
        return definition.python_name, batch
    return None
