"""Fields that fail or that a server lacks, statuses, and the hourly limit."""

import pytest
from yarl import URL

from fixtures.gitlab import GitLabSimulator
from model.items.keys import ScopeName
from tests.ingest.snapshots import stored
from tests.ingest.steps import equals_provider

API = GitLabSimulator.scope_names[0]
HOOK = "https://board.example.com/webhooks/gitlab"


@pytest.mark.parametrize("feed", ["sync", "deliver"])
async def test_a_merge_request_whose_size_fails_is_stored_without_it(gitlab, rig, feed):
    pulls = [gitlab.open_pull(API) for _ in range(3)]
    gitlab.pull(pulls[1]).failing.add("diffStatsSummary")
    await getattr(rig, feed)()
    assert await equals_provider(rig)
    sizes = [await rig.pull(f"{API}!{n}", "additions") for n in range(1, 4)]
    assert [size["additions"] is None for size in sizes] == [False, True, False]


async def test_a_merge_request_whose_notes_fail_is_stored_without_their_times(gitlab, rig):
    for pull in (pulls := [gitlab.open_pull(API) for _ in range(2)]):
        gitlab.review(pull, "lee", "approved")
    gitlab.pull(pulls[0]).failing.add("notes")
    assert await rig.sync() == {}
    times = [(await stored(rig, pull, "pull"))["first_reviewed_at"] for pull in pulls]
    assert list(map(bool, times)) == [False, True]
    [scope] = await rig.sql("SELECT notes FROM scope WHERE repo = $1", API)
    assert "reviews have no times" in scope["notes"][0]


async def test_a_pipeline_that_fails_to_come_is_unknown(gitlab, rig):
    gitlab.review(pull := gitlab.open_pull(API), "lee", "approved")
    gitlab.pull(pull).failing.add("headPipeline")
    assert await rig.sync() == {}
    assert await rig.pull(f"{API}!1", "checks lane") == {"checks": "UNKNOWN", "lane": "IN_REVIEW"}


@pytest.mark.parametrize("field", ["approved", "reviewers"])
async def test_one_that_lacks_what_a_card_needs_is_set_aside_alone(gitlab, rig, field):
    pulls = [gitlab.open_pull(API) for _ in range(3)]
    gitlab.pull(pulls[1]).failing.add(field)
    assert await rig.sync() == {}
    assert sorted(await rig.board()) == [f"{API}!1", f"{API}!3"]
    aside = {"key": f"{API}!2", "error": "GitLab said: Internal server error"}
    assert await rig.query("{ setAside { key error } }") == {"setAside": [aside]}


@pytest.mark.parametrize(
    ("version", "paid"), [((17, 0), False), ((17, 5), True), ((18, 0), True), ((19, 6), False)]
)
async def test_a_server_that_lacks_newer_fields_is_mirrored_threads_and_all(rig_for, version, paid):
    rig = await rig_for(gitlab := GitLabSimulator(version=version))
    gitlab.instance.paid = paid
    gitlab.create_issue(API)
    for unresolved in (0, 2):
        gitlab.review(pull := gitlab.open_pull(API), "lee", "approved")
        gitlab.comment(pull, "lee", "Nice")
        gitlab.set_unresolved_threads(pull, 3)
        gitlab.set_unresolved_threads(pull, unresolved)

    assert await rig.sync() == {}

    assert await equals_provider(rig)
    assert await rig.pull(f"{API}!2", "unresolvedThreads") == {"unresolvedThreads": 2}


async def test_a_check_for_conflicts_that_a_list_may_not_start_is_started_alone(gitlab, rig):
    gitlab.instance.restricts_rechecks = True
    gitlab.review(gitlab.open_pull(API), "lee", "approved")
    await rig.deliver()
    assert await rig.board() == {f"{API}!1": "READY"}


@pytest.mark.parametrize(
    ("status", "lane", "stage"),
    [
        ("To do", "BACKLOG", "OPEN"),
        ("In progress", "IN_PROGRESS", "STARTED"),
        ("Done", "DONE", "COMPLETED"),
        ("Won't do", "DONE", "CANCELLED"),
    ],
)
async def test_a_status_sets_the_lane_and_says_whether_work_was_done(
    gitlab, rig, status, lane, stage
):
    gitlab.set_status(gitlab.create_issue(API), status)
    await rig.deliver()
    card = await rig.issue(f"{API}#1", "state tracker { status }")
    assert card == {"state": lane, "tracker": {"status": status}}
    [row] = await rig.sql("SELECT stage, closed_at IS NOT NULL FROM item")
    assert tuple(row) == (stage, lane == "DONE")


async def test_a_project_that_is_marked_for_deletion_is_left_out(gitlab, client):
    gitlab.project(API).marked_for_deletion = True
    assert API not in [each.repo for each in await client.scopes_under("orbit")]
    assert (await client.find_scope(ScopeName(API))).archived


async def test_an_hourly_limit_is_read_whole_and_does_not_stretch_the_sweeps(rig_for):
    gitlab = GitLabSimulator()
    gitlab.requests_per_window, gitlab.window_seconds = 5000, 3600
    accounts = {"gitlab": {"webhook_secret": None}}
    rig = await rig_for(gitlab, accounts=accounts, sweep_interval=None)
    for _ in range(2):
        await rig.sync()
    [scope, _] = (await rig.query("{ scopes { intervalSeconds budget { limit } } }"))["scopes"]
    assert scope["budget"] == {"limit": 5000}
    assert scope["intervalSeconds"] == 90


def hook(url, status):
    return {"id": len(url + status), "url": url, "alert_status": status}


@pytest.mark.parametrize(
    ("instance", "project", "url", "expected"),
    [
        ({}, {}, HOOK, []),
        ({"version": (16, 11)}, {}, HOOK, [("too old; upgrade to 17.0", True)]),
        ({}, {"access_level": 10}, HOOK, [("token is a Guest", False)]),
        ({}, {}, "http://10.0.0.7/webhooks/gitlab", [("blocks webhooks to private", False)]),
        ({"allows_local_hooks": False}, {}, "http://board/webhooks/gitlab", [("blocks", True)]),
        ({"allows_local_hooks": True}, {}, "http://10.0.0.7/webhooks/gitlab", []),
        (
            {},
            {
                "access_level": 40,
                "hooks": [
                    hook(HOOK, "temporarily_disabled"),
                    hook(HOOK, "disabled"),
                    hook(HOOK, "executable"),
                    hook("https://ci.example.com", "disabled"),
                ],
            },
            HOOK,
            [("paused it after four", True), ("disabled it after forty", True)],
        ),
    ],
)
async def test_doctor_is_told_what_the_token_can_see(
    gitlab, client, instance, project, url, expected
):
    vars(gitlab.instance).update(instance)
    vars(gitlab.project(API)).update(project)
    advice = await client.advice([ScopeName(API)], URL(url))
    assert len(advice) == len(expected)
    for each, (words, must_fix) in zip(advice, expected, strict=True):
        assert (words in each.text, each.must_fix) == (True, must_fix)


async def test_doctor_is_told_of_the_free_plans_limit(gitlab, client):
    gitlab.requests_per_window, gitlab.window_seconds = 5000, 3600
    [advice] = await client.advice([], URL(HOOK))
    assert "5,000 requests an hour" in advice.text
