"""A connection is asked once what changed, however many scopes it has."""

from datetime import timedelta

import pytest
from aiohttp import web

from fixtures.github import GitHubSimulator
from fixtures.gitlab import GitLabSimulator
from model.store.items import inventory
from tests.ingest.steps import add_scopes, equals_provider, fail, scope_row, seed, sweep
from tests.support import eventually, statements_in


async def test_an_idle_sweep_costs_the_same_for_more_scopes(rig):
    costs = []
    for start in (0, 4):
        await add_scopes(rig, 4, start)
        assert await rig.sync() == {}
        requests = len(await sweep(rig))
        await rig.sql("UPDATE scope SET sweep_due_at = now()")
        costs.append((requests, await statements_in(rig.worker.scheduler.sweep())))
    assert costs[0] == costs[1]
    assert costs[0][0] <= 3


async def test_statements_do_not_grow_with_the_requests_of_a_sweep(rig_for):
    rig, costs = await rig_for(GitHubSimulator()), []
    for count in (0, 110):
        await add_scopes(rig, count)
        await rig.sync()
        requests = len(await sweep(rig))
        await rig.sql("UPDATE scope SET sweep_due_at = now()")
        costs.append((requests, await statements_in(rig.worker.scheduler.sweep())))
    assert costs == [(2, costs[0][1]), (2 + 3, costs[0][1])]
    [[remaining]] = await rig.sql("SELECT remaining FROM rate_gate")
    assert remaining == rig.simulator.points_per_window - rig.simulator.points_spent


async def test_only_what_changed_is_read_and_every_watermark_moves(rig):
    names, provider = await add_scopes(rig, 4), rig.simulator
    [edited, _] = seed(provider, 2)
    await rig.sync()
    before = dict(await rig.sql("SELECT key, read_at FROM item"))
    provider.skew += timedelta(minutes=2)
    provider.edit_issue(edited, title="Edited")
    created = provider.create_issue(names[2])

    await sweep(rig)

    assert await equals_provider(rig)
    after = await rig.sql("SELECT key, read_at FROM item")
    read = {key for key, at in after if at != before.get(key)}
    assert read == {provider.key_of(edited), provider.key_of(created)}
    assert not await rig.sql("SELECT FROM scope WHERE watermark < now() + interval '1 minute'")


async def test_a_change_is_not_read_again_by_each_sweep_within_the_overlap(rig):
    [issue] = seed(rig.simulator, 1)
    await rig.sync()
    rig.simulator.edit_issue(issue, title="Edited")
    rig.simulator.skew += timedelta(minutes=2)
    assert "read" in {call.purpose for call in await sweep(rig)}
    assert "read" not in {call.purpose for call in await sweep(rig)}


async def test_more_changes_than_a_list_holds_are_walked(rig):
    if not rig.simulator.reads_in_bulk:
        pytest.skip("a real Gitea would take minutes to make enough changes")
    await rig.sync()
    rig.simulator.page_cap = 2
    seed(rig.simulator, 25, at=rig.simulator.now())
    calls = await sweep(rig)
    assert await equals_provider(rig)
    assert "read" not in {call.purpose for call in calls}


async def test_a_scope_that_spoils_the_common_list_stops_no_other(linear):
    names, provider = await add_scopes(linear, 8), linear.simulator
    await linear.sync()
    bad, answer = provider.workspace.teams[names[3]].id, provider.answer

    async def spoiled(request, payload):
        if "Issue" in payload["query"].split()[1] and bad in str(payload["variables"]):
            return web.Response(status=500)
        return await answer(request, payload)

    provider.answer = spoiled
    [[watermark]] = await linear.sql("SELECT watermark FROM scope WHERE repo = $1", names[3])
    provider.skew += timedelta(minutes=10)
    for name in names:
        provider.create_issue(name)
    await sweep(linear)

    failing = await linear.sql("SELECT repo, watermark FROM scope WHERE last_error IS NOT NULL")
    assert list(map(tuple, failing)) == [(names[3], watermark)]
    assert len(await linear.board()) == 8 + 7
    provider.answer = answer
    provider.skew += timedelta(minutes=10)
    await sweep(linear)
    assert await equals_provider(linear)


async def test_an_outage_costs_few_requests_and_is_one_failed_run(linear):
    await add_scopes(linear, 30)
    await linear.sync()
    fail(linear.simulator, "other")
    assert len(await sweep(linear)) <= 6
    runs = await linear.query("{ runs(failed: true) { feed error steps { node } } }")
    error = "Linear answered HTTP 500"
    assert runs["runs"] == [{"feed": "SWEEP", "error": error, "steps": [{"node": "fetch"}]}]
    assert {row[0] for row in await linear.sql("SELECT last_error FROM scope")} == {error}


