"""People sign in through the real Gitea."""

from playwright.async_api import expect

from fixtures.github import GitHubSimulator
from fixtures.linear import LinearSimulator
from tests.browser.tab import PHONE

TOO_WIDE = "[...document.querySelectorAll('html, .page')].some(e => e.scrollWidth > e.clientWidth)"


async def is_usable(tab):
    assert await tab.serious_findings() == []
    assert not await tab.page.evaluate(TOO_WIDE)


async def test_two_people_sign_in_and_an_admin_joins_accounts_and_ends_sessions(
    rig_for, office_for
):
    linear, github = LinearSimulator(), GitHubSimulator()
    rig = await rig_for(linear, github)
    linear.create_issue("RIG", title="Mend the mast", assignee="Lee")
    github.create_issue("acme/web", assignee="lee")
    await rig.sync()
    office = await office_for(rig)

    lee = await office.sign_in("lee", "/settings?from=mail", viewport=PHONE)
    await expect(lee.page).to_have_url(f"{office.url}/settings?from=mail")
    await expect(lee.page.get_by_role("img", name="Signed in as lee")).to_be_visible()
    await expect(lee.text("Changing them takes an admin.")).to_be_visible()
    await expect(lee.page.get_by_role("switch").first).to_be_disabled()
    for words in ("People", "History", "Read only"):
        await expect(lee.page.get_by_text(words, exact=True)).to_have_count(0)
    await lee.visit("/backlog")
    await expect(lee.card("RIG-1")).to_be_visible()

    dana = await office.sign_in("dana", "/settings", viewport=PHONE)
    join = dana.button("Join GitHub: lee to Lee")
    await expect(join).to_be_visible()
    await is_usable(dana)
    await join.press("Enter")
    await expect(dana.button("Separate GitHub: lee from Lee")).to_be_visible()
    await expect(join).to_have_count(0)
    latest = dana.page.locator(".change-history > li").first
    await expect(latest).to_contain_text("Join accounts")
    await expect(latest).to_contain_text("dana (dana@example.com)")

    await dana.button("End sessions of lee@example.com").press("Enter")
    await expect(lee.link("Continue with 127.0.0.1")).to_be_visible()
    await expect(lee.card("RIG-1")).to_have_count(0)

    await dana.page.get_by_label("Search the history").fill(" LEE@example")
    await expect(dana.page.locator(".change-history > li")).to_contain_text(["Sign in"])
    await is_usable(dana)
    await dana.button("Sign out").press("Enter")
    await expect(dana.link("Continue with 127.0.0.1")).to_be_focused()


async def test_someone_who_is_not_admitted_sees_nothing_and_a_group_admits(
    rig_for, gitea, office_for
):
    rig = await rig_for(LinearSimulator(), gitea)
    rig.simulator.create_issue("RIG", title="Mend the mast")
    await rig.sync()
    organisation = gitea.scope_names[0].partition("/")[0]
    office = await office_for(rig, oidc_members=f"group:{organisation}")

    stranger = await office.open(expected=["403"], viewport=PHONE)
    await is_usable(stranger)
    await office.go_through_gitea(stranger, "ryo")
    await expect(stranger.text("You signed in as ryo@example.com")).to_be_visible()
    await expect(stranger.page.get_by_role("heading")).to_have_text("Not admitted")
    await is_usable(stranger)
    await stranger.press("Tab", "Enter")
    await expect(stranger.page.get_by_label("Access token")).to_be_visible()
    assert "mast" not in await stranger.page.content()

    noor = await office.sign_in("noor", "/backlog")
    await expect(noor.card("RIG-1")).to_be_visible()
