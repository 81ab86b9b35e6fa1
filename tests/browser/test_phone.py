from playwright.async_api import expect

from tests.browser.tab import PHONE


async def test_a_mistyped_scope_is_reported_and_removed_on_a_phone(rig, open_tab):
    await rig.query("mutation { importTeams { id } }")
    await rig.sync()
    tab = await open_tab(rig.url, "/teams?tab=catalog&team=rig", viewport=PHONE)
    await expect(tab.page.locator(".sheet")).to_contain_text("Members")
    await tab.link("Settings").dispatch_event("click")
    await expect(tab.link("Settings")).to_be_in_viewport(ratio=0.9)

    await tab.page.get_by_label("Linear team").fill("rgi")
    await tab.press("Enter")
    await expect(tab.text("not found yet")).to_be_visible()
    await expect(tab.text("RGI is now mirrored")).to_have_count(0)
    await rig.sync()
    await expect(tab.page.locator(".toast")).to_contain_text("Linear has no team RGI")
    await tab.visit("/settings")
    await expect(tab.page.locator(".banner")).to_contain_text(". It is tried again")
    await tab.button("Remove RGI").click()
    await expect(tab.page.get_by_role("switch", name="Mirror RGI")).to_have_count(0)
    await expect(tab.page.locator(".banner")).to_be_empty()
