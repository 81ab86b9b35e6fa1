"""A page in Chromium that remembers whatever went wrong in it."""

import os
import shutil

from playwright.async_api import expect

from tests.support import ROOT

# This list takes the place of Playwright's own.
UNWANTED_FEATURES = [
    # These call other hosts.
    "AimEnabled",
    "HttpsUpgrades",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PreconnectToSearch",
    # These hinder automation.
    "DestroyProfileOnBrowserClose",
    "PaintHolding",
    # The address bar's own pages cost more to start than the page under test.
    "SpareRendererForSitePerProcess",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxPopup",
]
FLAGS = [
    f"--disable-features={','.join(UNWANTED_FEATURES)}",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
DESKTOP = {"width": 1440, "height": 900}
PHONE = {"width": 390, "height": 844}
AXE = ROOT / "node_modules/axe-core/axe.min.js"
# This focuses an element, and from then on records its controls and where the focus goes.
WATCH_FOCUS = """(within) => {
  const all = within.querySelectorAll("a[href], summary, :enabled:not(option), [tabindex='0']");
  const controls = [...all].filter((each) => each.checkVisibility({ visibilityProperty: true }));
  const stops = [];
  within.focus();
  within.addEventListener("focusin", ({ target }) => stops.push(target));
  return { controls, stops };
}"""
TAB_FAULTS = """({ controls, stops }) => {
  const name = (each) => each.ariaLabel || each.labels?.[0]?.textContent || each.textContent.trim();
  return [
    ...stops.filter((each) => !name(each)).map((each) => ["no name", each]),
    ...controls.filter((each) => !stops.includes(each)).map((each) => ["not reached", each]),
  ].map(([fault, element]) => `${fault}: ${element.outerHTML.slice(0, 100)}`);
}"""


async def launch(playwright):
    # The headless shell is the same engine without the browser around it, and is quicker.
    installed = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    path = os.environ.get("LANEWAY_TEST_CHROMIUM") or installed
    assert path, "install chromium, or set LANEWAY_TEST_CHROMIUM to its path"
    return await playwright.chromium.launch(executable_path=path, args=FLAGS)


class Tab:
    """`expected` are parts of the console errors that a test brings about on purpose."""

    def __init__(self, page, origin, expected=()):
        self.page, self.origin = page, origin
        self.faults = []
        # A test may send the tab to these as well, such as to sign in.
        self.other_origins = []
        self._expected = expected
        page.on("console", self._logged)
        page.on("pageerror", lambda error: self.faults.append(f"uncaught: {error}"))
        page.on("dialog", lambda dialog: self.faults.append(f"dialog: {dialog.message}"))
        page.on("request", lambda request: self._requested(request.url))
        page.on("websocket", lambda socket: self._requested(socket.url.replace("ws", "http", 1)))
        self.panel = page.locator(".panel")
        self.banner = page.locator(".banner")
        self.freshness = page.locator("button.freshness")

    def _logged(self, message):
        if message.type == "error" and not any(part in message.text for part in self._expected):
            self.faults.append(f"console: {message.text}")

    def _requested(self, url):
        if not url.startswith(tuple(f"{each}/" for each in (self.origin, *self.other_origins))):
            self.faults.append(f"left the origin: {url}")

    async def visit(self, path):
        await self.page.goto(self.origin + path)

    async def poll_now(self):
        """Coming back to a tab makes it poll, which spares a test the five seconds."""
        await self.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    async def rewrite_queries(self, old, new):
        """Replace text in each later query, as to get several pages from a few items."""
        await self.page.route(
            "**/graphql",
            lambda route: route.continue_(post_data=route.request.post_data.replace(old, new)),
        )

    async def sign_in(self, token):
        await self.page.reload()
        await self.page.get_by_label("Access token").fill(token)
        await self.press("Enter")
        await expect(self.button("Sign out")).to_be_visible()

    def card(self, key, lane=None):
        within = f"[data-lane={lane}]" if lane else "main"
        return self.page.locator(f"{within} .card[data-key='{key}']")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def text(self, text):
        return self.page.get_by_text(text).filter(visible=True).first

    async def shows(self, *keys, within="main"):
        """Exactly these cards, in this order."""
        await expect(self.page.locator(f"{within} .card-key")).to_have_text(list(keys))

    async def press(self, *keys):
        for key in keys:
            await self.page.keyboard.press(key)

    async def tab_order_faults(self):
        """Press Tab once for each control of the page, which must reach all and nothing unnamed."""
        watch = await self.page.locator(".page").evaluate_handle(WATCH_FOCUS)
        await self.press(*["Tab"] * await watch.evaluate("({ controls }) => controls.length"))
        return await watch.evaluate(TAB_FAULTS)

    async def serious_findings(self):
        """What axe finds. It is evaluated, since the page's policy refuses a script tag."""
        if not await self.page.evaluate("'axe' in window"):
            await self.page.evaluate(AXE.read_text())
        result = await self.page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")
        return [
            (violation["id"], node["html"], node["failureSummary"])
            for violation in result["violations"]
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]
