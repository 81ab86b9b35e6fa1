"""A page of items is put together from the card cache, and only the rest are read and encoded."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any
from uuid import UUID

import orjson
from graphql import get_named_type

from api.context import Context
from api.execution.columns import Column, complete_values
from api.schema.pagination import ItemList, load_items
from model.items.keys import Kind

# Besides an item's own columns, these fields are the same for every viewer, and change only when
# the change log names the item or the catalog's stamp changes.
_LOGGED_FIELDS = {
    "Issue": {
        *("cycle", "team", "project", "parent", "progress"),
        *("blocked_by", "pull_requests", "writes", "job"),
    },
    "PullRequest": {"cycle", "team", "issues"},
}
# A change is logged for an item's neighbours but not for theirs, so within those fields only these
# may be loaded.
_LOGGED_WITHIN = {"JobBadge": {"result"}}


@dataclass(frozen=True, eq=False)
class CardSelection:
    """`digest` is the same for any document that selects the same."""

    type: Any
    columns: list[Column]
    digest: bytes


def cacheable(type: Any, columns: list[Column]) -> CardSelection | None:
    name = get_named_type(type).name
    if not _are_logged(name, columns, _LOGGED_FIELDS):
        return None
    digest = hashlib.sha256(repr((name, _outline(columns))).encode()).digest()
    return CardSelection(type, columns, digest)


async def complete_page(selection: CardSelection, items: ItemList) -> orjson.Fragment:
    context, ids = items.context, items.ids
    assert context.card_cache
    assert context.revision is not None
    key = context.grant.tenant_id, context.revision, selection.digest
    found = context.card_cache.get(*key, ids)
    results = list(filter(None, found))
    context.spend_bytes(sum(map(len, results)))
    if len(results) < len(ids):
        missing = [id for id, result in zip(ids, found, strict=True) if not result]
        encode = partial(_encode, context, selection, items.kind)
        encoded = await context.batch(selection.digest, encode, missing)
        context.card_cache.put(*key, new := dict(zip(missing, encoded, strict=True)))
        results = [result or new[id] for id, result in zip(ids, found, strict=True)]
    return orjson.Fragment(b"[%b]" % b",".join(results))


async def _encode(
    context: Context, selection: CardSelection, kind: Kind | None, ids: Sequence[UUID]
) -> list[bytes]:
    rows = await load_items(context, kind, ids)
    values = await complete_values(context, selection.type, selection.columns, rows, alone=True)
    # The copy leaves behind the spare room in orjson's buffer.
    return [bytes(memoryview(orjson.dumps(value))) for value in values]


def _are_logged(type_name: str, columns: list[Column], logged: dict[str, set[str]]) -> bool:
    return all(
        (not each.batch or each.attribute in logged.get(type_name, ()))
        and _are_logged(get_named_type(each.type).name, each.inner or [], _LOGGED_WITHIN)
        for each in columns
    )


def _outline(columns: list[Column]) -> list[Any]:
    return [(each.key, each.attribute, _outline(each.inner or [])) for each in columns]
