"""Works out the flow between the repositories that share a team's work."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import permutations
from uuid import UUID


@dataclass(frozen=True, slots=True)
class RepoFlow:
    source: str
    target: str
    units: int
    shared_units: int


def repo_flows(
    groups: Iterable[tuple[UUID | None, Sequence[str], int]], most_repos: int
) -> list[RepoFlow]:
    """Each group is a team, some repositories, and how many of its units are in just those."""
    groups, totals = list(groups), Counter[str]()
    for _, repos, units in groups:
        totals.update(dict.fromkeys(repos, units))
    busiest = set(sorted(totals, key=lambda repo: (-totals[repo], repo))[:most_repos])

    shared, flowing = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    by_team: dict[UUID, Counter[str]] = defaultdict(Counter)
    for team, repos, units in groups:
        shown = busiest.intersection(repos)
        pairs = dict.fromkeys(permutations(shown, 2), units)
        shared.update(pairs)
        if team:
            by_team[team].update(dict.fromkeys(shown, units))
        else:
            # Work with no team joins two repositories only where it is itself in both.
            flowing.update(pairs)
    for units_in in by_team.values():
        flowing.update({pair: units_in[pair[0]] for pair in permutations(units_in, 2)})
    ordered = sorted(flowing.items(), key=lambda each: (-each[1], each[0]))
    return [RepoFlow(*pair, units, shared[pair]) for pair, units in ordered]
