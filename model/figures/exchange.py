"""Counts, for each ordered pair of teams, the items of the first that meet the second."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID


@dataclass(frozen=True, slots=True)
class Exchange:
    from_id: UUID
    to_id: UUID
    items: int


# This is a team, a repository, a project, the other teams that are linked to, and how many of the
# team's active items have just those.
Group = tuple[UUID, str | None, str | None, Sequence[UUID] | None, int]


def exchanges(groups: Sequence[Group]) -> list[Exchange]:
    """A team is in a repository or project, and can be linked to, only through its active items."""
    teams = sorted({group[0] for group in groups})
    # A set of teams is the bits of a number, since there may be tens of thousands of groups.
    bits = {team: 1 << place for place, team in enumerate(teams)}
    present: dict[str | None, int] = defaultdict(int)
    for team, repository, project, _, _ in groups:
        present[repository] |= bits[team]
        present[project] |= bits[team]
    present[None] = 0

    meeting = Counter[tuple[int, int]]()
    for team, repository, project, linked, items in groups:
        met = present[repository] | present[project]
        for other in linked or ():
            met |= bits.get(other, 0)
        meeting[bits[team].bit_length() - 1, met & ~bits[team]] += items

    counts = [[0] * len(teams) for _ in teams]
    for (giver, met), items in meeting.items():
        while met:
            taker = met.bit_length() - 1
            counts[giver][taker] += items
            met ^= 1 << taker
    found = [
        Exchange(giver, taker, items)
        for giver, row in zip(teams, counts, strict=True)
        for taker, items in zip(teams, row, strict=True)
        if items
    ]
    return sorted(found, key=lambda each: -each.items)
