"""A document's size is checked before validation, which can take quadratic time."""

from collections import Counter
from typing import NamedTuple

import graphql
from graphql import (
    DocumentNode,
    ExecutableDefinitionNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLError,
    InlineFragmentNode,
    SelectionSetNode,
)

LONGEST_DOCUMENT = 100_000
MOST_TOKENS = 10_000
DEEPEST = 12
MOST_ALIASES = 100
MOST_FIELDS = 3000
MOST_SPREADS = 150
# Validation compares each two fields that have the same name.
MOST_PAIRS = 30_000


class _Size(NamedTuple):
    depth: int = 0
    aliases: int = 0
    fields: int = 0


def parse_within_limits(text: str) -> DocumentNode:
    """Parse the document, or raise a `GraphQLError` that names the limit."""
    if len(text.encode()) > LONGEST_DOCUMENT:
        raise GraphQLError("the document is larger than 100 kB")
    try:
        document = graphql.parse(text, max_tokens=MOST_TOKENS)
        _SizeCheck(document).run()
    except RecursionError:
        raise GraphQLError(f"the document is nested deeper than {DEEPEST}") from None
    return document


class _SizeCheck:
    """Fragments count as often as they are spread, and are measured once."""

    def __init__(self, document: DocumentNode) -> None:
        self._definitions = [
            each for each in document.definitions if isinstance(each, ExecutableDefinitionNode)
        ]
        self._fragments = {
            each.name.value: each.selection_set
            for each in self._definitions
            if isinstance(each, FragmentDefinitionNode)
        }
        self._sizes: dict[int, _Size] = {}
        self._names: Counter[str] = Counter()
        self._spreads = 0

    def run(self) -> None:
        for definition in self._definitions:
            size = self._size(definition.selection_set)
            # An introspection fragment is deep by nature; a standard rule bounds its use.
            if size.depth > DEEPEST and not isinstance(definition, FragmentDefinitionNode):
                raise GraphQLError(f"the document is nested deeper than {DEEPEST}")
            if size.aliases > MOST_ALIASES:
                raise GraphQLError(f"the document has more than {MOST_ALIASES} aliases")
            if size.fields > MOST_FIELDS:
                raise GraphQLError(f"the document selects more than {MOST_FIELDS:,} fields")
        pairs = sum(count * count for count in self._names.values())
        if pairs > MOST_PAIRS or self._spreads > MOST_SPREADS:
            raise GraphQLError("the document repeats the same fields or fragments too often")

    def _size(self, selections: SelectionSetNode | None) -> _Size:
        if not selections:
            return _Size()
        if id(selections) not in self._sizes:
            # A cycle then counts as nothing, and validation reports it.
            self._sizes[id(selections)] = _Size()
            depths, aliases, fields = zip(*map(self._size_of, selections.selections), strict=True)
            self._sizes[id(selections)] = _Size(max(depths), sum(aliases), sum(fields))
        return self._sizes[id(selections)]

    def _size_of(self, selection: graphql.SelectionNode) -> _Size:
        if isinstance(selection, FragmentSpreadNode):
            self._spreads += 1
            return self._size(self._fragments.get(selection.name.value))
        if isinstance(selection, InlineFragmentNode):
            return self._size(selection.selection_set)
        assert isinstance(selection, FieldNode)
        self._names[(selection.alias or selection.name).value] += 1
        inner = self._size(selection.selection_set)
        depth = 1 if selection.name.value.startswith("__") else inner.depth + 1
        return _Size(depth, inner.aliases + bool(selection.alias), inner.fields + 1)
