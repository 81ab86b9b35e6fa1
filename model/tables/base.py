"""Provides shorthands for columns, and the tenant that every table carries.

No index leads with the tenant unless it is read by range: with fresh statistics missing, the
planner takes the tenant for selective and would walk all its rows to find a few.
"""

from typing import Any
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql
from sqlmodel import Field, SQLModel

CURRENT_TENANT = "(NULLIF(current_setting('laneway.tenant', true), ''))::uuid"


def _column(kind: Any, default: str | None, **options: Any) -> Any:
    server_default = {"server_default": sa.text(default)} if default else {}
    return Field(sa_type=kind, sa_column_kwargs=server_default, **options)


def text(default: str | None = None, **options: Any) -> Any:
    return _column(sa.Text, None if default is None else f"'{default}'", **options)


def texts() -> Any:
    return _column(postgresql.ARRAY(sa.Text), "'{}'")


def array_of(kind: Any) -> Any:
    return _column(postgresql.ARRAY(kind), None)


def time(*, now: bool = False) -> Any:
    return _column(sa.DateTime(timezone=True), "now()" if now else None)


def number(default: int | None = None, **options: Any) -> Any:
    return _column(sa.BigInteger, None if default is None else str(default), **options)


def ascending() -> Any:
    """Give a later row a higher number, whatever the clock does."""
    return Field(sa_column=sa.Column(sa.BigInteger, sa.Identity(), nullable=False))


def flag(default: bool = False, **options: Any) -> Any:
    return _column(sa.Boolean, str(default).lower(), **options)


def document(default: str | None = None) -> Any:
    return _column(postgresql.JSONB, default and f"'{default}'")


def own_id() -> Any:
    return _column(sa.Uuid, "gen_random_uuid()", primary_key=True)


def belongs_to(target: str, **options: Any) -> Any:
    return Field(foreign_key=target, ondelete="CASCADE", **options)


def of_item() -> Any:
    """Declare the key of a row that every item has.

    It is no foreign key, since checking one costs as much as inserting the row. `Items.erase`
    deletes these rows.
    """
    return Field(primary_key=True)


class Tenanted(SQLModel):
    tenant_id: UUID = _column(sa.Uuid, CURRENT_TENANT)
