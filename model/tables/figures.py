"""Declares the tables for each item's figures, and for users' theme rules."""

from datetime import datetime
from uuid import UUID

import sqlalchemy as sa
from sqlmodel import Field

from model.tables.base import Tenanted, array_of, flag, number, of_item, text, time


class ItemFiguresRow(Tenanted, table=True):
    """Every figure is one scan of these narrow rows, so they have no index to keep up."""

    __tablename__ = "item_figures"

    item_id: UUID = of_item()
    kind: str = text()
    team: UUID | None = Field()
    parent: UUID | None = Field()
    is_counted: bool = flag()
    created_at: datetime = time()
    updated_at: datetime = time()
    # Teams meet in these two places, which are qualified by their host.
    repository: str | None = text()
    project: str | None = text()

    started_at: datetime | None = time()
    start_source: str | None = text()
    # An issue was completed, or a pull request merged. What was cancelled, or left the board while
    # it was open, has only `ended_at`.
    completed_at: datetime | None = time()
    ended_at: datetime | None = time()
    in_progress_from: datetime | None = time()
    review_asked_at: datetime | None = time()
    first_reviewed_at: datetime | None = time()

    # This item heads its work unit. Only the head has a theme.
    unit_id: UUID = Field()
    theme: str | None = text()
    theme_source: str = text()
    theme_match: str | None = text()
    # The head of a finished unit has an `Effort` for each repository here, the largest first.
    repos: list[str | None] | None = array_of(sa.Text)
    changed_lines: list[int] | None = array_of(sa.BigInteger)
    active_hours: list[float] | None = array_of(sa.Double)

    # A pull request's owner header claims this agent.
    agent: str | None = text()
    reverts_number: int | None = number()
    reverts_title: str | None = text()


class ThemeRuleRow(Tenanted, table=True):
    __tablename__ = "theme_rule"
    __table_args__ = (sa.PrimaryKeyConstraint("tenant_id", "position"),)

    position: int = Field(primary_key=False, nullable=False)
    theme: str = text()
    label: str | None = text()
    type: str | None = text()
    project: str | None = text()
    repo: str | None = text()
    title_contains: str | None = text()
