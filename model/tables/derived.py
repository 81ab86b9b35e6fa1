"""Derives a table's columns from the fields of a dataclass, so that each is declared once."""

from collections.abc import Collection
from dataclasses import fields
from datetime import date, datetime
from types import NoneType, UnionType
from typing import Any, get_args, get_origin

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from model.items.keys import Key

_SCALARS: dict[type, Any] = {
    str: sa.Text,
    Key: sa.Text,
    bool: sa.Boolean,
    int: sa.BigInteger,
    float: sa.Double,
    datetime: sa.DateTime(timezone=True),
    date: sa.Date,
}


def columns_of(record: Any, excluded: Collection[str] = ()) -> list[sa.Column[Any]]:
    """Return a column for each field. Whatever is no scalar and no tuple of texts is JSON."""
    return [_column(each.name, each.type) for each in fields(record) if each.name not in excluded]


def _column(name: str, annotation: Any) -> sa.Column[Any]:
    choices = set(get_args(annotation)) if isinstance(annotation, UnionType) else {annotation}
    [kind] = choices - {NoneType}
    nullable = NoneType in choices
    if kind == tuple[str, ...]:
        return sa.Column(name, ARRAY(sa.Text), nullable=nullable, server_default=sa.text("'{}'"))
    bases = (get_origin(kind) or kind).__mro__
    return sa.Column(
        name, next((_SCALARS[b] for b in bases if b in _SCALARS), JSONB), nullable=nullable
    )
