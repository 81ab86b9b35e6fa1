import re

from playwright.async_api import expect

from fixtures.github import GitHubSimulator
from fixtures.linear import LinearSimulator


async def test_a_card_is_explained_moved_and_read_again(rig, open_tab):
    linear = rig.simulator
    linear.create_issue("RIG", title="The cause")
    issue = linear.create_issue("RIG", body="Comes of **RIG-1**.", progress="started")
    await rig.sync()
    tab = await open_tab(rig.url, "/?scope=RIG")
    await tab.card("RIG-2").click()
    await expect(tab.page).to_have_url(f"{rig.url}/issue/RIG-2?scope=RIG")
    why = tab.page.get_by_label("Why is it here?")
    await expect(why).to_contain_text("RIG-2 is in In progress.")
    await expect(why).to_contain_text(re.compile(r"It was last read (just now|\d+[sm] ago)\."))

    await tab.button("In progress").click()
    await tab.button("Blocked").click()
    await expect(tab.card("RIG-2", "BLOCKED")).to_contain_text("Moved here")
    await expect(tab.page.get_by_label("History")).to_contain_text("In progress → Blocked")

    linear.edit_issue(issue, title="No webhook told of this")
    await tab.button("Read again").click()
    await expect(tab.text("Queued a read of RIG-2")).to_be_visible()
    await rig.drain()
    await expect(tab.panel).to_contain_text("No webhook told of this")

    await tab.panel.locator("strong > a.reference").click()
    await expect(tab.panel).to_contain_text("The cause")
    await expect(tab.page).to_have_url(f"{rig.url}/issue/RIG-1?scope=RIG")

    await tab.visit("/issue/web-9")
    await expect(tab.panel).to_contain_text("Not mirrored")
    await expect(why).to_contain_text("WEB")


async def test_a_pull_request_is_linked_followed_and_unlinked(rig_for, open_tab):
    rig = await rig_for(linear := LinearSimulator(), github := GitHubSimulator())
    linear.create_issue("RIG", progress="started")
    pull = github.open_pull("acme/web", title="Mend it")
    await rig.sync()
    tab = await open_tab(rig.url, "/issue/rig-1")
    field = tab.page.get_by_label("A pull request's key or URL")

    await field.fill("acme/web#99")
    await tab.press("Enter")
    await expect(tab.page.locator(".toast")).to_contain_text("acme/web#99")
    await field.fill(github.url_of(pull))
    await tab.press("Enter")
    await expect(tab.panel).to_contain_text("linked here")

    github.set_checks(pull, "success")
    github.review(pull, "omar", "approved")
    await rig.deliver()
    await expect(tab.card("RIG-1")).to_contain_text("Approved")
    await expect(tab.card("RIG-1").get_by_role("img", name="Checks passed")).to_be_visible()

    await tab.visit("/pulls")
    await tab.card("acme/web#1", "READY").get_by_role("link", name="Mend it").click()
    await tab.page.reload()
    await tab.button("Unlink RIG-1").click()
    await expect(tab.card("acme/web#1")).not_to_contain_text("RIG-1")
    github.close_pull(pull, merged=True)
    await rig.deliver()
    await expect(tab.card("acme/web#1", "MERGED")).to_be_attached()
    await expect(tab.panel).to_contain_text("Merged")


async def test_an_approved_pull_request_says_what_blocks_its_merge(rig_for, open_tab):
    rig = await rig_for(linear := LinearSimulator(), github := GitHubSimulator())
    linear.create_issue("RIG", progress="started")
    pull = github.open_pull("acme/web", title="RIG-1 Mend it")
    github.review(pull, "omar", "approved")
    github.set_conflict(pull, True)
    await rig.sync()
    said = "In conflict with its base branch"

    tab = await open_tab(rig.url)
    await expect(tab.card("RIG-1").get_by_role("img", name=said)).to_be_visible()
    await tab.visit("/pulls")
    await expect(tab.card("acme/web#1", "IN_REVIEW")).to_contain_text(said)
    await tab.card("acme/web#1").get_by_role("link", name="acme/web#1").click()
    await expect(tab.panel.locator(".properties")).to_contain_text(said)

    github.set_conflict(pull, False)
    await rig.sync()
    await expect(tab.card("acme/web#1", "READY")).to_be_attached()
    await expect(tab.panel.locator(".properties")).not_to_contain_text(said)


WATCH_FIELDS = """
window.fields = new Set();
new MutationObserver(() => document.querySelectorAll(".panel input").forEach((f) => fields.add(f)))
  .observe(document, { childList: true, subtree: true });
"""


async def test_a_respelt_address_throws_no_field_away(rig, open_tab):
    rig.simulator.create_issue("RIG", progress="started")
    await rig.sync()
    tab = await open_tab(rig.url)
    await tab.page.add_init_script(WATCH_FIELDS)
    await tab.visit("/issue/rig-1")
    await expect(tab.page.get_by_role("dialog", name="RIG-1", exact=True)).to_contain_text("Lane")
    assert await tab.page.evaluate("[...fields].map((field) => field.isConnected)") == [True]


async def test_markup_and_script_urls_stay_inert(rig, open_tab, monkeypatch):
    markup = "<img src=x onerror=alert(1)><script>alert(2)</script>"
    body = f"{markup}\n\n[go](javascript:alert(3)) <a href='javascript:alert(4)'>on</a> The end."
    monkeypatch.setattr("fixtures.linear.workspace.Issue.url", "javascript:alert(5)")
    rig.simulator.create_issue(
        "RIG", title=markup, body=body, labels=[markup], assignee=markup, progress="started"
    )
    await rig.sync()
    active = "main :is(img, script), .panel :is(img, script), a[href^='javascript' i], [onerror]"

    tab = await open_tab(rig.url, "/issue/RIG-1?group=assignee")
    await expect(tab.card("RIG-1").get_by_role("link")).to_have_text(markup)
    await expect(tab.card("RIG-1").locator(".label")).to_have_text(markup)
    await expect(tab.panel.locator("h2")).to_have_text(markup)
    await expect(tab.panel.locator(".markdown")).to_contain_text("The end.")
    await expect(tab.page.locator(active)).to_have_count(0)

    await tab.link("Trace").click()
    await tab.button("Dry run now").click()
    await expect(tab.text("Dry run of RIG-1")).to_be_visible()
    await tab.page.locator("[data-node=translate]").click()
    await expect(tab.page.get_by_role("group", name="Output")).to_contain_text(markup)
    await expect(tab.page.locator(active)).to_have_count(0)
