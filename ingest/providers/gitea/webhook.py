"""Verifies and parses Gitea's deliveries. Forgejo sends the same headers beside its own.

A hint names an item by its key alone: in a delivery a pull request has another id than as an issue.
"""

import re
from collections.abc import Mapping
from datetime import datetime
from itertools import islice

from ingest.errors import BadSignature, Malformed
from ingest.providers.gitea.settings import GiteaSettings
from ingest.transport.json_fields import Json, number_at, text_at
from ingest.webhooks.signature import hex_hmac, json_object, require_equal
from model.items.keys import Handle, Key, ScopeName
from model.items.references import NUMBER, parse_key
from model.webhooks.delivery import CommitHint, Hint, ItemHint, ParsedDelivery, ScopeHint

# This maps each event's name in the API to its label in the hook's form.
EVENTS = {
    "repository": "Repository",
    "status": "Statuses",
    "issues": "Issues",
    "issue_assign": "Issue Assigned",
    "issue_label": "Issue Labeled",
    "issue_milestone": "Issue Milestoned",
    "issue_comment": "Issue Comment",
    "pull_request": "Pull Request",
    "pull_request_assign": "Pull Request Assigned",
    "pull_request_label": "Pull Request Labeled",
    "pull_request_milestone": "Pull Request Milestoned",
    "pull_request_comment": "Pull Request Comment",
    "pull_request_review": "Pull Request Reviewed",
    "pull_request_sync": "Pull Request Synchronized",
    "pull_request_review_request": "Pull Request Review Requested",
}

_SIGNATURE = "X-Gitea-Signature"
_MENTION = re.compile(rf"(?<![\w/])#({NUMBER})\b")
_MOST_MENTIONS = 20
_WRITES_TEXT = ("opened", "edited", "created")


def verify(secret: str, headers: Mapping[str, str], body: bytes, now: datetime) -> None:
    """Check the signature. Gitea signs no time, but a replayed hint costs only a read."""
    if body.startswith(b"payload="):
        raise BadSignature("a form is not signed as it is sent; set the hook to application/json")
    require_equal(_SIGNATURE, headers.get(_SIGNATURE), hex_hmac(secret, body))


def parse(_: GiteaSettings, headers: Mapping[str, str], body: bytes) -> ParsedDelivery:
    if not (event := headers.get("X-Gitea-Event")):
        raise Malformed("the X-Gitea-Event header is missing")
    payload = json_object(body)
    action = text_at(payload, "action")
    return ParsedDelivery(
        f"{event}.{action}" if action else event, tuple(_hints(event, action, payload))
    )


def _hints(event: str, action: str | None, payload: Json) -> list[Hint]:
    if event == "repository":
        return [ScopeHint(_scope(payload))]
    if event == "status":
        if not (sha := text_at(payload, "sha")):
            raise Malformed("the delivery names no commit")
        return [CommitHint(_scope(payload), sha)]
    if not event.startswith(("issue", "pull_request")):
        return []
    scope, item = _scope(payload), payload.get("issue") or payload.get("pull_request")
    if not (number := number_at(item, "number")):
        raise Malformed("the delivery names no issue or pull request: its number is missing")
    mentioned = _mentioned(payload.get("comment") or item) if action in _WRITES_TEXT else []
    numbers = dict.fromkeys([number, *mentioned])
    return [ItemHint(Handle(None, Key(scope.repo, "#", n), scope.provider_id)) for n in numbers]


def _mentioned(written: Json | None) -> list[int]:
    """Find mentioned numbers: a mention moves that item's update time, with no delivery."""
    text = " ".join(text_at(written, part) or "" for part in ("title", "body"))
    return [int(match[1]) for match in islice(_MENTION.finditer(text), _MOST_MENTIONS)]


def _scope(payload: Json) -> ScopeName:
    repository = payload.get("repository")
    if not (key := parse_key(f"{text_at(repository, 'full_name')}#1")):
        raise Malformed("the delivery names no repository: full_name is missing or not owner/name")
    return ScopeName(key.repo, text_at(repository, "id"))
