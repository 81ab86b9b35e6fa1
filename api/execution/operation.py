"""A request is parsed, validated and checked against its role before any of it runs."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import graphql
from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLError,
    InlineFragmentNode,
    OperationType,
    SelectionSetNode,
    VariableNode,
)

from api.execution.graphql_internals import SCHEMA, Plans, metadata_of
from api.execution.limits import parse_within_limits
from api.schema.fields import REVISIONED, ROLE
from model.access.roles import Role


class Rejected(Exception):
    """The request gets these errors, and no data."""

    def __init__(self, *errors: GraphQLError) -> None:
        self.errors = errors


class Forbidden(Rejected):
    """The caller's role is too low for the operation."""


@dataclass(frozen=True, eq=False)
class Operation:
    """`inner_variables` are those that are used below the root fields.

    `roles` has, for each root field, the roles of which a caller needs one.
    Execution fills in `plans`, which is None where a directive lets the selection vary.
    """

    document: DocumentNode
    name: str | None
    digest: bytes
    type: OperationType
    roles: tuple[tuple[Role, ...], ...]
    is_cacheable: bool
    inner_variables: tuple[str, ...]
    plans: Plans | None


@dataclass(frozen=True, slots=True)
class Request:
    operation: Operation
    variables: dict[str, Any]


def prepare(payload: Any, role: Role) -> Request:
    """Check a client's payload, or raise `Rejected`."""
    request = parse(payload)
    require_role(request.operation, role)
    return request


def parse(payload: Any) -> Request:
    if not isinstance(payload, dict) or not isinstance(payload.get("query"), str):
        raise Rejected(GraphQLError('send a JSON object with a "query"'))
    name, variables = payload.get("operationName") or None, payload.get("variables") or {}
    if not isinstance(name, str | None) or not isinstance(variables, dict):
        raise Rejected(GraphQLError('"operationName" is a string, and "variables" an object'))
    return Request(_parse_operation(payload["query"], name), variables)


def require_role(operation: Operation, role: Role) -> None:
    for needed in operation.roles:
        if not any(map(role.covers, needed)):
            message = f"this needs a token with the role {' or '.join(needed).lower()}"
            raise Forbidden(GraphQLError(message, extensions={"code": "FORBIDDEN"}))


def require_valid_variables(request: Request) -> None:
    """Execution finds these errors too, but its result does not tell them from a field's."""
    chosen = graphql.get_operation_ast(request.operation.document, request.operation.name)
    assert chosen
    definitions = chosen.variable_definitions or ()
    coerced = graphql.get_variable_values(SCHEMA, definitions, request.variables, max_errors=10)
    if isinstance(coerced, list):
        raise Rejected(*coerced)


@lru_cache(maxsize=64)
def _parse_operation(query: str, name: str | None) -> Operation:
    try:
        document = parse_within_limits(query)
    except GraphQLError as error:
        raise Rejected(error) from None
    if errors := graphql.validate(SCHEMA, document, max_errors=10):
        raise Rejected(*errors)
    if not (chosen := graphql.get_operation_ast(document, name)):
        raise Rejected(GraphQLError('"operationName" must name one operation of the document'))
    fragments = {
        each.name.value: each.selection_set
        for each in document.definitions
        if isinstance(each, FragmentDefinitionNode)
    }
    root = SCHEMA.get_root_type(chosen.operation)
    assert root
    fields = list(_fields(chosen.selection_set, fragments))
    names = [field.name.value for field in fields]
    metadata = [metadata_of(root.fields[each]) for each in names if each in root.fields]
    default = Role.ADMIN if chosen.operation is OperationType.MUTATION else Role.READ
    roles = [each.get(ROLE, default) for each in metadata]
    inner = [field.selection_set for field in fields if field.selection_set]
    return Operation(
        document,
        name,
        hashlib.sha256(f"{name} {query}".encode()).digest(),
        chosen.operation,
        tuple(each if isinstance(each, tuple) else (each,) for each in roles),
        bool(metadata) and all(each.get(REVISIONED) for each in metadata),
        _variables_in([*inner, *fragments.values()]),
        None if "@" in query else {},
    )


def _fields(
    selections: SelectionSetNode, fragments: dict[str, SelectionSetNode]
) -> Iterator[FieldNode]:
    for each in selections.selections:
        if isinstance(each, FieldNode):
            yield each
        elif isinstance(each, InlineFragmentNode):
            yield from _fields(each.selection_set, fragments)
        elif isinstance(each, FragmentSpreadNode):
            yield from _fields(fragments[each.name.value], fragments)


def _variables_in(selections: list[SelectionSetNode]) -> tuple[str, ...]:
    names: set[str] = set()

    class Finder(graphql.Visitor):
        def enter_variable(self, node: VariableNode, *_: Any) -> None:
            names.add(node.name.value)

    for each in selections:
        graphql.visit(each, Finder())
    return tuple(sorted(names))
