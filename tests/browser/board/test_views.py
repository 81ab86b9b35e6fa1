"""Filters, search, swimlanes, the other lanes and the keyboard."""

import itertools
from datetime import timedelta

import pytest
from playwright.async_api import expect

from fixtures.github import GitHubSimulator
from fixtures.linear import LinearSimulator
from tests.browser.tab import PHONE


@pytest.fixture
async def issues(rig):
    minutes_ago = itertools.count(10, -1)

    def create(scope, **fields):
        at = rig.simulator.now() - timedelta(minutes=next(minutes_ago))
        return rig.simulator.create_issue(scope, at=at, **fields)

    ids = [
        create("RIG", title="Fix login", progress="started", labels=["bug"], assignee="dana"),
        create("RIG", title="Fix logout", progress="done", labels=["a&b = c"], assignee="omar"),
        create("OPS", title="Rotate keys", progress="done", labels=["bug"]),
        create("OPS", title="Plan the move", progress="todo"),
    ]
    await rig.sync()
    return ids


async def test_filters_and_search_round_trip_through_the_url(rig, issues, open_tab):
    tab = await open_tab(rig.url)
    await tab.shows("RIG-1", "OPS-1", "RIG-2")
    await tab.button("Label").click()
    await tab.page.get_by_role("checkbox", name="bug").check()
    await tab.shows("RIG-1", "OPS-1")
    await tab.page.get_by_role("checkbox", name="a&b = c").check()
    await tab.press("Escape", "/")
    await tab.page.keyboard.type("fix")
    await tab.shows("RIG-1", "RIG-2")

    shared = await open_tab(rig.url, tab.page.url.removeprefix(rig.url))
    await shared.shows("RIG-1", "RIG-2")
    await expect(shared.page.get_by_role("searchbox")).to_have_value("fix")
    await expect(shared.button("Label bug +1")).to_be_visible()

    await tab.page.go_back()
    await tab.shows("RIG-1", "OPS-1", "RIG-2")
    await expect(tab.page.get_by_role("searchbox")).to_have_value("")

    await tab.visit("/?no=assignee&provider=linear&scope=ops")
    await tab.shows("OPS-1")
    await tab.link("Backlog").click()
    await tab.shows("OPS-2")

    await tab.visit("/issue/RIG-1?no=Assignee&group=Assignee&view=Backlog")
    await tab.shows("OPS-2")
    await expect(tab.page.locator(".swimlane h2")).to_have_text(["Unassigned"])
    await tab.button("Assignee Unassigned").click()
    await tab.page.get_by_role("checkbox", name="Unassigned").uncheck()
    await expect(tab.page).to_have_url(f"{rig.url}/issue/RIG-1?group=assignee&view=backlog")

    await tab.visit("/")
    await tab.page.get_by_role("searchbox").fill(f" {rig.simulator.issue(issues[3]).url} ")
    await tab.press("Enter")
    await expect(tab.panel.get_by_role("heading", name="Plan the move")).to_be_visible()


async def test_swimlanes_and_the_archive_are_live(rig, issues, open_tab):
    tab = await open_tab(rig.url)
    await tab.page.get_by_label("Swimlanes").select_option("By assignee")
    await tab.shows("RIG-1", within=".swimlane:has(h2:text('Dana'))")
    await tab.shows("OPS-1", within=".swimlane:has(h2:text('Unassigned'))")

    rig.simulator.edit_issue(issues[0], assignee="mei")
    await rig.deliver()

    await tab.shows("RIG-1", within=".swimlane:has(h2:text('Mei'))")
    await expect(tab.page.locator(".swimlane h2")).to_have_text(["Omar", "Mei", "Unassigned"])

    await tab.visit("/archive")
    await expect(tab.text("Nothing is archived")).to_be_visible()
    rig.simulator.archive(issues[1], trash=True)
    await rig.deliver()
    await expect(tab.card("RIG-2", "ARCHIVED")).to_contain_text("Trashed")
    await expect(tab.page.locator(".lane .count")).to_have_text("1")


async def test_cards_show_their_team_and_follow_it_through_filter_and_swimlanes(rig_for, open_tab):
    rig = await rig_for(linear := LinearSimulator(), github := GitHubSimulator())
    issue = linear.create_issue("RIG", progress="started")
    github.open_pull("acme/web", body="Fixes RIG-1")
    github.open_pull("acme/web")
    await rig.sync()
    await rig.query("mutation { importTeams(provider: LINEAR) { id } }")
    for key, name in (("RIG", "Rigging"), ("OPS", "Operations")):
        rename = "mutation($key: ID!, $name: String) { editTeam(team: $key, name: $name) { id } }"
        await rig.query(rename, key=key, name=name)
    tab = await open_tab(rig.url, "/pulls?group=team")
    await tab.shows("web#1", within=".swimlane:has(h2:text('Rigging'))")
    await tab.shows("web#2", within=".swimlane:has(h2:text('No team'))")
    await expect(tab.card("acme/web#1")).to_contain_text("Rigging")

    await tab.button("Team").click()
    await tab.page.get_by_role("checkbox", name="Rigging").check()
    await tab.shows("web#1")
    linear.move_issue(issue, "OPS")
    await rig.deliver()
    await expect(tab.text("Nothing here matches")).to_be_visible()

    await tab.page.reload()
    await expect(tab.button("Team Rigging")).to_be_visible()
    await tab.link("Clear").click()
    await tab.shows("web#1", within=".swimlane:has(h2:text('Operations'))")

    main, search = tab.page.locator("main"), tab.page.get_by_role("searchbox")
    await search.fill("OPS-1")
    await main.get_by_role("link", name="Board view").click()
    await tab.shows("OPS-1")
    await search.fill("acme/web#2")
    await main.get_by_role("link", name="Pull requests view").click()
    await tab.shows("web#2")


async def test_the_keyboard_reaches_cards_panel_help_and_views(rig, issues, open_tab):
    tab = await open_tab(rig.url)
    await tab.shows("RIG-1", "OPS-1", "RIG-2")

    await tab.press("j", "ArrowRight", "ArrowDown", "Enter")
    await expect(tab.panel).to_contain_text("Fix logout")
    await expect(tab.panel).to_be_focused()
    await tab.press("k")
    await expect(tab.panel).to_contain_text("Rotate keys")
    await expect(tab.page).to_have_url(f"{rig.url}/issue/OPS-1")
    await tab.press("Escape")
    await expect(tab.panel).to_be_hidden()
    await expect(tab.card("OPS-1").get_by_role("link")).to_be_focused()

    await tab.press("?")
    await expect(tab.page.get_by_role("dialog", name="Keyboard shortcuts")).to_be_visible()
    overflowing = "rows => rows.filter((row) => row.scrollHeight > row.clientHeight).length"
    assert await tab.page.locator(".help dl > div").evaluate_all(overflowing) == 0
    await tab.press("Escape", "g", "l")
    await tab.shows("OPS-2")


async def test_a_phone_opens_a_card_and_closes_it(rig, issues, open_tab):
    tab = await open_tab(rig.url, viewport=PHONE, has_touch=True)
    await tab.card("RIG-2").tap()
    await expect(tab.panel).to_contain_text("Fix logout")
    await tab.button("Close").tap()
    await tab.card("RIG-1").tap()
    await expect(tab.panel).to_contain_text("Fix login")
