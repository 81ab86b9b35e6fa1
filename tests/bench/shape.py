"""Cuts a simulator's object down to what a query selects, far faster than executing the query."""

from functools import lru_cache

import graphql
from graphql import FieldNode, FragmentSpreadNode


@lru_cache(maxsize=64)
def selection_at(query, *path):
    """For each key of the reply at that path: the field, its arguments and its own selection.

    Type conditions and directives are left out of account, and so are arguments that are variables.
    """
    operation, *fragments = graphql.parse(query).definitions
    by_name = {each.name.value: each for each in fragments}

    def selected(node):
        fields = {}
        for each in node.selection_set.selections if node.selection_set else ():
            if isinstance(each, FieldNode):
                key = (each.alias or each.name).value
                fields[key] = each.name.value, _literal_arguments(each), selected(each)
            else:
                is_named = isinstance(each, FragmentSpreadNode)
                fields |= selected(by_name[each.name.value] if is_named else each)
        return fields

    selection = selected(operation)
    for key in path:
        selection = selection[key][2]
    return selection


def shaped(value, selection):
    if value is None or not selection:
        return value
    if isinstance(value, list):
        return [shaped(each, selection) for each in value]
    return {
        key: shaped(found(**arguments) if callable(found := value.get(name)) else found, within)
        for key, (name, arguments, within) in selection.items()
    }


def _literal_arguments(field):
    return {
        each.name.value: graphql.value_from_ast_untyped(each.value)
        for each in field.arguments or ()
        if not isinstance(each.value, graphql.VariableNode)
    }
