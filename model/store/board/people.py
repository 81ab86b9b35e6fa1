"""Loads the assignees that aliases join into one person, and widens filters to match."""

from model.board.people import AliasedPerson, aliased_people, with_other_accounts
from model.items.item import Person
from model.store.board.selection import Selection
from model.store.db.transaction import Transaction

_ALIASES = "SELECT jsonb_object_agg(alias, canonical) FROM alias"
# One item stands for all that have the same set of assignees.
_ACCOUNTS = """
SELECT DISTINCT jsonb_array_elements(item.assignees)
FROM facet_count sets JOIN item ON item.id = (
    SELECT item_id FROM card WHERE assignees_digest = sets.digest ORDER BY state LIMIT 1
)
WHERE facet = 'assignees' AND members && $1::text[]
"""


async def aliased(tx: Transaction) -> list[AliasedPerson]:
    if not (aliases := await tx.value(_ALIASES)):
        return []
    accounts = await tx.column(_ACCOUNTS, [*aliases, *aliases.values()])
    return aliased_people([Person(**account) for account in accounts], aliases)


def widened(selection: Selection, people: list[AliasedPerson]) -> Selection:
    assignees = with_other_accounts(selection.values_of("assignees"), people)
    return selection.with_values("assignees", assignees)


async def with_aliases(tx: Transaction, selection: Selection) -> Selection:
    return widened(selection, await aliased(tx)) if selection.values_of("assignees") else selection
