"""The palette and saved views, by keyboard."""

from datetime import timedelta

from playwright.async_api import expect

from tests.browser.tab import PHONE


async def test_a_view_is_saved_and_found_again_beside_items_and_actions(rig, open_tab):
    linear, day = rig.simulator, timedelta(days=1)
    planned = linear.create_issue("RIG", title="Rotate the keys", progress="started")
    linear.create_issue("RIG", title="Paint the shed", progress="started")
    linear.set_cycle(planned, linear.add_cycle("RIG", linear.now() - day, linear.now() + day))
    await rig.sync()
    tab = await open_tab(rig.url, viewport=PHONE)

    async def run(text):
        await tab.press("Control+k")
        await tab.page.keyboard.type(text)
        await tab.press("Enter")

    await expect(tab.button("Live")).to_be_visible()
    await tab.button("More filters").press("Enter")
    await tab.button("Cycle").press("Enter")
    await expect(tab.text("Current")).to_be_visible()
    await tab.press("Enter", "Escape")
    await tab.shows("RIG-1")

    await run("save")
    await tab.page.keyboard.type("<i>Stand-up</i>")
    assert await tab.serious_findings() == []
    await tab.press("Enter")
    await expect(tab.page.locator(".toast")).to_contain_text("Saved the view <i>Stand-up</i>")

    await run("go backlog")
    await expect(tab.page).to_have_url(f"{rig.url}/backlog?cycle=current")
    await run("shed")
    await expect(tab.panel).to_contain_text("Paint the shed")

    await tab.press("Control+k")
    await expect(tab.page.get_by_role("option", name="Move… RIG-2")).to_be_visible()
    await expect(tab.page.get_by_role("option", name="<i>Stand-up</i>")).to_be_attached()
    assert await tab.serious_findings() == []
    await tab.page.keyboard.type("stand-up")
    await tab.press("Enter")
    await expect(tab.page).to_have_url(f"{rig.url}/?cycle=current")
    await tab.shows("RIG-1")

    await tab.button("Saved views").press("Enter")
    await tab.button("Delete the view <i>Stand-up</i>").press("Enter")
    await expect(tab.text("No view is saved yet.")).to_be_visible()
