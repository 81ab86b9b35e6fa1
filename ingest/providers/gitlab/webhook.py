"""Verifies and parses GitLab's deliveries."""

import base64
import hmac
from collections.abc import Mapping
from datetime import datetime

from ingest.errors import BadSignature, Malformed
from ingest.providers.gitlab.kinds import ISSUE, MERGE_REQUEST, ItemKind
from ingest.providers.gitlab.settings import GitLabSettings
from ingest.transport.json_fields import Json, dig, text_at
from ingest.webhooks.signature import json_object, require_equal
from model.items.keys import ScopeName
from model.webhooks.delivery import (
    CommentHint,
    CommitHint,
    Hint,
    ItemHint,
    ParsedDelivery,
    ScopeHint,
)

SIGNING_PREFIX = "whsec_"
LEEWAY_SECONDS = 300

_THREAD_NOTES = ("DiffNote", "DiscussionNote")
_PROJECT_EVENTS = ("project_create", "project_destroy", "project_rename", "project_transfer")


def verify(secret: str, headers: Mapping[str, str], body: bytes, now: datetime) -> None:
    """Check the secret as the hook's signing token, or as its secret token, sent as it is."""
    secret = secret.strip()
    signed = headers.get("webhook-signature") or not headers.get("X-Gitlab-Token")
    if secret.startswith(SIGNING_PREFIX) and signed:
        _verify_signature(secret, headers, body, now)
    else:
        require_equal("X-Gitlab-Token", headers.get("X-Gitlab-Token"), secret)


def _verify_signature(secret: str, headers: Mapping[str, str], body: bytes, now: datetime) -> None:
    """Check a signature as https://www.standardwebhooks.com specifies."""
    try:
        key = base64.b64decode(secret.removeprefix(SIGNING_PREFIX) + "==")
    except ValueError:
        key = b""
    if not key:
        raise BadSignature("GITLAB_WEBHOOK_SECRET is not a whole signing token; copy it again")
    sent = headers.get("webhook-timestamp", "")
    message = f"{headers.get('webhook-id', '')}.{sent}.".encode(errors="replace") + body
    expected = b"v1," + base64.b64encode(hmac.digest(key, message, "sha256"))
    given = headers.get("webhook-signature", "").encode(errors="replace").split()
    if not given:
        raise BadSignature("the webhook-signature header is missing; set the hook's signing token")
    if not any(hmac.compare_digest(each, expected) for each in given):
        raise BadSignature("the webhook-signature header does not match; check the signing token")
    try:
        stale = abs(now.timestamp() - int(sent)) > LEEWAY_SECONDS
    except (ValueError, OverflowError):
        raise BadSignature("the webhook-timestamp header is not a time") from None
    if stale:
        raise BadSignature("the delivery was signed over five minutes from now; check the clocks")


def parse(settings: GitLabSettings, headers: Mapping[str, str], body: bytes) -> ParsedDelivery:
    payload = json_object(body)
    if not (kind := text_at(payload, "object_kind") or text_at(payload, "event_name")):
        raise Malformed("the delivery has no object_kind; use no custom webhook template")
    about = payload.get("object_attributes")
    action = text_at(about, "action") or text_at(about, "status")
    hint = _hint(kind, payload, settings)
    return ParsedDelivery(f"{kind}.{action}" if action else kind, (hint,) if hint else ())


def _hint(kind: str, payload: Json, settings: GitLabSettings) -> Hint | None:
    about, request = payload.get("object_attributes"), payload.get("merge_request")
    path = text_at(payload, "project", "path_with_namespace")
    project = ScopeName((path or "").lower(), text_at(payload, "project", "id"))
    match kind:
        # An epic is a work item of a group.
        case "work_item" if not path:
            return None
        case "issue" | "work_item":
            return _item(ISSUE, about, project)
        case "merge_request":
            return _item(MERGE_REQUEST, about, project)
        case "note" if request and _changes_merge_request(payload, settings):
            return _item(MERGE_REQUEST, request, project)
        case "note" if dig(about, "internal"):
            return None
        case "note" if id := text_at(request, "id"):
            return CommentHint(f"{MERGE_REQUEST.name}/{id}")
        case "note" if id := text_at(payload, "issue", "id"):
            return CommentHint(f"{ISSUE.name}/{id}")
        case "pipeline" if request:
            named = _item(MERGE_REQUEST, request, _target(request, project, settings))
            return ItemHint(named.handle, checks=True)
        case "pipeline" if path and (sha := text_at(about, "sha")):
            return CommitHint(project, sha)
        case _ if kind in _PROJECT_EVENTS and (name := text_at(payload, "path_with_namespace")):
            return ScopeHint(ScopeName(name.lower(), text_at(payload, "project_id")))
    return None


def _item(kind: ItemKind, item: Json | None, project: ScopeName) -> ItemHint:
    handle = kind.handle(item or {}, project.repo, project.provider_id)
    if not (handle.provider_id and handle.key):
        raise Malformed("the delivery names no item: its id, iid or project is missing")
    return ItemHint(handle)


def _changes_merge_request(note: Json, settings: GitLabSettings) -> bool:
    """Say whether the comment can change a card: one in a thread, or one by a link-back bot."""
    author = (text_at(note, "user", "username") or "").lower()
    in_thread = dig(note, "object_attributes", "type") in _THREAD_NOTES
    return in_thread or author in settings.linkback_bots


def _target(request: Json, project: ScopeName, settings: GitLabSettings) -> ScopeName:
    """Return the merge request's project, since its pipeline can run in a fork."""
    target = text_at(request, "target_project_id")
    key = settings.key_at(text_at(request, "url") or "")
    return ScopeName(key.repo, target) if key and target != project.provider_id else project
