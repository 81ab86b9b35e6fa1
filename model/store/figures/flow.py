"""Measures how long work takes and waits, by team or by week, and selects the items measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from model.figures.durations import Durations, Span
from model.figures.periods import Period
from model.figures.subject import Subject
from model.store.board.selection import Selection
from model.store.db.statements import Statements
from model.store.db.transaction import Transaction
from model.store.figures.conditions import FigureWhere

sql = Statements(__file__)


@dataclass(frozen=True, slots=True)
class _Columns:
    """A span counts in the period in which it ends, or if `is_open`, at whose end it goes on."""

    start: str
    end: str
    condition: str = "true"
    is_open: bool = False


_SPANS = {
    Span.CYCLE: _Columns("started_at", "completed_at", "kind = 'ISSUE'"),
    Span.MERGE: _Columns("started_at", "completed_at", "kind = 'PULL_REQUEST'"),
    Span.FIRST_REVIEW: _Columns("review_asked_at", "first_reviewed_at"),
    Span.IN_PROGRESS: _Columns("in_progress_from", "ended_at", is_open=True),
    Span.AWAITING_REVIEW: _Columns(
        "review_asked_at", "least(first_reviewed_at, ended_at)", is_open=True
    ),
}


async def by_team(
    tx: Transaction, period: Period, spans: Sequence[Span] = tuple(Span)
) -> dict[tuple[Span, UUID | None], Durations]:
    found: dict[tuple[Span, UUID | None], Durations] = {}
    for span in spans:
        columns, where = _SPANS[span], _within(span, Subject(period))
        end = f"{where.bind(period.until)}::timestamptz" if columns.is_open else columns.end
        rows = sql.rows.format(bucket="team", hours=hours(columns.start, end), where=where)
        found |= await _durations(tx, span, rows, where)
    return found


async def by_week(
    tx: Transaction, subject: Subject, weeks: Sequence[Period]
) -> dict[tuple[Span, int], Durations]:
    """The weeks, which make up the subject's period, are numbered from 1."""
    found: dict[tuple[Span, int], Durations] = {}
    for span, columns in _SPANS.items():
        start, end = columns.start, columns.end
        if columns.is_open:
            where = _open_between(columns, subject, weeks[0])
            ends = f"({where.bind([week.until for week in weeks])}::timestamptz[])"
            age = hours("started_at", f"{ends}[bucket]")
            rows = sql.open_at_each.format(start=start, end=end, ends=ends, hours=age, where=where)
        else:
            where = _within(span, subject)
            starts = where.bind([week.since for week in weeks])
            week = f"width_bucket({end}, {starts}::timestamptz[])"
            rows = sql.rows.format(bucket=week, hours=hours(start, end), where=where)
        found |= await _durations(tx, span, rows, where)
    return found


def items(base: Selection, span: Span, subject: Subject) -> Selection:
    return _within(span, subject).selection(base)


async def cycle_times(tx: Transaction, where: FigureWhere, bucket: str) -> dict[Any, Durations]:
    """`where` is what `completed` gives, or narrower. Each value of `bucket` has a result."""
    columns = _SPANS[Span.CYCLE]
    rows = sql.rows.format(bucket=bucket, hours=hours(columns.start, columns.end), where=where)
    found = await _durations(tx, Span.CYCLE, rows, where)
    return {value: durations for (_, value), durations in found.items()}


def completed(subject: Subject) -> FigureWhere:
    return _within(Span.CYCLE, subject)


def hours(start: str, end: str) -> str:
    return sql.hours.format(start=start, end=end)


def _within(span: Span, subject: Subject) -> FigureWhere:
    columns = _SPANS[span]
    if columns.is_open:
        return _open_between(columns, subject, subject.period)
    where = FigureWhere(subject).within_period(columns.end)
    where.add(columns.condition)
    return where


def _open_between(columns: _Columns, subject: Subject, first: Period) -> FigureWhere:
    """Keep what began before the period's end, and had not ended before the end of `first`."""
    where = FigureWhere(subject)
    where.add(f"{columns.start} < {{}}", subject.period.until)
    where.add(f"({columns.end} IS NULL OR {columns.end} >= {{}})", first.until)
    return where


async def _durations(
    tx: Transaction, span: Span, rows: str, where: FigureWhere
) -> dict[tuple[Span, Any], Durations]:
    found = await tx.scan(sql.durations.format(rows=rows), *where.arguments)
    return {(span, bucket): Durations(count, *hours) for bucket, count, hours in found}
