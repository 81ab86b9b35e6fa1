"""Adds up the effort of the work units that were finished in a period, and selects those units."""

from model.figures.repo_flow import RepoFlow, repo_flows
from model.figures.subject import Subject
from model.figures.themes import Theme
from model.store.board.selection import Selection
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.figures.conditions import FigureWhere

sql = Statements(__file__)


async def bands(tx: Transaction, subject: Subject) -> list[Row]:
    where = _finished(subject)
    return await tx.scan(sql.bands.format(where=where), *where.arguments)


async def coverage(tx: Transaction, subject: Subject) -> list[Row]:
    """Add up the effort by whether it has a team, and whether it has a theme."""
    where = _finished(subject)
    statement = sql.coverage.format(efforts=sql.efforts.format(where=where))
    return await tx.scan(statement, *where.arguments)


async def suggestions(tx: Transaction, subject: Subject, most: int) -> list[Row]:
    """Return the labels, types, projects and scopes that most units without a theme have."""
    where = _finished(subject)
    efforts = sql.efforts.format(where=where)
    statement = sql.suggestions.format(efforts=efforts, limit=where.bind(most))
    return await tx.scan(statement, *where.arguments)


async def repo_flow(tx: Transaction, subject: Subject, most_repos: int) -> list[RepoFlow]:
    where = _finished(subject)
    rows = await tx.scan(sql.repo_groups.format(where=where), *where.arguments)
    return repo_flows(map(tuple, rows), most_repos)


def units(
    base: Selection, subject: Subject, theme: Theme | None, repo: str | None, *, no_repo: bool
) -> Selection:
    where = _finished(subject)
    if theme:
        where.add("figures.theme = {}", theme)
    if repo:
        where.add("{} = ANY(figures.repos)", repo)
    elif no_repo:
        where.add("figures.repos[1] IS NULL")
    return where.selection(base)


def flowing_units(
    base: Selection, subject: Subject, source: str, target: str, *, only_shared: bool
) -> Selection:
    where = _finished(subject)
    if only_shared:
        where.add("{} = ANY(figures.repos)", target)
    else:
        where.add(sql.flows_to.format(where=str(where), other=where.bind(target)))
    where.add("{} = ANY(figures.repos)", source)
    return where.selection(base)


def _finished(subject: Subject) -> FigureWhere:
    where = FigureWhere(subject).within_period("figures.completed_at")
    where.add("figures.repos IS NOT NULL")
    return where
