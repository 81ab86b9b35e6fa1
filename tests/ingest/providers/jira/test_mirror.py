from datetime import timedelta, timezone

import pytest
from aiohttp import web

from fixtures.jira import JiraSimulator
from fixtures.jira.server import GATEWAY_PATH
from model.items.keys import Handle, Key
from tests.ingest.steps import equals_provider, fail, identified, revision, scope_row, seed


async def stored(rig, column="key"):
    return [row[0] for row in await rig.sql(f"SELECT {column} FROM item ORDER BY repo, number")]


def between_pages(jira, action):
    async def once(call):
        if call.purpose == "listing":
            jira.after = None
            action()

    jira.after = once


@pytest.mark.parametrize("hours", [9, -9])
async def test_the_accounts_time_zone_loses_no_update_and_repeats_none(rig, hours):
    jira = rig.simulator
    jira.site.zone = timezone(timedelta(hours=hours))
    [edited, *_] = seed(jira, 4)
    await rig.sync()
    jira.edit_issue(edited, title="Edited", at=(now := jira.now().replace(microsecond=0)))
    listed = []

    await rig.worker.scheduler.sweep([(await scope_row(rig))["id"]], lambda _, n: listed.append(n))
    await rig.drain()

    assert listed == [1]
    assert await equals_provider(rig)
    assert (await stored(rig, "updated_at"))[0] == now


@pytest.mark.parametrize("told", [True, False], ids=["with the header", "without it"])
async def test_a_token_that_expires_into_empty_200s_changes_nothing(rig, told):
    jira = rig.simulator
    jira.tells_of_failed_login = told
    [issue, _] = seed(jira, 2)
    await rig.sync()
    board, before = await rig.board(), await scope_row(rig)

    async def expire_at_the_search(call):
        jira.credential_expired |= call.purpose == "listing"

    jira.before = expire_at_the_search
    await rig.worker.scheduler.sweep([before["id"]])
    after = await scope_row(rig)
    assert "JIRA_API_TOKEN" in after["last_error"]
    assert after["watermark"] == before["watermark"]

    jira.edit_issue(issue, title="Edited")
    await rig.deliver()
    for _ in range(2):
        await rig.sync(full=True)
    assert await rig.board() == board


async def test_a_project_whose_key_is_a_jql_word_is_swept_and_read(rig_for, jira):
    rig = await rig_for(jira, scopes={"jira": ["IN"]})
    jira.add_scope("IN")
    for _ in range(7):
        jira.create_issue("IN")
    assert await rig.sync(full=True) == {}
    assert len(await rig.board()) == 7
    reading = await rig.worker.context.source.read(
        [Handle(key=Key("IN", "-", n)) for n in range(1, 9)]
    )
    assert (len(reading.items), [each.handle.id_or_key for each in reading.gone]) == (7, ["IN-8"])


async def test_a_cold_start_leaves_out_stale_backlog(rig):
    long_ago = rig.simulator.now() - timedelta(days=90)
    for progress in ("backlog", "todo"):
        seed(rig.simulator, 1, progress=progress, at=long_ago)
    seed(rig.simulator, 1, progress="backlog")
    await rig.sync(full=True)
    assert await rig.board() == {"PAY-2": "TODO", "PAY-3": "BACKLOG"}


async def test_a_lagging_search_undoes_nothing_and_loses_nothing(rig):
    jira = rig.simulator
    announced, deleted, quiet = seed(jira, 3, at=jira.now())
    await rig.sync()
    jira.hold_search()
    jira.edit_issue(announced, progress="done")
    jira.delete_issue(deleted)
    await rig.deliver()
    assert await equals_provider(rig)

    settled = await revision(rig)
    await rig.sync()
    assert await revision(rig) == settled

    jira.edit_issue(quiet, progress="started")
    await rig.sync()
    jira.release_search()
    await rig.sync()
    assert await rig.board() == {"PAY-1": "DONE", "PAY-3": "IN_PROGRESS"}


async def test_issues_that_the_index_lacks_are_not_taken_for_deleted(rig):
    await rig.sync()
    rig.simulator.hold_search()
    seed(rig.simulator, 12)
    await rig.deliver()
    assert len(await rig.board()) == 12


