"""The board follows the providers, and does not disturb its reader."""

from contextlib import asynccontextmanager
from datetime import timedelta

from aiohttp import web
from playwright.async_api import expect
from yarl import URL

from tests.support import database_down, eventually


@asynccontextmanager
async def another_server(rig, port=0):
    runner = web.AppRunner(rig.laneway.application(), access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", port).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


async def test_a_webhook_moves_a_card_and_the_counts_in_two_tabs(rig, open_tab):
    issue = rig.simulator.create_issue("RIG", progress="started")
    await rig.sync()
    tabs = [await open_tab(rig.url) for _ in range(2)]
    for tab in tabs:
        await expect(tab.card("RIG-1", "IN_PROGRESS")).to_be_visible()
        await expect(tab.page.locator("[data-count=active]")).to_have_text("1 active")
    await tabs[0].press("j")
    await tabs[0].page.evaluate(
        """new MutationObserver(() => { window.flew ||= !!document.querySelector(".flight") })
            .observe(document.body, {childList: true})"""
    )

    rig.simulator.set_state(issue, "Blocked")
    assert await rig.deliver() == [200]

    for tab in tabs:
        await tab.shows("RIG-1", within="[data-lane=BLOCKED]")
        await tab.shows(within="[data-lane=IN_PROGRESS]")
        await expect(tab.page.locator(".lane .count")).to_have_text(["0", "1", "0", "0", "0"])
        await expect(tab.page.locator("[data-count=active]")).to_have_text("0 active")
        await expect(tab.page.locator("[data-count=blocked]")).to_have_text("1 blocked")
    await expect(tabs[0].card("RIG-1").get_by_role("link")).to_be_focused()
    assert await tabs[0].page.evaluate("window.flew")


async def test_the_page_says_so_while_the_database_is_down(rig, open_tab, cluster_url):
    issue = rig.simulator.create_issue("RIG", progress="started")
    await rig.sync()
    tab = await open_tab(rig.url, expected=["503"])
    await expect(tab.button("Live")).to_be_visible()
    await expect(tab.card("RIG-1")).to_be_visible()
    [(name,)] = await rig.sql("SELECT current_database()")
    async with database_down(cluster_url, name):
        await expect(tab.button("Not updating")).to_be_visible()
        await expect(tab.page.locator(".banner")).to_contain_text("the database")
        await expect(tab.card("RIG-1")).to_be_visible()
    await expect(tab.button("Live")).to_be_visible()
    await expect(tab.page.locator(".banner")).to_be_empty()
    rig.simulator.set_state(issue, "Blocked")
    assert await rig.deliver() == [200]
    await tab.shows("RIG-1", within="[data-lane=BLOCKED]")


async def test_nothing_is_sent_on_a_socket_that_is_closing(rig, open_tab):
    rig.simulator.create_issue("RIG", progress="started")
    await rig.sync()
    keep_socket = "WebSocket = class extends WebSocket { send(m) { super.send(m); top.s = this } }"
    tab = await open_tab(rig.url, script=keep_socket)
    await expect(tab.button("Live")).to_be_visible()
    await tab.page.evaluate("""async () => {
        const { subscribe } = await import(performance.getEntries().map((each) => each.name)
            .find((name) => name.endsWith("api/socket.js")));
        const stop = new AbortController();
        top.s.close();
        subscribe({ query: "", variables: () => ({}) }, stop.signal);
        stop.abort();
    }""")
    rig.simulator.create_issue("RIG", progress="started")
    await rig.deliver()
    await expect(tab.card("RIG-2")).to_be_visible()
    assert tab.faults == []


async def test_nothing_is_missed_while_the_server_restarts(rig, open_tab):
    linear = rig.simulator
    moved, deleted = (linear.create_issue("RIG", progress="started") for _ in range(2))
    await rig.sync()
    async with another_server(rig) as url:
        tab = await open_tab(url, expected=["WebSocket", "net::ERR_"])
        await expect(tab.button("Live")).to_be_visible()
        await expect(tab.card("RIG-2")).to_be_visible()
    await expect(tab.text("Connection lost")).to_be_visible()
    asked = []
    tab.page.on("request", lambda request: asked.append(request.post_data or ""))

    linear.edit_issue(moved, progress="done")
    linear.delete_issue(deleted)
    linear.create_issue("RIG", progress="started")
    await rig.deliver()

    async with another_server(rig, URL(url).port):
        await tab.shows("RIG-3", within="[data-lane=IN_PROGRESS]")
        await tab.shows("RIG-1", within="[data-lane=DONE]")
        await expect(tab.button("Live")).to_be_visible()
        await expect(tab.text("Connection lost")).to_be_hidden()
    assert not any("query Lanes" in body for body in asked), "it reloaded instead of resuming"

    linear.edit_issue(moved, progress="started")
    await rig.deliver()
    await rig.sql("UPDATE log_head SET floor = (SELECT max(revision) FROM change)")
    await rig.sql("DELETE FROM change")

    async with another_server(rig, URL(url).port):
        await tab.shows("RIG-1", "RIG-3", within="[data-lane=IN_PROGRESS]")
        await tab.shows(within="[data-lane=DONE]")


async def test_a_long_lane_loads_by_scroll_and_holds_still_under_updates(rig, open_tab):
    linear = rig.simulator
    issues = [
        linear.create_issue("RIG", progress="started", at=linear.now() - timedelta(hours=hours))
        for hours in range(1, 131)
    ]
    await rig.sync()
    tab = await open_tab(rig.url)
    keys = [f"RIG-{number}" for number in range(1, 131)]
    await tab.shows(*keys[:50])
    await tab.card("RIG-50").scroll_into_view_if_needed()
    await tab.shows(*keys[:100])
    await tab.button("Label").click()
    await tab.page.keyboard.type("half a wo")
    place = await tab.card("RIG-50").bounding_box()

    linear.edit_issue(issues[119], title="Rises from a page that is not loaded")
    await rig.deliver()

    await tab.shows("RIG-120", *keys[:100])
    await tab.page.wait_for_function("() => !document.getAnimations().length")
    assert abs((await tab.card("RIG-50").bounding_box())["y"] - place["y"]) <= 1
    await expect(tab.page.locator(":focus")).to_have_value("half a wo")
    await tab.card("RIG-100").scroll_into_view_if_needed()
    await tab.shows("RIG-120", *(key for key in keys if key != "RIG-120"))


async def test_a_scrolled_lane_holds_still_while_its_cards_slide(rig, open_tab):
    """The browser's own anchoring gives up on a card whose `translate` has changed."""
    linear = rig.simulator
    issues = [
        linear.create_issue("RIG", progress="started", at=linear.now() - timedelta(hours=hours))
        for hours in range(1, 46)
    ]
    await rig.sync()
    tab = await open_tab(rig.url)
    await tab.card("RIG-20").evaluate("card => card.scrollIntoView({block: 'center'})")
    await tab.page.evaluate("""() => document.querySelectorAll(".card").forEach(
        (card) => card.animate({ translate: ["0 0.1px", "0 0"] }, { duration: 900, iterations: 99 })
    )""")
    place = await tab.card("RIG-20").bounding_box()

    for issue in issues[-3:]:
        linear.edit_issue(issue, title="Rises from below the view to above it")
    await rig.deliver()

    await expect(tab.page.locator(".card", has_text="Rises from below")).to_have_count(3)
    await tab.page.evaluate("document.getAnimations().forEach((each) => each.cancel())")
    assert abs((await tab.card("RIG-20").bounding_box())["y"] - place["y"]) <= 1


async def test_a_page_that_an_update_overtakes_does_not_undo_it(rig, open_tab):
    linear = rig.simulator
    issues = [
        linear.create_issue("RIG", progress="started", at=linear.now() - timedelta(hours=hours))
        for hours in range(1, 53)
    ]
    await rig.sync()
    tab = await open_tab(rig.url)
    await expect(tab.card("RIG-50")).to_be_attached()
    held = []

    async def hold_pages(route):
        if "query Lanes" in route.request.post_data:
            held.append((route, await route.fetch()))
        else:
            await route.continue_()

    await tab.page.route("**/graphql", hold_pages)
    await tab.card("RIG-50").scroll_into_view_if_needed()
    [(route, stale)] = await eventually(lambda: held)
    linear.set_state(issues[50], "Blocked")
    await rig.deliver()
    await expect(tab.card("RIG-51", "BLOCKED")).to_be_visible()

    await route.fulfill(response=stale)

    await expect(tab.card("RIG-52")).to_be_attached()
    await expect(tab.card("RIG-51")).to_have_count(1)
    await expect(tab.card("RIG-51", "BLOCKED")).to_be_visible()
