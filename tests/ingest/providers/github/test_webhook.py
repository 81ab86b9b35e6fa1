import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from fixtures.github import GitHubSimulator
from ingest.errors import BadSignature, Malformed
from ingest.providers.github import PLUGIN
from model.items.keys import Handle, Key, ScopeName
from model.webhooks.delivery import (
    CommentHint,
    CommitHint,
    ItemHint,
    LabelHint,
    ProjectHint,
    ScopeHint,
)
from tests.support import published, shared

HELLO = "codertocat/hello-world"
OCTO = "octocoders/hello-world"
FRAMEWORK = "company-company/acme-rest-api-framework"
# The keys that each sample queues, where `HELLO#5` and `HELLO#6` are mirrored pull requests with
# the heads of the checks and of the status.
SAMPLES = {
    "check_run.completed": [f"{HELLO}#2", f"{HELLO}#5"],
    "check_run.created": [f"{HELLO}#2", f"{HELLO}#5"],
    "check_suite.completed": [f"{HELLO}#2", f"{HELLO}#5"],
    "check_suite.completed.1": [f"{HELLO}#5"],
    "issue_comment.created": [],
    "issue_comment.created.on-pull-request": [],
    "issue_dependencies.blocked_by_added": ["octocat/hello-world#1", "octocat/hello-world#2"],
    "issues.assigned": [f"{HELLO}#1"],
    "issues.closed": ["daeuniverse/ci-bot-experiment#32"],
    "issues.deleted": [f"{HELLO}#1"],
    "issues.edited": [f"{HELLO}#1"],
    "issues.labeled": [f"{HELLO}#1"],
    "issues.opened": [f"{HELLO}#1"],
    "issues.opened.with-empty-body": [f"{HELLO}#1"],
    "issues.opened.with-transfer": [f"{HELLO}#1", "octo-org/octo-repo#1"],
    "issues.reopened": [f"{HELLO}#1"],
    "issues.transferred": [f"{HELLO}#1", "octo-org/octo-repo#1"],
    "issues.unlabeled.deleted-label": ["gsmet/quarkus-bot-java-playground#42"],
    "label.edited": [],
    "ping": [],
    "ping.with-organization": [],
    "pull_request.closed": [f"{HELLO}#2"],
    "pull_request.closed.merged": ["daeuniverse/dae-wing#46"],
    "pull_request.converted_to_draft": [f"{HELLO}#2"],
    "pull_request.edited.base": [f"{FRAMEWORK}#88"],
    "pull_request.edited.title": [f"{FRAMEWORK}#88"],
    "pull_request.opened": [f"{HELLO}#2"],
    "pull_request.opened.with-null-body": [f"{HELLO}#2"],
    "pull_request.ready_for_review": [f"{HELLO}#2"],
    "pull_request.review_requested": [f"{HELLO}#2"],
    "pull_request.synchronize": [f"{HELLO}#2"],
    "pull_request_review.dismissed": [f"{HELLO}#2"],
    "pull_request_review.submitted": [f"{HELLO}#2"],
    "pull_request_review_thread.resolved": [f"{HELLO}#2"],
    "repository.renamed": [],
    "repository.transferred": [],
    "status": [f"{HELLO}#6"],
}
HEADS = ("ec26c3e57ca3a959ca5aad62de7213c562f8c821", "6113728f27ae82c7b1a177c8d03f9e96e0adf246")

WEB = ScopeName("acme/web", "1")
REPOSITORY = {"id": 1, "full_name": "Acme/Web"}


def parse(event, payload, **settings):
    body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    return PLUGIN.parse(PLUGIN.settings_type(**settings), {"X-GitHub-Event": event}, body)


def item(number, repo="acme/web", id="1"):
    return ItemHint(Handle(None, Key(repo, "#", number), id))


@pytest.mark.parametrize("form_encoded", [False, True], ids=["JSON", "form"])
async def test_every_sample_queues_exactly_its_keys(rig_for, github, form_encoded):
    samples = {path.stem: path.read_bytes() for path in shared("samples/github").glob("*.json")}
    ids = {
        repository["full_name"].lower(): repository["id"]
        for body in samples.values()
        if (repository := json.loads(body).get("repository"))
    }
    for name, id in ids.items():
        github.add_scope(name)
        github.repository(name).id = id
    github.repository(HELLO).last_number = 4
    for head in HEADS:
        github.pull(github.open_pull(HELLO, fork=True)).sha = head
    rig = await rig_for(github, scopes={"github": list(ids)})
    assert await rig.sync() == {}
    github.form_encoded = form_encoded

    queued, audited = {}, {}
    for name, body in samples.items():
        await rig.sql("DELETE FROM pending_read")
        assert await github.send(github.signed(name.partition(".")[0], body)) == 200, name
        queued[name] = await rig.queued()
        for row in await rig.sql(
            "UPDATE scope SET audit_requests = 0 WHERE audit_requests > 0 RETURNING repo"
        ):
            audited[name] = row["repo"]

    assert queued == SAMPLES
    assert audited == {"repository.renamed": OCTO, "repository.transferred": OCTO}


