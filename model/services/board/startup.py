"""The pass at start-up, which is skipped where it could change nothing."""

import hashlib
from functools import cache
from pathlib import Path

from model.store.board import dirty_marks, kept_counts, status_rules
from model.store.db.database import Store


async def run(store: Store) -> None:
    """Every write resolves its cards, so they differ only under other code, rules or settings."""
    async with store.snapshot() as tx:
        rules = await status_rules.load(tx)
        last = await tx.value("SELECT resolved_under FROM log_head WHERE unsettled_since IS NULL")
    terms = hashlib.sha256(repr((_code(), store.done_for, rules)).encode()).hexdigest()
    if terms == last:
        return
    # A pass that is cut short leaves cards of both kinds, whichever terms the next boot has.
    await _record(store, None)
    await kept_counts.rebuild(store)
    await dirty_marks.resolve_again(store, "the pass at start-up")
    await _record(store, terms)


async def _record(store: Store, terms: str | None) -> None:
    async with store.transaction() as tx:
        await tx.rows("UPDATE log_head SET resolved_under = $1", terms)


@cache
def _code() -> str:
    files = sorted(Path(__file__).parent.parent.rglob("*"))
    sources = (file.read_bytes() for file in files if file.suffix in (".py", ".sql"))
    return hashlib.sha256(b"".join(sources)).hexdigest()
