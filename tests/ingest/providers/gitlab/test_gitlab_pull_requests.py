"""Opening an agent's merge request, and reading what happens to it."""

from dataclasses import replace
from datetime import timedelta

import pytest
from aiohttp import web

from fixtures.gitlab import GitLabSimulator
from fixtures.gitlab.instance import CREDENTIAL, REPORTER
from fixtures.gitlab.markup import mentions_in
from ingest.errors import Declined, Unavailable
from ingest.providers.gitlab.settings import GitLabSettings
from ingest.providers.gitlab.translate import snapshot_from
from ingest.providers.gitlab.webhook import parse
from model.items.item import PullRequestState
from model.items.keys import ScopeName
from model.pulls.activity import NewPullRequest
from model.tickets.ticket import ActorKind
from model.webhooks.delivery import CommentHint
from tests.ingest.providers.gitlab.handles import API, SITE, handle_of
from tests.ingest.steps import equals_provider
from tests.support import running

BRANCH = "ryo/7-retry"
NEW = NewPullRequest(branch=BRANCH, base="main", title="Retry", body="<!-- m -->\n\nPart of #1")


@pytest.fixture
def pulls(client):
    return client.pull_requests


@pytest.fixture
def scope(gitlab):
    """Return a project in which the branch has been pushed."""
    gitlab.add_code(API, {"a.py": "1\n"})
    gitlab.commit_files(API, BRANCH, {"a.py": "2\n"})
    return ScopeName(API, str(gitlab.project(API).id))


@pytest.fixture
def id(gitlab):
    return gitlab.open_pull(API)


@pytest.fixture
def read(gitlab, pulls, id):
    return lambda: pulls.activity(handle_of(gitlab, id))


def names(activity):
    return [check.name for check in activity.failed_checks]


async def test_the_text_of_a_new_merge_request_commands_nothing(gitlab, pulls, scope):
    issue = gitlab.create_issue(API)
    body = "<!-- m -->\n\n/merge\n\nFixes #1, @all\n\nPart of #1"

    opened = await pulls.open(scope, replace(NEW, title="Draft: closes #1", body=body))

    [id] = gitlab.pulls_from(API, BRANCH)
    assert (opened.handle, opened.url) == (handle_of(gitlab, id), gitlab.url_of(id))
    assert opened.state is PullRequestState.OPEN
    assert not gitlab.pull(id).draft
    assert opened.body.startswith("<!-- m -->\n")
    assert opened.body.endswith("\nPart of #1")
    assert "/merge" in opened.body
    assert mentions_in(opened.body) == []
    gitlab.close_pull(id, merged=True)
    assert gitlab.status_of(issue) == "open"
    assert gitlab.file_at(API, "main", "a.py") == "2\n"


async def test_the_simulator_runs_a_descriptions_quick_actions(gitlab, scope, http_context):
    fields = {"source_branch": BRANCH, "target_branch": "main", "title": "T"}
    async with http_context.session.post(
        f"{gitlab.url}/api/v4/projects/{scope.provider_id}/merge_requests",
        json=fields | {"description": "Text\n/merge"},
        headers={"PRIVATE-TOKEN": gitlab.token},
    ) as response:
        created = await response.json()
    assert (created["state"], created["description"]) == ("merged", "Text")


async def test_each_refusal_is_declined_with_its_reason(gitlab, pulls, scope, monkeypatch):
    project = gitlab.project(API)
    for target, name, value, reason in [
        (gitlab, "refuse_writes", True, "api scope"),
        (project, "access_level", REPORTER, "Developer"),
        (project, "archived", True, "archived"),
        (gitlab.instance, "suspects_spam", True, "spam"),
    ]:
        with monkeypatch.context() as patch:
            patch.setattr(target, name, value)
            with pytest.raises(Declined, match=reason):
                await pulls.open(scope, NEW)
    with pytest.raises(Declined, match="source_branch does not exist"):
        await pulls.open(scope, replace(NEW, branch="other"))
    with pytest.raises(Declined, match="no longer has the project"):
        await pulls.open(ScopeName("orbit/gone", "999"), NEW)
    assert gitlab.pulls_from(API, BRANCH) == []