def test_every_published_example_is_read_and_names_its_item():
    events = json.loads(
        published("@octokit/webhooks-examples/api.github.com/index.json").read_text()
    )
    named = 0
    for event in events:
        for payload in event["examples"]:
            delivery = parse(event["name"], payload)
            changes_a_card = payload.get("action") not in (
                "pinned",
                "unpinned",
                "locked",
                "unlocked",
            )
            if event["name"].startswith(("issues", "pull_request")) and changes_a_card:
                number = (payload.get("issue") or payload["pull_request"])["number"]
                repository = payload["repository"]["full_name"].lower()
                assert delivery.hints[0].handle.key == Key(repository, "#", number), delivery
                named += 1
    assert named > 50


def test_githubs_own_example_of_a_signature():
    digest = "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"

    def verify(**headers):
        PLUGIN.verify("It's a Secret to Everybody", headers, b"Hello, World!", datetime.now(UTC))

    verify(**{"X-Hub-Signature-256": f"sha256={digest}"})
    for wrong in ({}, {"X-Hub-Signature-256": digest}, {"X-Hub-Signature": f"sha256={digest}"}):
        with pytest.raises(BadSignature):
            verify(**wrong)


def comment(author, **issue):
    return {"issue": {"number": 3, **issue}, "comment": {"user": {"login": author}}}


def check(*pulls):
    named = [{"number": number, "base": {"repo": {"id": id}}} for number, id in pulls]
    return {"check_run": {"head_sha": "abc", "pull_requests": named}}


def in_project(action="created", type="Issue"):
    return {"action": action, "projects_v2_item": {"content_node_id": "I_1", "content_type": type}}


EVENTS = {
    "a link-back": ("issue_comment", comment("linear[bot]", pull_request={}), [item(3)]),
    "a person with a like name": (
        "issue_comment",
        comment("linear", pull_request={}),
        [CommentHint("acme/web#3")],
    ),
    "a link-back on an issue": (
        "issue_comment",
        comment("linear[bot]"),
        [CommentHint("acme/web#3")],
    ),
    "a comment on an issue": ("issue_comment", comment("dana"), [CommentHint("acme/web#3")]),
    "a new thread": ("pull_request_review_comment", {"pull_request": {"number": 3}}, [item(3)]),
    "a pinned issue": ("issues", {"action": "pinned", "issue": {"number": 3}}, []),
    "a check names another repository's pull request": (
        "check_run",
        check((3, 1), (4, 2)),
        [replace(item(3), checks=True), CommitHint(WEB, "abc")],
    ),
    "a renamed label": (
        "label",
        {"action": "edited", "label": {"name": "new"}, "changes": {"name": {"from": "old"}}},
        [LabelHint("old", WEB)],
    ),
    "a deleted label": (
        "label",
        {"action": "deleted", "label": {"name": "old"}},
        [LabelHint("old", WEB)],
    ),
    "a new label": ("label", {"action": "created", "label": {"name": "new"}}, []),
    "a blocker in another repository": (
        "issue_dependencies",
        {
            "blocked_issue": {"number": 3},
            "blocking_issue": {"number": 4},
            "blocking_issue_repo": {"id": 2, "full_name": "acme/api"},
        },
        [item(3), item(4, "acme/api", "2")],
    ),
    "an issue joins a project": ("projects_v2_item", in_project(), [ItemHint(Handle("I_1"))]),
    "a draft joins a project": ("projects_v2_item", in_project(type="DraftIssue"), []),
    "a project's order": ("projects_v2_item", in_project("reordered"), []),
    "a renamed project": (
        "projects_v2",
        {"action": "edited", "projects_v2": {"node_id": "PVT_1"}},
        [ProjectHint("PVT_1")],
    ),
    "a repository's description": ("repository", {"action": "edited"}, []),
    "an App is given a repository": (
        "installation_repositories",
        {"action": "added", "repositories_added": [REPOSITORY], "repositories_removed": []},
        [ScopeHint(WEB)],
    ),
    "an event of no concern": ("star", {"action": "created"}, []),
}


@pytest.mark.parametrize(("event", "payload", "hints"), EVENTS.values(), ids=EVENTS)
def test_an_event_gives_its_hints(event, payload, hints):
    assert list(parse(event, {"repository": REPOSITORY} | payload).hints) == hints


MALFORMED = {
    "no event": ("", {}, "X-GitHub-Event"),
    "not JSON": ("issues", b"<html>", "not JSON"),
    "a form with no JSON": ("issues", b"payload=%7B", "not JSON"),
    "a list": ("issues", [], "not a JSON object"),
    "no repository": ("issues", {"issue": {"number": 1}}, "no repository"),
    "a repository with no owner": ("issues", {"repository": {"full_name": "web"}}, "no repository"),
    "no number": ("issues", {"repository": REPOSITORY, "issue": {"number": "x"}}, "number"),
    "no pull request": ("pull_request", {"repository": REPOSITORY, "pull_request": 7}, "number"),
    "no commit": ("status", {"repository": REPOSITORY}, "no commit"),
}


@pytest.mark.parametrize(("event", "payload", "cause"), MALFORMED.values(), ids=MALFORMED)
def test_a_malformed_delivery_says_what_it_lacks(event, payload, cause):
    with pytest.raises(Malformed, match=cause):
        parse(event, payload)


def test_form_encoding_keeps_every_character():
    github = GitHubSimulator()
    github.form_encoded = True
    label = {"name": "c++ & 100% é=🧭"}
    sent = github.signed("label", {"action": "deleted", "repository": REPOSITORY, "label": label})
    assert parse("label", sent.body).hints == (LabelHint(label["name"], WEB),)
