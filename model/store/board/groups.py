"""Lists the values that a facet takes, for swimlanes and filter menus."""

from collections.abc import Sequence

from model.board.facets import Facet
from model.store.board import people
from model.store.board.selection import Selection
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction

sql = Statements(__file__)


async def groups(
    tx: Transaction,
    by: Facet,
    selection: Selection,
    states: Sequence[str],
    *,
    first: int,
    search: str,
    only_filtered: bool,
) -> list[Row]:
    """Return the largest first. `only_filtered` keeps those that the selection names, if any."""
    where = await selection.where(tx)
    where.add("card.state = ANY({})", states)
    names = where.bind(await _names_by_identity(tx)) if by.name == "assignees" else None
    values = selection.values_of(by.name) if only_filtered else ()
    statement = sql.largest.format(
        groups=getattr(sql, by.enum_name).format(where=where, names=names),
        search=where.bind(search),
        values=where.bind(list(values)),
        first=where.bind(first),
    )
    return await tx.rows(statement, *where.arguments)


async def _names_by_identity(tx: Transaction) -> dict[str, str]:
    return {id: person.name for person in await people.aliased(tx) for id in person.identities}
