"""Finds the accounts that items and teams name, and those that are one person's."""

from collections.abc import Collection
from contextlib import suppress

from model.access.matches import KnownPerson, people_from
from model.access.people import SIGN_IN, identity_of_sign_in, joined, names_of
from model.errors import Refused
from model.items.item import Person
from model.items.keys import Provider
from model.store.board.people import accounts_where
from model.store.db.statements import Statements
from model.store.db.transaction import Transaction
from model.teams import team_input
from model.text import storable

sql = Statements(__file__)

_SEEN = sql.seen.format(on_items=accounts_where(sql.matching))


async def accounts_of(tx: Transaction, given: str) -> frozenset[str]:
    """Return all identities and addresses of the person who has this one, or raise `Refused`."""
    return await _closure(tx, [team_input.identity(given)], proven=False)


async def owned_by(tx: Transaction, identities: Collection[str]) -> frozenset[str]:
    """Return the identities and addresses under which the owner of these may act."""
    return await _closure(tx, identities, proven=True)


async def called(
    tx: Transaction, given: str, first: int
) -> list[tuple[str | None, frozenset[str]]]:
    """Return the name and identities of each person who has this identity, whole name or login.

    An identity is always someone's, but they have no name if no item or team names them.
    """
    with suppress(Refused):
        identities = await accounts_of(tx, given)
        names = (x.name for x in await seen(tx, among=identities) if names_of(x)[0] in identities)
        return [(next(names, None), identities)]
    found: list[tuple[str | None, frozenset[str]]] = []
    name = storable(given).strip().removeprefix("@").lower()
    for account in await seen(tx, containing=name) if name else ():
        identity = names_of(account)[0]
        is_called = name in (account.name.strip().lower(), identity.partition(":")[2])
        if is_called and len(found) < first and not any(identity in own for _, own in found):
            found.append((account.name, await _closure(tx, [identity], proven=False)))
    return found


async def known_accounts(
    tx: Transaction, provider: Provider | None, search: str, first: int
) -> list[Person]:
    """Return, by name, the accounts whose name, identity or address holds the search."""
    prefix, search = f"{provider.lower()}:" if provider else "", storable(search).strip().lower()
    found: dict[str, Person] = {}
    for account in await seen(tx, containing=search):
        identity, *_ = names = names_of(account)
        is_wanted = any(search in text for text in (account.name.lower(), *names))
        if is_wanted and identity.startswith(prefix):
            found.setdefault(identity, account)
    return sorted(found.values(), key=lambda each: (each.name.casefold(), each.identity))[:first]


async def everyone(tx: Transaction) -> list[KnownPerson]:
    """Return every person who has an account or a sign-in, by name, but no bot."""
    bots = await tx.column(sql.bots)
    found = people_from([*await seen(tx), *await _sign_ins(tx)], await aliases(tx))
    return [person for person in found if person.identities.isdisjoint(bots)]


async def seen(
    tx: Transaction, *, among: Collection[str] | None = None, containing: str = ""
) -> list[Person]:
    """Return at least the accounts that match, those with an address first. Some may come twice."""
    wanted = None if among is None else list(among)
    return [Person(**row) for row in await tx.rows(_SEEN, wanted, containing)]


async def aliases(tx: Transaction) -> dict[str, str]:
    return dict(await tx.value(sql.aliases) or {})


async def _sign_ins(tx: Transaction) -> list[Person]:
    rows = await tx.rows(sql.sign_ins)
    return [Person(row["name"], identity_of_sign_in(row["id"]), row["email"]) for row in rows]


async def _closure(tx: Transaction, start: Collection[str], *, proven: bool) -> frozenset[str]:
    known_aliases = await aliases(tx)
    # An address can pass to a newcomer, who must not gain what was joined to its former sign-in.
    is_sign_in = proven and any(each.startswith(f"{SIGN_IN}:") for each in start)
    accounts = [] if is_sign_in else await _sign_ins(tx)
    asked: frozenset[str] = frozenset()
    while (reached := joined(start, accounts, known_aliases, proven=proven)) != asked:
        accounts += await seen(tx, among=reached - asked)
        asked = reached
    return reached
