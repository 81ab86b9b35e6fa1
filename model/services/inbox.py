"""Admits one connection's deliveries, and queues what they name. It takes no tenant's lock."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from model.items.keys import Handle
from model.store.db.database import Store
from model.store.db.lock_timeouts import retry_on_lock_timeout
from model.store.db.pools import Workload
from model.store.db.transaction import Transaction
from model.store.scopes import scopes
from model.store.sync import deliveries, queue
from model.sync.run import Feed
from model.sync.scope import ScopeIndex
from model.webhooks.admission import (
    Admission,
    AdmissionFacts,
    admit,
    as_stored,
    enabled_scope_of,
    scope_name_of,
)
from model.webhooks.delivery import Hint, ItemHint, ReceivedDelivery


class Inbox:
    def __init__(self, store: Store, connection_id: UUID) -> None:
        self._store = replace(store, workload=Workload.INTAKE)
        self._id = connection_id

    async def accept(self, received: Sequence[ReceivedDelivery]) -> list[ReceivedDelivery]:
        """Store them durably, in one transaction, and return them with their results."""

        async def accept(tx: Transaction) -> Admission:
            facts = await self._load(tx, [hint for each in received for hint in each.hints])
            admission = admit(received, facts)
            await self._save(tx, admission)
            return admission

        return [each for each, _ in (await retry_on_lock_timeout(self._store, accept)).deliveries]

    async def _load(self, tx: Transaction, hints: Sequence[Hint]) -> AdmissionFacts:
        if not hints:
            return AdmissionFacts(ScopeIndex(()), {}, {})
        index = await scopes.index(tx, self._id, filter(None, map(scope_name_of, hints)))
        named = [as_stored(hint.handle, index) for hint in hints if isinstance(hint, ItemHint)]
        matches: dict[Hint, list[Handle]] = {
            hint: await deliveries.matching(tx, self._id, hint, enabled_scope_of(hint, index))
            for hint in {hint for hint in hints if not isinstance(hint, ItemHint)}
        }
        return AdmissionFacts(index, await deliveries.known(tx, self._id, named), matches)

    async def _save(self, tx: Transaction, admission: Admission) -> None:
        id, to_audit = self._id, admission.to_audit
        await queue.enqueue(
            tx, id, admission.reads, Feed.WEBHOOK, admission.moved, admission.only_checks
        )
        await queue.hold(tx, id, admission.early)
        await scopes.request_sweep(tx, id, admission.to_sweep - to_audit, audit=False)
        await scopes.request_sweep(tx, id, to_audit, audit=True)
        await deliveries.record(tx, id, admission)
