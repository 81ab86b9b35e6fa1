"""From the simulated GitLab to the board."""

from datetime import timedelta

import pytest

from fixtures.gitlab import GitLabSimulator
from fixtures.linear import LinearSimulator
from tests.ingest.steps import equals_provider, revision, scope_row, seed

API, SITE, CLI = GitLabSimulator.scope_names


async def links(rig):
    """(source, target, origin, relation) of every link that GitLab's items state."""
    rows = await rig.sql(
        "SELECT key, other_key, origin, relation FROM link JOIN item ON id = owner_id"
    )
    return set(map(tuple, rows))


async def pulls_on(rig, key):
    return [each["key"] for each in (await rig.issue(key, "pullRequests { key }"))["pullRequests"]]


async def lane(rig, id):
    [truth] = [each for each in rig.simulator.truth() if each.id == id]
    shown = (await rig.pull(truth.key))["lane"]
    assert shown == truth.state
    return shown


async def test_a_nested_project_has_both_issue_1_and_merge_request_1(gitlab, rig_for):
    rig = await rig_for(gitlab, scopes={"gitlab": [CLI]})
    issue, pull = gitlab.create_issue(CLI, title="Issue"), gitlab.open_pull(CLI, title="Request")
    assert gitlab.issue(issue).id == gitlab.pull(pull).id
    assert await rig.deliver() == [200, 200]
    assert (await rig.issue("orbit/platform/tools/cli#1"))["title"] == "Issue"
    assert (await rig.pull("orbit/platform/tools/cli!1"))["title"] == "Request"


async def test_a_group_stands_for_its_projects_subgroups_and_new_ones_too(gitlab, rig_for):
    rig = await rig_for(gitlab, scopes={"gitlab": ["orbit/platform/*"]})
    for scope in (API, SITE, CLI):
        gitlab.create_issue(scope)
    assert await rig.sync() == {}
    assert sorted(await rig.board()) == [f"{API}#1", f"{CLI}#1"]

    gitlab.add_scope("orbit/platform/new/project")
    gitlab.create_issue("orbit/platform/new/project")
    await rig.deliver()
    await rig.do_due_work()
    assert "orbit/platform/new/project#1" in await rig.board()


async def test_an_older_self_managed_server_under_a_prefix(rig_for):
    rig = await rig_for(gitlab := GitLabSimulator(prefix="/gitlab", version=(17, 4)))
    gitlab.create_issue(API)
    gitlab.open_pull(API, body="Closes #1")
    assert all("X-Gitlab-Token" in each.headers for each in gitlab.outbox)
    assert await rig.deliver() == [200, 200]
    assert await rig.board() == {f"{API}#1": "IN_REVIEW", f"{API}!1": "IN_PROGRESS"}

    assert await rig.sync() == {}
    notes = (await scope_row(rig))["notes"]
    assert ["gitlab_links_item_by_item" in note for note in notes] == [True, True]


@pytest.mark.parametrize(
    ("server", "account"),
    [
        pytest.param({}, {}, id="in bulk"),
        pytest.param(
            {"version": (17, 4), "prefix": "/gitlab"},
            {"links_item_by_item": True},
            id="item by item",
        ),
    ],
)
async def test_closing_references_and_issue_links(rig_for, server, account):
    rig = await rig_for(gitlab := GitLabSimulator(**server), accounts={"gitlab": account})
    one, two, other = (gitlab.create_issue(scope) for scope in (API, API, SITE))
    gitlab.link(one, "blocks", other)
    gitlab.close_as_duplicate(two, one)
    gitlab.push(gitlab.open_pull(API), f"Fixes #1 and {SITE}#1")

    assert await rig.sync() == {}

    assert {(source, target, relation) for source, target, _, relation in await links(rig)} == {
        (f"{API}!1", f"{API}#1", "CLOSES"),
        (f"{API}!1", f"{SITE}#1", "CLOSES"),
        (f"{API}#1", f"{SITE}#1", "BLOCKS"),
        (f"{SITE}#1", f"{API}#1", "BLOCKED_BY"),
        (f"{API}#2", f"{API}#1", "DUPLICATES"),
        (f"{API}#2", f"{API}#1", "RELATES"),
        (f"{API}#1", f"{API}#2", "RELATES"),
    }
    assert await pulls_on(rig, f"{SITE}#1") == [f"{API}!1"]
    assert not (await scope_row(rig))["notes"]

    gitlab.unlink(one, other)
    await rig.sync()
    assert not {"BLOCKS", "BLOCKED_BY"} & {link[3] for link in await links(rig)}


