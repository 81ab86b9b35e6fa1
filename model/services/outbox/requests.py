"""Lets a person ask for writes, and retry or discard those that failed."""

from collections.abc import Sequence
from uuid import UUID

from model.access.roles import Role
from model.board.card import IssueState
from model.errors import Refused
from model.outbox.entry import Asker, Note, WriteBackStatus
from model.outbox.overtaking import why_out_of_date
from model.outbox.retries import why_not_retry
from model.services.changes import changing
from model.store.agents.jobs import JOBS_TOPIC
from model.store.db.database import Store
from model.store.db.transaction import Row, Transaction
from model.store.outbox import board_writes, entries

_CAUSE = "an operator"


async def request(
    store: Store,
    item_id: UUID,
    asker: Asker,
    notes: Sequence[Note],
    *,
    has_statuses: bool,
    shown_in: IssueState | None = None,
) -> None:
    """`shown_in` is the lane in which the person saw the card, if the write depends on that."""
    async with changing(store, _CAUSE) as change:
        if not (seen := await board_writes.seen_now(change.tx, item_id, has_statuses=has_statuses)):
            raise Refused("that issue is no longer mirrored")
        if shown_in:
            lane, pending = await board_writes.lanes(change.tx, item_id)
            if why := why_out_of_date(shown_in, lane, pending, asker.key):
                raise Refused(why)
        await board_writes.supersede(change, item_id, {note.kind for note in notes})
        await entries.add_for_person(change, item_id, asker, seen, notes)
        change.tx.notify(JOBS_TOPIC, store.tenant_id)


async def dismiss(store: Store, id: UUID, viewer_key: str, role: Role) -> UUID:
    """Take a failed write off its card, and return that item's id."""
    async with changing(store, _CAUSE) as change:
        if not (entry := await board_writes.one(change.tx, id)):
            raise Refused(f"there is no person's write {id}")
        if entry["status"] == WriteBackStatus.PENDING:
            raise Refused("this write is still pending; only one that failed can be dismissed")
        if entry["actor_key"] != viewer_key and role is not Role.ADMIN:
            raise Refused("only the person who asked for this write, or an admin, can dismiss it")
        item_id: UUID = entry["item_id"]
        await board_writes.dismiss(change, id, item_id)
    return item_id


async def retry(store: Store, id: UUID) -> None:
    async with changing(store, _CAUSE) as change:
        if why := retry_refusal(await _existing(change.tx, id)):
            raise Refused(why)
        await entries.send_again(change, [id])


async def retry_dead_letters(store: Store) -> list[UUID]:
    """Retry and return those that nothing has overtaken."""
    async with changing(store, _CAUSE) as change:
        dead = await entries.by_id(change.tx, await entries.dead_letters(change.tx))
        ids = [entry["id"] for entry in dead if not retry_refusal(entry)]
        await entries.send_again(change, ids)
    return ids


async def discard(store: Store, id: UUID) -> None:
    async with changing(store, _CAUSE) as change:
        entry = await _existing(change.tx, id)
        if entry["status"] != WriteBackStatus.DEAD_LETTER:
            raise Refused(
                f"this write is {entry['status'].lower()}; only a dead letter can be discarded"
            )
        await entries.discard(change, id, f"an operator discarded it after: {entry['error']}")


def retry_refusal(entry: Row) -> str | None:
    return why_not_retry(entry["status"], overtaken=entry["overtaken"])


async def _existing(tx: Transaction, id: UUID) -> Row:
    for entry in await entries.by_id(tx, [id]):
        return entry
    raise Refused(f"there is no write {id}")
