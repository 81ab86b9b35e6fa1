"""Writes a notification as a signed webhook, in the form of https://www.standardwebhooks.com."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import orjson
from standardwebhooks import Webhook

from ingest.notifications.destination import Destination, Request
from model.notifications.message import Notice, Notification
from model.notifications.rule import DestinationType


@dataclass(frozen=True, kw_only=True)
class SignedWebhook(Destination):
    type = DestinationType.WEBHOOK
    is_deduplicated = True

    key: bytes = field(repr=False)

    def request(self, notification: Notification, board_url: str | None) -> Request:
        """Every try has the same id, and a new time and signature."""
        body = orjson.dumps(_payload(notification, board_url))
        id, now = f"msg_{notification.id.hex}", datetime.now(UTC)
        headers = {
            "webhook-id": id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Webhook(self.key).sign(id, now, body),
        }
        return Request(body, headers)


def _payload(notification: Notification, board_url: str | None) -> dict[str, Any]:
    message = notification.message
    return {
        "type": f"laneway.{message.type.lower()}",
        "timestamp": notification.created_at,
        "data": {
            "rule": {"id": str(notification.rule_id), "name": notification.rule_name},
            "boardUrl": board_url,
            "notices": [_notice(notification, notice) for notice in message.notices],
            "counts": message.counts,
            "after": message.after,
        },
    }


def _notice(notification: Notification, notice: Notice) -> dict[str, Any]:
    """Its fields are named as the API's, and those that its kind lacks are left out."""
    fields: dict[str, Any] = {"kind": notice.kind, "at": notice.at, "scopes": notice.scopes}
    if item := notification.item_of(notice):
        fields["item"] = {
            "id": str(item.id),
            "kind": item.kind,
            "provider": item.provider,
            "key": item.key,
            "title": item.title,
            "url": item.url,
        }
        if not notice.event_serial:
            fields["people"] = item.reviewers or None
    if event := notification.event_of(notice):
        fields |= {
            "eventId": str(notice.event_serial),
            "from": event.from_lane,
            "to": event.to_lane,
            "completed": event.completed,
            "people": event.people or None,
            "review": event.review,
            "agent": event.agent,
            "outcome": event.outcome,
            "costUsd": event.cost_usd,
            "reason": event.reason,
        }
    return {name: value for name, value in fields.items() if value is not None}