async def test_one_whose_reply_was_lost_is_found_and_not_opened_twice(gitlab, pulls, scope):
    gitlab.lose_replies = 1
    with pytest.raises(Unavailable):
        await pulls.open(scope, NEW)

    assert (await pulls.latest_from(scope, BRANCH)).body == NEW.body
    with pytest.raises(Declined, match=r"already exists .*!1"):
        await pulls.open(scope, NEW)


async def test_the_latest_is_the_open_one_or_else_the_newest_and_never_a_forks(gitlab, pulls):
    scope = ScopeName(API)
    older, newer = (gitlab.open_pull(API, branch=BRANCH) for _ in range(2))
    gitlab.open_pull(API, branch=BRANCH, fork=True)
    gitlab.close_pull(newer, merged=False)
    assert (await pulls.latest_from(scope, BRANCH)).handle.provider_id == older
    gitlab.close_pull(older, merged=True)
    assert (await pulls.latest_from(scope, BRANCH)).handle.provider_id == newer
    assert await pulls.latest_from(scope, "other") is None


async def test_an_internal_project_is_public(gitlab, pulls):
    for visibility, public in [("private", False), ("internal", True), ("public", True)]:
        gitlab.project(API).visibility = visibility
        assert await pulls.is_public(ScopeName(API)) is public


async def test_a_merge_request_follows_its_branch_and_is_mirrored(
    gitlab, client, pulls, scope, rig
):
    handle = (await pulls.open(scope, NEW)).handle
    id = handle.provider_id
    gitlab.comment_on_line(id, "a.py", 1, "Why?")
    gitlab.comment_on_line(id, "b.py", 4, "And this?")
    gitlab.finish_check(id, "test", passed=False)
    before = await pulls.activity(handle)
    assert (before.conflicting, names(before)) == (False, ["test"])

    gitlab.commit_files(API, BRANCH, {"a.py": "3\n"})
    gitlab.commit_files(API, "main", {"a.py": "4\n"})

    after = await pulls.activity(handle)
    assert before.head_sha != after.head_sha == gitlab.git.head(API, BRANCH)
    assert (after.conflicting, names(after)) == (True, [])
    assert [(it.path, it.line, it.outdated, len(it.comments)) for it in after.threads] == [
        ("a.py", 1, True, 1),
        ("b.py", 4, False, 1),
    ]
    gitlab.finish_check(id, "test", passed=False)
    gitlab.request_changes(id, "No")
    assert await rig.sync() == {}
    assert await equals_provider(rig)
    [mirrored] = (await client.read([handle])).items
    assert snapshot_from(mirrored).pull.head_sha == after.head_sha
    assert await rig.pull(f"{API}!1", "checks review unresolvedThreads") == {
        "checks": "FAILURE",
        "review": "CHANGES_REQUESTED",
        "unresolvedThreads": 2,
    }

    gitlab.finish_check(id, "test", passed=True)
    gitlab.review(id, "dana", "approved")
    gitlab.resolve_threads(id)
    await rig.deliver()
    assert await rig.pull(f"{API}!1", "mergeBlocker") == {"mergeBlocker": "CONFLICT"}


async def test_conflicts_are_unknown_while_gitlab_has_not_checked(gitlab, id, read):
    async def never_check(_):
        gitlab.set_conflict(id, True)

    gitlab.before = never_check
    assert (await read()).conflicting is None


async def test_one_that_has_ended_costs_one_request_and_a_deleted_one_is_gone(gitlab, pulls, id):
    handle = handle_of(gitlab, id)
    gitlab.post_comment(id, "Thanks")
    gitlab.close_pull(id, merged=True)
    activity = await pulls.activity(handle)
    assert (activity.state, activity.comments) == (PullRequestState.MERGED, ())
    assert len(gitlab.calls) == 1
    assert await pulls.activity(replace(handle, provider_id="MergeRequest/1")) is None
    gitlab.delete_issue(id)
    assert await pulls.activity(handle) is None


