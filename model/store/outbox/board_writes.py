"""Stores what is particular to people's writes: what they saw, and what their cards show."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from uuid import UUID

from model.agents.accounts import accounts_of
from model.items.item import Person
from model.outbox.entry import WriteBackKind
from model.outbox.lane_moves import LANE_BY_AIM
from model.outbox.notes import actor_of
from model.outbox.overtaking import PendingMove, Seen
from model.store.db.changes import Change
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.items.details import by_owner
from model.tickets.board_writes import BoardWrite
from model.tickets.edits import Move
from model.tickets.ticket import CLOSED, OPEN, folded

sql = Statements(__file__)


async def seen_now(tx: Transaction, item_id: UUID, *, has_statuses: bool) -> Seen | None:
    if not (item := await tx.row(sql.mirrored, item_id)):
        return None
    at_forge = CLOSED if item["closed"] else OPEN
    return Seen(
        status_id=item["status_id"] if has_statuses else at_forge.id,
        labels=sorted(map(folded, item["labels"])),
        holders=sorted(accounts_of(Person(**each) for each in item["assignees"])),
    )


async def lanes(tx: Transaction, item_id: UUID) -> tuple[str, PendingMove | None]:
    """Return the card's state, and the latest move that is pending."""
    [(state, aim, asker_key, actor)] = await tx.rows(sql.lanes, item_id)
    return state, PendingMove(LANE_BY_AIM[aim], asker_key, actor) if aim else None


async def shown(tx: Transaction, item_ids: Sequence[UUID]) -> list[list[Row]]:
    return await by_owner(tx, sql.shown, item_ids)


async def supersede(change: Change, item_id: UUID, kinds: Collection[WriteBackKind]) -> None:
    """Take the failures of these kinds off the card, since a new write replaces them."""
    await change.tx.rows(sql.supersede, item_id, list(kinds))


async def one(tx: Transaction, id: UUID) -> Row | None:
    return await tx.row(sql.one, id)


async def dismiss(change: Change, id: UUID, item_id: UUID) -> None:
    await change.tx.rows(sql.dismiss, id)
    change.touch([item_id])


async def waiting_after(tx: Transaction, item_id: UUID, position: int) -> dict[UUID, Seen]:
    return {id: Seen(**seen) for id, seen in await tx.rows(sql.waiting_after, item_id, position)}


async def set_seen(tx: Transaction, id: UUID, seen: Seen) -> None:
    await tx.rows(sql.set_seen, id, seen)


async def set_sent_until(tx: Transaction, id: UUID) -> None:
    """Call this once the item has been read again after the write."""
    await tx.rows(sql.set_sent_until, id)


async def by_people(
    tx: Transaction, connection_id: UUID, provider_ids: Sequence[str | None]
) -> dict[str, list[BoardWrite]]:
    found = defaultdict(list)
    for row in await tx.rows(sql.by_people, connection_id, provider_ids):
        write = BoardWrite(
            id=row["id"],
            actor=actor_of(row["actor"], row["accounts"]),
            move=Move(**row["move"]) if row["move"] else None,
            account=row["body"] if WriteBackKind(row["kind"]).assigns else None,
            sent_after=row["sent_after"],
            sent_until=row["sent_until"],
        )
        found[row["provider_id"]].append(write)
    return found


async def item_id_of(tx: Transaction, connection_id: UUID, provider_id: str | None) -> UUID | None:
    id: UUID | None = await tx.value(sql.item_id, connection_id, provider_id)
    return id


async def comments_sent(tx: Transaction, item_id: UUID) -> int:
    return int(await tx.value(sql.comments_sent, item_id))
