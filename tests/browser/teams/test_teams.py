"""The Teams page, and the ladder in the panel."""

import pytest
from playwright.async_api import expect

from fixtures.demo import Demo
from fixtures.github import GitHubSimulator
from fixtures.linear import LinearSimulator
from model.access.roles import Role
from model.services.access import create_token
from tests.browser.tab import PHONE

HOSTILE = '<img src=x onerror="alert(1)"> & <b>co</b>'


@pytest.fixture
async def rig(rig_for):
    """Rigging has finished RIG-1, through a pull request, and it relates to an issue of Operations.

    The second pull request has no team.
    """
    linear, github = LinearSimulator(), GitHubSimulator()
    rig = await rig_for(linear, github, scopes={"github": ["acme/api"]})
    rig.teams = linear.workspace.teams
    rig.teams["RIG"].name, rig.teams["OPS"].name = "Rigging", "Operations"
    linear.add_member("RIG", "dana")
    done = linear.create_issue("RIG", title="Hoist the sail", progress="done")
    linear.relate(done, "related", linear.create_issue("OPS", progress="started"))
    github.open_pull("acme/api", title="Hoist", body="Fixes RIG-1")
    github.open_pull("acme/api", title="Stray", assignee="omar")
    await rig.query("mutation { importTeams { id } }")
    assert await rig.sync() == {}
    return rig


async def add(tab, form, **fields):
    """Fields are named as in the form. Returns once it is empty again, so once it was taken."""
    form = tab.page.get_by_role("form", name=form)
    for name, value in fields.items():
        field = form.locator(f"[name={name}]")
        is_menu = await field.evaluate("field => field.tagName === 'SELECT'")
        await (field.select_option(label=value) if is_menu else field.fill(value))
    await form.get_by_role("button").click()
    await expect(form.locator("input").first).to_have_value("")


async def go(tab, path):
    """As the Forward button does, which spares loading every module again."""
    await tab.page.evaluate(
        "path => { history.pushState(null, '', path); dispatchEvent(new Event('popstate')) }", path
    )


async def stray(rig):
    """The second pull request's source and team."""
    pull = await rig.pull("acme/api#2", "attributions { source team { name } }")
    primary = pull["attributions"][0]
    return primary["source"], primary["team"] and primary["team"]["name"]


async def test_each_figure_opens_its_items_and_a_gap_is_closed_in_place(rig, open_tab):
    tab = await open_tab(rig.url, "/teams")
    page, listed = tab.page, tab.page.locator(".listed-key")
    await expect(page.locator(".headline")).to_have_text("75% 3 of 4 items have a team")

    await page.locator(".point").click()
    await expect(page.get_by_role("dialog", name="Completed by Rigging")).to_be_focused()
    await expect(listed).to_have_text(["RIG-1"])
    await page.locator(".ribbon").last.dispatch_event("click")
    await expect(page.get_by_role("dialog", name="→")).to_contain_text("item")
    await tab.press("Escape")

    source = page.get_by_role("link", name="Linked issue")
    await source.press("Enter")
    await expect(listed).to_have_text(["api#1"])
    # The sheet covers part of the page, so Tab goes round within it.
    await tab.press("Shift+Tab")
    await expect(page.locator(".listed a")).to_be_focused()
    await tab.press("Tab")
    await expect(tab.button("Close")).to_be_focused()
    await tab.press("Shift+Tab")
    await expect(page.locator(".listed a")).to_be_focused()
    await tab.press("Tab", "Tab", "Tab", "Enter")
    winner = tab.panel.locator(".rung[aria-current]")
    await expect(winner).to_contain_text("Rigging · medium confidence")
    await expect(winner.get_by_role("link", name="RIG-1")).to_be_visible()
    await tab.press("Escape")
    await expect(page.locator(".listed a")).to_be_focused()
    await tab.press("Escape")
    await expect(source).to_be_focused()

    await page.get_by_role("link", name="Rigging to Operations").click()
    await page.reload()
    await expect(listed).to_have_text(["RIG-1"])
    await tab.button("Close").click()

    await page.locator(".gap a").click()
    await expect(listed).to_have_text(["api#2"])
    await tab.press("Escape")
    await page.get_by_label("Fallback team for acme/api").select_option("Operations")
    await tab.button("Add fallback for acme/api").click()
    await expect(tab.text("Every item has a team.")).to_be_visible()
    assert await stray(rig) == ("MANUAL_FALLBACK", "Operations")


