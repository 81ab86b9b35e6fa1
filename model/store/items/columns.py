"""Lists the columns that the API reads with every item, each named as its GraphQL field.

A new field of `ItemSnapshot` or `Pull` is among them unless it is excluded here.
"""

from dataclasses import fields
from typing import Any

import orjson
import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from model.items.item import Pull
from model.store.db.statements import Statements
from model.store.db.transaction import DIALECT
from model.tables.derived import columns_of
from model.tables.items import SNAPSHOT_COLUMNS

sql = Statements(__file__)

# These are loaded only when they are asked for, or have no field of their own.
_NOT_LISTED = {
    *("body", "status", "pull", "stage", "presence"),
    *("provider_id", "scope_provider_id", "native_team_id", "parent_provider_id", "history"),
}
_NOT_LISTED_OF_PULL = {
    *("state", "head_sha", "reviewed_at", "changes_answered"),
    *("first_review_requested_at", "first_reviewed_at"),
}
_DEFAULTS = {each.name: each.default for each in fields(Pull)}


def _from_pull(column: sa.Column[Any]) -> str:
    is_json = isinstance(column.type, ARRAY | JSONB)
    value = f"item.pull {'->' if is_json else '->>'} '{column.name}'"
    # A row that was stored before the field was declared lacks it.
    if (default := _DEFAULTS[column.name]) is not None:
        text = default if isinstance(default, str) else orjson.dumps(default).decode()
        value = f"coalesce({value}, $default${text}$default$)"
    cast = "" if is_json else f"::{column.type.compile(DIALECT)}"
    return f"({value}){cast} AS {column.name}"


ISSUE_COLUMNS = ", ".join(
    [sql.derived, *(f"item.{name}" for name in SNAPSHOT_COLUMNS if name not in _NOT_LISTED)]
)
# These serve an item of either kind.
COLUMNS = ", ".join(
    [ISSUE_COLUMNS, sql.derived_of_pull, *map(_from_pull, columns_of(Pull, _NOT_LISTED_OF_PULL))]
)
