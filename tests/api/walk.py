"""A request for every root field of the schema, made from the schema itself."""

from graphql import (
    get_named_type,
    get_nullable_type,
    is_enum_type,
    is_input_object_type,
    is_leaf_type,
    is_list_type,
    is_required_argument,
    is_required_input_field,
)

from api.execution.graphql_internals import SCHEMA

ROOTS = {
    "query": SCHEMA.query_type,
    "mutation": SCHEMA.mutation_type,
    "subscription": SCHEMA.subscription_type,
}
_SCALARS = {"Int": 1, "Float": 0, "Boolean": True, "DateTime": "2026-01-01T00:00:00Z"}


def root_fields(*operations):
    return [(each, name) for each in operations or ROOTS for name in ROOTS[each].fields]


def request_for(operation, name, text="RIG-1", depth=2):
    """Every argument that is needed, and every text argument that can name a thing, is `text`."""
    field = ROOTS[operation].fields[name]
    given = {
        key: argument.type
        for key, argument in field.args.items()
        if is_required_argument(argument) or key in ("ref", "refs", "id", "changeIds")
    }
    declared = ", ".join(f"${key}: {type}" for key, type in given.items())
    passed = ", ".join(f"{key}: ${key}" for key in given)
    head = f"{operation}({declared}) {{ {name}({passed})" if given else f"{operation} {{ {name}"
    return {
        "query": f"{head} {_selection(field.type, depth)} }}",
        "variables": {key: _value(type, text) for key, type in given.items()},
    }


def _value(type, text):
    type = get_nullable_type(type)
    if is_list_type(type):
        return [_value(type.of_type, text)]
    if is_input_object_type(type):
        needed = {key: each for key, each in type.fields.items() if is_required_input_field(each)}
        return {key: _value(each.type, text) for key, each in needed.items()}
    return next(iter(type.values)) if is_enum_type(type) else _SCALARS.get(type.name, text)


def _selection(type, depth):
    """Every leaf, down to `depth` levels of objects below this one."""
    if is_leaf_type(named := get_named_type(type)):
        return ""
    inner = [
        f"{name} {_selection(field.type, depth - 1)}"
        for name, field in named.fields.items()
        if not any(map(is_required_argument, field.args.values()))
        and (depth or is_leaf_type(get_named_type(field.type)))
    ]
    return "{ " + " ".join(inner or ["__typename"]) + " }"
