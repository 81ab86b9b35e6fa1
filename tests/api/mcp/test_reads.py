"""What the reading tools answer, and how they page."""

from datetime import timedelta

from model.access.roles import Role
from model.services.access import create_token
from tests.api.mcp.clients import READS, marked, over_http


def keys_in(pages, kind):
    return [item["key"] for page in pages for item in page.get(kind, {}).get("items", [])]


async def test_an_item_is_found_by_any_ref_and_shows_its_links(rig, linear, github):
    id = linear.create_issue("RIG", title="Pump", labels=[f"l{n:02}" for n in range(23)])
    pull = github.open_pull("acme/web", body="Fixes RIG-1", branch="pump", author="lee")
    await rig.sync()
    async with over_http(rig.url) as tools:
        issue = await tools.call("get_item", ref="RIG-1")
        own_id = (await rig.issue("RIG-1"))["id"]
        for ref in (" rig-1\n", linear.issue(id).url, issue["url"], own_id):
            assert await tools.call("get_item", ref=ref) == issue
        assert [each["key"] for each in issue["pull_requests"]] == ["acme/web#1"]
        assert (len(issue["labels"]), issue["omitted"]) == (20, {"labels": 3})
        assert issue["team"]["key"] == marked("RIG")

        found = await tools.call("get_item", ref=f"{github.url_of(pull)}/files")
        assert (found["kind"], found["head_ref"]) == ("PullRequest", marked("pump"))
        assert found["author"]["identity"] == marked("github:lee")
        assert [each["key"] for each in found["issues"]] == ["RIG-1"]


async def test_bad_input_is_refused_with_its_cause(rig):
    cases = [
        ("get_item", {}, "`ref`: Field required"),
        ("get_item", {"ref": "RIG-1", "key": 1}, "no such argument, only ref, cursor"),
        ("get_item", {"ref": "the pump\0"}, "names no item"),
        ("get_item", {"ref": "ZED-1"}, "The scope ZED is not enabled"),
        ("get_item", {"ref": "x" * 2001}, "at most 2000 characters"),
        ("search_items", {"limit": 51}, "less than or equal to 50"),
        ("search_items", {"lanes": ["soon"]}, "'IN_PROGRESS'"),
        ("search_items", {"kind": "issue", "lanes": "merged"}, "is ever in MERGED"),
        ("search_items", {"query": "x" * 501}, "at most 500 characters"),
        ("search_items", {"cursor": "x"}, "`cursor` is not one"),
        ("list_attention", {"person": "Dana"}, "is no identity"),
        ("list_attention", {"person": "github:dana", "cursor": "-1"}, "`cursor` is not one"),
        ("list_changes", {"cursor": "x"}, "`cursor` is not one"),
        ("list_changes", {"since": "yesterday"}, "`since`: Input should be a valid datetime"),
        ("search_items", {"cursor": "x~y"}, "this tool's last `next_cursor`"),
        ("list_changes", {"cursor": "x~2026-01-01"}, "this tool's last `next_cursor`"),
        ("list_changes", {"since": 20260101}, "give a whole date"),
        ("get_figures", {"since": "2026"}, "give a whole date"),
        ("get_item", {"ref": "RIG-9"}, "A new item comes by itself"),
        ("get_figures", {"team": "nobody"}, "no team has that key"),
        ("get_figures", {"since": "2026-02-01", "until": "2026-01-01"}, "must not lie after"),
        ("wait_for_item", {"ref": "RIG-1", "until": []}, "at least 1 item"),
        ("wait_for_item", {"ref": "RIG-1", "until": "done", "timeout_seconds": 600}, "equal to 50"),
    ]
    await rig.sync()
    async with over_http(rig.url) as tools:
        for name, arguments, cause in cases:
            assert cause in await tools.refusal(name, **arguments), (name, arguments)


