"""Declares the tables for items, their search words, former keys and tombstones."""

from datetime import datetime
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import TSVECTOR
from sqlmodel import Field

from model.items.item import ItemSnapshot
from model.tables.base import (
    Tenanted,
    belongs_to,
    flag,
    number,
    of_item,
    own_id,
    text,
    time,
)
from model.tables.derived import columns_of

_SNAPSHOT = columns_of(ItemSnapshot, excluded={"former_keys"})
SNAPSHOT_COLUMNS = [str(column.name) for column in _SNAPSHOT]


class ItemRow(Tenanted, table=True):
    """It has a column for each field of `ItemSnapshot`, beside those that are declared here."""

    __tablename__ = "item"
    __table_args__ = (
        *_SNAPSHOT,
        sa.UniqueConstraint("provider_id", "host", "provider", "tenant_id"),
        sa.Index(
            "item_coordinate",
            *("key", "host", "provider", "tenant_id"),
            unique=True,
            postgresql_where=sa.text("holds_key"),
        ),
        sa.Index("item_unknown", "provider", postgresql_where=sa.text("stage = 'UNKNOWN'")),
        sa.Index("item_by_scope", "scope_id", "id"),
        sa.Index(
            "item_open_pull",
            "connection_id",
            postgresql_where=sa.text("kind = 'PULL_REQUEST' AND stage = 'OPEN'"),
        ),
        sa.Index(
            "item_by_parent",
            "parent_provider_id",
            postgresql_where=sa.text("parent_provider_id IS NOT NULL"),
        ),
        sa.Index("item_by_head", "head_sha", postgresql_where=sa.text("head_sha IS NOT NULL")),
        sa.Index(
            "item_purge_due",
            *("scope_id", "purge_due_at", "tenant_id"),
            postgresql_where=sa.text("purge_due_at IS NOT NULL"),
        ),
    )

    id: UUID = own_id()
    connection_id: UUID = Field()
    # This is null once the item has moved to a team or repository that is no scope.
    scope_id: UUID | None = Field()
    provider: str = text()
    host: str = text()
    kind: str = text()
    repo: str = text()
    sigil: str = text()
    number: int = number()
    # This is false once another item has taken the key.
    holds_key: bool = flag(True)
    # Its text has been dropped, since it is deleted or hidden from the credential.
    erased: bool = flag()
    # Until then, an item that is erased only because its scope is missing keeps its transcripts
    # and writes.
    purge_due_at: datetime | None = time()

    head_sha: str | None = text()
    digest: str = text()
    # These are the `ReadStart` of the last accepted read.
    read_at: datetime = time()
    read_number: int = Field(sa_type=sa.BigInteger, sa_column_kwargs={"server_default": "0"})
    # This is the provider's `query_version` at that read.
    selection: int = Field()


class ItemWordsRow(Tenanted, table=True):
    """Search matches these words, in this table's policy: see `model.store.board.selection`."""

    __tablename__ = "item_words"
    __table_args__ = (
        sa.Index(
            "item_by_word",
            "words",
            postgresql_using="gin",
            postgresql_with={"gin_pending_list_limit": 16384},
        ),
    )

    item_id: UUID = of_item()
    words: str = Field(sa_type=TSVECTOR)


class FormerKeyRow(Tenanted, table=True):
    __tablename__ = "former_key"
    __table_args__ = (sa.Index("former_key_by_item", "item_id"),)

    key: str = text(primary_key=True)
    item_id: UUID = belongs_to("item.id", primary_key=True)
    left_at: datetime = time(now=True)


class TombstoneRow(Tenanted, table=True):
    """`token` is a provider id, or a key that was looked for and not found."""

    __tablename__ = "tombstone"

    token: str = text(primary_key=True)
    connection_id: UUID = belongs_to("connection.id", primary_key=True)
    read_at: datetime = time()
    read_number: int = number(0)
    erased: bool = flag()
