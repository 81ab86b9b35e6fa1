"""Works out what merges of teams mean to a view that is filtered by team."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from model.store.board.selection import Selection
from model.store.db.transaction import Transaction

_MERGES = "SELECT id::text, team_id::text, revision > $1 FROM merged_team"


@dataclass(frozen=True, slots=True)
class Merges:
    """`survivors` is by merged team. `recent` has those merged after the revision asked about."""

    survivors: Mapping[str, str] = field(default_factory=dict)
    recent: frozenset[str] = frozenset()

    def follow(self, selection: Selection) -> Selection:
        """Add the survivor of each merged team that the selection names."""
        teams = selection.values_of("team")
        if not (merged := teams.intersection(self.survivors)):
            return selection
        return selection.with_values("team", teams.union(self.survivors[id] for id in merged))

    def widen(self, selection: Selection) -> bool:
        """Say whether a survivor's cards have entered the view, of which the log says nothing."""
        return not self.recent.isdisjoint(selection.values_of("team"))


async def since(tx: Transaction, revision: int) -> Merges:
    rows = await tx.rows(_MERGES, revision)
    return Merges(
        {id: survivor for id, survivor, _ in rows},
        frozenset(id for id, _, is_recent in rows if is_recent),
    )
