"""Declares the tables for cards, their counts and moves, and the change log."""

from datetime import datetime
from typing import Any
from uuid import UUID

import sqlalchemy as sa
from sqlmodel import Field

from model.tables.base import (
    Tenanted,
    document,
    flag,
    number,
    of_item,
    text,
    texts,
    time,
)


def _digest(of: str) -> sa.Column[int]:
    digest = sa.Computed(f"hash_array_extended({of}, 0)", persisted=True)
    return sa.Column(sa.BigInteger, digest, nullable=False)


def _where_set(name: str, column: str) -> sa.Index:
    return sa.Index(name, column, postgresql_where=sa.text(f"{column} IS NOT NULL"))


class CardRow(Tenanted, table=True):
    """A card is kept narrow, so that lanes, counts and filters never read an item's body."""

    __tablename__ = "card"
    __table_args__ = (
        sa.Index("card_in_lane", "kind", "state", "tenant_id", "weight", "sort_at", "item_id"),
        sa.Index("card_by_update", "kind", "tenant_id", "updated_at", "item_id"),
        sa.Index("card_by_labels", "labels_digest", "state"),
        sa.Index("card_by_assignees", "assignees_digest", "state"),
        sa.Index("card_by_team", "team", "state"),
        sa.Index("card_by_repo", "repo", "state"),
        sa.Index("card_by_authors", "authors_digest", "state"),
        sa.Index("card_by_reviewers", "reviewers_digest", "state"),
        *(
            _where_set(f"card_by_{column}", column)
            for column in (
                "agent",
                "job_agent",
                "project",
                "cycle",
                "cycle_phase",
                "parent",
                "type",
            )
        ),
        _where_set("card_ageing", "ages_from"),
        _where_set("card_by_cycle_turn", "cycle_turns_at"),
    )

    item_id: UUID = of_item()
    kind: str = text()
    # This is an `IssueState`. A pull request has its lane, CLOSED if it has none, or ARCHIVED.
    state: str = text()
    archive_reason: str | None = text()
    archived_at: datetime | None = time()

    # These four store a `Placement`. A pull request sets only `lane`, even while it is archived.
    lane: str | None = text()
    resolved_state: str | None = text()
    resolved_status_id: str | None = text()
    archived_by_person: bool = flag()

    # Filters match these facets, all but `provider` in lower case. `assignees` holds each one's
    # name, identity and email. The agent facet has both `agent`, which the owner header claims, and
    # `job_agent`, whose job the card shows.
    provider: str = text()
    repo: str = text()
    labels: list[str] = texts()
    assignees: list[str] = texts()
    agent: str | None = text()
    job_agent: str | None = text()
    team: UUID | None = Field()
    project: str | None = text()
    # The cycle facet has the cycle's name, and also "current" for as long as it is.
    cycle: str | None = text()
    cycle_phase: str | None = text()
    # This is set only while the parent is mirrored.
    parent: UUID | None = Field()
    type: str | None = text()
    # These two are like `assignees`. An issue has those of its pull requests.
    authors: list[str] = texts()
    reviewers: list[str] = texts()
    labels_digest: int = Field(sa_column=_digest("labels"))
    assignees_digest: int = Field(sa_column=_digest("assignees"))
    authors_digest: int = Field(sa_column=_digest("authors"))
    reviewers_digest: int = Field(sa_column=_digest("reviewers"))

    in_lane_since: datetime | None = time()
    # A pull request waits for its author for these reasons, each since this time if that is known.
    waits: dict[str, str | None] = document("{}")

    # A lane is ordered by (weight, sort_at, item_id), descending.
    weight: int = Field()
    sort_at: datetime = time()
    updated_at: datetime = time()
    # This is when the item closed, for as long as it is finished and has not aged out.
    ages_from: datetime | None = time()
    # Its cycle next begins or ends at this time.
    cycle_turns_at: datetime | None = time()


class CardCountRow(Tenanted, table=True):
    """These counts are written with the change log, so that a long lane is quick to count."""

    __tablename__ = "card_count"
    __table_args__ = (sa.PrimaryKeyConstraint("tenant_id", "kind", "state", "provider", "repo"),)

    kind: str = text()
    state: str = text()
    provider: str = text()
    repo: str = text()
    cards: int = number()


class FacetCountRow(Tenanted, table=True):
    """This counts the cards with exactly these `members` in a facet. Sets are fewer than cards."""

    __tablename__ = "facet_count"
    __table_args__ = (sa.PrimaryKeyConstraint("tenant_id", "facet", "kind", "digest"),)

    facet: str = text()
    kind: str = text()
    members: list[str] = texts()
    digest: int = Field(sa_column=_digest("members"))
    # The counts are by state, without zeros.
    cards: dict[str, int] = document()


class MoveRow(Tenanted, table=True):
    __tablename__ = "move"

    item_id: UUID = of_item()
    revision: int = number(primary_key=True)
    at: datetime = time(now=True)
    from_state: str | None = text()
    to_state: str = text()
    cause: str = text()


class StatusRuleRow(Tenanted, table=True):
    __tablename__ = "status_rule"
    __table_args__ = (sa.PrimaryKeyConstraint("tenant_id", "position"),)

    position: int = Field(primary_key=False, nullable=False)
    provider: str | None = text()
    repo: str | None = text()
    status_name: str | None = text()
    label: str | None = text()
    state: str = text()


class LogHeadRow(Tenanted, table=True):
    """Its row lock is the tenant's transaction lock. Entries up to `floor` have been pruned."""

    __tablename__ = "log_head"
    __table_args__ = (sa.PrimaryKeyConstraint("tenant_id"),)

    revision: int = number(0)
    floor: int = number(0)
    # This is set while a recompute is due, so that another process finishes one that is cut short.
    unsettled_since: datetime | None = time()
    # This is a digest of the versions, rules and settings of the last whole recompute at start-up.
    resolved_under: str | None = text()
    # Each write to the catalog of teams draws a new stamp, so that processes can cache the catalog.
    catalog_stamp: UUID | None = Field()


class RevisionRow(Tenanted, table=True):
    """Each revision above the floor is here. Any other is from a history that a restore undid."""

    __tablename__ = "revision"
    __table_args__ = (sa.PrimaryKeyConstraint("tenant_id", "number"),)

    number: int = number()


class ChangeRow(Tenanted, table=True):
    """`before` and `after` hold the card's state and facets, or are null where it did not exist.

    A facet that has no value may be left out.
    """

    __tablename__ = "change"
    __table_args__ = (sa.PrimaryKeyConstraint("tenant_id", "revision", "item_id"),)

    revision: int = number()
    item_id: UUID = Field()
    kind: str = text()
    before: dict[str, Any] | None = document()
    after: dict[str, Any] | None = document()
    at: datetime = time(now=True)