async def test_comments_are_judged_as_a_tickets_are(gitlab, id, read):
    gitlab.page_cap = 2
    gitlab.add_outsider("sam")
    for login in ("dana", "sam", None, CREDENTIAL):
        with gitlab.acting_as(login):
            gitlab.post_comment(id, f"By {login}")
    gitlab.post_comment(id, "Between us", internal=True)
    gitlab.review(id, "lee", "approved")
    gitlab.post_comment(id, "Harmless")
    with gitlab.acting_as(None):
        gitlab.edit_last_comment(id, "Rewritten")

    comments = (await read()).comments

    assert [(it.body, it.author.kind, it.author.is_credential) for it in comments] == [
        ("By dana", ActorKind.MEMBER, False),
        ("By sam", ActorKind.READER, False),
        ("By None", ActorKind.BOT, False),
        ("By laneway", ActorKind.MEMBER, True),
        ("Rewritten", ActorKind.BOT, False),
    ]


async def test_only_unresolved_threads_that_are_not_internal_are_read(gitlab, id, read):
    gitlab.comment_on_line(id, "a.py", 1, "Settled")
    gitlab.resolve_threads(id)
    gitlab.comment_on_line(id, "a.py", 1, "Why?")
    gitlab.comment(id, "lee", "In general", thread=True)
    gitlab.comment_on_line(id, "a.py", 1, "Still?")
    gitlab.comment(id, "lee", "Between us", thread=True)
    gitlab.pull(id).notes[-1].internal = True

    activity = await read()

    assert activity.comments == ()
    assert [(it.path, [each.body for each in it.comments]) for it in activity.threads] == [
        ("a.py", ["Why?", "Still?"]),
        (None, ["In general"]),
    ]


async def test_a_request_for_changes_keeps_its_id_until_the_next(gitlab, id, read):
    gitlab.request_changes(id, "Add a test")
    [first] = (await read()).change_requests
    assert (first.review.body, first.review.author.kind) == ("Add a test", ActorKind.MEMBER)
    gitlab.push(id, "Add a test")
    gitlab.request_review(id, "dana")
    assert (await read()).change_requests == (first,)

    gitlab.post_comment(id, "Some time before")
    earlier = gitlab.pull(id).notes[-1]
    gitlab.review(id, "dana", "changes_requested")
    gitlab.pull(id).notes[-1].created_at = earlier.created_at + timedelta(minutes=1)
    [second] = (await read()).change_requests
    assert second.review.id != first.review.id
    assert second.review.body == ""

    gitlab.review(id, "dana", "approved")
    activity = await read()
    assert activity.change_requests == ()
    assert [each.body for each in activity.comments] == ["Some time before"]


async def test_a_request_needs_only_its_note_or_its_state(gitlab, id, read):
    for login in ("unlisted", "relented", "removed"):
        gitlab.review(id, login, "changes_requested")
    gitlab.review(id, "relented", "approved")
    gitlab.remove_reviewer(id, "removed")
    gitlab.pull(id).reviewers = {gitlab.instance.sign_up("noteless"): "requested_changes"}

    requests = (await read()).change_requests

    assert [each.review.author.name for each in requests] == ["Noteless", "Unlisted"]
    assert (await read()).change_requests == requests


