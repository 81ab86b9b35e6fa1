"""Each view's CSV holds what the view shows, and a refusal is never saved as a file."""

import csv

from playwright.async_api import expect

from fixtures.github import GitHubSimulator
from fixtures.linear import LinearSimulator
from tests.browser.teams.test_teams import go


async def exported(tab, action):
    """Return the rows of the file that the action saves."""
    async with tab.page.expect_download() as started:
        await action
    path = await (await started.value).path()
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


async def test_views_export_what_they_show_and_a_refusal_is_shown_instead(rig_for, open_tab):
    linear, github = LinearSimulator(), GitHubSimulator()
    rig = await rig_for(linear, github, scopes={"github": ["acme/api"]})
    linear.create_issue("RIG", progress="started", labels=["bug"], assignee="dana")
    linear.create_issue("RIG", progress="done")
    linear.create_issue("RIG", progress="backlog", labels=["bug"])
    github.open_pull("acme/api", author="omar")
    await rig.query("mutation { importTeams { id } }")
    await rig.sync()
    tab = await open_tab(rig.url, "/?label=bug", expected=["400"])

    await tab.shows("RIG-1")
    await tab.press("Control+k")
    await tab.page.keyboard.type("export")
    assert [row["key"] for row in await exported(tab, tab.press("Enter"))] == ["RIG-1"]

    for path, what, expected in (
        ("/backlog", "the backlog", ["RIG-3"]),
        ("/pulls", "the pull requests", ["acme/api#1"]),
        ("/me?person=dana@example.com", "the issues", ["RIG-1"]),
        ("/teams?items=flow&team=RIG", "these items", ["RIG-2"]),
    ):
        await go(tab, path)
        rows = await exported(tab, tab.link(f"Export {what} as CSV").click())
        assert [row["key"] for row in rows] == expected, path

    downloads = []
    tab.page.on("download", lambda download: downloads.append(download))
    await go(tab, "/?provider=nowhere")
    await tab.link("Export the board as CSV").click()
    await expect(tab.page.locator(".toast")).to_contain_text("Nothing was exported.")
    await expect(tab.page.locator(".toast")).to_contain_text("NOWHERE")
    assert downloads == []
