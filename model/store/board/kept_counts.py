"""Counts the cards again, and replaces the kept counts where they differ."""

from model.store.db.changes import changing, reset_subscribers
from model.store.db.database import Store
from model.store.db.statements import Statements

sql = Statements(__file__)

# By facet, the members that `Recount` gives a card. Each is a statement of its own, so that a
# million cards stay within a statement's time.
_MEMBERS = {
    "labels": "labels",
    "assignees": "assignees",
    "agent": """CASE WHEN agent COLLATE "C" > job_agent THEN ARRAY[job_agent, agent]
                ELSE array_remove(ARRAY[agent, nullif(job_agent, agent)], NULL) END""",
    "team": "array_remove(ARRAY[team::text], NULL)",
}


async def rebuild(store: Store) -> bool:
    """Returns whether any was wrong. The tenant's lock is taken only then."""
    async with store.snapshot() as tx:
        wrong = [each for each in _counts() if await tx.value(sql.differs.format(**each))]
    if wrong:
        async with changing(store, "a recount") as change:
            for each in wrong:
                await change.tx.rows(sql.clear.format(**each))
                await change.tx.rows(sql.fill.format(**each))
            # A subscriber adds each change to the counts that it has, so it must start again.
            await reset_subscribers(change)
    return bool(wrong)


def _counts() -> list[dict[str, str]]:
    lanes = {
        "table": "card_count",
        "columns": "kind, state, provider, repo, cards",
        "kept": "cards <> 0",
        "rows": "true",
        "counted": sql.by_scope,
    }
    facets = [
        {
            "table": "facet_count",
            "columns": "facet, kind, members, cards",
            "kept": "cards <> '{}'",
            "rows": f"facet = '{facet}'",
            "counted": sql.by_facet.format(facet=facet, members=members),
        }
        for facet, members in _MEMBERS.items()
    ]
    return [lanes, *facets]
