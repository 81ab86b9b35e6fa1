"""Loads items' details. Each function answers for many items, in the order of the given ids."""

from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.items.columns import COLUMNS, ISSUE_COLUMNS

sql = Statements(__file__)


async def bodies(
    tx: Transaction, ids: Sequence[UUID], longest: int | None, most_bytes: int
) -> list[str] | None:
    """Return the bodies cut to `longest` characters, or load none if they exceed `most_bytes`."""
    rows = await tx.rows(sql.bodies, list(set(ids)), longest, most_bytes)
    found = {row["id"]: row["body"] for row in rows}
    return None if None in found.values() else [found.get(id, "") for id in ids]


async def trackers(tx: Transaction, ids: Sequence[UUID]) -> list[Row | None]:
    return [next(iter(rows), None) for rows in await by_owner(tx, sql.trackers, ids)]


async def moves(tx: Transaction, ids: Sequence[UUID]) -> list[list[Row]]:
    return await by_owner(tx, sql.moves, ids)


async def pulls_of(tx: Transaction, ids: Sequence[UUID]) -> list[list[Row]]:
    return await by_owner(tx, sql.pulls_of.format(columns=COLUMNS), ids)


async def issues_of(tx: Transaction, ids: Sequence[UUID]) -> list[list[Row]]:
    return await by_owner(tx, sql.issues_of.format(columns=ISSUE_COLUMNS), ids)


async def children(tx: Transaction, ids: Sequence[UUID]) -> list[list[Row]]:
    return await by_owner(tx, sql.children.format(columns=ISSUE_COLUMNS), ids)


async def progress(tx: Transaction, ids: Sequence[UUID]) -> list[Row | None]:
    return [next(iter(rows), None) for rows in await by_owner(tx, sql.progress, ids)]


async def blockers(tx: Transaction, ids: Sequence[UUID]) -> list[list[Row]]:
    return await by_owner(tx, sql.blockers.format(columns=ISSUE_COLUMNS), ids)


async def links_from(tx: Transaction, ids: Sequence[UUID]) -> list[list[Row]]:
    return await by_owner(tx, sql.links.format(near="source_id", far="target_id"), ids)


async def links_to(tx: Transaction, ids: Sequence[UUID]) -> list[list[Row]]:
    return await by_owner(tx, sql.links.format(near="target_id", far="source_id"), ids)


async def scope_names(tx: Transaction) -> set[str]:
    """Return the current and former names of all scopes."""
    return set(await tx.column(sql.scope_names))


async def by_owner(tx: Transaction, statement: str, ids: Sequence[UUID]) -> list[list[Row]]:
    """Run a statement that takes the ids, and group its rows by their column `owner`."""
    found = defaultdict(list)
    for row in await tx.rows(statement, list(set(ids))):
        found[row["owner"]].append(row)
    return [found.get(id, []) for id in ids]
