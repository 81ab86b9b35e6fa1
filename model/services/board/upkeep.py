"""Keeps the cards right as time passes, and as rules and settings differ between runs."""

import hashlib

from migrations import LATEST
from model.board.rules_version import RULES_VERSION
from model.services import changes
from model.services.board.resolve import resolve
from model.store.board import cards, dirty_marks, kept_counts, status_rules
from model.store.db.database import Store


async def recompute_at_startup(store: Store) -> None:
    """Recompute all cards if the rules, schema or settings differ from the last run's.

    Every write resolves its own cards, so nothing else can have made them wrong.
    """
    async with store.snapshot() as tx:
        rules, last = await status_rules.load(tx), await dirty_marks.resolved_under(tx)
    terms = hashlib.sha256(
        repr((RULES_VERSION, LATEST, store.done_for, rules)).encode()
    ).hexdigest()
    if terms == last:
        return
    # A recompute that is cut short leaves a mix of old and new cards, so the next start must redo
    # it.
    await dirty_marks.set_resolved_under(store, None)
    await kept_counts.rebuild(store)
    await changes.recompute(store, "the pass at start-up")
    await dirty_marks.set_resolved_under(store, terms)


async def finish_interrupted(store: Store) -> None:
    async with store.snapshot() as tx:
        marked_at = await dirty_marks.overdue(tx)
    if marked_at:
        cause = "an interrupted change of rules, scopes or teams"
        await changes.recompute(store, cause, marked_at=marked_at)


async def age_out(store: Store) -> None:
    """Also let each card know when its cycle has begun or ended."""
    while True:
        async with changes.changing(store, "age") as change:
            change.to_resolve.update(await cards.due(change, changes.CHUNK))
            if not await resolve(change):
                return
