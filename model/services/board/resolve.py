"""Resolves items into cards, and logs each change. Nothing else writes a card."""

from collections.abc import Sequence
from functools import partial
from uuid import UUID

from model.board.card import IssueState, LoggedCard
from model.board.resolution import BoardTerms, card_of
from model.chunks import quarters, take
from model.events.reading import Reading
from model.services.board.erasure import purge_text
from model.services.events.record import record
from model.store.board import cards, status_rules
from model.store.board.card_facts import facts_of
from model.store.db.changes import Change
from model.store.db.transaction import Row
from model.store.events import readings

MOST_AT_ONCE = 2000


async def resolve(change: Change) -> list[LoggedCard]:
    """Put each card in its lane, and write what changed to the log that subscribers follow."""
    tx, logged = change.tx, []
    while ids := take(change.to_resolve, MOST_AT_ONCE):
        ids.update(await cards.dependents(tx, ids))
        rows, terms = await readings.load(tx, ids), await _terms(change)
        read: list[Reading] = []
        # PostgreSQL stores one part while the next is worked out.
        for part in quarters(rows):
            decided = await tx.meanwhile(partial(_decide, terms), part)
            cards.put(change, [each.card for each in decided if each.card != each.item.stored])
            read += decided
        await _record(change, terms, read)
        logged += await _log(change, read)
        # An item that has been erased since it was written is no longer found.
        change.to_log -= ids
    return logged


async def move_card(change: Change, id: UUID, state: IssueState) -> None:
    for row in await readings.load(change.tx, {id}):
        terms = await _terms(change)
        moved = _decide(terms, row, state)
        if moved.card != moved.item.stored:
            cards.put(change, [moved.card])
            await _record(change, terms, [moved])
            await _log(change, [moved])


async def release_card(change: Change, id: UUID) -> None:
    """End a local move, so that the card is where its tracker has it."""
    for item in await cards.facts(change.tx, {id}):
        # The stored card may be behind: a change of rules reaches the cards after its commit.
        if placement := card_of(await _terms(change), item).placement:
            await move_card(change, id, placement.resolved_state)


async def _terms(change: Change) -> BoardTerms:
    return BoardTerms(
        await status_rules.load(change.tx), change.now, change.store.done_for, change.news
    )


def _decide(terms: BoardTerms, row: Row, move: IssueState | None = None) -> Reading:
    item = facts_of(row)
    return readings.reading_of(item, card_of(terms, item, move), row)


async def _record(change: Change, terms: BoardTerms, read: Sequence[Reading]) -> None:
    """Write the items' events, and purge what has been stored of the text of those that are erased.

    Every write to a job or for a person ends here, so a late report leaves no text either.
    """
    await record(change, terms, read)
    await purge_text(change, [each.item.id for each in read if each.must_purge])


async def _log(change: Change, read: Sequence[Reading]) -> list[LoggedCard]:
    changed = [(each.item, each.card) for each in read if each.item.id in change.to_log]
    await cards.log(change, [(item.stored, card) for item, card in changed])
    return [
        LoggedCard(item.id, item.key, item.stored.state if item.stored else None, card.state)
        for item, card in changed
    ]
