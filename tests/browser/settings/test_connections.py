"""Settings, where one provider has two connections to one host."""

from playwright.async_api import expect

from fixtures.github import GitHubSimulator
from tests.process import serving
from tests.support import running

FILE = """
public_url = "https://board.example.com"
forge_repos = ["acme/web"]

[[connections]]
provider = "github"
name = "second"
api_url = "{api_url}"
token_env = "SECOND_TOKEN"
"""
SWITCH_OFF = """mutation {
  setScope(provider: GITHUB, repo: "acme/api", enabled: false) { connection enabled }
}"""


async def test_each_connection_has_its_own_state_address_and_variables(
    database_url, tmp_path, open_tab
):
    async with running(GitHubSimulator()) as github:
        env = github.environment() | {"SECOND_TOKEN": "wrong", "LANEWAY_DATABASE_URL": database_url}
        (tmp_path / "laneway.toml").write_text(FILE.format(api_url=env["LANEWAY_GITHUB_API_URL"]))
        async with serving("serve", env=env, cwd=tmp_path) as server:
            tab = await open_tab(server.url, "/settings")
            box = tab.page.get_by_role("group", name="GitHub")
            await expect(box).to_contain_text("Set up for github.com (second)")
            await box.get_by_label("Connection", exact=True).select_option("second")
            await box.get_by_label("GitHub repository to add").fill("acme/api")
            await tab.press("Enter")

            await expect(tab.page.locator(".toast")).to_contain_text("check SECOND_TOKEN")
            await expect(box.get_by_label("Connection", exact=True)).to_have_value("second")
            await expect(box).to_contain_text("Cannot read from github.com (second)")
            await expect(box).to_contain_text("Connected to github.com (default)")
            await expect(box).to_contain_text("Set a variable that its webhook_secret_env names")
            await box.get_by_text("Webhook", exact=True).click()
            await expect(box).to_contain_text("https://board.example.com/webhooks/github/second")
            for wrong in ("GITHUB_TOKEN", "GITHUB_WEBHOOK_SECRET", "loopback"):
                await expect(box).not_to_contain_text(wrong)

            switched = await server.query(SWITCH_OFF)
            assert switched["setScope"] == {"connection": "second", "enabled": False}
            await box.get_by_role("switch", name="Mirror acme/web").click()
            await expect(box.get_by_role("switch", checked=False)).to_have_count(2)
            await tab.page.close()
    assert "GITHUB_WEBHOOK_SECRET" not in server.log
