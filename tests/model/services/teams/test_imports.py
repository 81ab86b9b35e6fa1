"""From each provider's replies about its teams to attributed items."""

from datetime import timedelta

import pytest

from fixtures.jira.shapes import account_id
from tests.model.services.teams.steps import (
    PULL,
    ask,
    edit,
    fall_back,
    import_teams,
    item,
    ladder,
    left_to_recompute,
    refusal,
    start,
)
from tests.support import eventually


async def test_linear(rig, linear, github):
    linear.add_member("WEB", "dana")
    issue = linear.create_issue("RIG", assignee="dana")
    linear.set_project(issue, linear.add_project("Checkout", ["OPS"]))
    github.create_issue("acme/web", assignee="dana-gh")
    await start(rig)
    assert await ladder(rig, "RIG-1") == [
        "NATIVE_TEAM RIG",
        "PROJECT_OWNERSHIP OPS",
        "ASSIGNEE_MEMBERSHIP WEB",
    ]
    assert await ask(rig, "projects", "provider name") == [
        {"provider": "LINEAR", "name": "Checkout"}
    ]
    assert await ladder(rig, "acme/web#1") == ["UNASSIGNED"]
    await edit(rig, "setAlias", "alias", alias="github:Dana-GH", canonical="Dana@example.com")
    assert await ladder(rig, "acme/web#1") == ["ASSIGNEE_MEMBERSHIP WEB"]
    await edit(rig, "setAlias", "alias", alias="github:dana-gh")
    assert await ladder(rig, "acme/web#1") == ["UNASSIGNED"]


async def test_github(rig, linear, github):
    github.grant(github.add_team("web"), "acme/web", "ADMIN")
    github.grant(github.add_team("all"), "acme/web", "WRITE")
    github.grant(github.add_team("readers", members=["Lead"]), "acme/web", "READ")
    github.open_pull("acme/web", assignee="lead")
    github.create_issue("acme/web", assignee="lead")
    linear.create_issue("RIG", assignee="lena")
    await start(rig)
    expected = ["REPO_OWNERSHIP web", "REPO_OWNERSHIP all", "ASSIGNEE_MEMBERSHIP readers"]
    assert await ladder(rig) == await ladder(rig, "acme/web#2") == expected
    assert await ladder(rig, "RIG-1") == ["NATIVE_TEAM RIG"]

    await edit(rig, "setAlias", "alias", alias="github:lead", canonical="lena@example.com")
    assert await ladder(rig) == await ladder(rig, "acme/web#2") == expected
    assert await ladder(rig, "RIG-1") == ["NATIVE_TEAM RIG", "ASSIGNEE_MEMBERSHIP readers"]


async def test_gitlab(rig_for, gitlab):
    rig, api = await rig_for(gitlab), "orbit/platform/api"
    for group in ("orbit", "orbit/platform/tools"):
        gitlab.add_member(group, "dana")
    gitlab.create_issue(api, assignee="dana")
    gitlab.open_pull(api, assignee="dana")
    await start(rig)
    for _ in ("as it comes", "aliased"):
        for ref in (f"{api}#1", f"{api}!1"):
            assert await ladder(rig, ref) == [
                "PROJECT_OWNERSHIP orbit/platform",
                "PROJECT_OWNERSHIP orbit",
                "ASSIGNEE_MEMBERSHIP orbit/platform/tools",
                "ASSIGNEE_MEMBERSHIP orbit",
            ]
        await edit(rig, "setAlias", "alias", alias="gitlab:dana", canonical="dana@example.com")
    assert {"key": api} in await ask(rig, "projects", "key")


