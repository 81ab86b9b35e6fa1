"""Turns a URL's query into the arguments of a GraphQL field, and a document that passes them."""

from collections.abc import Mapping, Sequence
from typing import Any

from graphql import GraphQLInputType, GraphQLList, get_named_type, get_nullable_type, is_enum_type

from api.execution.graphql_internals import SCHEMA
from model.errors import Refused
from model.text import storable

Query = Mapping[str, Sequence[str]]

_FILTER = "filter"
_PAGING = ("first", "after")
_BOOLEANS = {"true": True, "false": False}


def payload_for(field: str, selection: str, query: Query) -> dict[str, Any]:
    """Build the request. The fields of `filter` are given directly, and a list by repeating."""
    assert SCHEMA.query_type
    arguments = SCHEMA.query_type.fields[field].args
    is_paged = "after" in arguments
    own = {
        name: each.type
        for name, each in arguments.items()
        if name != _FILTER and not (is_paged and name in _PAGING)
    }
    facets: dict[str, GraphQLInputType] = {}
    if _FILTER in arguments:
        filter_type: Any = get_named_type(arguments[_FILTER].type)
        facets = {name: each.type for name, each in filter_type.fields.items()}
    if unknown := next((name for name in query if name not in own and name not in facets), None):
        known = ", ".join([*own, *facets])
        raise Refused(f"this export takes no {unknown[:50]!r}; it takes {known}")
    variables = _values(own, query)
    if filter := _values({name: facets[name] for name in facets.keys() - own.keys()}, query):
        variables[_FILTER] = filter
    declared = ", ".join(f"${name}: {arguments[name].type}" for name in variables)
    passed = ", ".join(f"{name}: ${name}" for name in variables)
    head = f"query({declared}) {{ {field}({passed})" if variables else f"{{ {field}"
    return {"query": f"{head} {{ {selection} }} }}", "variables": variables}


def _values(types: Mapping[str, GraphQLInputType], query: Query) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, kind in types.items():
        given = [_value(kind, text) for text in query.get(name, ()) if text.strip()]
        if given and isinstance(get_nullable_type(kind), GraphQLList):
            values[name] = given
        elif len(given) > 1:
            raise Refused(f"`{name}` may be given only once")
        elif given:
            values[name] = given[0]
    return values


def _value(kind: GraphQLInputType, text: str) -> object:
    """Leave what is not of its type as text, for GraphQL to refuse by name."""
    named, text = get_named_type(kind), storable(text.strip())
    if is_enum_type(named):
        return text.upper()
    match named.name:
        case "Boolean":
            return _BOOLEANS.get(text.lower(), text)
        case "Int" if text.isdecimal() and len(text) < 10:
            return int(text)
        # A plus that was not escaped, as in a time's offset, arrives as a space.
        case "DateTime" if "T" in text:
            return text.replace(" ", "+")
    return text
