"""A page says when older work is missing from what it shows, and fetches it on request."""

from datetime import timedelta

import pytest
from playwright.async_api import expect

from fixtures.linear import LinearSimulator
from model.access.roles import Role
from model.services.access import create_token


@pytest.fixture
async def rig(rig_for):
    """RIG-1 was finished today. The first read leaves out RIG-2 and RIG-3, which are older."""
    rig = await rig_for(linear := LinearSimulator())
    long_ago = linear.now() - timedelta(days=60)
    linear.create_issue("RIG", progress="done")
    linear.create_issue("RIG", progress="done", at=long_ago)
    linear.create_issue("RIG", progress="backlog", at=long_ago)
    await rig.query("mutation { importTeams { id } }")
    return rig


async def test_figures_are_called_partial_until_their_period_is_fetched(rig, open_tab):
    tab = await open_tab(rig.url, "/teams?days=7")
    page, notice = tab.page, tab.page.locator(".period > .notice")
    await expect(notice).to_contain_text("first read is not done. The rest is being fetched")
    await rig.sync()
    await tab.poll_now()
    await expect(page.locator(".point")).to_be_visible()
    await expect(page.locator(".notice")).to_have_count(0)

    await tab.link("90 days").click()
    await expect(notice).to_contain_text("These figures are partial.")
    range_ = (await rig.query("{ dataRange { finishedSince } }"))["dataRange"]
    await expect(notice.locator("time")).to_have_attribute("datetime", range_["finishedSince"])
    exchange = page.get_by_role("region", name="Exchange")
    await expect(exchange).to_contain_text("Backlog untouched since")
    await page.locator(".point").click()
    sheet, listed = page.locator(".sheet"), page.locator(".listed-key")
    await expect(listed).to_have_text(["RIG-1"])
    assert await tab.serious_findings() == []

    await sheet.get_by_role("button", name="Fetch the rest").click()
    for each in (notice, sheet):
        await expect(each).to_contain_text("The rest is being fetched")
    await expect(tab.button("Fetch the rest")).to_have_count(0)
    await rig.sync()
    await tab.poll_now()

    await expect(listed).to_have_text(["RIG-1", "RIG-2"])
    await expect(page.locator(".notice.partial")).to_have_count(0)
    await expect(page.get_by_role("region", name="Cycle time")).to_contain_text("completed 2")


async def test_one_click_fetches_the_old_backlog(rig, open_tab):
    await rig.sync()
    tab = await open_tab(rig.url, "/backlog")
    notice = tab.page.locator(".notice")
    await expect(notice).to_contain_text("Backlog untouched since")
    await expect(tab.text("The backlog is empty.")).to_be_visible()

    await tab.button("Fetch the old backlog").click()
    await expect(notice).to_contain_text("It is being fetched.")
    await expect(notice.get_by_role("button")).to_have_count(0)
    await rig.sync()
    await tab.poll_now()

    await tab.shows("RIG-3")
    await expect(notice).to_have_count(0)


async def test_a_reader_is_told_what_is_missing_and_gets_no_button(rig, open_tab):
    await rig.sync()
    tab = await open_tab(rig.url, "/backlog", expected=["401"])
    await tab.sign_in(await create_token(rig.store, "wall", Role.READ))
    await expect(tab.text("Backlog untouched since")).to_be_visible()
    await expect(tab.page.locator(".notice button")).to_have_count(0)

    await tab.visit("/teams?days=90")
    await expect(tab.text("An admin can fetch the rest.")).to_be_visible()
    await expect(tab.page.locator(".notice button")).to_have_count(0)
