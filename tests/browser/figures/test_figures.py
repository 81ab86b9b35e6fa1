"""The Figures page: what its charts say, the items behind them, and the theme rules."""

from datetime import timedelta

import pytest
from playwright.async_api import expect

from fixtures.github import GitHubSimulator
from fixtures.linear import LinearSimulator
from model.access.roles import Role
from model.services.access import create_token
from tests.browser.tab import DESKTOP, PHONE
from tests.browser.teams.test_teams import HOSTILE, go
from tests.browser.test_agents import POLICY, assign, finish, start_attempt
from tests.browser.test_exports import exported
from tests.support import eventually

ADD_SCOPE = "mutation($r: String!) { setScope(provider: GITHUB, repo: $r, enabled: true) { repo } }"
# A hidden page does not poll, so it learns of another's change only when its own is refused.
NO_POLLING = "Object.defineProperty(document, 'hidden', {value: true})"
SET_RULES = "mutation($rules: [ThemeRuleInput!]!) { setThemeRules(rules: $rules) { theme } }"


@pytest.fixture
async def rig(rig_for):
    """Rigging has finished a bug in two repositories, and an issue with no theme or pull request.

    api#2 has no issue and no team.
    """
    linear, github = LinearSimulator(), GitHubSimulator()
    scopes = {"github": ["acme/api", "acme/web"]}
    rig = await rig_for(linear, github, scopes=scopes, agents=POLICY)
    rig.github = github
    linear.workspace.teams["RIG"].name = "Rigging"
    linear.create_issue("RIG", progress="done", labels=["bug"])
    linear.create_issue("RIG", progress="done", labels=[HOSTILE], at=linear.now() - timedelta(14))
    for repo in scopes["github"]:
        github.close_pull(github.open_pull(repo, body="Fixes RIG-1"), merged=True)
    github.close_pull(github.open_pull("acme/api", title="feat: add a flag"), merged=True)
    await rig.query("mutation { importTeams { id } }")
    assert await rig.sync() == {}
    return rig


async def check_accessible(tab):
    for color_scheme, viewport in (("dark", PHONE), ("light", DESKTOP)):
        await tab.page.emulate_media(color_scheme=color_scheme)
        await tab.page.set_viewport_size(viewport)
        assert await tab.serious_findings() == [], color_scheme
        overflow = "page => page.scrollWidth - page.clientWidth"
        assert await tab.page.locator(".page").evaluate(overflow) == 0, color_scheme
    assert await tab.tab_order_faults() == []


async def test_investment_and_flow_open_and_export_the_items_behind_them(rig, open_tab):
    tab = await open_tab(rig.url, "/figures?effort=units", timezone_id="Pacific/Auckland")
    page, sheet, listed = tab.page, tab.page.locator(".sheet"), tab.page.locator(".listed-key")
    names = page.locator(".sankey-name")
    await expect(names.locator("bdi")).to_have_text(
        ["Rigging", "No team", "Feature", "Quality", "Unclassified", "api", "No pull request"]
    )
    await expect(page.get_by_role("group", name="Team coverage")).to_contain_text("67%")
    await check_accessible(tab)

    for name, keys in {"No team": ["api#2"], "No pull request": ["RIG-2"]}.items():
        await names.filter(has_text=name).dispatch_event("click")
        await expect(listed).to_have_text(keys)
    await page.locator(".band[data-work-theme=QUALITY]").first.dispatch_event("click")
    await expect(sheet).to_have_accessible_name("Finished work · Rigging · Quality")
    await expect(sheet).to_contain_text('Quality · It has the label "bug".')
    rows = await exported(tab, sheet.get_by_role("link", name="CSV").click())
    assert [(row["key"], row["effort_repo"]) for row in rows] == [
        ("RIG-1", "acme/api"),
        ("RIG-1", "acme/web"),
    ]
    await listed.click()
    await expect(tab.panel.locator(".properties")).to_contain_text("ThemeQualityIt has the label")
    await tab.press("Escape", "Escape")
    between = page.get_by_role("group", name="Flow between repositories")
    await between.get_by_role("link").last.press("Enter")
    await expect(sheet).to_have_accessible_name("In both repositories · acme/web → acme/api")
    await expect(listed).to_have_text(["RIG-1"])

    await tab.press("Escape")
    await page.get_by_role("combobox", name="Team").select_option("Rigging")
    await tab.link("Flow").click()
    weeks = page.get_by_role("region", name="Throughput").locator(".week")
    await expect(weeks.last).to_contain_class("incomplete")
    await expect(weeks.nth(-2)).not_to_contain_class("incomplete")
    await check_accessible(tab)
    rows = await exported(tab, tab.link("Export the flow by week as CSV").click())
    assert [row["throughput"] for row in rows[-3:]] == ["1", "0", "1"]
    await weeks.nth(-3).click()
    await expect(listed).to_have_text(["RIG-2"])
    merges = page.get_by_role("region", name="Time to merge")
    await merges.locator(".week").last.dispatch_event("click")
    await page.reload()
    await expect(sheet).to_have_accessible_name("Merged · Rigging")
    await expect(listed).to_have_count(2)