@pytest.mark.parametrize("deleted", [1, 3, 4])
async def test_rows_that_slide_between_pages_are_not_lost(rig_for, jira, deleted):
    rig = await rig_for(jira, scopes={"jira": ["PAY"]})
    jira.page_cap = 4
    issues = seed(jira, 13)
    first_page = issues[:deleted] if jira.data_center else issues[-deleted:]
    between_pages(jira, lambda: list(map(jira.delete_issue, first_page)))
    assert await rig.sync() == {}
    assert len(await rig.board()) == 13


async def test_a_refused_page_token_resumes_from_the_time_reached(cloud):
    jira = cloud.simulator
    jira.page_cap = 3
    seed(jira, 12)

    async def forget_the_third_token(call):
        if call.purpose == "listing" and jira.count("listing") == 3:
            jira.api.tokens.clear()

    jira.after = forget_the_third_token
    report = await cloud.worker.bulk.take_turn(await identified(cloud))
    assert report.error is None
    assert await equals_provider(cloud)
    assert jira.count("listing") == 6


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"text": '{"issues": [], "isLast": false}'}, "cursor is empty"),
        ({"text": "{}"}, "no list of issues"),
        ({"text": "<html>Sign in</html>"}, "LANEWAY_JIRA_URL"),
        ({"status": 410, "text": "{}"}, "JIRA_EMAIL"),
    ],
)
async def test_an_odd_page_fails_the_walk(cloud, reply, cause):
    async def spoil(call):
        return web.Response(**reply) if call.purpose == "listing" else None

    cloud.simulator.before = spoil
    assert cause in (await cloud.sync())["PAY"]
    assert (await scope_row(cloud))["watermark"] is None


async def test_an_error_in_a_bulk_fetch_is_no_deletion(cloud):
    jira = cloud.simulator
    failing, other = seed(jira, 2)
    await cloud.sync()
    jira.api.failing.add(failing)
    for issue in (failing, other):
        jira.edit_issue(issue, progress="done")
    await cloud.deliver()
    assert await cloud.board() == {"PAY-1": "TODO", "PAY-2": "DONE"}
    [aside] = await cloud.sql("SELECT key, error FROM pending_read WHERE set_aside")
    assert tuple(aside) == ("PAY-1", "Jira said: The issue could not be loaded. Try again.")


async def test_a_key_from_before_the_first_sweep_finds_the_moved_issue(rig):
    [issue] = seed(rig.simulator, 1, scope=2)
    rig.simulator.move_issue(issue, "PAY")
    await rig.sync()
    assert (await rig.issue("DOC-1"))["key"] == "PAY-1"


async def test_a_read_by_a_projects_former_key_is_answered(rig):
    seed(rig.simulator, 1)
    rig.simulator.rename_scope("PAY", "BILL")
    reading = await rig.worker.context.source.read([Handle(key=Key("PAY", "-", n)) for n in (1, 2)])
    [found] = reading.items
    assert (str(found.handle.key), found.raw["formerKeys"]) == ("BILL-1", ["PAY-1"])
    assert [each.handle.id_or_key for each in reading.gone] == ["PAY-2"]


@pytest.mark.parametrize("feed", ["deliver", "sync"])
async def test_an_issue_with_a_security_level_is_erased_and_can_return(rig, feed):
    jira = rig.simulator
    was_open, never_open, _ = seed(jira, 3)
    jira.set_security(never_open, "Staff")
    await rig.sync()
    assert await stored(rig) == ["PAY-1", "PAY-3"]

    jira.set_security(was_open, "Staff")
    await getattr(rig, feed)()
    assert await stored(rig) == ["PAY-3"]

    jira.set_security(was_open, None)
    await getattr(rig, feed)()
    assert await stored(rig) == ["PAY-1", "PAY-3"]


@pytest.mark.parametrize("feed", ["deliver", "sync"])
async def test_an_issue_that_is_moved_and_given_a_security_level_is_erased(rig_for, jira, feed):
    rig = await rig_for(jira)
    issue, _ = seed(jira, 2)
    await rig.sync()
    jira.set_security(issue, "Staff")
    late, jira.outbox = jira.outbox, []
    jira.move_issue(issue, jira.scope_names[1])
    # The first delivery names the issue by the key that it no longer has.
    jira.outbox = late
    await getattr(rig, feed)()
    assert await stored(rig) == ["PAY-2"]


