"""Works out which accounts are one person's, by the aliases that admins set."""

from collections.abc import Iterable
from dataclasses import dataclass

import networkx as nx

from model.items.item import Person
from model.teams.identity import Aliases


@dataclass(frozen=True, slots=True)
class AliasedPerson:
    """`identities` and `names` cover all of the person's accounts, in lower case."""

    name: str
    identities: frozenset[str]
    names: frozenset[str]


def aliased_people(accounts: Iterable[Person], aliases: Aliases) -> list[AliasedPerson]:
    """Join accounts into people, each named after the account that the aliases lead to, if any."""
    graph: nx.Graph[str] = nx.Graph(aliases.items())
    aliased = [account for account in accounts if any(map(graph.has_node, _identities(account)))]
    for account in aliased:
        nx.add_path(graph, _identities(account))
    aliased.sort(key=lambda each: (any(id in aliases for id in _identities(each)), each.name))
    people = []
    for identities in nx.connected_components(graph):
        if names := [each.name for each in aliased if _identities(each)[0] in identities]:
            lowered = frozenset(name.strip().lower() for name in names)
            people.append(AliasedPerson(names[0], frozenset(identities), lowered))
    return people


def with_other_accounts(values: frozenset[str], people: Iterable[AliasedPerson]) -> frozenset[str]:
    """Add to a filter's values every identity of each person whom they name."""
    named = (each for each in people if not values.isdisjoint(each.identities | each.names))
    return values.union(*(each.identities for each in named))


def ambiguous_names(people: Iterable[AliasedPerson]) -> set[str]:
    """Return the names by which a filter finds a person who goes by another name."""
    return {name for each in people for name in each.names - {each.name.strip().lower()}}


def _identities(account: Person) -> list[str]:
    return [text.strip().lower() for text in (account.identity, account.email) if text]
