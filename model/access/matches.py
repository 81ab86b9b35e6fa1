"""Groups all known accounts into people, and offers matches between people whose names agree."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import networkx as nx

from model.access.people import SIGN_IN, has_proven_address, names_of
from model.items.item import Person
from model.teams.identity import Aliases

# A name that more people than this have says nothing about any of them.
MOST_NAMESAKES = 12


@dataclass(frozen=True, slots=True)
class KnownPerson:
    """The first of `accounts` names the person. `aliases` are those that admins set for them."""

    accounts: tuple[Person, ...]
    identities: frozenset[str]
    aliases: tuple[tuple[str, str], ...]

    @property
    def name(self) -> str:
        return self.accounts[0].name

    @property
    def identity(self) -> str:
        return names_of(self.accounts[0])[0]

    @property
    def providers(self) -> set[str]:
        """A sign-in counts as a provider here, and a bare address as none."""
        return {each.partition(":")[0] for each in self.identities if ":" in each}

    def matches(self, search: str) -> bool:
        texts = (*self.identities, *(each.name.lower() for each in self.accounts))
        return any(search in text for text in texts)


@dataclass(frozen=True, slots=True)
class Match:
    person: KnownPerson
    other: KnownPerson


def people_from(accounts: Iterable[Person], aliases: Aliases) -> list[KnownPerson]:
    """Return people by name. Where an account comes twice, its first form is the one shown."""
    graph: nx.Graph[str] = nx.Graph(aliases.items())
    by_identity: dict[str, Person] = {}
    for account in accounts:
        nx.add_path(graph, names := names_of(account))
        by_identity.setdefault(names[0], account)
    people = []
    for identities in nx.connected_components(graph):
        own = sorted((by_identity[id] for id in identities if id in by_identity), key=_rank)
        if own:
            joins = sorted((id, aliases[id]) for id in identities if id in aliases)
            people.append(KnownPerson(tuple(own), frozenset(identities), tuple(joins)))
    return sorted(people, key=lambda person: (person.name.casefold(), person.identity))


def offered(people: Sequence[KnownPerson]) -> list[Match]:
    """Pair namesakes with the best known of them. Two at one provider are taken for two people."""
    namesakes: defaultdict[str, list[KnownPerson]] = defaultdict(list)
    for person in people:
        for name in sorted(_comparable_names(person)):
            namesakes[name].append(person)
    matches: dict[frozenset[str], Match] = {}
    for group in namesakes.values():
        if not 1 < len(group) <= MOST_NAMESAKES:
            continue
        best = min(group, key=lambda each: (-len(each.accounts), _rank(each.accounts[0])))
        for person in (each for each in group if each is best or each.providers & best.providers):
            for other in group:
                if other is not person and not other.providers & person.providers:
                    pair = frozenset((person.identity, other.identity))
                    matches.setdefault(pair, Match(person, other))
    return list(matches.values())


def _rank(account: Person) -> tuple[bool, bool, bool, str]:
    """An account that shows a full name and a proven address stands for its person best."""
    identity = names_of(account)[0]
    is_proven = bool(account.email) and has_proven_address(identity)
    return identity.startswith(f"{SIGN_IN}:"), not is_proven, " " not in account.name, identity


def _comparable_names(person: KnownPerson) -> set[str]:
    """Case, accents and punctuation do not count, so a login or address can agree with a name."""
    texts = (text for each in person.accounts for text in names_of(each))
    logins = (text.partition("@")[0].rpartition(":")[2] for text in texts)
    names = (*(each.name for each in person.accounts), *logins)
    plain = (unicodedata.normalize("NFKD", name).casefold() for name in names)
    return {"".join(filter(str.isalnum, name)) for name in plain} - {""}
