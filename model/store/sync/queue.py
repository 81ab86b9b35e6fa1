"""Keeps one connection's queue of reads."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import timedelta
from typing import Any
from uuid import UUID

from model.items.keys import Handle
from model.store.db.database import Store
from model.store.db.lock_timeouts import retry_on_lock_timeout
from model.store.db.notifications import Listener
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.items.lookup import handle_of
from model.sync.read import QueuedRead, ReadStart
from model.sync.run import Feed

sql = Statements(__file__)

_FEW_READS = 10


async def enqueue(
    tx: Transaction,
    connection_id: UUID,
    handles: Iterable[Handle],
    feed: Feed,
    moved: Collection[str] = (),
    only_checks: Collection[str] = (),
) -> None:
    """Queue the reads, merging repeats.

    `moved` holds the ids and keys for which a miss means a transfer, and `only_checks` those that
    only check events ask for.
    """
    rows = {
        handle.id_or_key: _row(handle)
        | {"moved": handle.id_or_key in moved, "only_checks": handle.id_or_key in only_checks}
        for handle in handles
    }
    if rows:
        await tx.rows(sql.enqueue, connection_id, feed, list(rows.values()))
        notify(tx, connection_id, feed)


async def read_again(tx: Transaction, items: Sequence[Row]) -> None:
    """Queue live reads of these rows of `item`, whichever connections they are of."""
    for connection_id in {row["connection_id"] for row in items}:
        handles = [handle_of(row) for row in items if row["connection_id"] == connection_id]
        await enqueue(tx, connection_id, handles, Feed.WEBHOOK)


async def hold(tx: Transaction, connection_id: UUID, handles: Sequence[Handle]) -> None:
    """Keep delivered keys for some minutes, in case their scopes are added."""
    if handles:
        await tx.rows(sql.hold, connection_id, list(map(_row, handles)))


async def release_held(tx: Transaction, connection_id: UUID, repos: Sequence[str]) -> None:
    if repos and await tx.rows(sql.release_held, connection_id, repos):
        notify(tx, connection_id, Feed.WEBHOOK)


def _row(handle: Handle) -> dict[str, Any]:
    key = handle.key
    return {
        "token": handle.id_or_key,
        "provider_id": handle.provider_id,
        "scope_provider_id": handle.scope_provider_id,
        "key": key and str(key),
        "repo": key and key.repo,
        "sigil": key and key.sigil,
        "number": key and key.number,
    }


def notify(tx: Transaction, connection_id: UUID, feed: Feed) -> None:
    """Notify the feed's own topic, so that a burst of deliveries wakes no other queue worker."""
    tx.notify(feed, connection_id)


async def retry_set_aside(store: Store, id_or_key: str | None) -> int:
    """Make one read that is set aside due now, or all of them, and return how many."""

    async def retry(tx: Transaction) -> int:
        due = await tx.rows(sql.retry_set_aside, id_or_key)
        for connection_id, feed in due:
            notify(tx, connection_id, Feed(feed))
        return len(due)

    return await retry_on_lock_timeout(store, retry)


