"""The panel's links, keys and wide content, and that an open page equals a reloaded one."""

from random import Random

import pytest
from playwright.async_api import expect

from tests.browser.tab import PHONE
from tests.changes import RandomChanges
from tests.support import eventually

# Times are worded by the clock, as a timeline's sums are, though not its events. No log holds the
# explanation's deliveries or the comments.
TEXT = """() => [...document.querySelectorAll("main .board, .panel")].map((part) => {
  const copy = part.cloneNode(true);
  const unlogged = "relative-time, .timeline + .table, [aria-label='Why is it here?'], .comments";
  copy.querySelectorAll(unlogged).forEach((e) => e.remove());
  return copy.textContent;
})"""
# The panel also rereads its item now and then, which must not be what keeps it equal.
NO_LONG_TIMERS = """{
  const set = setTimeout;
  window.setTimeout = (task, delay) => (delay >= 10000 ? 0 : set(task, delay));
}"""
# How many lines the text of each element takes.
LINES = """(elements) => elements.map((element) => {
  const range = document.createRange();
  range.selectNodeContents(element);
  return new Set([...range.getClientRects()].map((box) => Math.round(box.bottom))).size;
})"""


@pytest.fixture
async def rig(rig_for, linear, github):
    return await rig_for(linear, github)


async def test_open_pages_equal_reloaded_ones(rig, open_tab):
    changes = await RandomChanges.begin(rig, Random(4))
    paths = ("/issue/RIG-1", "/pull/acme%2Fweb%231", "/pull/acme%2Fweb%232")
    tabs = [await open_tab(rig.url, path, script=NO_LONG_TIMERS) for path in paths]
    for tab in tabs:
        await expect(tab.panel).to_contain_text("History")
        await expect(tab.card("acme/web#1").or_(tab.card("RIG-1"))).to_be_attached()
    async for _ in changes.each_kind(most=8):
        pass
    changes.retitle_issues()
    await rig.deliver()

    for tab, path in zip(tabs, paths, strict=True):
        reloaded = await open_tab(rig.url, path)
        await expect(reloaded.panel).to_contain_text("History")
        await expect(reloaded.page.locator("main .board > *")).to_be_attached()
        wanted = await reloaded.page.evaluate(TEXT)

        async def is_equal(page=tab.page, wanted=wanted):
            assert await page.evaluate(TEXT) == wanted
            return True

        await eventually(is_equal)
        await reloaded.page.close()


async def test_a_link_is_checked_explained_and_undone(rig, linear, github, open_tab):
    for scope in ("RIG", "RIG", "WEB"):
        linear.create_issue(scope)
    github.open_pull("acme/web", title="RIG-1 Mend it")
    await rig.sync()
    tab = await open_tab(rig.url, "/pull/acme%2Fweb%231")
    field, toast = tab.page.get_by_label("An issue's key or URL"), tab.page.locator(".toast")

    for key, said in {
        "RIG-333": "RIG-333 does not exist at Linear",
        "WEB-1": "It waits for WEB-1 to be mirrored. It will then replace the link to RIG-1.",
        "RIG-2": "acme/web#1 no longer shows on RIG-1.",
    }.items():
        await field.fill(key)
        await tab.press("Enter")
        await expect(toast).to_contain_text(said)
    await expect(tab.panel.get_by_label("Links")).to_contain_text("replaced by a link made here")

    for key in ("WEB-1", "RIG-2"):
        await tab.button(f"Unlink {key}").click()
        await expect(tab.button(f"Unlink {key}")).to_have_count(0)
        await expect(tab.panel).to_be_focused()
    await expect(tab.card("acme/web#1")).to_contain_text("RIG-1")

    await rig.query(
        'mutation { setScope(provider: GITHUB, repo: "acme/web", enabled: false) { repo } }'
    )
    await tab.page.reload()
    comments = tab.panel.locator(".comments")
    await comments.scroll_into_view_if_needed()
    await expect(comments).to_contain_text("acme/web#1 is gone from its provider")


async def test_a_long_wide_body_scrolls_and_a_new_key_keeps_what_is_typed(rig, linear, open_tab):
    cells = ["f" * 64, "1,234,567.89", "2026-12-29", "`snake_case_name`", "re-indexing"] * 2
    table = "\n".join("|".join(row) for row in (["Measurement"] * 10, ["-"] * 10, cells))
    body = f"{table}\n\n```\n{'wide ' * 60}\n```\n\n" + "A paragraph.\n\n" * 60
    issue = linear.create_issue("RIG", body=body, progress="started")
    await rig.sync()
    tab = await open_tab(rig.url, "/issue/RIG-1", viewport=PHONE)
    markdown = tab.panel.locator(".markdown")
    await expect(markdown).to_be_visible()

    picture = "<svg xmlns='http://www.w3.org/2000/svg' width='2000' height='100'/>"
    await markdown.evaluate(
        "(body, src) => body.appendChild(Object.assign(new Image(), {src, alt: 'Wide'})).decode()",
        f"data:image/svg+xml,{picture}",
    )
    assert await markdown.evaluate("(body) => body.scrollWidth <= body.clientWidth")
    lines = await markdown.locator(":is(th, td) > div:not(:has(code)), code").evaluate_all(LINES)
    assert lines == [1] * 21
    assert await tab.serious_findings() == []

    await tab.press("End")
    await expect(tab.panel.get_by_label("History")).to_be_in_viewport()
    await expect(tab.button("Close")).to_be_in_viewport()

    field = tab.page.get_by_label("A pull request's key or URL")
    await field.fill("acme/we")
    linear.move_issue(issue, "OPS")
    await rig.deliver()
    await expect(tab.page.get_by_role("dialog", name="OPS-1")).to_contain_text("OPS-1 is in")
    await expect(tab.page).to_have_url(f"{rig.url}/issue/OPS-1")
    await expect(field).to_have_value("acme/we")
    await expect(field).to_be_focused()
    await expect(field).to_be_in_viewport()