async def test_an_issue_follows_the_merge_request_that_closes_it(gitlab, rig):
    key = gitlab.key_of(gitlab.create_issue(API, assignee="dana"))
    pull = gitlab.open_pull(API, body="Closes #1", draft=True)
    steps = [
        (lambda: None, "IN_PROGRESS"),
        (lambda: gitlab.edit_pull(pull, draft=False), "IN_REVIEW"),
        (lambda: gitlab.edit_pull(pull, body="See #1"), "TODO"),
        (lambda: gitlab.edit_pull(pull, body="Resolves #1"), "IN_REVIEW"),
        (lambda: gitlab.close_pull(pull, merged=True), "DONE"),
    ]
    for step, state in steps:
        step()
        await rig.deliver()
        assert (await rig.board())[key] == state
        assert [each.state for each in gitlab.truth() if each.key == key] == [state]


@pytest.mark.parametrize("feed", ["deliver", "sync"])
async def test_a_merge_requests_lane_follows_reviews_pipelines_and_threads(gitlab, rig, feed):
    gitlab.project(API).approvals_required = 2
    pull = gitlab.open_pull(API)
    steps = [
        (lambda: None, "IN_PROGRESS"),
        (lambda: gitlab.request_review(pull, "lee"), "IN_REVIEW"),
        (lambda: gitlab.review(pull, "lee", "approved"), "IN_REVIEW"),
        (lambda: gitlab.review(pull, "kim", "approved"), "READY"),
        (lambda: gitlab.set_checks(pull, "pending"), "IN_REVIEW"),
        (lambda: gitlab.set_checks(pull, "success"), "READY"),
        (lambda: gitlab.set_unresolved_threads(pull, 2), "IN_REVIEW"),
        (lambda: gitlab.set_unresolved_threads(pull, 0), "READY"),
        (lambda: gitlab.review(pull, "sam", "changes_requested"), "IN_REVIEW"),
        (lambda: gitlab.review(pull, "sam", "approved"), "READY"),
        (lambda: gitlab.close_pull(pull, merged=True), "MERGED"),
    ]
    for step, expected in steps:
        step()
        await getattr(rig, feed)()
        assert await lane(rig, pull) == expected


async def test_a_sweep_sees_a_pipeline_finish_on_a_merge_request_that_is_long_unchanged(
    gitlab, rig
):
    pull = gitlab.open_pull(API, at=gitlab.now() - timedelta(days=90))
    gitlab.pull(pull).approved_by, gitlab.pull(pull).reviewers = ["lee"], {"lee": "approved"}
    gitlab.set_checks(pull, "pending")
    await rig.sync()
    assert await lane(rig, pull) == "IN_REVIEW"
    gitlab.set_checks(pull, "success")
    await rig.sync()
    assert await lane(rig, pull) == "READY"


async def test_checks_that_name_no_merge_request_find_it_by_its_head_commit(gitlab, rig):
    pull = gitlab.open_pull(API, fork=True)
    gitlab.open_pull(API, fork=True)
    gitlab.review(pull, "lee", "approved")
    await rig.deliver()
    gitlab.set_checks(pull, "failure")
    assert b'"merge_request": null' in gitlab.outbox[0].body
    await gitlab.deliver()
    assert await rig.queued() == [f"{API}!1"]
    await rig.drain()
    assert await lane(rig, pull) == "IN_REVIEW"


