"""Verifies and parses Linear's deliveries."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta

from ingest.errors import BadSignature, Malformed
from ingest.providers.linear.settings import LinearSettings
from ingest.providers.linear.translate import cycle_name, handle_of
from ingest.transport.json_fields import Json, moment, text_at
from ingest.webhooks.signature import hex_hmac, json_object, require_equal
from model.items.keys import Handle, ScopeName
from model.webhooks.delivery import (
    CommentHint,
    CycleHint,
    Hint,
    ItemHint,
    LabelHint,
    ParsedDelivery,
    ProjectHint,
)

# Linear retries for seven hours, and a replayed hint costs only a read.
OLDEST = timedelta(days=1)
# These are the fields that cards show. Linear also sends updates for progress, all day long.
_CYCLE_FIELDS = {"name", "number", "startsAt", "endsAt", "completedAt"}
_PROJECT_FIELDS = {"name", "slugId"}


def verify(secret: str, headers: Mapping[str, str], body: bytes, now: datetime) -> None:
    require_equal("Linear-Signature", headers.get("Linear-Signature"), hex_hmac(secret, body))
    sent = json_object(body).get("webhookTimestamp")
    if isinstance(sent, str) and (parsed := moment(sent)):
        sent = parsed.timestamp() * 1000
    if not isinstance(sent, int | float):
        raise Malformed("the delivery has no webhookTimestamp")
    leeway = OLDEST.total_seconds() * 1000
    if not now.timestamp() * 1000 - leeway <= sent <= now.timestamp() * 1000 + leeway:
        raise BadSignature("the delivery's signed timestamp is more than a day from now")


def parse(_: LinearSettings, headers: Mapping[str, str], body: bytes) -> ParsedDelivery:
    payload = json_object(body)
    if not (kind := text_at(payload, "type")):
        raise Malformed("the delivery has no type")
    action = text_at(payload, "action") or ""
    return ParsedDelivery(f"{kind}.{action}", tuple(_hints(kind, action, payload)))


def _hints(kind: str, action: str, payload: Json) -> list[Hint]:
    match kind:
        case "Issue":
            if not text_at(payload, "data", "id"):
                raise Malformed("the delivery names no issue: data.id is missing")
            handle = handle_of(payload["data"])
            if not handle.scope_provider_id:
                handle = replace(handle, scope_provider_id=text_at(payload, "data", "teamId"))
            return [ItemHint(handle)]
        case "Attachment" if issue := text_at(payload, "data", "issueId"):
            return [ItemHint(Handle(issue))]
        case "Comment" if action != "remove" and (issue := text_at(payload, "data", "issueId")):
            return [CommentHint(issue)]
        case "AgentSessionEvent" if issue := text_at(payload, "agentSession", "issue", "id"):
            team = text_at(payload, "agentSession", "issue", "teamId")
            return [ItemHint(Handle(issue, scope_provider_id=team))]
        case "IssueLabel":
            name = text_at(payload, "data" if action == "remove" else "updatedFrom", "name")
            return [LabelHint(name)] if name else []
        case "Cycle" if before := _as_it_was(action, payload, _CYCLE_FIELDS):
            team = text_at(before, "teamId")
            return [CycleHint(cycle_name(before), ScopeName("", team) if team else None)]
        case "Project" if id := text_at(_as_it_was(action, payload, _PROJECT_FIELDS), "id"):
            return [ProjectHint(id)]
    return []


def _as_it_was(action: str, payload: Json, shown: set[str]) -> Json | None:
    """Return the object as it was before, if it was removed or one of these fields changed."""
    data, former = payload.get("data"), payload.get("updatedFrom") or {}
    if not (isinstance(data, dict) and isinstance(former, dict)):
        return None
    return data | former if action == "remove" or shown & former.keys() else None
