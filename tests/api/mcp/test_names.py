"""Every tool reads a person, a team or a scope in the same way, or says why it cannot."""

import pytest

from model.access.roles import Role
from model.services.access import create_token
from tests.api.mcp.clients import marked, over_http

JOIN = "mutation($account: String!, $to: String!) { joinAccounts(account: $account, to: $to) }"


async def keys(tools, **arguments):
    found = await tools.call("search_items", **arguments)
    return sorted(x["key"] for kind in ("issues", "pull_requests") for x in found[kind]["items"])


async def test_an_answer_says_which_accounts_it_covers(rig, linear, github):
    linear.create_issue("RIG", assignee="dana")
    github.request_review(github.open_pull("acme/web", author="kim"), "dana")
    await rig.sync()
    token = await create_token(rig.store, "dana", Role.ADMIN, "dana@example.com")
    async with over_http(rig.url, token) as tools:
        own = await tools.call("list_attention")
        assert (own["total_count"], own["person"]["no_account_at"]) == (0, ["GITHUB"])
        assert marked("dana@example.com") in own["person"]["accounts"]
        assert "no account of theirs at GITHUB" in own["person"]["detail"]
        typo = (await tools.call("list_attention", person="github:typo"))["person"]
        assert "No mirrored item or team names" in typo["detail"]
        for name in ("search_items", "list_changes"):
            answer = await tools.call(name, reviewers=["me", "github:typo"])
            assert answer["people"] == [own["person"], typo]

        rig.session.headers["Authorization"] = f"Bearer {token}"
        await rig.query(JOIN, account="github:dana", to="dana@example.com")
        joined = await tools.call("list_attention")
        assert (joined["total_count"], list(joined["person"])) == (1, ["accounts"])


async def test_a_persons_name_works_in_every_tool(rig, linear, github):
    linear.set_state(linear.create_issue("RIG", assignee="ines.costa"), "Blocked")
    unassigned = linear.create_issue("RIG")
    github.create_issue("acme/web", assignee="mei")
    await rig.sync()
    async with over_http(rig.url) as tools:
        assert await keys(tools, assignees="ines costa") == ["RIG-1"]
        assert await keys(tools, assignees=["@Mei"]) == ["acme/web#1"]
        assert await keys(tools, assignees="GitHub: @mei") == ["acme/web#1"]
        assert await keys(tools, assignees="nobody") == ["RIG-2"]
        assert "two calls" in await tools.refusal("search_items", assignees=["nobody", "mei"])
        assert "whole name" in await tools.refusal("search_items", assignees="Ines")
        assert (await tools.call("list_attention", person="Ines Costa"))["total_count"] == 1

        assert "is no account" in await tools.refusal("assign_issue", ref="RIG-2", person="Ines")
        assert "no accounts" in await tools.refusal("assign_issue", ref="RIG-2", person="mei")
        await tools.call("assign_issue", ref="RIG-2", person="Ines Costa")
        rig.start()
        await tools.call("wait_for_item", ref="RIG-2", until="written")
    assert linear.assignees_on(unassigned) == ["ines.costa"]


async def test_a_name_that_two_have_is_refused_with_both(rig, linear, github):
    linear.create_issue("RIG", assignee="lee")
    github.create_issue("acme/web", assignee="lee")
    await rig.sync()
    calls = {
        "search_items": {"assignees": "Lee"},
        "list_changes": {"assignees": "Lee"},
        "list_attention": {"person": "Lee"},
        "assign_issue": {"ref": "RIG-1", "person": "Lee"},
    }
    async with over_http(rig.url) as tools:
        for name, arguments in calls.items():
            refusal = await tools.refusal(name, **arguments)
            assert "github:lee" in refusal, name
            assert "lee@example.com" in refusal, name
        assert await rig.sql("SELECT FROM write_back") == []

        await rig.query(JOIN, account="github:lee", to="lee@example.com")
        for name, arguments in calls.items():
            await tools.call(name, **arguments)


@pytest.mark.parametrize("tool", ["search_items", "list_changes", "get_figures"])
async def test_a_teams_name_works_unless_two_have_it(rig, linear, tool):
    def naming(team):
        return {"team": team, "until": "2100-01-01"} if tool == "get_figures" else {"teams": team}

    async def found(team):
        answer = await tools.call(tool, **naming(team))
        return answer.get("issues") or answer.get("changes") or answer["flow"][0]["team"]

    linear.create_issue("RIG", progress="started")
    await rig.sync()
    await rig.query('mutation { editTeam(team: "RIG", name: "Platform") { id } }')
    async with over_http(rig.url) as tools:
        assert await found("platform") == await found("RIG")
        await rig.query('mutation { createTeam(key: "platform", name: "Tools") { id } }')
        refusal = await tools.refusal(tool, **naming("Platform"))
        assert "RIG: Platform; platform: Tools" in refusal


async def test_a_scope_is_taken_as_typed_or_refused_with_the_cause(rig, linear, github):
    linear.create_issue("RIG", labels=["bug"])
    pull, _ = github.open_pull("acme/web"), github.open_pull("acme/api")
    await rig.sync()
    async with over_http(rig.url) as tools:
        url = github.url_of(pull).partition("/pull/")[0]
        assert await keys(tools, repos=[url, "rig"]) == ["RIG-1", "acme/web#1"]
        assert await keys(tools, repos="Acme/*") == ["acme/api#1", "acme/web#1"]
        assert marked("acme/web") in await tools.refusal("search_items", repos="web")
        for unknown in ("other/*", "ZED", "https://elsewhere.example/acme/web"):
            assert "mirrors no repository" in await tools.refusal("list_changes", repos=unknown)
        await rig.query(
            'mutation { setScope(provider: GITHUB, repo: "acme/api", enabled: false) { id } }'
        )
        assert "is not enabled" in await tools.refusal("search_items", repos="acme/api")

        for name in ("search_items", "list_changes"):
            empty = await tools.call(name, labels=["bug", "bugg"], projects="Moon")
            unused = f"the label {marked('bugg')} or the project {marked('Moon')}"
            assert empty["detail"] == f"No item on the board has {unused}."