async def test_reading_an_unchanged_merge_request_logs_nothing(gitlab, rig):
    gitlab.create_issue(API)
    pull = gitlab.open_pull(API, body="Closes #1", assignee="dana")
    gitlab.review(pull, "lee", "commented")
    await rig.deliver()
    before = await revision(rig)
    assert await rig.sync(full=True) == {}
    assert await revision(rig) == before


async def test_a_merge_request_links_to_a_trackers_issues(gitlab, rig_for):
    linear = LinearSimulator()
    rig = await rig_for(gitlab, linear, accounts={"gitlab": {"linkback_bots": "linear"}})
    await rig.sync()
    for _ in range(6):
        linear.create_issue("RIG")
    pull = gitlab.open_pull(API, body="Fixes RIG-1. Upgrades to UTF-8, see RIG-6", branch="rig-2-x")
    await rig.deliver()
    url = "https://linear.app/acme/issue/RIG-{}/title".format
    gitlab.comment(
        pull,
        "linear",
        f'<!-- linear-linkback -->\n<details>\n<summary><a href="{url(3)}">RIG-3 Title</a>'
        f"</summary>\n<p>\n\nLike {url(4)}\n</p>\n</details>\nRIG-4",
    )
    gitlab.comment(pull, "linear-bot", url(5))
    await rig.deliver()

    assert await links(rig) == {
        (f"{API}!1", "RIG-1", "TEXT", "CLOSES"),
        (f"{API}!1", "RIG-2", "BRANCH", "CLOSES"),
        (f"{API}!1", "RIG-3", "LINKBACK", "RELATES"),
    }
    assert await pulls_on(rig, "RIG-3") == [f"{API}!1"]


@pytest.mark.parametrize("feed", ["deliver", "sync"])
async def test_an_issue_that_becomes_confidential_is_erased_until_it_is_not(gitlab, rig, feed):
    issue = gitlab.create_issue(API, title="A secret")
    await rig.sync()
    gitlab.set_confidential(issue)
    await getattr(rig, feed)()
    assert await rig.sql("SELECT FROM item") == []
    findings = await rig.query(f'{{ explain(ref: "{API}#1") {{ text }} }}')
    assert "it is confidential" in str(findings)
    parts = await rig.sql(
        "SELECT table_name FROM information_schema.columns"
        " WHERE column_name = 'item_id' AND table_name <> 'change'"
    )
    assert [table for (table,) in parts if await rig.sql(f"SELECT FROM {table}")] == []

    await rig.sync(full=True)
    assert await rig.sql("SELECT FROM item") == []
    gitlab.set_confidential(issue, False)
    await getattr(rig, feed)()
    assert list(await rig.board()) == [f"{API}#1"]


async def test_a_setting_lets_confidential_issues_in(gitlab, rig_for):
    rig = await rig_for(gitlab, accounts={"gitlab": {"include_confidential": "true"}})
    gitlab.set_confidential(gitlab.create_issue(API))
    await rig.sync()
    assert list(await rig.board()) == [f"{API}#1"]


async def test_a_sweep_archives_a_moved_issue_and_does_not_count_it_as_done(gitlab, rig):
    issue = gitlab.create_issue(API)
    await rig.sync()
    gitlab.move_issue(issue, SITE)
    await rig.sync()
    assert await rig.board() == {f"{SITE}#1": "BACKLOG"}
    assert await rig.issue(f"{API}#1", "archiveReason") == {"archiveReason": "MOVED"}


@pytest.mark.parametrize("one_time", [False, True], ids=["apart", "all of one time"])
async def test_a_walk_loses_nothing_when_rows_that_it_has_read_go(gitlab, rig, one_time):
    gitlab.page_cap = 3
    issues = seed(gitlab, 12, **{"at": gitlab.now() - timedelta(hours=1)} if one_time else {})
    first_page = issues[-3:] if one_time else issues[:3]

    async def edit_what_was_read(call):
        if call.name == "graphql" and first_page:
            gitlab.edit_issue(first_page.pop(), title="Edited")

    gitlab.after = edit_what_was_read
    assert await rig.sync() == {}
    assert not first_page
    assert await equals_provider(rig)
