"""What merges of teams mean to a view that is filtered by team."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from model.store.reads.selection import Selection
from model.store.tx import Tx

_MERGES = "SELECT id::text, team_id::text, revision > $1 FROM merged_team"


@dataclass(frozen=True, slots=True)
class Merges:
    """`survivors` is by merged team. `recent` are those merged after the revision asked about."""

    survivors: Mapping[str, str] = field(default_factory=dict)
    recent: frozenset[str] = frozenset()

    def follow(self, selection: Selection) -> Selection:
        """Add the survivor of each merged team that the selection names."""
        if not (merged := _teams_in(selection).intersection(self.survivors)):
            return selection
        teams = _teams_in(selection).union(self.survivors[id] for id in merged)
        wanted = tuple((c, teams if c == "team" else values) for c, values in selection.wanted)
        return replace(selection, wanted=wanted)

    def widen(self, selection: Selection) -> bool:
        """Say whether a survivor's cards have entered the view, of which the log says nothing."""
        return not self.recent.isdisjoint(_teams_in(selection))


async def since(tx: Tx, revision: int) -> Merges:
    rows = await tx.rows(_MERGES, revision)
    return Merges(
        {id: survivor for id, survivor, _ in rows},
        frozenset(id for id, _, is_recent in rows if is_recent),
    )


def _teams_in(selection: Selection) -> frozenset[str]:
    return dict(selection.wanted).get("team", frozenset())