@pytest.mark.parametrize("version", [(17, 0), (19, 6)])
async def test_failed_checks_are_the_latest_runs_that_may_not_fail(client_for, version):
    async with running(GitLabSimulator(version=version)) as gitlab:
        pulls, id = client_for(url=gitlab.url).pull_requests, gitlab.open_pull(API)
        gitlab.finish_job(id, "of an earlier pipeline", "failed")
        gitlab.start_pipeline(id)
        gitlab.finish_job(id, "flaky", "failed")
        gitlab.finish_job(id, "flaky", "success")
        gitlab.finish_job(id, "optional", "failed").allow_failure = True
        gitlab.finish_job(id, "stopped", "canceled")
        gitlab.finish_job(id, "test", "failed", kind="status", log="Jenkins says no")
        gitlab.finish_job(id, "test", "failed", log="x\n" * 3000 + "assert 1 == 2")
        gitlab.fail_downstream(id, "child", API, "test", "in the child")
        gitlab.fail_downstream(id, "deploy", SITE, "secret")
        handle = handle_of(gitlab, id)

        checks = (await pulls.activity(handle)).failed_checks

        assert [(it.name, it.summary, bool(it.log_source)) for it in checks] == [
            ("test", "script failure", True),
            ("child / test", "script failure", True),
            ("deploy", "", False),
            ("test (2)", "Jenkins says no", False),
        ]
        *start, last, ending = (await pulls.log_tail(handle, checks[0])).split("\n")
        assert set(start) == {"x"}
        assert (last, ending) == ("assert 1 == 2", "ERROR: Job failed: exit code 1")
        assert "in the child" in await pulls.log_tail(handle, checks[1])
        assert await pulls.log_tail(handle, replace(checks[0], log_source="1")) == ""


async def test_a_merged_results_pipeline_counts_only_for_its_own_head(gitlab, id, read):
    gitlab.project(API).merged_results = True
    gitlab.finish_check(id, "test", passed=False)
    assert names(await read()) == ["test"]
    gitlab.push(id, "Mend it")
    assert names(await read()) == []


async def test_a_pipeline_that_failed_with_no_job_is_a_check(gitlab, id, read):
    gitlab.start_pipeline(id).yaml_errors = "jobs:test config contains unknown keys"
    [check] = (await read()).failed_checks
    assert (check.name, check.summary) == ("pipeline", "jobs:test config contains unknown keys")


async def test_a_job_that_is_retried_during_the_read_has_not_failed(gitlab, id, read):
    async def retry(call):
        if call.name.endswith("/statuses"):
            gitlab.finish_job(id, "test", "running")

    gitlab.finish_check(id, "test", passed=False)
    gitlab.before = retry
    assert names(await read()) == []


async def test_forbidden_jobs_are_left_out_but_an_outage_is_raised(gitlab, id, read):
    async def fail(call):
        return web.Response(status=502) if call.name.endswith("/jobs") else None

    gitlab.finish_check(id, "test", passed=False)
    gitlab.before = fail
    with pytest.raises(Unavailable):
        await read()
    gitlab.project(API).forbidden.add("jobs")
    assert names(await read()) == []


async def test_every_kind_of_feedback_sends_a_delivery_that_names_it(gitlab, pulls, scope):
    id = (await pulls.open(scope, NEW)).handle.provider_id
    for event in (
        lambda: gitlab.post_comment(id, "Hm"),
        lambda: gitlab.request_changes(id, ""),
        lambda: gitlab.comment_on_line(id, "a.py", 1, "Why?"),
        lambda: gitlab.resolve_threads(id),
        lambda: gitlab.commit_files(API, BRANCH, {"a.py": "3\n"}),
        lambda: gitlab.finish_check(id, "test", passed=False),
    ):
        gitlab.outbox.clear()
        event()
        [delivery] = gitlab.outbox
        [hint] = parse(GitLabSettings(), {}, delivery.body).hints
        named = hint.id_or_key if isinstance(hint, CommentHint) else hint.handle.provider_id
        assert named == id


async def test_advice_names_what_keeps_a_merge_request_from_opening(gitlab, pulls):
    assert await pulls.advice([ScopeName(API)]) == []
    project, gitlab.refuse_writes = gitlab.project(SITE), True
    project.access_level, project.archived, project.disabled = REPORTER, True, {"merge_requests"}

    advice = await pulls.advice([ScopeName(API), ScopeName(SITE)])

    for each, fix in zip(advice, ("api scope", "unarchive", "switch", "Developer"), strict=True):
        assert fix in each.text
        assert each.must_fix
