"""The board with long lists, outages, keys that are not mirrored, and a phone's width."""

from datetime import timedelta

from playwright.async_api import expect
from yarl import URL

from model.store.board import log
from tests.browser.board.test_live import another_server
from tests.browser.tab import PHONE


async def test_a_search_for_a_key_says_where_it_is(rig, open_tab):
    linear = rig.simulator
    for _ in range(9):
        linear.create_issue("RIG", progress="backlog", at=linear.now() - timedelta(days=200))
    linear.create_issue("RIG", progress="started", labels=["Bug"])
    linear.create_issue("OPS", progress="started", body="Like RIG-1 and WEB-1")
    linear.create_issue("WEB", progress="done")
    await rig.sync()
    tab = await open_tab(rig.url, "/?q=RIG-1")
    main = tab.page.locator("main")
    await expect(main).to_contain_text("RIG-1 is not mirrored. Its scope is enabled.")
    await tab.shows()
    await rig.query('mutation { resync(ref: "RIG-1") }')
    await rig.drain()
    await expect(main).to_contain_text("RIG-1 is in Backlog.")

    search = tab.page.get_by_role("searchbox")
    await search.fill("web-1")
    await expect(main).to_contain_text("web-1 is not mirrored. The scope WEB is not enabled.")
    await tab.shows("OPS-1")
    await rig.connector.scopes.set_enabled("WEB", enabled=True)
    await rig.sync()
    await tab.shows("WEB-1")
    await expect(main).not_to_contain_text("not mirrored")

    await search.fill("rig")
    await expect(main.locator(".card")).to_have_count(2)
    await tab.button("Label").click()
    await tab.page.get_by_role("checkbox", name="bug").check()
    await tab.press("Escape")
    await search.fill("rig 1")
    await expect(tab.page).to_have_url(f"{rig.url}/?label=bug&q=rig+1")
    await tab.page.go_back()
    await expect(tab.page).to_have_url(f"{rig.url}/?q=rig&label=bug")


async def test_every_label_and_swimlane_can_be_reached(rig, open_tab):
    for n in range(130):
        fields = {"labels": [f"Area {n:03}", "Bug"], "assignee": f"p{n:03}"}
        rig.simulator.create_issue("RIG", progress="done", **fields)
    await rig.sync()
    tab = await open_tab(rig.url, "/?label=Bug&label=BUG", viewport=PHONE)
    await expect(tab.page.locator(".card").first).to_be_in_viewport(ratio=1)

    await tab.page.locator("[popovertarget=filter-label]").click()
    bug = tab.page.get_by_role("checkbox", name="bug")
    await expect(tab.text("These are the 100 most used")).to_be_attached()
    await expect(bug).to_have_count(1)
    await expect(bug).to_be_checked()
    await bug.uncheck()
    await expect(tab.page).to_have_url(f"{rig.url}/")
    await tab.page.get_by_label("Find by label").fill("Area 129")
    await tab.page.get_by_role("checkbox", name="area 129 1").check()
    await tab.shows("RIG-130")

    await tab.visit("/?group=assignee")
    await expect(tab.text("Only the 100 largest swimlanes are shown")).to_be_visible()
    await expect(tab.card("RIG-1")).to_be_in_viewport(ratio=1)
    await tab.button("Show more swimlanes").click()
    await expect(tab.page.locator(".swimlane")).to_have_count(130)
    await expect(tab.text("largest swimlanes")).to_be_hidden()

    await tab.visit("/?group=assignee&assignee=p129@example.com")
    await tab.shows("RIG-130")


async def test_the_reader_of_a_long_lane_keeps_their_place_through_an_outage(
    rig, open_tab, monkeypatch
):
    linear = rig.simulator
    for hours in range(1, 311):
        at = linear.now() - timedelta(hours=hours)
        linear.create_issue("RIG", progress="started", labels=["bug"], at=at)
    await rig.sync()
    async with another_server(rig) as url:
        tab = await open_tab(url, "/?label=bug", expected=["WebSocket", "net::ERR_"])
        for last in range(50, 251, 50):
            await tab.card(f"RIG-{last}").scroll_into_view_if_needed()
        await expect(tab.card("RIG-300")).to_be_attached()
        await tab.page.wait_for_function("() => !document.getAnimations().length")
        place = await tab.card("RIG-250").bounding_box()

    monkeypatch.setattr(log, "MOST_CARDS", 2)
    for _ in range(3):
        linear.create_issue("OPS", progress="started")
    linear.create_issue("OPS", progress="started", labels=["bug"])
    await rig.deliver()
    async with another_server(rig, URL(url).port):
        await expect(tab.card("OPS-4")).to_be_attached()
        await expect(tab.banner).to_be_empty()
        await tab.page.wait_for_function("() => !document.getAnimations().length")
        await expect(tab.card("RIG-250")).to_be_in_viewport()
        assert abs((await tab.card("RIG-250").bounding_box())["y"] - place["y"]) <= 1


async def test_a_page_that_failed_in_an_outage_loads_after_it(rig, open_tab):
    for hours in range(1, 53):
        at = rig.simulator.now() - timedelta(hours=hours)
        rig.simulator.create_issue("RIG", progress="started", at=at)
    await rig.sync()
    tab = await open_tab(rig.url, expected=["net::ERR_"])
    await expect(tab.card("RIG-50")).to_be_attached()
    error = tab.page.locator("main > .error-note")
    await tab.page.route("**/graphql", lambda route: route.abort())
    await tab.card("RIG-50").scroll_into_view_if_needed()
    await expect(error).to_contain_text("cannot be reached")
    await tab.page.unroute("**/graphql")
    await expect(error).to_have_count(0)
    await expect(tab.card("RIG-52")).to_be_attached()
