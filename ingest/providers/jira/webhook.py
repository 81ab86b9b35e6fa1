"""Verifies and parses Jira's deliveries."""

import re
from collections.abc import Mapping
from datetime import datetime

from ingest.errors import Malformed
from ingest.providers.jira.settings import JiraSettings
from ingest.providers.jira.translate import handle_of
from ingest.transport.json_fields import Json, text_at
from ingest.webhooks.signature import hex_hmac, json_object, require_equal
from model.items.keys import Handle, ScopeName
from model.webhooks.delivery import (
    CommentHint,
    CycleHint,
    Hint,
    ItemHint,
    ParsedDelivery,
    ScopeHint,
)

_ID = re.compile(r"[0-9]{1,18}")
_COMMENT_ADDRESS = re.compile(rf"/issue/({_ID.pattern})/comment/")


def verify(secret: str, headers: Mapping[str, str], body: bytes, now: datetime) -> None:
    """Check the signature, not the age: retries come over an hour late; a replay costs a read."""
    expected = f"sha256={hex_hmac(secret, body)}"
    require_equal("X-Hub-Signature", headers.get("X-Hub-Signature"), expected)


def parse(_: JiraSettings, headers: Mapping[str, str], body: bytes) -> ParsedDelivery:
    if not body:
        raise Malformed('the body is empty; turn off "Exclude body" on the webhook')
    payload = json_object(body)
    if not (event := text_at(payload, "webhookEvent")):
        raise Malformed("the delivery has no webhookEvent")
    return ParsedDelivery(event, tuple(_hints(event, payload)))


def _hints(event: str, payload: Json) -> list[Hint]:
    if event.startswith("jira:issue_"):
        _id(payload, "issue", "id")
        return [ItemHint(handle_of(payload["issue"]))]
    if event.startswith("comment_"):
        # Older versions of Data Center name the issue only in the comment's address.
        if "issue" not in payload and (
            address := _COMMENT_ADDRESS.search(text_at(payload, "comment", "self") or "")
        ):
            return [CommentHint(address[1])]
        return [CommentHint(_id(payload, "issue", "id"))]
    if event.startswith("issuelink_"):
        # No issue event need follow, and the link shows on both ends.
        ends = ("sourceIssueId", "destinationIssueId")
        return [ItemHint(Handle(_id(payload, "issueLink", end))) for end in ends]
    if event.startswith("project_") and (key := text_at(payload, "project", "key")):
        return [ScopeHint(ScopeName(key.upper(), _id(payload, "project", "id")))]
    if event.startswith("sprint_") and event != "sprint_created":
        # A sprint may span projects. A renamed one is stored under its former name.
        names = {text_at(payload, part, "name") for part in ("oldValue", "sprint")}
        return [CycleHint(name) for name in sorted(filter(None, names))]
    return []


def _id(payload: Json, *path: str) -> str:
    """Return an id that is all digits, since ids go into paths and JQL."""
    if not _ID.fullmatch(id := text_at(payload, *path) or ""):
        raise Malformed(f"the delivery's {'.'.join(path)} is missing or not a number")
    return id