async def test_jira(rig_for, jira):
    rig = await rig_for(jira)
    jira.api.shapes.private.add("lee")
    jira.set_role("APP", "Developers", ["lee"])
    jira.create_issue("PAY", assignee="lee")
    await start(rig)
    [[email]] = await rig.sql("SELECT assignees -> 0 ->> 'email' FROM item")
    assert email is None
    lee = f"jira:accountid:{account_id('lee')}"
    for _ in ("as it comes", "aliased"):
        assert await ladder(rig, "PAY-1") == ["ISSUE_PROJECT PAY", "ASSIGNEE_MEMBERSHIP APP"]
        await edit(rig, "setAlias", "alias", alias=lee, canonical="lee@example.com")
    assert await ask(rig, "team", "ownership { kind }", id="pay") == {
        "ownership": [{"kind": "PROJECT"}, {"kind": "PROJECT_KEY"}]
    }

    await edit(rig, "addOwnership", team="APP", kind="PROJECT", target="pay")
    assert (await ladder(rig, "PAY-1"))[:2] == ["ISSUE_PROJECT PAY", "PROJECT_OWNERSHIP APP"]


@pytest.mark.parametrize("dissolved", [False, True], ids=["handed over", "dissolved"])
async def test_a_repository_passes_from_one_team_to_another(rig, github, dissolved):
    old = github.add_team("old", members=["dana"])
    github.grant(old, "acme/web")
    github.open_pull("acme/web", assignee="dana")
    github.create_issue("acme/web", progress="done", at=github.now() - timedelta(days=2))
    await start(rig)

    github.grant(old, "acme/web", None)
    github.team(old).members.clear()
    if dissolved:
        github.remove_team(old)
    github.grant(github.add_team("new"), "acme/web")
    await import_teams(rig)
    assert await ladder(rig) == ["REPO_OWNERSHIP new"]
    assert await ladder(rig, "acme/web#2") == ["REPO_OWNERSHIP old"]
    assert await ask(rig, "team", "origins { gone }", id="old") == {
        "origins": [{"gone": dissolved}]
    }


@pytest.mark.parametrize("denied", ["teams", "members", "permissions"])
async def test_a_forbidden_part_is_noted_and_removes_nothing(rig, github, denied):
    github.grant(github.add_team("web", members=["dana"]), "acme/web")
    at = github.now() - timedelta(days=2)
    github.create_issue("acme/web", assignee="dana", progress="done", at=at)
    github.open_pull("acme/web", assignee="dana")
    both = ["REPO_OWNERSHIP web", "ASSIGNEE_MEMBERSHIP web"]
    github.denied.add(denied)
    await start(rig)
    assert await ladder(rig, "acme/web#1") != both

    # The first import that may read the part counts from the beginning.
    github.denied.clear()
    await import_teams(rig)
    assert await ladder(rig, "acme/web#1") == both

    github.denied.add(denied)
    await import_teams(rig)
    assert await ladder(rig, "acme/web#2") == both
    [_, status] = await ask(rig, "teamImports", "notes error")
    assert ["read:org" in note for note in status["notes"]] == [True]


async def test_a_failed_import_says_why_and_changes_nothing(rig, github):
    github.grant(github.add_team("web"), "acme/web")
    github.open_pull("acme/web")
    await start(rig)
    github.credential_expired = True
    assert "GitHub: " in await refusal(rig, "importTeams")
    assert [bool(each["error"]) for each in await ask(rig, "teamImports", "error")] == [False, True]
    assert await ladder(rig) == ["REPO_OWNERSHIP web"]

    github.credential_expired = False
    await rig.connectors[1].teams.refresh()
    assert await ask(rig, "teamImports", "error") == [{"error": None}] * 2


async def test_work_finished_while_its_scope_was_disabled_has_its_team(rig_for, jira):
    rig = await rig_for(jira)
    await start(rig)
    await edit(rig, "setScope", provider="JIRA", repo="APP", enabled=False)
    await import_teams(rig)
    jira.create_issue("APP", progress="done")
    await edit(rig, "setScope", provider="JIRA", repo="APP", enabled=True)
    await start(rig)
    assert await ladder(rig, "APP-1") == ["ISSUE_PROJECT APP"]


