"""Every view, with the demo's data: no serious finding, and nothing wider than the screen."""

from playwright.async_api import expect

from fixtures.demo import Demo
from tests.browser.tab import DESKTOP, PHONE

# Each path, and what is there once it has loaded that was not in the view before.
VIEWS = {
    "/?scope=PAY": ".related-line",
    "/?scope=acme/sdk&group=assignee": ".swimlane .card",
    "/me?person=github:dana": ".reasons",
    "/backlog?scope=API": ".rows .card",
    "/pulls?scope=acme/sdk": ".diffstat",
    "/issue/API-1?view=archive": ".history",
    "/?since=yesterday&scope=PAY": ".since-yesterday .event",
    "/pipeline?node=fetch": ".node",
    "/settings": ".add-rule",
}
# As the browser's own buttons do, which spares loading the page and axe again.
NAVIGATE = "path => { history.pushState(null, '', path); dispatchEvent(new Event('popstate')) }"


async def test_every_view_in_light_on_a_desktop_and_in_dark_on_a_phone(rig_for, open_tab):
    async with Demo() as demo:
        rig = await rig_for(*demo.simulators, scopes=demo.scopes)
        assert await rig.sync() == {}
    tab = await open_tab(rig.url, "/archive", reduced_motion="reduce")
    for path, loaded in VIEWS.items():
        await tab.page.evaluate(NAVIGATE, path)
        await expect(tab.page.locator(loaded).first).to_be_attached()
        for color_scheme, viewport in (("light", DESKTOP), ("dark", PHONE)):
            await tab.page.emulate_media(color_scheme=color_scheme)
            await tab.page.set_viewport_size(viewport)
            assert await tab.serious_findings() == [], (path, color_scheme)
            assert await tab.page.evaluate("document.body.scrollWidth") == viewport["width"], path
