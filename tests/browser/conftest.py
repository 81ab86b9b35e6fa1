from contextlib import AsyncExitStack

import pytest
from playwright.async_api import async_playwright, expect

from fixtures.linear import LinearSimulator
from tests.browser.office import Office
from tests.browser.tab import DESKTOP, Tab, launch
from tests.process import free_port
from tests.sign_in import serving_sign_in

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session", autouse=True)
def compile_cache(tmp_path_factory):
    """Each test starts Playwright's driver, which then need not be compiled again."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NODE_COMPILE_CACHE", str(tmp_path_factory.mktemp("node")))
        yield


@pytest.fixture
async def rig(rig_for):
    return await rig_for(LinearSimulator())


@pytest.fixture
async def open_tab(rig_for):
    """Every test fails on a console error or a request to another origin.

    It depends on `rig_for` so that the browser closes before the server does.
    """
    tabs = []
    async with async_playwright() as playwright:
        browser = await launch(playwright)

        async def open_(origin, path="/", *, expected=(), script=None, **options):
            context = await browser.new_context(**{"viewport": DESKTOP} | options)
            if script:
                await context.add_init_script(script)
            tabs.append(tab := Tab(await context.new_page(), origin, expected))
            await tab.visit(path)
            return tab

        yield open_
        faults = [fault for tab in tabs for fault in tab.faults]
        await browser.close()
    assert faults == []


@pytest.fixture
async def office_servers(rig_for):
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
def office_for(gitea_server, office_servers, open_tab):
    """`await office_for(rig)` closes the rig's board to all but dana, an admin, and lee, a member.

    The rig's own URL then needs a token, so make its queries first. Keywords are settings. The
    order of the fixtures has the browser close before the servers do.
    """

    async def start(rig, **settings):
        port = free_port()
        client = gitea_server.oauth_client(f"http://127.0.0.1:{port}/session/oidc/callback")
        lists = {"oidc_admins": "dana@example.com", "oidc_members": "lee@example.com"}
        server = serving_sign_in(rig, gitea_server.url, *client, port=port, **lists | settings)
        return Office(await office_servers.enter_async_context(server), gitea_server, open_tab)

    return start
