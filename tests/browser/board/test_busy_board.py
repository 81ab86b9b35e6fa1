"""A change costs a long board little, and a board that is left open does not grow."""

import random
import re
from datetime import timedelta

from playwright.async_api import expect

from tests.support import ROOT, eventually

# Any of the server's files gives the modules an origin, and this one runs no page.
BLANK = "/static/icon.svg"
LANES = """() => [...document.querySelectorAll(".lane")].map((lane) =>
  [...lane.querySelectorAll(".count, .card-key, .card-title")].map((each) => each.textContent))"""
# From now on, this records the keys of the cards that are added, removed or changed.
WATCH_CARDS = """() => {
  window.touched = new Set();
  new MutationObserver((records) => records.forEach(({ target, addedNodes, removedNodes }) => {
    const elements = [...addedNodes, ...removedNodes].filter((node) => node instanceof Element);
    const cards = elements.flatMap((each) => [each, ...each.querySelectorAll(".card")]);
    for (const each of [target, ...cards]) touched.add(each.closest?.(".card")?.dataset.key);
    touched.delete(undefined);
  })).observe(document.querySelector("main"), { subtree: true, childList: true, attributes: true });
}"""
# A hidden tab has no frames. This holds them back until `show` is called.
HIDE = """() => {
  const frame = window.requestAnimationFrame;
  window.held = [];
  window.requestAnimationFrame = (task) => held.push(task);
  window.show = () => held.forEach((task) => (window.requestAnimationFrame = frame)(task));
}"""
# From now on, this holds the observers that have been made and not disconnected.
COUNT_OBSERVERS = """() => {
  Object.assign(window, { made: 0, connected: new Set() });
  window.IntersectionObserver = class extends IntersectionObserver {
    observe(element) { made++; connected.add(this); super.observe(element); }
    disconnect() { connected.delete(this); super.disconnect(); }
  };
}"""
SPLIT = """async (steps) => {
  const chunks = new (await import("/static/board/chunks.js")).Chunks();
  return steps.map((keys) => chunks.split(keys.map((sortKey) => ({ sortKey })))
    .map(({ key, cards }) => [key, cards.map(({ sortKey }) => sortKey)]));
}"""


def started(linear, count):
    return [
        linear.create_issue("RIG", progress="started", at=linear.now() - timedelta(hours=hours))
        for hours in range(1, count + 1)
    ]


async def load_all(tab):
    """Pages to the end of each lane."""

    async def is_whole():
        await tab.page.evaluate("document.querySelector('.more button')?.click()")
        return not await tab.page.locator(".more").count()

    await expect(tab.page.locator(".card").first).to_be_attached()
    await eventually(is_whole)


async def test_the_ends_that_a_lane_has_had_are_no_longer_watched(rig, open_tab):
    started(rig.simulator, 210)
    await rig.sync()
    tab = await open_tab(rig.url)
    await expect(tab.page.locator(".card").first).to_be_attached()
    await tab.page.evaluate(COUNT_OBSERVERS)
    await load_all(tab)
    made, connected = await tab.page.evaluate("[made, connected.size]")
    assert made > connected == 1


async def test_a_stream_of_changes_leaves_the_page_short_and_equal_to_a_fresh_one(rig, open_tab):
    linear, chance = rig.simulator, random.Random(1)
    issues = started(linear, 110)
    await rig.sync()
    tab = await open_tab(rig.url)
    await expect(tab.card("RIG-50")).to_be_attached()
    assert not await tab.card("RIG-50").evaluate(
        "(card) => card.checkVisibility({ contentVisibilityAuto: true })"
    )

    await tab.page.evaluate(WATCH_CARDS)
    linear.set_state(issues[2], "Blocked")
    await rig.deliver()
    await expect(tab.card("RIG-3", "BLOCKED")).to_be_visible()
    assert await tab.page.evaluate("[...touched]") == ["RIG-3"]

    updates = []
    await tab.page.evaluate(HIDE)
    await tab.page.evaluate("touched.clear()")
    for _ in range(4):
        for issue in chance.sample(issues[50:], 20):
            progress = chance.choice(["started"] * 7 + ["done", "backlog"])
            updates.append(title := f"Edit {len(updates)}")
            linear.edit_issue(issue, title=title, progress=progress)
        await rig.deliver()
    linear.edit_issue(issues[2], title="The last edit")
    await rig.deliver()
    await eventually(lambda: tab.page.evaluate("held.length"))
    assert await tab.page.evaluate("[held.length, touched.size]") == [1, 0]
    await tab.page.evaluate("show()")

    await expect(tab.card("RIG-3")).to_contain_text("The last edit")
    assert 50 <= await tab.page.locator("[data-lane=IN_PROGRESS] .card").count() <= 70
    await load_all(tab)
    shown = await tab.page.evaluate(LANES)
    await tab.page.reload()
    await load_all(tab)
    assert shown == await tab.page.evaluate(LANES)


async def test_the_cards_at_the_readers_place_outlast_any_trimming(rig, open_tab):
    linear = rig.simulator
    issues = started(linear, 110)
    await rig.sync()
    tab = await open_tab(rig.url)
    await expect(tab.card("RIG-50")).to_be_attached()
    assert await tab.page.evaluate("find('RIG-30')")
    await tab.card("RIG-30").scroll_into_view_if_needed()
    await expect(tab.card("RIG-30")).to_be_in_viewport()
    await tab.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    place = await tab.card("RIG-30").bounding_box()

    for issue in issues[60:]:
        linear.edit_issue(issue, title="It rises")
    await rig.deliver()

    await expect(tab.page.locator(".card", has_text="It rises")).to_have_count(50)
    await tab.page.wait_for_function("() => !document.getAnimations().length")
    assert abs((await tab.card("RIG-30").bounding_box())["y"] - place["y"]) <= 1


async def test_chunks_keep_the_order_stay_small_and_seldom_trade_cards(rig, open_tab):
    chance, keys = random.Random(1), [str(number) for number in range(100)]
    steps = [keys.copy()]
    for number in range(100, 500):
        keys.insert(chance.choice([0, 25, -1, chance.randrange(len(keys))]), str(number))
        if chance.random() < 0.7:
            keys.remove(chance.choice(keys))
        steps.append(keys.copy())
    tab = await open_tab(rig.url, BLANK)

    traded, before = 0, {}
    for step, chunks in zip(steps, await tab.page.evaluate(SPLIT, steps), strict=True):
        assert [card for _, cards in chunks for card in cards] == step
        assert len(dict(chunks)) == len(chunks)
        assert all(0 < len(cards) <= 20 for _, cards in chunks)
        now = {card: key for key, cards in chunks for card in cards}
        traded += sum(before.get(card, key) != key for card, key in now.items())
        before = now
    assert traded < len(steps)


def test_no_selector_has_a_lane_restyled_whenever_a_card_enters_it():
    sibling_of_a_bare_tag = re.compile(r"(?:^|[\s>,])(?:\*|[a-z][a-z0-9]*)\s*[+~]")
    for sheet in (ROOT / "web").rglob("*.css"):
        rules = re.sub(r"/\*.*?\*/", "", sheet.read_text(), flags=re.DOTALL)
        selectors = re.findall(r"([^{};]+)\{", rules)
        assert not list(filter(sibling_of_a_bare_tag.search, selectors)), sheet
