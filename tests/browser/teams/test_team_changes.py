"""Re-orgs, merges and reviews on the Teams page, and what they mean to the board."""

from datetime import timedelta

import pytest
from playwright.async_api import expect

from fixtures.github import GitHubSimulator
from fixtures.linear import LinearSimulator
from tests.browser.teams.test_teams import add, go
from tests.model.services.teams.steps import decide, edit, import_teams, ladder, pending, start


@pytest.fixture
async def rig(rig_for):
    """Linear and GitHub each have a team Api, whose work meets. GitHub's owns acme/api."""
    linear, github = LinearSimulator(), GitHubSimulator()
    rig = await rig_for(linear, github)
    linear.workspace.teams["RIG"].name = "Api"
    rig.backend = github.team(github.add_team("backend", "Api", members=["dana"]))
    github.grant(rig.backend.id, "acme/api")
    linear.create_issue("RIG", progress="started")
    github.create_issue("acme/api", progress="done", at=github.now() - timedelta(seconds=5))
    github.open_pull("acme/api", body="Part of RIG-1")
    rig.ids = await start(rig)
    return rig


async def test_namesakes_are_merged_from_the_chart_and_old_links_lead_on(rig, open_tab):
    tab = await open_tab(rig.url, "/teams")
    page, merged = tab.page, rig.ids["backend"]
    await expect(page.locator(".pair")).to_have_text(["Api (GitHub)Api (Linear)1 item"])
    await tab.link("Merge Api (GitHub) into Api (Linear)").click()
    await expect(page.get_by_label("Merge into")).to_have_value(rig.ids["RIG"])
    assert await tab.serious_findings() == []
    await tab.button("Merge").click()
    survivor = page.get_by_role("dialog", name="Api", exact=True)
    await expect(survivor).to_contain_text("GitHub backend")
    await expect(page.locator(".duplicates")).to_have_count(0)

    for name in (merged, "backend"):
        await go(tab, f"/teams?items=flow&team={name}")
        completed = page.get_by_role("dialog", name="Completed by Api")
        await expect(completed.locator(".listed-key")).to_have_text(["api#1"])
        await go(tab, f"/teams?tab=catalog&team={name}")
        await expect(survivor).to_be_visible()
        await go(tab, f"/?team={name}&group=team")
        await expect(page.locator("button.filter.active")).to_have_text("Team Api")
        await tab.shows("RIG-1", "api#1")
    await edit(rig, "editTeam", team="RIG", name="Platform")
    await tab.poll_now()
    await expect(page.locator("button.filter.active")).to_have_text("Team Platform")
    await expect(page.locator(".swimlane h2")).to_have_text(["Platform"])
    await edit(rig, "mergeTeams", team="RIG", into="OPS")
    await tab.poll_now()
    await expect(page.locator("button.filter.active")).to_have_text("Team Ops")
    await expect(page.locator(".swimlane h2")).to_have_text(["Ops"])
    await page.locator("button.filter.active").click()
    await expect(page.locator(".option:visible")).to_have_count(1)
    await page.get_by_role("checkbox", name="Ops").click()
    await expect(page.locator("button.filter.active")).to_have_count(0)


async def test_a_reorg_and_a_review_are_done_in_the_pages_own_words(rig, open_tab):
    tab = await open_tab(rig.url, "/teams?tab=catalog&team=backend")
    page, sheet = tab.page, tab.page.locator(".sheet")
    await sheet.locator("summary", has_text="acme/api").click()
    await tab.button("Remove from now on").click()
    await expect(page.locator(".toast")).to_contain_text("“Hold them for review” or “Ignore them”")
    await sheet.get_by_label("Hand over to").select_option("Ops")
    await tab.button("Hand over").click()
    await expect(tab.text("Handed acme/api over to Ops")).to_be_visible()
    assert await ladder(rig, "acme/api#1") == ["REPO_OWNERSHIP backend"]
    assert (await ladder(rig, "acme/api#2"))[0] == "REPO_OWNERSHIP OPS"

    await sheet.locator("summary", has_text="github:dana").click()
    await add(tab, "Add a member", identity="github:dana")
    await expect(tab.text("Added by hand")).to_be_visible()
    await tab.button("Remove from past work too").click()
    await expect(tab.text("dana stays, as the provider has it")).to_be_visible()

    await edit(rig, "createTeam", key="guild", name="Guild")
    await go(tab, "/teams?tab=rules")
    await add(tab, "Add a fallback", scopeId="acme/aip", team="Guild", reason="Agreed")
    await expect(page.locator(".toast")).to_contain_text("but it matches no mirrored item")
    await expect(tab.text("Check its kind and spelling")).to_be_visible()
    await go(tab, "/teams?tab=catalog&team=guild")
    await add(tab, "Add ownership", target="acme/*", since="From now on")
    assert await ladder(rig, "acme/api#1") == ["REPO_OWNERSHIP backend"]
    await add(tab, "Add ownership", target="acme/aip")
    await expect(sheet.locator("summary", has_text="No match")).to_contain_text("acme/aip")
    await tab.text("Delete this team").click()
    await expect(tab.text("its 1 fallback (acme/aip) are deleted with it")).to_be_visible()

    await edit(rig, "setTeamPolicy", team="backend", policy="FLAG")
    rig.backend.members += ["contractor", "kim", "lee"]
    await import_teams(rig)
    await go(tab, "/teams?tab=changes")
    await tab.button("Dismiss contractor of Api (GitHub)").click()
    await expect(page.locator(".difference")).to_have_text(["+kim", "+lee"])

    async def another_admin_is_quicker(route):
        if "approveDrift" in route.request.post_data:
            await decide(rig, "dismissDrift", "+kim")
        await route.continue_()

    await page.route("**/graphql", another_admin_is_quicker)
    await tab.button("Approve all").click()
    await expect(page.locator(".toast")).to_contain_text("adding kim to Api is dismissed")
    await expect(page.locator(".difference")).to_have_text(["+lee"])
    await page.unroute_all(behavior="wait")
    assert await pending(rig) == ["+lee"]
    await tab.link("Dismissed").click()
    await tab.button("Approve contractor of Api (GitHub)").click()
    await tab.button("Approve kim of Api (GitHub)").click()
    await expect(tab.text("No change has been dismissed.")).to_be_visible()