async def test_a_team_is_made_edited_and_merged_and_its_name_stays_text(rig, open_tab):
    tab = await open_tab(rig.url, "/teams?tab=catalog")
    page, sheet = tab.page, tab.page.locator(".sheet")
    await add(tab, "Add a team", name=HOSTILE, key="X")
    await tab.link(HOSTILE).click()

    await sheet.get_by_label("Member", exact=True).fill("omar")
    await tab.press("Enter")
    await expect(tab.text("'omar' is no identity")).to_be_visible()
    await expect(sheet.get_by_label("Member", exact=True)).to_have_value("omar")
    await add(tab, "Add a member", identity=" GitHub:Omar ", since="From now on")
    assert await stray(rig) == ("ASSIGNEE_MEMBERSHIP", HOSTILE)
    await add(tab, "Add ownership", target="https://github.com/acme/api")
    assert await stray(rig) == ("REPO_OWNERSHIP", HOSTILE)

    for path, place in {
        "/pull/acme%2Fapi%232?view=teams": ".rung[aria-current]",
        "/teams?items=coverage": ".listed",
        "/teams?tab=catalog&team=X": ".sheet .panel-bar",
    }.items():
        await go(tab, path)
        await expect(page.locator(place)).to_contain_text(HOSTILE)
        await expect(page.locator(":is(main, .panel) :is(img, b)")).to_have_count(0)

    await sheet.locator("summary", has_text="acme/api").click()
    await tab.button("Remove from now on").click()
    await expect(sheet.get_by_role("region", name="Owns")).to_be_focused()
    await sheet.get_by_label("Name").fill("Tools")
    await tab.button("Save").click()
    await expect(page.get_by_role("dialog", name="Tools")).to_be_visible()
    await tab.text("Merge into another team").click()
    await sheet.get_by_label("Merge into").select_option("Operations")
    await tab.button("Merge").click()
    await expect(page.get_by_role("dialog", name="Operations")).to_contain_text("github:omar")
    assert await stray(rig) == ("ASSIGNEE_MEMBERSHIP", "Operations")

    await tab.press("Escape")
    await add(tab, "Add a team", name="Brief", key="B")
    await tab.link("Brief").click()
    await tab.text("Delete this team").click()
    await tab.button("Delete").click()
    await expect(page.locator(".team-row th")).to_have_text(["Operations", "Rigging", "Web"])


async def test_rules_move_an_item_down_the_ladder_and_changes_wait_for_review(rig, open_tab):
    await rig.query('mutation { addOwnership(team: "OPS", kind: REPO, target: "acme/*") { id } }')
    tab = await open_tab(rig.url, "/teams?tab=rules")
    await add(tab, "Add an alias", alias="github:omar", canonical="dana@example.com")
    await add(tab, "Add a shared repository", repo="acme/api")
    assert await stray(rig) == ("ASSIGNEE_MEMBERSHIP", "Rigging")
    await add(tab, "Add a bot", identity="github:omar")
    await add(tab, "Add a fallback", scopeId="acme/api", team="Operations", reason=HOSTILE)
    await expect(tab.text(HOSTILE)).to_be_visible()
    assert await stray(rig) == ("MANUAL_FALLBACK", "Operations")
    for name in ("Remove the fallback", "Remove the bot", "Remove the alias", "Put acme/api back"):
        await tab.page.get_by_role("button", name=name).click()
    await expect(tab.page.get_by_text("None.")).to_have_count(4)

    await go(tab, "/teams?tab=catalog&team=RIG")
    await tab.page.get_by_label("When the provider changes").select_option("Hold them for review")
    await tab.button("Save").click()
    await expect(tab.page.get_by_role("cell", name="Held for review")).to_be_attached()
    await tab.press("Escape")
    rig.teams["RIG"].name, rig.teams["RIG"].description = HOSTILE, "Ropes"
    rig.simulator.add_member("RIG", "mei")
    await tab.button("Import now from Linear").click()
    await tab.page.get_by_role("link", name="3 pending").click()
    await expect(tab.page.locator(".difference").filter(has_text=HOSTILE)).to_be_visible()
    await tab.button("Dismiss name of Rigging").click()
    await expect(tab.page.locator(".change")).to_have_count(2)
    await tab.button("Approve all").click()
    await expect(tab.text("Nothing waits for review.")).to_be_visible()
    team = (await rig.query('{ team(id: "RIG") { name description members { name } } }'))["team"]
    assert (team["name"], team["description"], len(team["members"])) == ("Rigging", "Ropes", 2)


async def test_the_demo_is_accessible_and_a_reader_gets_no_control(rig_for, open_tab):
    async with Demo() as demo:
        rig = await rig_for(*demo.simulators, scopes=demo.scopes)
        await demo.organisation.curate(rig.url)
        assert await rig.sync() == {}
    # Each path, and what is there once it has loaded.
    views = {
        "/teams?tab=catalog&team=OPS": ".record",
        "/teams?tab=rules": ".rules strong",
        "/teams?tab=changes": ".change",
        "/teams": ".gap",
    }
    tab = await open_tab(rig.url, "/teams", color_scheme="dark", viewport=PHONE, expected=["401"])
    page = tab.page
    for path, loaded in views.items():
        await go(tab, path)
        await expect(page.locator(loaded).first).to_be_visible()
        assert await tab.serious_findings() == [], path
        overflow = await page.locator(".page").evaluate(
            "page => page.scrollWidth - page.clientWidth"
        )
        assert overflow == 0, path
        assert await tab.tab_order_faults() == [], path
    # Every source decides something, and every team is in both charts.
    await expect(page.locator("a[href*='source='].meter")).to_have_count(8)
    await expect(page.locator(".point")).to_have_count(5)
    await expect(page.locator(".chord-name")).to_have_count(5)

    token = await create_token(rig.store, "wall", Role.READ)
    await page.context.set_extra_http_headers({"Authorization": f"Bearer {token}"})
    await page.emulate_media(color_scheme="light")
    await page.reload()
    for path, loaded in views.items():
        await go(tab, path)
        await expect(page.locator(loaded).first).to_be_visible()
        controls = "main :is(button, input, select, textarea):not([aria-label=Close])"
        await expect(page.locator(controls)).to_have_count(0)
    assert await tab.serious_findings() == []