class Queue:
    def __init__(self, store: Store, connection_id: UUID) -> None:
        self._store = store
        self._id = connection_id

    async def enqueue(self, tx: Transaction, handles: Iterable[Handle], feed: Feed) -> None:
        await enqueue(tx, self._id, handles, feed)

    async def add(self, handles: Sequence[Handle], feed: Feed) -> None:
        """Queue the reads in a transaction of their own."""
        await retry_on_lock_timeout(self._store, lambda tx: enqueue(tx, self._id, handles, feed))

    async def acknowledge(
        self, tx: Transaction, reader: UUID, reads: Sequence[QueuedRead], rest: timedelta
    ) -> bool:
        """Take the reads off the queue, and say whether any scope still waits out an outage."""
        # In a burst the queue outgrows, within a second, a plan that was made while it was short.
        if len(reads) > _FEW_READS:
            await tx.plan_each()
        names, generations = [r.id_or_key for r in reads], [r.generation for r in reads]
        return bool(await tx.value(sql.acknowledge, self._id, reader, names, generations, rest))

    async def back_off(
        self, tx: Transaction, errors: Mapping[str, str], backoff: timedelta, *, set_aside: bool
    ) -> None:
        if errors:
            await tx.rows(
                sql.back_off, self._id, list(errors), list(errors.values()), backoff, set_aside
            )

    async def fail(
        self, errors: Mapping[str, str], backoff: timedelta, *, set_aside: bool = False
    ) -> None:
        """Back off in a transaction of its own."""
        await retry_on_lock_timeout(
            self._store, lambda tx: self.back_off(tx, errors, backoff, set_aside=set_aside)
        )

    def listen(self, feed: Feed) -> AbstractContextManager[Listener]:
        return self._store.listen(feed, self._id)

    async def claim(
        self, reader: UUID, feed: Feed, *, most: int, lease: timedelta
    ) -> tuple[list[QueuedRead], ReadStart]:
        """Lease the reads that are due, and return them with the point at which they begin."""
        async with self._store.nondurable() as tx:
            rows = await tx.rows(sql.claim, self._id, reader, feed, most, lease)
        reads = [
            QueuedRead(
                id_or_key=row["token"],
                generation=row["generation"],
                handle=handle_of(row),
                feed=Feed(row["feed"]),
                moved=row["moved"],
                on_demand=row["on_demand"],
            )
            for row in rows
            if row["token"]
        ]
        return reads, ReadStart(rows[0]["read_number"], rows[0]["began"])

    async def renew(self, reader: UUID, ids_or_keys: Sequence[str], lease: timedelta) -> None:
        async with self._store.nondurable() as tx:
            await tx.rows(sql.renew, self._id, reader, ids_or_keys, lease)

    async def next_due_in(self, feed: Feed) -> float | None:
        async with self._store.snapshot() as tx:
            seconds: float | None = await tx.value(sql.next_due_in, self._id, feed)
            return seconds

    async def untried(self) -> bool:
        """Say whether any key waits that has not yet failed."""
        async with self._store.snapshot() as tx:
            return bool(await tx.value(sql.untried, self._id))

    async def failing(self) -> dict[str, str]:
        """Return the errors of up to a hundred keys, by key."""
        async with self._store.snapshot() as tx:
            return {row["name"]: row["error"] for row in await tx.rows(sql.failing, self._id)}

    async def pause(self, reader: UUID, error: str, first: timedelta, longest: timedelta) -> None:
        """Stop every process's reads for a while, and show the error on each key that waits."""

        async def pause(tx: Transaction) -> None:
            await tx.rows(sql.pause, self._id, first.total_seconds(), longest.total_seconds())
            await tx.rows(sql.show_outage, self._id, reader, error)

        await retry_on_lock_timeout(self._store, pause)

    async def other_items(self, handles: Sequence[Handle]) -> tuple[list[Handle], list[Handle]]:
        """Return up to one other mirrored item in these items' scopes, and one in any other."""
        repos = list({handle.scope.repo for handle in handles})
        ids_or_keys = [handle.id_or_key for handle in handles]
        async with self._store.snapshot() as tx:
            rows = await tx.rows(sql.other_items, self._id, repos, ids_or_keys)
        inside = [handle_of(row) for row in rows if row["inside"]]
        return inside, [handle_of(row) for row in rows if not row["inside"]]

    def listen_for_try_now(self) -> AbstractContextManager[Listener]:
        return self._store.listen("try-now", self._id)

    async def try_now(self) -> None:
        """End a pause of reads and the backoff of keys that failed, and tell every process."""
        async with self._store.transaction() as tx:
            await tx.rows(sql.try_now, self._id)
            tx.notify("try-now", self._id)
            for feed in Feed:
                notify(tx, self._id, feed)