async def test_only_the_open_pull_requests_that_differ_are_read(rig_for, forge):
    rig = await rig_for(forge)
    names = ("plain", "pending", "thread", "ready")
    pulls = {name: forge.open_pull(forge.scope_names[n % 2]) for n, name in enumerate(names)}
    forge.set_checks(pulls["pending"], "pending")
    forge.set_unresolved_threads(pulls["thread"], 1)
    forge.review(pulls["ready"], "lee", "approved")
    await rig.sync()
    forge.skew += timedelta(minutes=10)
    await rig.sync()

    async def read_by_a_sweep():
        before = dict(await rig.sql("SELECT key, read_at FROM item"))
        await sweep(rig)
        return {k for k, at in await rig.sql("SELECT key, read_at FROM item") if at != before[k]}

    # Gitea can tell a signed-off pull request's blockers only by a full read.
    always = set() if forge.reads_in_bulk else {forge.key_of(pulls["ready"])}
    assert await read_by_a_sweep() == always
    changes = [
        ("pending", forge.set_checks, "failure", {"checks": "FAILURE"}),
        ("pending", forge.set_checks, "success", {"checks": "SUCCESS"}),
        ("plain", forge.set_checks, "pending", {"checks": "PENDING"}),
        ("thread", forge.set_unresolved_threads, 0, {"unresolvedThreads": 0}),
        ("ready", forge.set_conflict, True, {"mergeBlocker": "CONFLICT"}),
    ]
    for name, change, value, shown in changes:
        change(pulls[name], value)
        key = forge.key_of(pulls[name])
        assert await read_by_a_sweep() == always | {key}
        assert await rig.pull(key, " ".join(shown)) == shown


async def test_a_rerun_that_githubs_summary_hides_is_found(rig_for):
    rig = await rig_for(github := GitHubSimulator())
    pull = github.open_pull("acme/web", at=github.now() - timedelta(hours=1))
    github.run_check(pull, "test", "failure")
    await rig.sync()
    github.skew += timedelta(seconds=5)
    github.run_check(pull, "test", "success")
    await sweep(rig)
    assert await rig.pull("acme/web#1", "checks") == {"checks": "SUCCESS"}
    assert "read" not in {call.purpose for call in await sweep(rig)}


async def test_links_made_in_githubs_sidebar_are_found_a_hundred_at_a_time(rig_for):
    rig = await rig_for(github := GitHubSimulator())
    [issue] = seed(github, 1)
    earlier = github.now() - timedelta(hours=1)
    pulls = [github.open_pull("acme/web", at=earlier) for _ in range(101)]
    await rig.sync()
    for pull in (pulls[0], pulls[-1]):
        github.connect(pull, issue)
    for linked in (1, 2):
        await sweep(rig)
        assert (
            len((await rig.issue("acme/web#1", "pullRequests { key }"))["pullRequests"]) == linked
        )


async def test_each_part_of_the_open_pull_requests_has_its_turn_for_links(rig_for, monkeypatch):
    monkeypatch.setattr(inventory, "PULLS_AT_ONCE", 101)
    rig = await rig_for(github := GitHubSimulator())
    [issue] = seed(github, 1)
    earlier = github.now() - timedelta(hours=1)
    pulls = [github.open_pull("acme/web", at=earlier) for _ in range(202)]
    await rig.sync()
    for pull in pulls:
        github.connect(pull, issue)
    for linked in (200, 202):
        await sweep(rig)
        assert len(await rig.sql("SELECT FROM link WHERE origin = 'NATIVE'")) == linked


async def test_checks_show_once_the_credential_may_read_them(rig_for):
    rig = await rig_for(github := GitHubSimulator())
    github.set_checks(github.open_pull("acme/web", at=github.now() - timedelta(hours=1)), "success")
    github.denied.add("checks")
    await rig.sync()
    assert "read" not in {call.purpose for call in await sweep(rig)}
    assert (await scope_row(rig))["notes"], "a sweep that reads nothing keeps the note"
    github.denied.clear()
    await sweep(rig)
    assert await rig.pull("acme/web#1", "checks") == {"checks": "SUCCESS"}


async def test_projects_of_a_group_that_cannot_be_listed_are_asked_one_by_one(rig_for):
    rig = await rig_for(gitlab := GitLabSimulator())
    pull = gitlab.open_pull("orbit/site", at=gitlab.now() - timedelta(hours=1))
    await rig.sync()
    gitlab.group("orbit").forbidden.add("group")
    seed(gitlab, 1, at=gitlab.now())
    gitlab.set_checks(pull, "failure")
    await sweep(rig)
    assert await equals_provider(rig)
    assert await rig.pull("orbit/site!1", "checks") == {"checks": "FAILURE"}


async def test_giteas_common_list_has_pushes_and_repositories_with_no_issues(rig_for, gitea):
    rig = await rig_for(gitea)
    gitea.edit_scope(gitea.scope_names[0], has_issues=False)
    pull = gitea.open_pull(gitea.scope_names[0], at=gitea.now() - timedelta(hours=1))
    await rig.sync()
    [[head]] = await rig.sql("SELECT head_sha FROM item")
    gitea.push(pull, "head")

    async def has_the_new_head():
        await sweep(rig)
        return await rig.sql("SELECT FROM item WHERE head_sha <> $1", head)

    await eventually(has_the_new_head)
