"""Indexes the catalog for the ladder, and works out which items a change to it can affect."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from uuid import UUID

from model.teams.identity import Aliases, canonical, known_as
from model.teams.team import Record, Trait

Reach = defaultdict[Trait, set[str]]


class Directory:
    """`sharing` has the repositories that people set as shared, or not. `names` is by team."""

    def __init__(
        self,
        records: Iterable[Record] = (),
        *,
        aliases: Aliases | None = None,
        bots: Iterable[str] = (),
        sharing: Mapping[str, bool] | None = None,
        names: Mapping[UUID, tuple[str, str]] | None = None,
    ) -> None:
        self.records = frozenset(records)
        self.aliases = aliases or {}
        self.bots = frozenset(canonical(bot, self.aliases) for bot in bots)
        self.sharing = sharing or {}
        self.names = names or {}
        self._index: defaultdict[tuple[Trait, str], list[Record]] = defaultdict(list)
        self._patterns: list[Record] = []
        self._by_repo: dict[str, list[Record]] = {}
        for record in self.records:
            if is_pattern(record):
                self._patterns.append(record)
            else:
                for target in self._targets(record):
                    self._index[record.trait, target].append(record)

    def naming(self, trait: Trait, value: str) -> Sequence[Record]:
        """Return this value's records, of any site and period. Give a member's canonical name."""
        exact = self._index.get((trait, value), ())
        if trait is not Trait.REPO:
            return exact
        if value not in self._by_repo:
            matching = (each for each in self._patterns if fnmatchcase(value, each.target))
            self._by_repo[value] = [*exact, *matching]
        return self._by_repo[value]

    def reach_since(self, before: "Directory") -> Reach:
        """Return the traits that changed. An item with none of them keeps its candidates."""
        reach: Reach = defaultdict(set)
        for record in self.records ^ before.records:
            reach[record.trait] |= self._targets(record) | before._targets(record)
        reach[Trait.REPO].update(repo for repo, _ in self.sharing.items() ^ before.sharing.items())
        people = reach[Trait.MEMBER] | (self.bots ^ before.bots)
        ends = {
            alias: {canonical(alias, self.aliases), canonical(alias, before.aliases)}
            for alias in {*self.aliases, *before.aliases}
        }
        people.update(*(both for both in ends.values() if len(both) > 1))
        reach[Trait.MEMBER] = people | {alias for alias, both in ends.items() if both & people}
        return reach

    def renamed_since(self, before: "Directory") -> list[UUID]:
        return [id for id, name in before.names.items() if self.names.get(id, name) != name]

    def _targets(self, record: Record) -> set[str]:
        if record.trait is Trait.MEMBER:
            return known_as(record.target, record.email, self.aliases)
        return {record.target}


def is_pattern(record: Record) -> bool:
    return record.trait is Trait.REPO and "*" in record.target