async def test_other_unfolds_and_an_unknown_team_shows_no_figures(rig, open_tab):
    repos = [f"acme/part-{number:02}" for number in range(10)]
    for repo in repos:
        rig.github.add_scope(repo)
        rig.github.close_pull(rig.github.open_pull(repo), merged=True)
        await rig.query(ADD_SCOPE, r=repo)
    await rig.sync()
    tab = await open_tab(rig.url, "/figures")
    page = tab.page
    await page.locator(".sankey-name", has_text="Other (2)").click()
    await expect(page.locator(".folded bdi")).to_have_count(2)
    name = await page.locator(".folded bdi").first.inner_text()
    await page.locator(".folded a").first.click()
    await expect(page.locator(".listed-key")).to_have_text([f"{name.removeprefix('acme/')}#1"])
    await tab.press("Escape")
    await tab.button("Show all 13").click()
    table = page.get_by_role("group", name="Effort by repository and theme")
    await expect(table.get_by_role("rowheader")).to_have_count(13)
    await expect(table.locator("tbody tr").nth(6).get_by_role("link").first).to_be_focused()

    await tab.rewrite_queries("figureItems(", "figureItems(first: 5,")
    await go(tab, "/figures?items=effort")
    rows = page.locator(".listed a")
    # The button stays after the second page, and goes with the third.
    for first_new in (5, 10):
        await tab.button("Show more").press("Enter")
        await expect(rows.nth(first_new)).to_be_focused()

    await go(tab, "/figures?team=nobody")
    await expect(page.get_by_role("alert")).to_contain_text("nobody")
    await expect(page.locator(".sankey")).to_be_hidden()
    await page.get_by_role("combobox", name="Team").select_option("All teams")
    await expect(page.locator(".sankey")).to_be_visible()


async def test_an_admin_adds_orders_and_edits_rules_and_overwrites_nobody(rig, open_tab):
    tab = await open_tab(rig.url, "/figures", expected=["401"], script=NO_POLLING)
    page, rules = tab.page, tab.page.locator(".theme-rule .grow")
    await page.get_by_label(f"Theme for {HOSTILE}").select_option("Risk")
    await tab.button(f"Add the rule for {HOSTILE}").click()
    await expect(tab.text("Every finished unit has a theme.")).to_be_visible()
    await expect(rules).to_have_text([f"Label {HOSTILE}Risk"])

    await tab.button("Add a rule").click()
    await page.get_by_label("Title contains").fill("flag")
    await page.get_by_role("combobox", name="Theme").select_option("Operations")
    await tab.button("Cancel").press("Tab")
    # The focus ring has the button's own colour, so it shows only if it stands clear.
    await expect(page.locator(".primary:focus-visible")).to_have_css("outline-offset", "2px")
    theirs = [{"theme": "RISK", "label": HOSTILE}, {"theme": "FEATURE", "type": "Story"}]
    await rig.query(SET_RULES, rules=theirs)
    await tab.button("Save rule").click()
    await expect(page.locator(".toast")).to_contain_text("nothing was saved")
    await expect(rules).to_have_count(2)
    await tab.button("Save rule").click()
    await tab.button("Move rule 3 up").press("Enter")
    await expect(tab.button("Move rule 2 up")).to_be_focused()
    await tab.button("Remove rule 1").click()
    await expect(rules).to_have_count(2)
    await tab.button("Edit rule 2").click()
    await page.get_by_label("Project", exact=True).fill("Sails")
    await tab.press("Enter")
    saved = ["Title contains flagOperations", "Type Story and project SailsFeature"]
    await expect(rules).to_have_text(saved)

    await tab.sign_in(await create_token(rig.store, "wall", Role.READ))
    await expect(rules).to_have_text(saved)
    await expect(page.locator(".suggestion").first).to_be_visible()
    await expect(page.locator(".period :is(button, input, select)")).to_have_count(0)


async def test_one_run_with_no_price_makes_an_agents_cost_unknown(rig, open_tab):
    rig.start()
    await assign(rig, "Priced")
    await finish(rig, await start_attempt(rig), outcome="REVIEW", usage={"costUsd": 1.5})
    unpriced = await assign(rig, "Not priced")
    await finish(rig, await start_attempt(rig), outcome="BLOCKED", reason=["No key"])
    tab = await open_tab(rig.url, "/figures?tab=agents")
    card = tab.page.get_by_role("region", name="Ryo")
    await expect(card).to_contain_text("unknown cost per merged change")
    await expect(card).to_contain_text("$1.50 for 1 of 2 runs")
    await expect(tab.page.get_by_role("cell", name="unknown $1.50 for 1 of 2")).to_be_visible()
    await check_accessible(tab)
    await card.get_by_role("link", name="Blocked 1").click()
    await expect(tab.page.locator(".listed-key")).to_have_text(["RIG-4"])

    rig.simulator.delete_issue(unpriced)
    await rig.simulator.deliver()

    async def is_erased():
        return (await rig.issue("RIG-4", "erased"))["erased"]

    await eventually(is_erased)
    await tab.page.reload()
    await expect(tab.page.locator(".listed .clip").first).to_have_text("RIG-4 Its text was erased")
