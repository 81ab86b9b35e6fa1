"""Admits one connection's deliveries, and queues what they name. It takes no tenant's lock."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from model.items.keys import Handle
from model.services.bursts import Bursts
from model.store.db.database import Store
from model.store.db.lock_timeouts import retry_on_lock_timeout
from model.store.db.pools import Workload
from model.store.db.transaction import Transaction
from model.store.scopes import scopes
from model.store.sync import deliveries, queue
from model.store.sync.deliveries import Arrival
from model.sync.run import DeliveryResult, Feed
from model.sync.scope import ScopeIndex
from model.webhooks.admission import (
    Admission,
    AdmissionFacts,
    admit,
    as_stored,
    enabled_scope_of,
    needs_lookup,
    scope_name_of,
)
from model.webhooks.delivery import Hint, ItemHint, ReceivedDelivery


class Inbox:
    def __init__(self, store: Store, connection_id: UUID) -> None:
        self._store = replace(store, workload=Workload.INTAKE)
        self._id = connection_id
        self._background_store = store
        self._unrecorded: list[Arrival] = []
        self._has_unrecorded = asyncio.Event()
        self.bursts = Bursts()

    async def accept(self, received: Sequence[ReceivedDelivery]) -> list[ReceivedDelivery]:
        """Store them durably, in one transaction, and return them with their results."""

        async def accept(tx: Transaction) -> tuple[Admission, Arrival]:
            facts = await self._load(tx, [hint for each in received for hint in each.hints])
            admission = admit(received, facts)
            return admission, await self._save(tx, admission)

        admission, arrival = await retry_on_lock_timeout(self._store, accept)
        # Those after a skipped one are kept too, since they may have seemed to bring no news.
        if arrival.skipped or self._unrecorded:
            self._unrecorded.append(arrival)
            self._has_unrecorded.set()
        results = [each for each, _ in admission.deliveries]
        # Refused deliveries do not count, or anyone could hold up the reads.
        self.bursts.count(sum(each.result is DeliveryResult.QUEUED for each in results))
        return results

    async def record_skipped(self) -> None:
        """Wait until deliveries have skipped a locked row, and write what they left out.

        A wrong signature that went unrecorded would start no sweep and no existence check.
        """
        await self._has_unrecorded.wait()
        arrivals = self._unrecorded.copy()
        await retry_on_lock_timeout(
            self._background_store, lambda tx: deliveries.record_arrivals(tx, self._id, arrivals)
        )
        del self._unrecorded[: len(arrivals)]
        if not self._unrecorded:
            self._has_unrecorded.clear()

    async def _load(self, tx: Transaction, hints: Sequence[Hint]) -> AdmissionFacts:
        if not hints:
            return AdmissionFacts(ScopeIndex(()), {}, {})
        index = await scopes.index(tx, self._id, filter(None, map(scope_name_of, hints)))
        named = [
            as_stored(hint.handle, index)
            for hint in hints
            if isinstance(hint, ItemHint) and needs_lookup(hint.handle, index)
        ]
        matches: dict[Hint, list[Handle]] = {
            hint: await deliveries.matching(tx, self._id, hint, enabled_scope_of(hint, index))
            for hint in {hint for hint in hints if not isinstance(hint, ItemHint)}
        }
        known = await deliveries.known(tx, self._id, named) if named else {}
        return AdmissionFacts(index, known, matches)

    async def _save(self, tx: Transaction, admission: Admission) -> Arrival:
        id, to_audit = self._id, admission.to_audit
        await queue.enqueue(
            tx, id, admission.reads, Feed.WEBHOOK, admission.moved, admission.only_checks
        )
        await queue.hold(tx, id, admission.early)
        await scopes.request_sweep(tx, id, admission.to_sweep - to_audit, audit=False)
        await scopes.request_sweep(tx, id, to_audit, audit=True)
        return await deliveries.record(tx, id, admission)
