"""How the board page bears a steady stream of changes, with many cards loaded."""

import asyncio
import time
from dataclasses import dataclass

from playwright.async_api import async_playwright

from tests.bench.board_page import ask_for_board, counts_in, queries
from tests.bench.clients import PATIENCE
from tests.bench.figures import Figure, ms
from tests.browser.tab import DESKTOP, Tab, launch

CARDS = 1000
CHANGES_A_SECOND = 10
FULL_ITEMS, FULL_SECONDS = 100_000, 300
# Memory counts as flat within this factor. The heap also holds the code that has been compiled.
FLAT = 1.2

# It records the tasks of over 50 ms, and the time of the first frame that had each card's title.
# `takeShown` empties that record, so that it adds nothing to the heap that is measured.
_WATCH = """() => {
  window.longTasks = [];
  new PerformanceObserver((list) => {
    longTasks.push(...list.getEntries().map((task) => task.duration));
  }).observe({ type: "longtask" });
  let shown = {};
  window.takeShown = () => [shown, shown = {}][0];
  new MutationObserver((records) => {
    const nodes = records.flatMap(({ type, target, addedNodes }) =>
      type === "characterData" ? [target.parentElement] : [...addedNodes]);
    const titles = nodes.flatMap((node) =>
      [...(node?.closest?.(".card") ?? node)?.querySelectorAll?.(".card-title") ?? []]);
    const texts = titles.map((title) => title.textContent);
    requestAnimationFrame(() => texts.forEach((text) => shown[text] ??= Date.now()));
  }).observe(document.body, { subtree: true, childList: true, characterData: true });
}"""
_LANE = """(lane) => [
  Number(lane.querySelector(".count").textContent.replace(/\\D/g, "")),
  [...lane.querySelectorAll(".card")].map((card) =>
    [card.dataset.key, card.querySelector(".card-title").textContent]),
]"""
_PAGE = """query ($lane: IssueState!, $after: String) { board { lane(state: $lane) {
  issues(first: 200, after: $after) { nodes { key title } pageInfo { hasNextPage endCursor } }
} } }"""
_AT_REST = "() => !document.getAnimations().length"


@dataclass(frozen=True)
class Usage:
    """What the page holds after a collection, and the CPU time of its main thread so far."""

    cards: int
    nodes: int
    heap_megabytes: float
    cpu_seconds: float


@dataclass(frozen=True)
class Outcome:
    before: Usage
    after: Usage
    long_tasks: list[float]
    most_behind: float

    @property
    def is_flat(self):
        before, after = self.before, self.after
        return (
            after.nodes <= FLAT * before.nodes
            and after.heap_megabytes <= FLAT * before.heap_megabytes
        )


