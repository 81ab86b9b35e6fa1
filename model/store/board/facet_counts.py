"""Answers a filter on one facet from the card counts for each set of its values."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from model.items.keys import Kind
from model.store.db.transaction import Transaction

# When more cards than this match, scanning a lane in its order soon fills a page.
FEW = 1000

# Row-level security keeps `&&` off any index, but not equality of a whole set's digest.
_MATCHING = """
SELECT state, sum(count::int)::int, CASE WHEN sum(count::int) <= $4 THEN array_agg(digest) END
FROM facet_count, jsonb_each(cards) AS by_state (state, count)
WHERE facet = $1 AND {test} AND kind = ANY($2::text[])
GROUP BY state
"""


@dataclass(frozen=True, slots=True)
class Matching:
    """For each state, this has how many cards match and, where few do, their sets' digests."""

    counts: dict[str, int]
    digests: dict[str, list[int]]

    def few_in(self, states: Sequence[str]) -> list[int] | None:
        """Return the digests for these states (or for all), or None if too many cards match."""
        among = [state for state in self.counts if not states or state in states]
        if sum(self.counts[state] for state in among) > FEW:
            return None
        return list({digest for state in among for digest in self.digests[state]})


async def matching(
    tx: Transaction, kind: Kind | None, facet: str, values: Collection[str]
) -> Matching:
    """Find the cards that have any of the values or, given no values, those that have none."""
    if (key := (facet, kind, frozenset(values))) not in tx.cache:
        statement = _MATCHING.format(test="members && $3" if values else "members = $3")
        kinds = [kind] if kind else list(Kind)
        rows = await tx.rows(statement, facet, kinds, list(values), FEW)
        counts, digests = ({row[0]: row[column] for row in rows} for column in (1, 2))
        tx.cache[key] = Matching(counts, digests)
    found: Matching = tx.cache[key]
    return found
