"""Settings, the first run and signing in."""

from playwright.async_api import expect

from fixtures.github import GitHubSimulator
from fixtures.linear import LinearSimulator
from model.access.roles import Role
from model.services.access import create_token, revoke_token


async def test_with_no_credential_the_board_says_what_to_set(rig_for, open_tab):
    tab = await open_tab((await rig_for()).url)
    await expect(tab.text("LINEAR_API_KEY")).to_be_visible()
    await expect(tab.text("laneway serve --forge-linear-teams")).to_be_visible()
    assert await tab.serious_findings() == []


async def test_from_no_scope_to_a_board_with_a_rule(rig_for, open_tab):
    rig = await rig_for(
        linear := LinearSimulator(),
        scopes={"linear": []},
        accounts={"linear": {"webhook_secret": None}},
    )
    linear.create_issue("RIG", progress="started", labels=["Stuck"])
    tab = await open_tab(rig.url)
    await tab.link("Add one in Settings").click()
    await tab.page.get_by_label("Linear team").fill(" rig ")
    await tab.press("Enter")
    await expect(tab.page.get_by_role("switch", name="Mirror RIG")).to_be_checked()
    await rig.sync()

    await tab.button("Add a rule").click()
    await tab.button("Save rules").click()
    await expect(tab.page.get_by_role("alert")).to_be_visible()
    await tab.page.get_by_label("Label").fill("stuck")
    await tab.page.get_by_label("Goes to").select_option("Blocked")
    scope, rule = tab.page.get_by_role("combobox", name="Scope"), tab.page.locator(".rule")
    for typed, remark in (("RIGG", "No scope called RIGG is mirrored"), ("orbit/*", "wildcard")):
        await scope.fill(typed)
        await tab.button("Save rules").click()
        await expect(rule).to_contain_text(remark)
        await expect(tab.text("Rules saved, but rule 1 matches nothing")).to_be_visible()
    await scope.fill("https://linear.app/acme/team/RIG/active")
    await tab.button("Save rules").click()
    await expect(scope).to_have_value("RIG")
    await expect(tab.page.locator(".toast")).to_have_text("Rules saved")
    await expect(rule).not_to_contain_text("matches nothing")
    await tab.link("Board").click()
    await expect(tab.card("RIG-1", "BLOCKED")).to_be_visible()

    await tab.page.locator("button.freshness").click()
    await expect(tab.page.get_by_label("Freshness")).to_contain_text("LINEAR_WEBHOOK_SECRET")

    await tab.visit("/settings")
    await tab.page.get_by_role("switch", name="Mirror RIG").click()
    await expect(tab.page.get_by_role("switch", name="Mirror RIG")).not_to_be_checked()
    assert await rig.board() == {}


async def test_a_connection_gives_its_interval_and_its_share_of_the_budget(rig, open_tab):
    await rig.sync()
    await rig.sql("UPDATE sweep_state SET interval_seconds = 2700")
    await rig.sql("UPDATE rate_gate SET sweep_share = 0.12")
    tab = await open_tab(rig.url, "/settings")
    linear = tab.page.get_by_role("group", name="Linear")
    await expect(linear).to_contain_text("Swept every 45 min, which takes 12% of the budget.")
    await expect(linear.get_by_role("switch")).to_have_count(2)
    await expect(linear.get_by_role("searchbox")).to_have_count(0)
    await linear.get_by_text("Webhook", exact=True).click()
    await expect(linear.get_by_text("laneway webhooks install")).to_be_visible()


async def test_an_archived_repository_says_why_it_is_off_and_can_be_kept(rig_for, open_tab):
    rig = await rig_for(github := GitHubSimulator(), scopes={"github": ["acme/*"]})
    github.create_issue("acme/web")
    await rig.sync()
    github.set_archived_scope("acme/web", True)
    await rig.sync()
    tab = await open_tab(rig.url, "/settings")
    await expect(tab.text("Off while it is archived")).to_be_visible()

    await tab.page.get_by_role("switch", name="Mirror acme/web").click()
    await expect(tab.page.get_by_role("switch", name="Mirror acme/web")).to_be_checked()
    await rig.sync()
    assert list(await rig.board()) == ["acme/web#1"]


async def test_a_reader_signs_in_can_change_nothing_and_is_shut_out_on_revocation(rig, open_tab):
    rig.simulator.create_issue("RIG", title="Private", progress="started")
    await rig.sync()
    token = await create_token(rig.store, "wall", Role.READ)
    tab = await open_tab(rig.url, "/issue/RIG-1", expected=["401"])
    field = tab.page.get_by_label("Access token")

    await field.fill("wrong")
    await tab.press("Enter")
    await expect(tab.page.get_by_role("alert")).to_contain_text("token is wrong")
    assert await tab.serious_findings() == []
    await field.fill(token)
    await tab.press("Enter")

    await expect(tab.text("Read only")).to_be_visible()
    await expect(tab.panel).to_contain_text("Private")
    await expect(tab.panel.locator("button, input")).to_have_count(1)
    await tab.link("Settings").click()
    await expect(tab.page.get_by_role("switch", name="Mirror RIG")).to_be_disabled()
    await expect(tab.page.locator("main :is(button, input):enabled")).to_have_count(0)

    await tab.button("Sign out").click()
    await field.fill(f" {token} ")
    await tab.press("Enter")
    await expect(tab.button("Live")).to_be_visible()

    await revoke_token(rig.store, "wall")
    await expect(field).to_be_visible()
