"""Real replies and deliveries."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from fixtures.gitlab import GitLabSimulator
from ingest.providers.gitlab import links
from ingest.providers.gitlab.kinds import ISSUE, MERGE_REQUEST
from ingest.providers.gitlab.settings import GitLabSettings
from ingest.providers.gitlab.translate import envelope_of, snapshot_from
from model.items.item import (
    CheckState,
    Cycle,
    ItemSnapshot,
    Person,
    Presence,
    Project,
    Pull,
    PullRequestState,
    ReviewState,
    Stage,
)
from model.items.keys import Key, Reference
from model.links.link import Origin, Relation, StatedLink
from tests.support import shared

SAMPLES = shared("samples/gitlab")
PATH = "gitlab-data/snowflake_spend"
NESTED = "lkysow-test/subgroup/sub-subgroup/atlantis-example"
# The scope that each delivery is about, and what it queues.
DELIVERIES = {
    "issue": ("gitlabhq/gitlab-test", ["gitlabhq/gitlab-test#23"]),
    "confidential-issue-closed": ("joe.bloggs/testing", ["joe.bloggs/testing#1"]),
    "work-item-epic": ("a-group/project", []),
    "merge-request-ready": ("sheather/test", ["sheather/test!3"]),
    "merge-request-subgroup": (NESTED, [f"{NESTED}!2"]),
    "note-merge-request": ("gitlab-org/gitlab-test", []),
    "pipeline": ("gitlab-org/gitlab-test", ["gitlab-org/gitlab-test!1"]),
}


def sample(name):
    return json.loads((SAMPLES / f"{name}.json").read_text())


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.mark.parametrize("name", sorted(path.stem for path in SAMPLES.glob("webhook-*.json")))
async def test_a_delivery_is_answered_200_and_queues_its_key(rig_for, name):
    scope, keys = DELIVERIES[name.removeprefix("webhook-")]
    rig = await rig_for(gitlab := GitLabSimulator(), scopes={"gitlab": [scope]})
    assert await gitlab.send(gitlab.signed(sample(name))) == 200
    assert await rig.queued() == keys


def test_issues():
    rows = sample("api-issues-list")
    opened, moved, closed = (snapshot_from(envelope_of(ISSUE, row)) for row in rows)
    assert opened == ItemSnapshot(
        provider_id="Issue/23577209",
        scope_provider_id="12345678",
        key=Key(PATH, "#", 3),
        title="Expand package",
        body=rows[0]["description"],
        url=f"https://gitlab.com/{PATH}/-/issues/3",
        stage=Stage.OPEN,
        labels=("Analytics", "Data Team", "Enhancement", "Snowflake", "dbt"),
        forge_account="emilie",
        project=Project("12345678", PATH, "snowflake_spend"),
        created_at=at("2019-08-07T13:52:40.231"),
        updated_at=at("2020-04-08T20:53:43.146"),
    )
    assert (moved.presence, moved.stage) == (Presence.MOVED, Stage.CANCELLED)
    assert (closed.presence, closed.stage) == (Presence.PRESENT, Stage.COMPLETED)
    assert closed.closed_at == at("2022-06-16T16:23:09.759")
    assert closed.assignees == (Person("Chris Sharp", "gitlab:chrissharp"),)
    assert closed.cycle == Cycle("Milestone FY23-Q02-MS04", at("2022-06-15"), at("2022-07-06"))
    assert "workflow::5 - development" in closed.labels


def test_listed_merge_requests():
    rows = sample("api-merge-requests-list")
    first, forked, labelled = (snapshot_from(envelope_of(MERGE_REQUEST, row)) for row in rows)
    assert (first.provider_id, first.key) == ("MergeRequest/32348491", Key(PATH, "!", 1))
    assert (first.stage, first.body) == (Stage.COMPLETED, "Closes #1")
    assert first.closed_at == at("2019-06-28T14:32:06.192")
    assert first.pull == Pull(
        PullRequestState.MERGED,
        head_ref="1-add-documentation-to-snowflake-spend-package",
        head_sha="ad25fcda15e310a7eb34b3e38ff9b962b54f0e03",
        base_ref="master",
        author=Person("Emilie Schario", "gitlab:emilie"),
    )
    assert (forked.key, forked.project.id) == (Key(PATH, "!", 3), "12345678")
    assert forked.forge_account == "martinguindon"
    assert forked.assignees == (Person("Emilie Schario", "gitlab:emilie"),)
    assert labelled.labels == ("Analytics", "Data Team", "Refactor", "dbt")


def request_with(**fields):
    return envelope_of(MERGE_REQUEST, sample("api-merge-request-head-pipeline") | fields)


def test_a_merge_request_with_its_pipeline():
    draft = snapshot_from(request_with())
    assert (str(draft.key), draft.stage) == ("lkysow/atlantis-example!13", Stage.OPEN)
    assert (draft.assignees, draft.closed_at) == ((), None)
    assert draft.pull == Pull(
        PullRequestState.OPEN,
        head_ref="patch-1-merger",
        head_sha="cb86d70f464632bdfbe1bb9bc0f2f9d847a774a0",
        base_ref="patch-1",
        checks=CheckState.SUCCESS,
        author=Person("Luke Kysow", "gitlab:lkysow"),
    )


@pytest.mark.parametrize(
    ("status", "checks"),
    [
        ("skipped", CheckState.SUCCESS),
        ("failed", CheckState.FAILURE),
        ("canceled", CheckState.FAILURE),
        ("manual", CheckState.PENDING),
        ("brand_new", CheckState.PENDING),
    ],
)
def test_a_pipelines_status(status, checks):
    assert snapshot_from(request_with(head_pipeline={"status": status})).pull.checks is checks


def test_a_locked_merge_request_is_still_open():
    assert snapshot_from(request_with(state="locked")).pull.state is PullRequestState.OPEN


@pytest.mark.parametrize(
    ("changes", "review"),
    [
        pytest.param({}, ReviewState.COMMENTED, id="one approval is still wanted"),
        pytest.param({"approvals_left": 0}, ReviewState.APPROVED, id="none is"),
        pytest.param({"approvals_left": None}, ReviewState.APPROVED, id="none is counted"),
        pytest.param(
            {"approvals_left": 0, "approved": True, "approved_by": []},
            ReviewState.NONE,
            id="none is required, and nobody has approved",
        ),
    ],
)
def test_approvals(changes, review):
    approvals = sample("api-merge-request-approvals") | changes
    assert snapshot_from(request_with(approvals=approvals)).pull.review is review


def test_the_issues_that_a_merge_request_closes():
    request = request_with(project_id=1, closes_issues=sample("api-merge-request-closes-issues"))
    own = Reference(Key("lkysow/atlantis-example", "#", 6), "gitlab.com")
    assert list(links.native(request, GitLabSettings())) == [
        StatedLink(other, Relation.CLOSES, Origin.NATIVE)
        for other in (own, Reference(Key("PROJECT", "-", 123)))
    ]


def test_an_issues_links():
    issue = envelope_of(ISSUE, sample("api-issues-list")[0] | {"links": sample("api-issue-links")})
    other = Reference(Key("example/example", "#", 14), "example.com")
    assert list(links.native(issue, GitLabSettings(url="http://example.com"))) == [
        StatedLink(other, Relation.RELATES, Origin.NATIVE)
    ]


NEEDED = ("id", "iid", "project_id", "state", "created_at", "updated_at")
ROWS = [
    pytest.param(ISSUE, "api-issues-list", id="an issue"),
    pytest.param(MERGE_REQUEST, "api-merge-requests-list", id="a merge request"),
]


@pytest.mark.parametrize(("kind", "name"), ROWS)
def test_fields_that_are_omitted_or_null_are_no_error(kind, name):
    row = sample(name)[2]
    needed = {field: row[field] for field in NEEDED}
    omitted, null = (
        snapshot_from(envelope_of(kind, each, PATH))
        for each in (needed, dict.fromkeys(row) | needed)
    )
    whole = snapshot_from(envelope_of(kind, row))
    emptied = {"title": "", "body": "", "url": "", "forge_account": "", "labels": (), "cycle": None}
    pull = whole.pull and Pull(PullRequestState.MERGED)
    expected = replace(whole, **emptied, assignees=(), closed_at=whole.updated_at, pull=pull)
    assert omitted == null == expected


@pytest.mark.parametrize("field", NEEDED)
@pytest.mark.parametrize(("kind", "name"), ROWS)
def test_a_row_without_what_it_needs_fails_in_translation_with_the_fields_name(kind, name, field):
    envelope = envelope_of(kind, sample(name)[0] | {field: None})
    with pytest.raises(ValueError, match=field):
        snapshot_from(envelope)