async def test_a_long_body_comes_in_pages_of_one_version(rig, linear):
    shown = ["a" * 5990, "b" * 7000]
    id = linear.create_issue("RIG", body=f"{shown[0]}<!-- {'hidden ' * 50}-->{shown[1]}")
    await rig.sync()
    async with over_http(rig.url) as tools:
        pages = await tools.pages("get_item", ref="RIG-1")
        whole = "".join(shown)
        expected = [marked(whole[start : start + 6000]) for start in (0, 6000, 12000)]
        assert [page["body"] for page in pages] == expected

        linear.edit_issue(id, body="c" * 7000)
        await rig.deliver()
        refusal = await tools.refusal("get_item", ref="RIG-1", cursor=pages[0]["next_cursor"])
        assert "the body has changed" in refusal


async def test_a_search_pages_both_kinds_and_takes_filters_as_typed(rig, linear, github):
    for number in range(5):
        linear.create_issue("RIG", title="Pump", assignee="lee" if number else None)
    linear.create_issue("RIG", title="Valve", progress="started")
    for author in ("dana", "lee", "lee"):
        github.open_pull("acme/web", title="Pumps", author=author)
    await rig.sync()
    async with over_http(
        rig.url, await create_token(rig.store, "d", Role.READ, "github:dana")
    ) as tools:
        pages = await tools.pages("search_items", query="pum", limit=2, labels=None, kind="")
        assert sorted(keys_in(pages, "issues")) == [f"RIG-{n}" for n in range(1, 6)]
        assert sorted(keys_in(pages, "pull_requests")) == [f"acme/web#{n}" for n in (1, 2, 3)]
        assert (len(pages), pages[0]["issues"]["total_count"]) == (3, 5)

        started = await tools.pages("search_items", lanes="In Progress", providers=["linear"])
        assert keys_in(started, "issues") + keys_in(started, "pull_requests") == ["RIG-6"]
        own = await tools.pages("search_items", kind="pull request", authors="me")
        assert (keys_in(own, "pull_requests"), "issues" in own[0]) == (["acme/web#1"], False)


async def test_attention_is_the_callers_unless_a_person_is_named(rig, github):
    for reviewer in ("dana", "dana", "dana", "lee"):
        github.request_review(github.open_pull("acme/web", author="kim"), reviewer)
    await rig.sync()
    async with over_http(
        rig.url, await create_token(rig.store, "d", Role.READ, "github:dana")
    ) as tools:
        pages = await tools.pages("list_attention", limit=2)
        assert [(page["total_count"], len(page["waiting"])) for page in pages] == [(3, 2), (3, 1)]
        [waiting] = (await tools.call("list_attention", person="GitHub: @Lee"))["waiting"]
        assert waiting["item"]["key"] == "acme/web#4"
    async with over_http(rig.url, await create_token(rig.store, "ci", Role.READ)) as tools:
        assert "--person" in await tools.refusal("list_attention")
        assert "--person" in await tools.refusal("search_items", assignees=["me"])


async def test_an_explanation_names_the_open_blockers(rig, linear):
    blocked = linear.create_issue("RIG")
    for scope, progress in (("RIG", "started"), ("RIG", "done"), ("WEB", "started")):
        linear.block(blocked, by=linear.create_issue(scope, progress=progress))
    await rig.sync()
    async with over_http(rig.url) as tools:
        findings = (await tools.call("explain_item", ref="RIG-1"))["findings"]
        assert [each["text"] for each in findings if each["topic"] == "blockers"] == [
            marked("Open issues block it: RIG-2 (IN_PROGRESS)."),
            marked("It has blockers that are not mirrored, and may be open: WEB-1."),
        ]
        assert "Read it again" not in str(await tools.call("explain_item", ref="RIG-9"))


