"""A board that people sign in to through the real Gitea, each in a browser of their own."""

from playwright.async_api import expect

from tests.gitea.server import PASSWORD


class Office:
    """Gitea's users have the verified addresses NAME@example.com."""

    def __init__(self, url, gitea_server, open_tab):
        self.url = url
        self._gitea = gitea_server
        self._open_tab = open_tab

    async def open(self, path="/", *, expected=(), **options):
        """Return a new browser's tab, on the sign-in page."""
        tab = await self._open_tab(self.url, path, expected=("401", *expected), **options)
        tab.other_origins.append(self._gitea.url)
        # Gitea's forms work without its scripts and styles, which take seconds to load.
        await tab.page.route(f"{self._gitea.url}/assets/**", lambda route: route.fulfill(body=""))
        await expect(tab.link("Continue with 127.0.0.1")).to_be_focused()
        return tab

    async def go_through_gitea(self, tab, person):
        """Do it by keyboard alone, from the sign-in page. Each person is asked to consent once."""
        await tab.press("Enter")
        await tab.page.locator("#user_name").fill(person)
        await tab.page.locator("#password").fill(PASSWORD)
        await tab.press("Enter")
        consent = tab.page.locator("#authorize-app")
        await expect(consent.or_(tab.page.locator("main#view"))).to_be_attached()
        if await consent.count():
            await consent.press("Enter")

    async def sign_in(self, person, path="/", **options):
        """Return a new browser's tab, in which the person has signed in and is at the path."""
        tab = await self.open(path, **options)
        await self.go_through_gitea(tab, person)
        await expect(tab.button("Sign out")).to_be_visible()
        return tab