async def measure(lab):
    seconds = max(1, min(FULL_SECONDS, FULL_SECONDS * lab.items // FULL_ITEMS))
    async with (
        lab.serving(lab.items) as (provider, server),
        async_playwright() as playwright,
        await launch(playwright) as browser,
    ):
        tab = Tab(await browser.new_page(viewport=DESKTOP), server.url)
        outcome = await follow(tab, provider, server, seconds)
    before, after, long_tasks = outcome.before, outcome.after, outcome.long_tasks
    longest = f", the longest {ms(max(long_tasks))}" if long_tasks else ""
    cpu = (after.cpu_seconds - before.cpu_seconds) / (seconds * CHANGES_A_SECOND)
    return [
        Figure(
            f"The page with {before.cards:,} cards, {CHANGES_A_SECOND} changes a second"
            f" for {seconds} s",
            f"{len(long_tasks)} tasks over 50 ms{longest}; {ms(cpu)} of CPU a change;"
            f" at most {ms(outcome.most_behind)} behind",
            target="no task over 50 ms",
            met=not long_tasks,
        ),
        Figure(
            "The same: the page's memory",
            f"heap {before.heap_megabytes:.1f} → {after.heap_megabytes:.1f} MB,"
            f" {before.nodes:,} → {after.nodes:,} nodes, {after.cards:,} cards at the end",
            target=f"flat: at most {FLAT}x",
            met=outcome.is_flat,
        ),
    ]


async def follow(tab, provider, server, seconds):
    page = tab.page
    await tab.visit("/")
    await _load_cards(page)
    devtools = await page.context.new_cdp_session(page)
    await devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    before = await _usage(page, devtools)
    await page.evaluate(_WATCH)

    edits, sent_at = await _send_edits(provider, server, seconds * CHANGES_A_SECOND)
    await server.caught_up_with(edits)
    await _until_equal_to_the_api(page, server)
    await page.wait_for_function(_AT_REST)

    long_tasks = [each / 1000 for each in await page.evaluate("longTasks")]
    shown_at = await page.evaluate("takeShown()")
    assert tab.faults == []
    # An edit is never drawn if the next one of its card comes before the frame does.
    behind = [shown_at[title] / 1000 - at for title, at in sent_at.items() if title in shown_at]
    return Outcome(before, await _usage(page, devtools), long_tasks, max(behind))


async def _load_cards(page):
    """It scrolls each lane down as a reader would, and then back to where the changes arrive."""
    await page.locator(".card").first.wait_for()
    for name in queries().lanes:
        lane = page.locator(f"[data-lane={name}]")
        cards, more = lane.locator(".card"), lane.locator(".more")
        while (loaded := await cards.count()) < CARDS / len(queries().lanes) and await more.count():
            await more.evaluate("(more) => more.scrollIntoView()")
            await cards.nth(loaded).wait_for(state="attached")
        await lane.locator(".cards").evaluate("(cards) => cards.scrollTo(0, 0)")


async def _send_edits(provider, server, count):
    """The edits, and when each was sent, by its title. No delivery waits for the one before it."""
    edits, sent_at, sending, began = [], {}, [], time.monotonic()
    for turn in range(count):
        await asyncio.sleep(began + turn / CHANGES_A_SECOND - time.monotonic())
        edits.append(edit := provider.edit())
        sent_at[edit.title] = time.time()
        sending.append(asyncio.create_task(provider.send(edit.delivery, server.webhook_url)))
    assert set(await asyncio.gather(*sending)) == {200}
    return edits, sent_at


async def _until_equal_to_the_api(page, server):
    """Each lane of the page must have the API's count, and the cards at the top of the API's."""
    counts = counts_in(ask_for_board(server.client).data)
    deadline = time.monotonic() + PATIENCE
    for name in queries().lanes:
        lane = page.locator(f"[data-lane={name}]")
        while True:
            count, cards = await lane.evaluate(_LANE)
            top = _top_of(server, name, max(len(cards), 1))
            if (count, cards) == (counts[name], top):
                break
            assert time.monotonic() < deadline, f"the page's {name} differs from the API's"
            await asyncio.sleep(0.5)


def _top_of(server, lane, count):
    cards, after = [], None
    while len(cards) < count:
        answer = server.client.ask(_PAGE, lane=lane, after=after)
        page = answer.data["board"]["lane"]["issues"]
        cards += [[card["key"], card["title"]] for card in page["nodes"]]
        if not page["pageInfo"]["hasNextPage"]:
            break
        after = page["pageInfo"]["endCursor"]
    return cards[:count]


async def _usage(page, devtools):
    cpu_seconds = (await _metrics(devtools))["TaskDuration"]
    # Nodes that the first collection finds unreachable are freed by the second.
    for _ in range(2):
        await devtools.send("HeapProfiler.collectGarbage")
    metrics = await _metrics(devtools)
    cards = await page.evaluate("document.querySelectorAll('.card').length")
    return Usage(cards, int(metrics["Nodes"]), metrics["JSHeapUsedSize"] / 1e6, cpu_seconds)


async def _metrics(devtools):
    answer = await devtools.send("Performance.getMetrics")
    return {each["name"]: each["value"] for each in answer["metrics"]}
