"""Declares the table for links, each stored under the item that states it."""

from uuid import UUID

import sqlalchemy as sa
from sqlmodel import Field

from model.tables.base import Tenanted, belongs_to, flag, number, text, texts


def _end(when_inbound: str, otherwise: str) -> sa.Column[UUID]:
    choice = f"CASE WHEN inbound THEN {when_inbound} ELSE {otherwise} END"
    return sa.Column(sa.Uuid, sa.Computed(choice, persisted=True))


class LinkRow(Tenanted, table=True):
    """This stores a `StatedLink`. The views `counted_link` and `shown_pull` apply precedence."""

    __tablename__ = "link"
    __table_args__ = (
        sa.Index("link_by_other_key", "other_key"),
        sa.Index("link_by_source", "source_id", "target_id"),
        sa.Index("link_by_target", "target_id"),
    )

    owner_id: UUID = belongs_to("item.id", primary_key=True)
    other_key: str = text(primary_key=True)
    other_host: str = text(primary_key=True)
    origin: str = text(primary_key=True)
    relation: str = text(primary_key=True)
    inbound: bool = flag(primary_key=True)
    other_workspace: str = text("", primary_key=True)
    longer_prefixes: list[str] = texts()
    other_repo: str = text()
    other_sigil: str = text()
    other_number: int = number()
    rank: int = Field()
    # This is null while the other item is not mirrored, or is ambiguous.
    other_id: UUID | None = Field()
    source_id: UUID | None = Field(sa_column=_end("other_id", "owner_id"))
    target_id: UUID | None = Field(sa_column=_end("owner_id", "other_id"))
