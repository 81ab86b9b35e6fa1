"""The lasting history on the pages: "Since yesterday", and a card's timeline."""

from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs, urlsplit

from playwright.async_api import expect

from tests.browser.tab import PHONE
from tests.events.steps import ago


async def test_since_yesterday_follows_the_filter_the_keyboard_and_new_events(rig, open_tab):
    linear = rig.simulator
    linear.create_issue("RIG", title="Untouched", labels=["bug"], at=ago(linear, days=9))
    bug = linear.create_issue("RIG", title="<b>Leak</b>", labels=["bug"], at=ago(linear, days=9))
    linear.edit_issue(bug, progress="started", at=ago(linear, minutes=5))
    linear.create_issue("RIG", title="No bug", at=ago(linear, minutes=9))
    await rig.sync()
    tab = await open_tab(rig.url, "/?label=bug")
    await expect(tab.card("RIG-2")).to_be_visible()
    await tab.press("y")
    await expect(tab.page).to_have_url(f"{rig.url}/?label=bug&since=yesterday")
    lines = tab.page.locator(".since-yesterday .event")
    await expect(lines).to_contain_text(["Moved from Todo to In progress"])
    await tab.shows("RIG-2")
    await expect(tab.link("RIG-2 <b>Leak</b>")).to_have_text("<b>Leak</b>")
    await expect(tab.text("Laneway has followed some scopes only since")).to_be_visible()
    export = urlsplit(await tab.link("Export these events as CSV").get_attribute("href"))
    assert (export.path, parse_qs(export.query)["labels"]) == ("/export/events.csv", ["bug"])

    linear.edit_issue(bug, progress="done")
    await rig.deliver()
    await expect(lines).to_contain_text(["Moved from Todo", "Closed"])
    await tab.link("Clear").click()
    await tab.shows("RIG-2", "RIG-3")
    await tab.press("j", "Enter")
    await expect(tab.panel).to_contain_text("Leak")
    await tab.press("Escape")

    linear.delete_issue(bug)
    await rig.deliver()
    await expect(tab.link("RIG-2")).to_have_text("Its text was erased")
    await tab.link("Backlog").click()
    await expect(tab.page).to_have_url(f"{rig.url}/backlog")
    await tab.press("Control+k")
    await tab.page.get_by_role("option", name="Show what happened since yesterday").click()
    await expect(tab.button("Since yesterday")).to_have_attribute("aria-pressed", "true")

    await tab.rewrite_queries("first: 250", "first: 12")
    ids = {
        str(age): linear.create_issue("RIG", title=str(age), at=ago(linear, minutes=age))
        for age in range(10, 35)
    }
    await rig.deliver()
    titles = tab.page.locator(".since-yesterday .card-title")
    await tab.visit("/?since=yesterday")
    await expect(tab.text("The latest 12 events")).to_be_visible()
    shown = await titles.count()
    await tab.button("Show earlier events").press("Enter")
    await expect(titles.nth(shown)).to_be_focused()
    await expect(titles.nth(shown)).to_be_in_viewport()

    # An event takes the chosen item from the foot of the list to its head.
    await tab.press(*"j" * 12)
    await expect(titles.first).not_to_be_in_viewport()
    linear.edit_issue(ids[await titles.last.inner_text()], progress="started")
    await rig.deliver()
    await expect(titles.first).to_be_focused()
    await expect(titles.first).to_be_in_viewport()


async def test_on_a_monday_it_reaches_back_to_friday_in_the_readers_zone(rig, open_tab):
    tab = await open_tab(rig.url, "/archive", timezone_id="Asia/Tokyo", locale="en-US")
    start = tab.page.locator(".since-head time")
    # It is already Monday in Tokyo.
    monday = datetime(2026, 3, 8, 20, tzinfo=UTC)
    for days, day, instant in ((0, "Friday, March 6", "03-05"), (1, "Monday, March 9", "03-08")):
        await tab.page.clock.set_fixed_time(monday + timedelta(days=days))
        await tab.visit("/pulls?since=yesterday")
        await expect(start).to_have_text(day)
        await expect(start).to_have_attribute("datetime", f"2026-{instant}T15:00:00.000Z")
        await expect(tab.text("There has been no event since then.")).to_be_visible()


async def test_a_timeline_has_a_bar_a_table_and_says_what_is_not_known(rig, open_tab):
    linear, now = rig.simulator, ago(rig.simulator, seconds=0)
    id = linear.create_issue("RIG", at=now - timedelta(days=5))
    linear.edit_issue(id, progress="started", at=now - timedelta(days=2))
    linear.edit_issue(id, progress="done", at=now - timedelta(days=1))
    await rig.sync()
    tab = await open_tab(rig.url, "/issue/RIG-1", viewport=PHONE)
    timeline = tab.panel.get_by_role("region", name="Timeline")
    await expect(timeline.locator("tbody tr")).to_have_text(
        [
            "Waiting3d75%",
            *(f"{phase}None seen" for phase in ("Work", "Agent", "Checks", "Review")),
            "Not known1d25%",
            "Whole life4d100%",
        ]
    )
    await expect(timeline).to_contain_text("Laneway was not watching")
    await expect(timeline.locator(".event")).to_contain_text(["Closed", "Opened"])
    parts = timeline.get_by_role("img", name="Waiting 3d, Not known 1d").locator("span")
    waiting, unknown = [(await each.bounding_box())["width"] for each in await parts.all()]
    assert round(waiting / unknown, 1) == 3
    await timeline.get_by_role("group", name="Time in each phase").focus()
    await expect(timeline.get_by_role("group", name="Time in each phase")).to_be_focused()
