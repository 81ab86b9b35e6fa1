"""Verifies and parses GitHub's deliveries.

A hint names an item by its key alone: a delivery may spell a node id differently from the API.
Only a project's delivery, which has no key, is taken at its id.
"""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from urllib.parse import unquote_to_bytes

from ingest.errors import Malformed
from ingest.providers.github.settings import GitHubSettings
from ingest.transport.json_fields import Json, dig, number_at, objects, text_at
from ingest.webhooks.signature import hex_hmac, json_object, require_equal
from model.items.keys import Handle, ScopeName
from model.items.references import parse_key
from model.webhooks.delivery import (
    CommentHint,
    CommitHint,
    CycleHint,
    Hint,
    ItemHint,
    LabelHint,
    ParsedDelivery,
    ProjectHint,
    ScopeHint,
)

_SIGNATURE = "X-Hub-Signature-256"
_OF_A_PULL = (
    "pull_request",
    "pull_request_review",
    "pull_request_review_comment",
    "pull_request_review_thread",
)
_CHANGE_NO_CARD = ("pinned", "unpinned", "locked", "unlocked", "reordered")
_UNREAD_FIELD_TYPES = ("single_select", "text", "assignees", "labels")
_CHANGE_A_SCOPE = (
    "created",
    "deleted",
    "renamed",
    "transferred",
    "privatized",
    "publicized",
    "archived",
    "unarchived",
)


def verify(secret: str, headers: Mapping[str, str], body: bytes, now: datetime) -> None:
    """Check the signature. GitHub signs no time, but a replayed hint costs only a read."""
    require_equal(_SIGNATURE, headers.get(_SIGNATURE), f"sha256={hex_hmac(secret, body)}")


def parse(settings: GitHubSettings, headers: Mapping[str, str], body: bytes) -> ParsedDelivery:
    if not (event := headers.get("X-GitHub-Event")):
        raise Malformed("the X-GitHub-Event header is missing")
    payload = json_object(_unwrapped(body))
    action = text_at(payload, "action")
    hints = () if action in _CHANGE_NO_CARD else _hints(settings, event, action, payload)
    return ParsedDelivery(f"{event}.{action}" if action else event, tuple(hints))


def _unwrapped(body: bytes) -> bytes:
    """Return the JSON, which a hook that is set to form encoding sends as the field `payload`."""
    if not body.startswith(b"payload="):
        return body
    return unquote_to_bytes(body.removeprefix(b"payload=").partition(b"&")[0].replace(b"+", b" "))


def _hints(settings: GitHubSettings, event: str, action: str | None, payload: Json) -> list[Hint]:
    repository = payload.get("repository")
    match event:
        case "issues":
            issue = _item(payload.get("issue"), _scope(repository), moved=action == "transferred")
            return [issue, *_other_end(payload.get("changes"))]
        case _ if event in _OF_A_PULL:
            return [_item(payload.get("pull_request"), _scope(repository))]
        case "issue_comment" if _is_linkback(settings, payload):
            return [_item(payload["issue"], _scope(repository))]
        case "issue_comment":
            return [CommentHint(str(_item(payload.get("issue"), _scope(repository)).handle.key))]
        case "issue_dependencies":
            return [
                _item(payload.get(end), _scope(payload.get(f"{end}_repo") or repository))
                for end in ("blocked_issue", "blocking_issue")
            ]
        case "sub_issues":
            child = payload.get("sub_issue")
            return [_item(child, _scope(payload.get("sub_issue_repo") or repository))]
        case "milestone" if action != "created":
            former = text_at(payload, "changes", "title", "from")
            name = former or text_at(payload, "milestone", "title")
            return [CycleHint(name, _scope(repository))] if name else []
        case "projects_v2_item":
            return _in_project(payload)
        case "projects_v2" if action != "created":
            id = text_at(payload, event, "node_id")
            return [ProjectHint(id)] if id else []
        case "check_run" | "check_suite":
            return _checked(payload.get(event), _scope(repository))
        case "status":
            return [_commit(text_at(payload, "sha"), _scope(repository))]
        case "label":
            place = ("label", "name") if action == "deleted" else ("changes", "name", "from")
            name = text_at(payload, *place)
            return [LabelHint(name, _scope(repository))] if name and repository else []
        case "repository" if action in _CHANGE_A_SCOPE:
            return [ScopeHint(_scope(repository))]
        case "installation" | "installation_repositories":
            lists = ("repositories", "repositories_added", "repositories_removed")
            return [ScopeHint(_scope(each)) for key in lists for each in objects(payload.get(key))]
    return []


def _is_linkback(settings: GitHubSettings, payload: Json) -> bool:
    author = text_at(payload, "comment", "user", "login") or ""
    on_pull = dig(payload, "issue", "pull_request") is not None
    return on_pull and author.lower() in settings.linkback_bots


def _in_project(payload: Json) -> list[Hint]:
    """Most of these are moves between a project's columns, which change no card."""
    entry = payload.get("projects_v2_item")
    id = text_at(entry, "content_node_id") if dig(entry, "content_type") == "Issue" else None
    unread = dig(payload, "changes", "field_value", "field_type") in _UNREAD_FIELD_TYPES
    return [ItemHint(Handle(id))] if id and not unread else []


def _other_end(changes: Json | None) -> list[Hint]:
    """Hint at a transfer's other end. Both repositories announce it, but one may have no hook."""
    return [
        _item(issue, _scope(dig(changes, f"{end}_repository")), moved=end == "old")
        for end in ("old", "new")
        if (issue := dig(changes, f"{end}_issue"))
    ]


def _checked(check: Json | None, scope: ScopeName) -> list[Hint]:
    """Add the commit: the event omits forks' pull requests, and may name other repositories'."""
    named = [
        replace(_item(pull, scope), checks=True)
        for pull in objects(dig(check, "pull_requests"))
        if text_at(pull, "base", "repo", "id") in (None, scope.provider_id)
    ]
    return [*named, _commit(text_at(check, "head_sha"), scope)]


def _commit(sha: str | None, scope: ScopeName) -> CommitHint:
    if not sha:
        raise Malformed("the delivery names no commit")
    return CommitHint(scope, sha)


def _scope(repository: Json | None) -> ScopeName:
    if not (key := parse_key(f"{text_at(repository, 'full_name')}#1")):
        raise Malformed("the delivery names no repository: full_name is missing or not owner/name")
    return ScopeName(key.repo, text_at(repository, "id"))


def _item(item: Json | None, scope: ScopeName, *, moved: bool = False) -> ItemHint:
    if not (key := parse_key(f"{scope.repo}#{number_at(item, 'number')}")):
        raise Malformed("the delivery names no issue or pull request: its number is missing")
    return ItemHint(Handle(None, key, scope.provider_id), moved)
