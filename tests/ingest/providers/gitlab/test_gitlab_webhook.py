import json
from datetime import UTC, datetime, timedelta

import pytest
from multidict import CIMultiDict

from fixtures.gitlab.hooks import SIGNING_TOKEN, sealed
from ingest.errors import BadSignature, Malformed
from ingest.providers.gitlab.settings import GitLabSettings
from ingest.providers.gitlab.webhook import parse, verify
from model.items.keys import Handle, Key, ScopeName
from model.webhooks.delivery import CommentHint, CommitHint, ItemHint, ScopeHint

NOW = datetime(2026, 6, 1, tzinfo=UTC)
SIGNED = sealed({"object_kind": "push"}, SIGNING_TOKEN, NOW)
GOOD = SIGNED.headers["webhook-signature"]
ACCOUNT = GitLabSettings(url="https://example.com/gitlab", linkback_bots="linear")
PROJECT = {"id": 4, "path_with_namespace": "Acme/Platform/API"}
SCOPE = ScopeName("acme/platform/api", "4")
REQUEST = {"id": 70, "iid": 7, "target_project_id": 4}
READ_REQUEST = ItemHint(Handle("MergeRequest/70", Key(SCOPE.repo, "!", 7), "4"))


def check(secret=SIGNING_TOKEN, body=SIGNED.body, now=NOW, headers=None):
    given = {name: it for name, it in (SIGNED.headers | (headers or {})).items() if it is not None}
    return verify(secret, CIMultiDict(given), body, now)


@pytest.mark.parametrize(
    "delivery",
    [
        pytest.param({}, id="signed"),
        pytest.param({"secret": f" {SIGNING_TOKEN.rstrip('=')}\n"}, id="a carelessly copied token"),
        pytest.param({"headers": {"webhook-signature": f"v1,old {GOOD}"}}, id="one of several"),
        pytest.param({"headers": {"X-Gitlab-Token": "other"}}, id="both sent, ours signs"),
        pytest.param({"secret": "s", "headers": {"X-Gitlab-Token": "s"}}, id="both, ours is plain"),
        pytest.param(
            {"secret": "s", "headers": {"X-Gitlab-Token": "s", "webhook-signature": None}},
            id="a secret token alone",
        ),
    ],
)
def test_a_good_delivery_is_accepted(delivery):
    assert check(**delivery) is None


@pytest.mark.parametrize(
    ("delivery", "why"),
    [
        pytest.param({"body": SIGNED.body + b" "}, "does not match", id="another body"),
        pytest.param({"headers": {"webhook-id": "other"}}, "does not match", id="another id"),
        pytest.param({"headers": {"webhook-timestamp": "1"}}, "does not match", id="another time"),
        pytest.param({"headers": {"webhook-signature": "v1,é\udcff"}}, "not match", id="not ASCII"),
        pytest.param({"headers": {"webhook-signature": None}}, "missing", id="unsigned"),
        pytest.param({"now": NOW + timedelta(minutes=6)}, "five minutes", id="stale"),
        pytest.param({"now": NOW - timedelta(minutes=6)}, "five minutes", id="from the future"),
        pytest.param({"secret": "whsec_"}, "copy it again", id="an empty signing token"),
        pytest.param({"secret": "s"}, "X-Gitlab-Token header is missing", id="no secret token"),
        pytest.param(
            {"secret": "s", "headers": {"X-Gitlab-Token": "t"}}, "not match", id="a wrong token"
        ),
    ],
)
def test_a_bad_delivery_is_refused_with_the_reason(delivery, why):
    with pytest.raises(BadSignature, match=why):
        check(**delivery)


def event(kind, about=None, **rest):
    return {"object_kind": kind, "project": PROJECT, "object_attributes": about} | rest


@pytest.mark.parametrize(
    ("payload", "hint"),
    [
        pytest.param(
            event("work_item", {"id": 70, "iid": 7, "type": "Task"}),
            ItemHint(Handle("Issue/70", Key(SCOPE.repo, "#", 7), "4")),
            id="a task is an issue",
        ),
        pytest.param(
            event("note", {"id": 1, "type": "DiffNote"}, merge_request=REQUEST),
            READ_REQUEST,
            id="a comment in a thread",
        ),
        pytest.param(
            event("note", {"id": 1}, merge_request=REQUEST, user={"username": "Linear"}),
            READ_REQUEST,
            id="a link-back",
        ),
        pytest.param(
            event("note", {"id": 1}, merge_request=REQUEST, user={"username": "linear2"}),
            CommentHint("MergeRequest/70"),
            id="a comment by a like name, which matters only to an agent",
        ),
        pytest.param(
            event("note", {"id": 1, "internal": True}, merge_request=REQUEST),
            None,
            id="an internal note on a merge request",
        ),
        pytest.param(
            event("note", {"type": "DiscussionNote"}, issue={"id": 70, "iid": 1}),
            CommentHint("Issue/70"),
            id="a thread on an issue",
        ),
        pytest.param(
            event("note", {"internal": True}, issue={"id": 70, "iid": 1}),
            None,
            id="an internal note",
        ),
        pytest.param(
            event("pipeline", {"sha": "abc"}, merge_request=None),
            CommitHint(SCOPE, "abc"),
            id="a branch's pipeline",
        ),
        pytest.param(
            event(
                "pipeline",
                project={"id": 99, "path_with_namespace": "dana/api"},
                merge_request=REQUEST
                | {"url": "https://example.com/gitlab/acme/platform/api/-/merge_requests/7"},
            ),
            ItemHint(READ_REQUEST.handle, checks=True),
            id="a pipeline that ran in a fork",
        ),
        pytest.param(
            {"event_name": "project_create", "project_id": 4} | PROJECT,
            ScopeHint(SCOPE),
            id="a new project",
        ),
        pytest.param({"event_name": "user_add_to_group"}, None, id="a new member"),
        pytest.param(event("push"), None, id="a push"),
    ],
)
def test_an_event_names_what_to_read(payload, hint):
    assert parse(ACCOUNT, {}, json.dumps(payload).encode()).hints == ((hint,) if hint else ())


@pytest.mark.parametrize(
    "payload",
    [
        pytest.param([], id="no object"),
        pytest.param({}, id="no kind"),
        pytest.param(event("issue"), id="no attributes"),
        pytest.param(event("issue", {"id": 1, "iid": "x"}), id="no number"),
        pytest.param(event("merge_request", REQUEST, project=None), id="no project"),
        pytest.param(event("pipeline", merge_request="7"), id="text for an object"),
    ],
)
def test_a_malformed_body_is_refused(payload):
    with pytest.raises(Malformed):
        parse(ACCOUNT, {}, json.dumps(payload).encode())