async def test_a_setting_mirrors_issues_with_a_security_level(rig_for, jira):
    rig = await rig_for(jira, accounts={"jira": {"include_confidential": True}})
    jira.set_security(seed(jira, 1)[0], "Staff")
    await rig.sync()
    assert await rig.board() == {"PAY-1": "TODO"}


async def test_an_issue_that_is_hidden_from_the_account_leaves_the_board(rig):
    [issue] = seed(rig.simulator, 1)
    await rig.sync()
    rig.simulator.site.hidden_levels.add("Board only")
    rig.simulator.set_security(issue, "Board only")
    await rig.deliver()
    assert await rig.board() == {}
    # Cloud reports it exactly as a deleted one, so there its key stays.
    assert await stored(rig, "title") == ([] if rig.simulator.data_center else ["PAY-1"])


async def test_the_audit_erases_hidden_issues_from_a_large_batch(data_center):
    issues = seed(jira := data_center.simulator, 8)
    await data_center.sync()
    jira.site.hidden_levels.add("Board only")
    jira.set_security(issues[0], "Board only")
    assert await data_center.sync(full=True) == {}
    assert await stored(data_center) == [f"PAY-{n}" for n in range(2, 9)]


@pytest.mark.parametrize("by", ["a lost project permission", "a proxy"])
async def test_a_403_that_is_not_about_the_issue_erases_nothing(data_center, by):
    [issue] = seed(jira := data_center.simulator, 1)
    await data_center.sync()
    jira.edit_issue(issue, title="Edited")
    if by == "a proxy":
        fail(jira, "read", status=403)
    else:
        jira.site.projects["PAY"].browsable = False
    await data_center.deliver()
    assert await stored(data_center, "title") == ["Issue 0"]


@pytest.mark.parametrize("feed", ["deliver", "sync"])
async def test_a_restricted_issue_of_a_team_managed_project_is_erased(cloud, feed):
    was_open, never_open, _ = seed(cloud.simulator, 3)
    cloud.simulator.restrict(never_open, "10002")
    await cloud.sync()
    cloud.simulator.restrict(was_open, "10002")
    await getattr(cloud, feed)()
    assert await stored(cloud) == ["PAY-3"]


async def test_the_audit_sees_archiving_and_restoring(rig):
    [issue, *_] = seed(rig.simulator, 7)
    await rig.sync()
    rig.simulator.set_archived(issue, True)
    await rig.sync(full=True)
    assert await rig.issue("PAY-1", "archiveReason") == {"archiveReason": "ARCHIVED_AT_PROVIDER"}
    rig.simulator.set_archived(issue, False)
    await rig.sync(full=True)
    assert len(await rig.board()) == 7


async def test_the_first_start_is_found_behind_a_long_history(rig):
    jira = rig.simulator
    await rig.sync()
    jira.page_cap = 2
    jira.site.add_status("Doing", "indeterminate")
    [issue] = seed(jira, 1)
    started = jira.now().replace(microsecond=0) - timedelta(minutes=30)
    for minutes, name in enumerate(["Backlog", "To Do", "Doing", "To Do", "In Progress"], -2):
        jira.set_status(issue, name, at=started + timedelta(minutes=minutes))
    for n in range(45):
        jira.edit_issue(issue, title=f"Edit {n}")
    await rig.sync()
    assert await stored(rig, "started_at") == [started]


async def test_a_scoped_token_reads_at_the_gateway_and_links_to_the_site(rig_for):
    async with JiraSimulator() as jira:
        jira.add_scope("PAY")
        seed(jira, 1, body="First *line*\n\nSecond")
        settings = {"api_token": jira.scoped_token, "api_url": jira.url + GATEWAY_PATH}
        rig = await rig_for(jira, scopes={"jira": ["PAY"]}, accounts={"jira": settings})
        assert await rig.sync() == {}
        assert await rig.issue("PAY-1", "url body tracker { kind id status stateType }") == {
            "url": f"{jira.url}/browse/PAY-1",
            "body": "First \\*line\\*\n\nSecond",
            "tracker": {"kind": "jira", "id": "PAY-1", "status": "To Do", "stateType": "new"},
        }
