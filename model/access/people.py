"""Works out which accounts are one person's, by their addresses and by admins' aliases."""

import re
from collections.abc import Iterable
from uuid import UUID

import networkx as nx

from model.items.item import Person
from model.teams.identity import Aliases

# A sign-in's identity has this prefix, where an account's has its provider's name.
SIGN_IN = "signin"

# Gitea and Jira Data Center may let a user show an address without proving that it is theirs.
_UNPROVEN_ADDRESS = re.compile(r"gitea:|jira:(?!accountid:)")


def identity_of_sign_in(id: UUID) -> str:
    return f"{SIGN_IN}:{id}"


def has_proven_address(identity: str) -> bool:
    return not _UNPROVEN_ADDRESS.match(identity)


def names_of(account: Person) -> list[str]:
    """Return the account's identity and then its address, if it has one, as cards hold them."""
    return [text.strip().lower() for text in (account.identity, account.email) if text]


def joined(
    start: Iterable[str], accounts: Iterable[Person], aliases: Aliases, *, proven: bool
) -> frozenset[str]:
    """Return `start` and every identity and address that is the same person's.

    With `proven`, an account does not lead to an address that its user may have made up. Otherwise
    anyone could gain a colleague's accounts by typing the colleague's address into their profile.
    """
    graph: nx.DiGraph[str] = nx.Graph(aliases.items()).to_directed()
    graph.add_nodes_from(start := set(start))
    for identity, *addresses in map(names_of, accounts):
        for address in addresses:
            graph.add_edge(address, identity)
            if not proven or has_proven_address(identity):
                graph.add_edge(identity, address)
    return frozenset(start.union(*(nx.descendants(graph, each) for each in start)))
