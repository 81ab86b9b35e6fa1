"""Loads the accounts that aliases join into one person, and widens filters to match."""

from model.board.facets import PEOPLE_FACETS
from model.board.people import AliasedPerson, aliased_people, with_other_accounts
from model.items.item import Person
from model.store.board.selection import Selection
from model.store.db.statements import Statements
from model.store.db.transaction import Transaction

sql = Statements(__file__)

_ALIASES = "SELECT jsonb_object_agg(alias, canonical) FROM alias"


def accounts_where(test: str) -> str:
    """Return SQL for the accounts, as JSON, in those rows of `facet_count` that pass the test."""
    return sql.accounts.format(test=test)


async def aliased(tx: Transaction) -> list[AliasedPerson]:
    if not (aliases := await tx.value(_ALIASES)):
        return []
    statement = accounts_where("members && $1::text[]")
    accounts = await tx.column(statement, [*aliases, *aliases.values()])
    return aliased_people([Person(**account) for account in accounts], aliases)


def widened(selection: Selection, people: list[AliasedPerson]) -> Selection:
    for facet in PEOPLE_FACETS:
        values = with_other_accounts(selection.values_of(facet), people)
        selection = selection.with_values(facet, values)
    return selection


async def with_aliases(tx: Transaction, selection: Selection) -> Selection:
    return widened(selection, await aliased(tx)) if selection.names_people else selection
