"""Checks, reviews and threads, from GitHub's replies to a pull request's lane."""

import pytest

from ingest.providers.github.pulls.states import checks_of
from model.items.item import CheckState
from tests.ingest.providers.github.steps import draft

# Each run is a name, an outcome and perhaps a workflow.
CHECKS = {
    "none": ([], "NONE"),
    "skipped and neutral pass": ([("a", "skipped"), ("b", "neutral")], "SUCCESS"),
    "one still runs": ([("a", "success"), ("b", "pending")], "PENDING"),
    "a failure beats a running one": ([("a", "failure"), ("b", "pending")], "FAILURE"),
    "timed out": ([("a", "timed_out")], "FAILURE"),
    "a second run passed": ([("a", "cancelled"), ("a", "success")], "SUCCESS"),
    "a second run failed": ([("a", "success"), ("a", "failure")], "FAILURE"),
    "one name in two workflows": ([("a", "failure", "CI"), ("a", "success", "Docs")], "FAILURE"),
    "a commit status": ([("a", "success"), ("a", "error", None)], "FAILURE"),
}
# Each step is a reviewer and a verdict.
REVIEWS = {
    "none": ([], "NONE"),
    "a comment": ([("lee", "commented")], "COMMENTED"),
    "a comment is no verdict": ([("lee", "approved"), ("lee", "commented")], "APPROVED"),
    "the latest verdict": ([("lee", "changes_requested"), ("lee", "approved")], "APPROVED"),
    "another's request stands": (
        [("lee", "changes_requested"), ("kim", "approved")],
        "CHANGES_REQUESTED",
    ),
    "a dismissed approval": ([("lee", "approved"), ("lee", "dismissed")], "NONE"),
    "a dismissed request": (
        [("lee", "changes_requested"), ("kim", "approved"), ("lee", "dismissed")],
        "APPROVED",
    ),
}


async def test_checks(github, client):
    seen = {}
    for name, (runs, _) in CHECKS.items():
        pull = github.open_pull("acme/web")
        for run in runs:
            github.run_check(pull, *run)
        seen[name] = (await draft(client, github, pull)).pull.checks
    assert seen == {name: state for name, (_, state) in CHECKS.items()}


async def test_reviews(github, client):
    seen = {}
    for name, (steps, _) in REVIEWS.items():
        pull = github.open_pull("acme/web")
        for reviewer, verdict in steps:
            if verdict == "dismissed":
                github.dismiss_review(pull, reviewer)
            else:
                github.review(pull, reviewer, verdict)
        seen[name] = (await draft(client, github, pull)).pull.review
    assert seen == {name: state for name, (_, state) in REVIEWS.items()}


@pytest.mark.parametrize(
    ("started", "conclusion", "state"),
    [
        pytest.param("2026-01-02T00:00:00Z", "SUCCESS", CheckState.SUCCESS, id="a later start"),
        pytest.param(None, None, CheckState.PENDING, id="still queued"),
    ],
)
def test_the_latest_run_need_not_be_listed_last(started, conclusion, state):
    runs = [
        {"name": "test", "startedAt": started, "conclusion": conclusion},
        {"name": "test", "startedAt": "2026-01-01T00:00:00Z", "conclusion": "FAILURE"},
    ]
    assert checks_of({"statusCheckRollup": {"contexts": {"nodes": runs}}}) is state


async def test_without_workflows_no_failure_is_taken_for_replaced(github, client):
    pull = github.open_pull("acme/web")
    github.run_check(pull, "test", "failure", "CI")
    github.run_check(pull, "test", "success", "Docs")
    github.denied.add("actions")
    assert (await draft(client, github, pull)).pull.checks is CheckState.FAILURE


@pytest.mark.parametrize("feed", ["deliver", "sync"])
async def test_a_pull_request_goes_through_its_lanes(rig, feed):
    """With deliveries alone, and with sweeps alone."""
    github = rig.simulator
    github.repository("acme/web").required_approvals = 2
    await rig.sync()
    pull = github.open_pull("acme/web", draft=True, fork=True)
    steps = [
        (lambda: github.request_review(pull, "lee"), "IN_PROGRESS"),
        (lambda: github.edit_pull(pull, draft=False), "IN_REVIEW"),
        (lambda: github.review(pull, "lee", "approved"), "IN_REVIEW"),
        (lambda: github.review(pull, "kim", "approved"), "READY"),
        (lambda: github.set_checks(pull, "pending"), "IN_REVIEW"),
        (lambda: github.set_checks(pull, "success"), "READY"),
        (lambda: github.set_unresolved_threads(pull, 2), "IN_REVIEW"),
        (lambda: github.set_unresolved_threads(pull, 0), "READY"),
        (lambda: github.push(pull), "READY"),
        (lambda: github.run_check(pull, "deploy", "failure", None), "IN_REVIEW"),
        (lambda: github.close_pull(pull, merged=False), None),
        (lambda: github.close_pull(pull, merged=True), "MERGED"),
    ]
    for step, lane in steps:
        step()
        await getattr(rig, feed)()
        assert (await rig.pull("acme/web#1"))["lane"] == lane == github.truth()[0].state


async def test_a_sweep_sees_checks_and_threads_change_on_an_old_pull_request(rig):
    github = rig.simulator
    pull = github.open_pull("acme/web")
    github.review(pull, "lee", "approved")
    github.set_unresolved_threads(pull, 1)
    github.set_checks(pull, "pending")
    github.pull(pull).updated_at = "2020-01-01T00:00:00Z"
    await rig.sync()
    assert await rig.board() == {"acme/web#1": "IN_REVIEW"}

    github.set_unresolved_threads(pull, 0)
    github.set_checks(pull, "success")
    await rig.sync()
    assert await rig.board() == {"acme/web#1": "READY"}


async def test_checks_that_may_not_be_read_are_unknown_and_the_scope_says_why(rig):
    github = rig.simulator
    pull = github.open_pull("acme/web")
    github.review(pull, "lee", "approved")
    github.set_checks(pull, "success")
    github.denied.add("checks")

    assert await rig.sync() == {}

    assert await rig.pull("acme/web#1", "lane checks") == {"lane": "IN_REVIEW", "checks": "UNKNOWN"}
    [scope] = await rig.sql("SELECT notes FROM scope WHERE repo = 'acme/web'")
    assert "classic token" in scope["notes"][0]
