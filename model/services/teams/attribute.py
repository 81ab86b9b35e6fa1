"""Gives items their teams. Nothing else writes an attribution."""

from collections.abc import Sequence
from functools import partial

from model.chunks import take
from model.items.upsert_plan import Accepted
from model.store.db.changes import Change
from model.store.db.transaction import Transaction
from model.store.teams import attributions, directory, team_reads
from model.sync.read import Touched
from model.teams.attribution import new_candidates
from model.teams.evidence import sentence

MOST_AT_ONCE = 2000


async def attribute(change: Change) -> Touched:
    """Work out the team of each changed item, and of the items that link to it."""
    if change.to_attribute:
        catalog = await directory.current(change.tx, change.store)
        written = change.to_attribute & change.to_log
        while ids := take(change.to_attribute, MOST_AT_ONCE):
            items = await attributions.facts(change.tx, ids)
            decide = partial(new_candidates, items, catalog)
            decided = await change.tx.meanwhile(decide, list(items.values()))
            differing = {id: new for id, new in zip(items, decided, strict=True) if new}
            await attributions.put(change, differing)
            changed = (written & ids).union(differing)
            written -= ids
            change.to_attribute |= await attributions.linking_to(change.tx, changed) - ids
    return Touched(set(change.to_resolve), set(change.to_log))


async def teams_with_reasons(
    tx: Transaction, items: Sequence[Accepted]
) -> list[dict[str, str | None]]:
    """Return each item's team and why, for a dry run to show."""
    ids = [item.id for item in items]
    found = await team_reads.of_items(tx, ids), await team_reads.attributions(tx, ids)
    return [
        {
            "key": str(item.handle.key),
            "team": team["name"] if team else None,
            "why": sentence(best["source"], best["evidence"], best["project_name"]),
        }
        for item, team, candidates in zip(items, *found, strict=True)
        for best in candidates[:1]
    ]
