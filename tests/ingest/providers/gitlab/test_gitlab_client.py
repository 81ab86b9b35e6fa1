from datetime import UTC, datetime, timedelta, timezone

import pytest
from aiohttp import web

from ingest.errors import CredentialRefused, Forbidden, ProviderError
from ingest.providers.gitlab import links
from ingest.providers.gitlab.translate import snapshot_from
from laneway.wiring import item_urls
from model.items.item import CheckState
from model.items.keys import Handle, Key, ScopeName
from model.sync.read import Gone
from model.sync.walk import Position, Window

API = "orbit/platform/api"
EVERYTHING = Window(None)


def by_key(number, sigil="#", repo=API):
    return Handle(key=Key(repo, sigil, number))


async def walk(client, window=EVERYTHING):
    scope, pages = await client.find_scope(ScopeName(API)), []
    for listing in client.listings(window):
        position = Position()
        while not position.done:
            pages.append(page := await client.page(scope, listing, window, position, 100))
            position = Position(page.cursor, page.reached, not page.more)
    return pages


def keys_in(pages):
    return [str(item.handle.key) for page in pages for item in page.items]


async def test_a_project_is_found_by_path_by_former_path_and_by_id(gitlab, client):
    found = await client.find_scope(ScopeName(API))
    assert found == ScopeName(API, str(gitlab.project(API).id))
    gitlab.rename_scope(API, "orbit/core")
    renamed = ScopeName("orbit/core", found.provider_id)
    assert await client.find_scope(found) == await client.find_scope(ScopeName(API)) == renamed
    assert await client.find_scope(ScopeName("orbit/nothing")) is None
    assert await client.whoami() == "laneway"
    assert (await client.own_account()).identity == "gitlab:laneway"


async def test_a_wildcard_takes_a_groups_subgroups_or_a_persons_projects(gitlab, client):
    gitlab.page_cap = 1
    gitlab.add_scope("orbit/platform-old/api")
    gitlab.add_personal_scope("dana/notes")
    names = [each.repo for each in await client.scopes_under("orbit/platform")]
    assert names == [API, "orbit/platform/tools/cli"]
    assert [each.repo for each in await client.scopes_under("dana")] == ["dana/notes"]
    with pytest.raises(ProviderError, match="no group or user nobody"):
        await client.scopes_under("nobody")


async def test_requests_grow_with_pages_and_stay_under_the_complexity_cap(gitlab, client_for):
    for n in range(100):
        gitlab.create_issue(API)
        pull = gitlab.open_pull(API, body=f"Closes #{n + 1}")
        gitlab.set_checks(pull, "success")
        gitlab.review(pull, "lee", "approved")
        gitlab.comment(pull, "linear", "A link-back")

    pages = await walk(client_for(linkback_bots="linear"))

    assert len(set(keys_in(pages))) == 200
    assert [call.name.rpartition("/")[2] for call in gitlab.calls[1:]] == [
        *("issues", "graphql"),
        *("merge_requests", "graphql", "graphql"),
        # The first list started the check for conflicts, and this one has its results.
        "merge_requests",
    ]


async def test_nested_lists_are_paged_to_their_end(gitlab, client_for):
    hub, pull = gitlab.create_issue(API), gitlab.open_pull(API)
    for _ in range(130):
        gitlab.link(hub, "blocks", gitlab.create_issue("orbit/site"))
        gitlab.comment(pull, "lee", "Another thought")
    gitlab.comment(pull, "linear", "https://linear.app/acme/issue/RIG-7")

    reading = await client_for(linkback_bots="linear").read([by_key(1), by_key(1, "!")])

    issue, request = reading.items
    assert len(issue.raw["links"]) == 130
    assert [str(link.other.key) for link in links.linkbacks(request, item_urls())] == ["RIG-7"]


async def test_a_cold_window_takes_old_open_work_and_recent_work_once_each(gitlab, client):
    long_ago = gitlab.now() - timedelta(days=90)
    gitlab.create_issue(API, at=long_ago)
    gitlab.create_issue(API, at=long_ago, progress="done")
    gitlab.create_issue(API)
    gitlab.open_pull(API, at=long_ago)
    gitlab.pull(gitlab.open_pull(API, at=long_ago)).state = "merged"

    pages = await walk(client, Window(gitlab.now() - timedelta(days=30), cold=True))

    assert keys_in(pages) == [f"{API}#1", f"{API}!1", f"{API}#3"]