async def test_a_repository_that_is_added_later_has_its_team_for_finished_work(rig_for, gitea):
    shop, api, _ = gitea.scope_names
    rig = await rig_for(gitea, scopes={"gitea": [shop]})
    await start(rig)
    gitea.create_issue(api, progress="done")
    await edit(rig, "setScope", provider="GITEA", repo=api, enabled=True)
    await start(rig)
    assert await ladder(rig, f"{api}#1") == ["REPO_OWNERSHIP writers"]


async def test_teams_and_rules_are_followed_through_renames(rig, linear, github):
    team = github.add_team("web")
    github.grant(team, "acme/web")
    github.create_issue("acme/web", progress="done", at=github.now() - timedelta(days=2))
    linear.create_issue("RIG")
    github.open_pull("acme/api", body="Fixes RIG-1")
    before = await start(rig)
    await fall_back(rig, "REPO", "acme/web", "OPS")

    github.team(team).slug, github.team(team).name = "front", "Front end"
    github.rename_scope("acme/web", "acme/site")
    linear.rename_scope("RIG", "CORE")
    await rig.sync(full=True)
    assert await left_to_recompute(rig) == []
    after = await import_teams(rig)
    assert (after["front"], after["CORE"]) == (before["web"], before["RIG"])
    assert await ladder(rig, "acme/site#1") == ["REPO_OWNERSHIP front", "MANUAL_FALLBACK OPS"]
    assert await item(rig, "acme/api#1", "team { key } attributions { summary }") == {
        "team": {"key": "CORE"},
        "attributions": [{"summary": "It closes CORE-1."}],
    }


async def test_a_server_imports_at_boot_for_new_scopes_and_daily(rig_for, jira):
    rig = await rig_for(jira)
    for scope in ("PAY", "DOC"):
        jira.create_issue(scope, progress="done", at=jira.now() - timedelta(days=2))
    rig.start()

    async def has_its_team(key):
        found = await rig.issue(f"{key}-1", "team { key }")
        return found == {"team": {"key": key}}

    await eventually(lambda: has_its_team("PAY"))
    await edit(rig, "setScope", provider="JIRA", repo="DOC", enabled=True)
    await eventually(lambda: has_its_team("DOC"))
    await rig.stop()

    jira.describe_project("PAY", "Payments")
    for age, renamed in (("23 hours", False), ("25 hours", True)):
        await rig.sql(f"UPDATE team_import SET began_at = now() - interval '{age}'")
        await rig.connector.teams.refresh()
        assert (await ask(rig, "team", "name", id="PAY") == {"name": "Payments"}) is renamed


async def test_with_the_import_off_a_team_made_by_hand_takes_its_keys_issues(rig_for, linear):
    rig = await rig_for(linear, accounts={"linear": {"import_teams": False}})
    linear.create_issue("RIG")
    assert await rig.connector.teams.refresh() is None
    assert await refusal(rig, "importTeams") == "no connection imports teams"
    assert linear.calls == []
    await rig.sync()
    assert await item(rig, "RIG-1", "attributions { evidence }") == {
        "attributions": [{"evidence": {"reason": "its team is not in the catalog"}}]
    }
    await edit(rig, "createTeam", key="rig", name="Rigging")
    assert await ladder(rig, "RIG-1") == ["NATIVE_TEAM rig"]


async def test_an_import_that_began_earlier_loses(rig, github):
    team = github.add_team("web")
    github.grant(team, "acme/web")
    github.open_pull("acme/web")
    worker = rig.workers[1]
    began = await worker.context.mirror.sweeps.begin_read()
    stale = await worker.context.source.catalog(
        [scope.name for scope in await worker.context.mirror.scopes.all()]
    )
    github.grant(team, "acme/web", None)
    await start(rig)
    await worker.context.mirror.teams.take(stale, ["acme/web"], began)
    assert await ladder(rig, PULL) == ["UNASSIGNED"]
