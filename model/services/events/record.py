"""Writes the events of the items that a change has resolved, in that change's transaction."""

from collections.abc import Sequence
from uuid import UUID

from model.board.resolution import BoardTerms
from model.events.derivation import derive
from model.events.reading import Reading
from model.store.board import cards
from model.store.db.changes import Change
from model.store.events import event_writes, readings


async def record(change: Change, terms: BoardTerms, read: Sequence[Reading]) -> None:
    """Call this before the cards are logged, which adds to their moves."""
    await _add_what_came_before_events(change, read)
    pulls, issues = [x for x in read if x.pull], [x for x in read if not x.pull]
    derived = await change.tx.meanwhile(lambda pull: derive(terms, pull), pulls)
    old_pulls = [x.item.id for x, told in zip(pulls, derived, strict=True) if told.is_of_the_past]
    followers = await _moved_by(change, old_pulls, issues)
    derived += await change.tx.meanwhile(
        lambda issue: derive(terms, issue, follows_old_pull=issue.item.id in followers), issues
    )
    event_writes.add(
        change,
        [event for each in derived for event in each.events],
        [each.recorded for each in derived if each.recorded],
    )


async def _add_what_came_before_events(change: Change, read: Sequence[Reading]) -> None:
    """An item that has a card and no record was stored by a release that had no events."""
    if upgraded := {x.item.id: x for x in read if x.item.stored and not x.recorded}:
        for id, moves in (await readings.past_moves(change.tx, list(upgraded))).items():
            upgraded[id].past_moves = moves
        await event_writes.add_past_runs(change, list(upgraded))


async def _moved_by(change: Change, pulls: Sequence[UUID], issues: Sequence[Reading]) -> set[UUID]:
    """Return the issues that these pull requests show on, if any issue has moved."""
    has_moved = any(x.item.stored and x.item.stored.lane != x.card.lane for x in issues)
    return set(await cards.dependents(change.tx, pulls)) if pulls and has_moved else set()