async def test_times_with_a_local_offset_page_like_any_other(gitlab, client):
    gitlab.instance.zone, gitlab.page_cap = timezone(timedelta(hours=9)), 2
    start = datetime(2026, 3, 1, 23, tzinfo=UTC)
    for n in range(7):
        gitlab.create_issue(API, at=start + timedelta(microseconds=400 * n))
    pages = await walk(client)
    assert keys_in(pages) == [f"{API}#{n}" for n in range(1, 8)]
    assert pages[0].items[0].updated_at == start


async def test_a_list_of_ids_leaves_out_what_would_never_be_shown(gitlab, client):
    issues = [gitlab.create_issue(API) for _ in range(3)]
    gitlab.set_confidential(issues[0])
    gitlab.move_issue(issues[1], "orbit/site")
    pages = await walk(client, Window(None, cold=True, ids_only=True))
    assert [handle.provider_id for page in pages for handle in page.handles] == [issues[2]]
    assert "graphql" not in [call.name for call in gitlab.calls]


async def test_a_read_answers_every_handle(gitlab, client):
    gitlab.page_cap = 1
    for _ in range(2):
        gitlab.create_issue(API)
    gitlab.set_confidential(gitlab.create_issue(API))
    gitlab.rename_scope(API, "orbit/core")
    project = str(gitlab.project("orbit/core").id)
    replaced = Handle("Issue/1", Key(API, "#", 2), project)
    gone = [by_key(9), by_key(1, "!"), by_key(1, repo="orbit/nothing"), replaced]

    reading = await client.read([by_key(1), by_key(3), *gone, Handle("Issue/5")])

    assert [item.handle for item in reading.items] == [
        Handle("Issue/9001", Key("orbit/core", "#", 1), project)
    ]
    assert set(reading.gone) == {*map(Gone, gone), Gone(by_key(3), erase=True)}
    assert [each.handle for each in reading.aside] == [Handle("Issue/5")]


async def test_an_item_deleted_between_the_list_and_its_details_is_set_aside(gitlab, client):
    pulls = [gitlab.open_pull(API) for _ in range(2)]

    async def delete_one(call):
        if call.name == "graphql":
            gitlab.delete_issue(pulls[0])

    gitlab.before = delete_one
    reading = await client.read([by_key(1, "!"), by_key(2, "!")])
    assert [item.handle.provider_id for item in reading.items] == [pulls[1]]
    assert [each.handle for each in reading.aside] == [by_key(1, "!")]


async def test_merge_requests_are_not_read_from_the_cache(gitlab, client):
    pull = gitlab.open_pull(API)
    await client.read([by_key(1, "!")])
    gitlab.pull(pull).assignees = ["lee"]
    [item] = (await client.read([by_key(1, "!")])).items
    assert [person.identity for person in snapshot_from(item).assignees] == ["gitlab:lee"]


async def test_a_project_with_its_issues_switched_off_still_has_merge_requests(gitlab, client):
    gitlab.open_pull(API)
    gitlab.project(API).disabled.add("issues")
    assert keys_in(await walk(client)) == [f"{API}!1"]
    assert (await client.read([by_key(1)])).gone == [Gone(by_key(1))]


async def test_a_list_that_the_token_may_not_read_is_an_error_not_an_empty_list(gitlab, client):
    gitlab.project(API).forbidden.add("merge_requests")
    with pytest.raises(Forbidden, match="Reporter"):
        await walk(client)
    with pytest.raises(Forbidden):
        await client.read([by_key(1, "!")])


async def test_pipelines_that_the_token_may_not_read_are_unknown(gitlab, client):
    gitlab.set_checks(gitlab.open_pull(API), "failure")
    gitlab.project(API).forbidden.add("pipelines")
    reading = await client.read([by_key(1, "!")])
    assert snapshot_from(reading.items[0]).pull.checks is CheckState.UNKNOWN
    assert "may not read pipelines" in reading.notes[0]


async def test_a_wrong_token_names_the_variable_and_not_the_token(client_for):
    with pytest.raises(CredentialRefused, match="GITLAB_TOKEN") as refusal:
        await client_for(token="glpat-wrong").whoami()
    assert "glpat-wrong" not in str(refusal.value)


async def test_a_wrong_address_is_not_taken_for_a_missing_project(gitlab, client_for):
    with pytest.raises(ProviderError, match="LANEWAY_GITLAB_URL"):
        await client_for(url=f"{gitlab.url}/elsewhere").find_scope(ScopeName(API))


async def test_a_sign_in_page_is_not_taken_for_an_empty_list(gitlab, client):
    async def sign_in(_):
        return web.Response(text="<html>Sign in</html>", content_type="text/html")

    gitlab.before = sign_in
    with pytest.raises(ProviderError, match="LANEWAY_GITLAB_URL"):
        await client.read([by_key(1)])
