"""Resolves items into cards, and logs each change. Nothing else writes a card."""

from collections.abc import Sequence
from functools import partial
from uuid import UUID

from model.board.card import Card, CardFacts, IssueState, LoggedCard
from model.board.resolution import BoardTerms, card_of
from model.chunks import quarters, take
from model.services.board.erasure import purge_text
from model.services.events.record import record
from model.store.board import cards, status_rules
from model.store.db.changes import Change
from model.store.events import readings

MOST_AT_ONCE = 2000


async def resolve(change: Change) -> list[LoggedCard]:
    """Put each card in its lane, and write what changed to the log that subscribers follow."""
    tx, logged = change.tx, []
    while ids := take(change.to_resolve, MOST_AT_ONCE):
        ids.update(await cards.dependents(tx, ids))
        items, terms = await cards.facts(tx, ids), await _terms(change)
        resolved: list[tuple[CardFacts, Card]] = []
        # PostgreSQL stores one part while the next is worked out.
        for part in quarters(items):
            decided = list(
                zip(part, await tx.meanwhile(partial(card_of, terms), part), strict=True)
            )
            cards.put(change, [card for item, card in decided if card != item.stored])
            resolved += decided
        await _record(change, terms, resolved)
        logged += await _log(change, resolved)
        # An item that has been erased since it was written is no longer found.
        change.to_log -= ids
    return logged


async def move_card(change: Change, id: UUID, state: IssueState) -> None:
    for item in await cards.facts(change.tx, [id]):
        terms = await _terms(change)
        if (card := card_of(terms, item, state)) != item.stored:
            cards.put(change, [card])
            await _record(change, terms, [(item, card)])
            await _log(change, [(item, card)])


async def release_card(change: Change, id: UUID) -> None:
    """End a local move, so that the card is where its tracker has it."""
    for item in await cards.facts(change.tx, [id]):
        if item.stored and (placement := item.stored.placement):
            await move_card(change, id, placement.resolved_state)


async def _terms(change: Change) -> BoardTerms:
    return BoardTerms(
        await status_rules.load(change.tx), change.now, change.store.done_for, change.news
    )


async def _record(
    change: Change, terms: BoardTerms, resolved: Sequence[tuple[CardFacts, Card]]
) -> None:
    """Write the items' events, and purge what has been stored of the text of those that are erased.

    Every write to a job or for a person ends here, so a late report leaves no text either.
    """
    read = await readings.load(change.tx, resolved)
    await record(change, terms, read)
    await purge_text(change, [each.item.id for each in read if each.must_purge])


async def _log(change: Change, resolved: Sequence[tuple[CardFacts, Card]]) -> list[LoggedCard]:
    changed = [(item, card) for item, card in resolved if item.id in change.to_log]
    await cards.log(change, [(item.stored, card) for item, card in changed])
    return [
        LoggedCard(item.id, item.key, item.stored.state if item.stored else None, card.state)
        for item, card in changed
    ]
