"""Lists the values that a facet takes, for swimlanes and filter menus."""

from collections.abc import Sequence

from model.board.cycles import CURRENT
from model.board.facets import Facet
from model.board.people import ambiguous_names
from model.store.board import people
from model.store.board.kept_counts import members_of
from model.store.board.selection import Selection
from model.store.board.where import Where
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction

sql = Statements(__file__)

_SPELLED = {"project": "project ->> 'name'", "cycle": "cycle ->> 'name'", "type": "type"}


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
    where = Where()
    sets = await _sets(tx, where, by, selection, states)
    naming = await _naming(tx, where) if by.is_of_people else {}
    values = selection.values_of(by.name) if only_filtered else ()
    statement = sql.largest.format(
        groups=_statement(by, sets, naming),
        search=where.bind(search),
        values=where.bind(list(values)),
        first=where.bind(first),
    )
    return await tx.rows(statement, *where.arguments)


async def _sets(
    tx: Transaction, where: Where, by: Facet, selection: Selection, states: Sequence[str]
) -> str:
    """Return SQL for the sets of the facet's values, as `members`, with their counts of `cards`."""
    if selection == Selection(selection.kind) and not by.is_of_scope:
        kind, among = where.bind(selection.kind), where.bind(states)
        return sql.kept_sets.format(facet=by.name, kind=kind, states=among)
    await selection.where(tx, where=where)
    where.add("card.state = ANY({})", states)
    if by.is_of_scope:
        return (sql.kept_scopes if selection.is_counted else sql.counted_scopes).format(where=where)
    columns = ", ".join(by.columns)
    await tx.plan_each()
    return sql.counted_sets.format(members=members_of(by), columns=columns, where=where)


def _statement(by: Facet, sets: str, naming: dict[str, str]) -> str:
    given = {"sets": sets, "column": by.name, "noun": by.enum_name.lower(), **naming}
    if by.name in _SPELLED:
        phase = CURRENT if by.name == "cycle" else ""
        return sql.by_name.format(spelled=_SPELLED[by.name], phase=phase, **given)
    if by.name in ("authors", "reviewers"):
        accounts = people.accounts_where(f"facet = '{by.name}'")
        return sql.of_pulls.format(accounts=accounts, **given)
    return str(getattr(sql, by.enum_name).format(**given))


async def _naming(tx: Transaction, where: Where) -> dict[str, str]:
    """Return SQL for an account's person's name, as `names`, and for its group's `value`."""
    aliased = await people.aliased(tx)
    names = {id: person.name for person in aliased for id in person.identities}
    identities = {id: min(person.identities) for person in aliased for id in person.identities}
    value = sql.value_of_person.format(
        ambiguous=where.bind(list(ambiguous_names(aliased))), identities=where.bind(identities)
    )
    return {"names": where.bind(names), "value": value}