async def test_the_figures_are_the_apis(rig, linear):
    began = linear.now() - timedelta(hours=30)
    for scope, labels in (("RIG", ["bug"]), ("RIG", ["bug"]), (linear.scope_names[1], [])):
        id = linear.create_issue(scope, labels=labels, progress="started", at=began)
        linear.edit_issue(id, progress="done", at=began + timedelta(hours=10))
    await rig.sync()
    async with over_http(rig.url) as tools:
        [flow] = (await tools.call("get_figures", team="rig"))["flow"]
        assert (flow["throughput"], flow["cycle_time"]["p50_hours"]) == (2, 10)
        weeks = await tools.pages("get_figures", figure="flow by week", limit=2)
        assert sum(week["throughput"] for page in weeks for week in page["flow_by_week"]) == 3
        investment = (await tools.call("get_figures", figure="investment"))["investment"]
        assert [(x["theme"], x["units"]) for x in investment] == [
            ("QUALITY", 2),
            ("UNCLASSIFIED", 1),
        ]
        agents = await tools.call("get_figures", figure="agents", since="2020-01-01")
        assert agents == {"partial": True, "total_count": 0, "agents": []}


async def test_changes_of_every_provider_resume_from_a_cursor(rig, linear, github):
    def brief(pages):
        return [(x["kind"], x["item"]["key"]) for page in pages for x in page["changes"]]

    old = linear.now() - timedelta(days=3)
    issue, pull = linear.create_issue("RIG", at=old), github.open_pull("acme/web")
    await rig.sync()
    async with over_http(rig.url) as tools:
        first = await tools.pages("list_changes")
        assert brief(first) == [("OPENED", "acme/web#1")]
        assert ("OPENED", "RIG-1") in brief(await tools.pages("list_changes", since=f"{old:%F}"))

        linear.edit_issue(issue, progress="started")
        await rig.deliver()
        github.close_pull(pull, merged=True)
        linear.create_issue("RIG", at=old)
        await rig.deliver()
        pages = [await tools.call("list_changes", cursor=first[-1]["next_cursor"], limit=1)]
        pages += [await tools.call("list_changes", cursor=pages[0]["next_cursor"], limit=1)]
        assert brief(pages) == [("MOVED", "RIG-1"), ("MERGED", "acme/web#1")]
        assert [page["has_more"] for page in pages] == [True, False]
        assert brief([await tools.call("list_changes", cursor=pages[1]["next_cursor"])]) == []
        assert brief(await tools.pages("list_changes", kinds="merged")) == brief(pages[1:])


async def test_no_read_asks_a_provider(rig, linear, github):
    async def read_everything(tools):
        calls = [
            ("search_items", {"assignees": "me", "repos": "acme/*", "teams": "RIG"}),
            ("list_attention", {}),
            ("list_changes", {}),
        ]
        calls += [
            ("get_figures", {"figure": x}) for x in ("flow", "flow_by_week", "investment", "agents")
        ]
        for ref in ("RIG-1", "acme/web#1", "RIG-2"):
            calls += [("get_item", {"ref": ref}), ("explain_item", {"ref": ref})]
            calls += [("wait_for_item", {"ref": ref, "until": "closed", "timeout_seconds": 0.01})]
        assert {name for name, _ in calls} == set(READS)
        failed = [x for x in calls if (await tools.client.call_tool(*x)).is_error]
        assert [arguments["ref"] for _, arguments in failed] == ["RIG-2", "RIG-2"]

    def requests():
        return len(linear.calls), len(github.calls)

    linear.comment(linear.create_issue("RIG"), "Only the provider has this")
    github.open_pull("acme/web")
    await rig.sync()
    linear.create_issue("RIG", title="Not mirrored yet")
    # With no token, "me" is the credentials' own accounts, which the pages share for an hour.
    await rig.query("{ viewer { accounts } }")
    before = requests()
    async with over_http(rig.url) as tools:
        await read_everything(tools)
    async with over_http(
        rig.url, await create_token(rig.store, "d", Role.ADMIN, "github:dana")
    ) as tools:
        await read_everything(tools)
    await rig.drain()
    assert requests() == before
