"""Hands notifications to workers, one at a time for each destination."""

from collections.abc import Collection
from datetime import timedelta

from model.items.keys import Kind, Provider
from model.notifications.message import AlertKind, EventDetails, Item, Notification, still_holding
from model.notifications.outcomes import Close
from model.store.db.database import Store
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.notifications import entries, notices, rules
from model.store.notifications.entries import NOTIFICATIONS_TOPIC
from model.store.outbox.queue import OutboxQueue, entry_fields

sql = Statements(__file__)


class NotificationQueue(OutboxQueue):
    def __init__(self, store: Store, destinations: Collection[str]) -> None:
        super().__init__(store, NOTIFICATIONS_TOPIC)
        self._destinations = list(destinations)

    async def claim(self, most: int, lease: timedelta) -> list[Notification]:
        async with self._store.nondurable() as tx:
            rows = await tx.rows(sql.claim, self._destinations, most, lease)
            return [await _loaded(tx, row) for row in rows]

    async def close(self, notification: Notification, outcome: Close) -> None:
        async with self._store.transaction() as tx:
            # Whoever locks a rule and its entries takes the rule first.
            if outcome.pauses_rule:
                await rules.pause(tx, notification.rule_id)
                await entries.drop_unsent(tx, notification.rule_id, "its rule was paused")
            claim = notification.id, notification.claim
            await tx.rows(sql.close, *claim, outcome.status, outcome.error)
            tx.notify(NOTIFICATIONS_TOPIC, self._store.tenant_id)


async def _loaded(tx: Transaction, row: Row) -> Notification:
    message = entries.message_from(row["message"])
    item_ids = [notice.item_id for notice in message.notices]
    serials = [notice.event_serial for notice in message.notices]
    items = {
        each["id"]: Item(
            **{**each, "kind": Kind(each["kind"]), "provider": Provider(each["provider"])}
        )
        for each in await tx.rows(sql.items, item_ids)
    }
    events = {
        serial: EventDetails(**details) for serial, details in await tx.rows(sql.events, serials)
    }
    overdue = [
        x.item_id for x in message.notices if x.item_id and x.kind is AlertKind.REVIEW_OVERDUE
    ]
    awaited = await notices.still_awaited(tx, overdue) if overdue else set()
    return Notification(
        **entry_fields(row),
        rule_id=row["rule_id"],
        rule_name=row["name"],
        destination=row["destination"],
        message=still_holding(message, items, events, awaited),
        items=items,
        events=events,
        created_at=row["created_at"],
        claimed_at=row["claimed_at"],
    )
