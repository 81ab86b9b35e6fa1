"""The API's address in a browser, and the commands that pages advise."""

from playwright.async_api import expect

from model.access.roles import Role
from model.services.access import create_token
from tests.process import serving
from tests.support import ROOT


async def test_from_a_checkout_with_no_internet(store, database_url, open_tab):
    env = {"LANEWAY_DATABASE_URL": database_url}
    async with serving("serve", program=[ROOT / "run"], env=env) as server:
        tab = await open_tab(server.url, expected=["401", "net::ERR_FAILED"])
        await expect(tab.text("./run serve --forge-linear-teams")).to_be_visible()
        await expect(tab.text("./run demo")).to_be_visible()
        await tab.link("Agents").click()
        await expect(tab.text("./run agent run --server")).to_be_visible()

        token = await create_token(store, "reader", Role.READ)
        await expect(tab.page.get_by_label("Access token")).to_be_visible()
        await tab.visit("/graphql")
        await expect(tab.text("This is the address of the GraphQL API")).to_be_visible()
        await expect(tab.text("./run token create")).to_be_visible()
        assert tab.faults == []

        # Requests for GraphiQL are left unanswered, as behind a firewall that drops them.
        await tab.page.route("https://unpkg.com/**", lambda route: None)
        await tab.page.get_by_label("Access token").fill(token)
        await tab.press("Enter")
        await expect(tab.text("your browser cannot reach that site")).to_be_visible()
        await expect(tab.text(f"curl {server.url}/graphql")).to_be_visible()
        await tab.link("the schema").click()
        await expect(tab.text("type Query {")).to_be_visible()
        assert await tab.page.inner_text("pre") == (ROOT / "schema.graphql").read_text()

        # A blocker fails them at once, so the script that starts GraphiQL gets its turn.
        await tab.page.route("https://unpkg.com/**", lambda route: route.abort())
        await tab.visit("/graphql")
        await expect(tab.text("your browser cannot reach that site")).to_be_visible()

        assert all(each.startswith("left the origin: https://unpkg.com/") for each in tab.faults)
        assert any("graphiql.min.js" in each for each in tab.faults)
        tab.faults.clear()
        await tab.page.close()
