"""Finds the cards that have a search's words, in the way that suits how many do."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from model.items.words import has_words
from model.store.board.where import Where
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction

sql = Statements(__file__)

FEW = 5000
# A search is common if a fifth of this many recent cards match it.
SAMPLE = 100


@dataclass(frozen=True, slots=True)
class _Found:
    """`cards` has the ids and states of few matches. A card shows its parent's title."""

    query: str
    is_common: bool
    cards: Sequence[Row] | None
    parents: Sequence[UUID]


async def restrict(
    tx: Transaction, where: Where, words: Sequence[str], states: Sequence[str]
) -> None:
    found = await _found(tx, words)
    if found.cards is None and tx.cache[_set_search] != found.query:
        await _set_search(tx, found.query)
    children = f"card.parent = ANY({where.bind(found.parents)}::uuid[])" if found.parents else ""
    if found.cards is not None:
        # With the few matches listed, the planner does not scan whole lanes.
        ids = [id for id, state, _ in found.cards if not states or state in states]
        matches = f"card.item_id = ANY({where.bind(ids)}::uuid[])"
    elif found.is_common and where.stops_early:
        matches = sql.has_words
    elif found.is_common and where.takes_join:
        # Beside an OR, only a join is shared out among PostgreSQL's parallel workers.
        matches, where.join = "matched_id IS NOT NULL", sql.join
    else:
        matches = sql.matches
    where.add(f"({matches} OR {children})" if children else matches)
    where.is_broad = found.is_common


async def _found(tx: Transaction, words: Sequence[str]) -> _Found:
    query = " & ".join(f"{word}:*" for word in words)
    if query not in tx.cache:
        await tx.plan_each()
        await _set_search(tx, query)
        is_common = await tx.value(sql.in_sample, SAMPLE) >= SAMPLE / 5
        cards = None if is_common else await tx.rows(sql.matching, FEW + 1)
        if cards is None or len(cards) > FEW:
            cards, titles = None, list(map(tuple, await tx.rows(sql.matching_parents)))
        else:
            titles = [(id, title) for id, _, title in cards if title]
        parents = [id for id, title in titles if has_words(title, words)]
        tx.cache[query] = _Found(query, is_common, cards, parents)
    found: _Found = tx.cache[query]
    return found


async def _set_search(tx: Transaction, query: str) -> None:
    """Set the search that the policy of `item_words` applies: only there can `@@` use its index."""
    await tx.rows(sql.set_search, query)
    tx.cache[_set_search] = query
