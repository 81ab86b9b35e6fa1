"""Two people sign in through the real Gitea, and each has a day of their own."""

from datetime import timedelta

from playwright.async_api import expect

from tests.browser.tab import PHONE
from tests.support import eventually

JOIN = "mutation($a: String!, $c: String!) { setAlias(alias: $a, canonical: $c) { alias } }"


def section(title):
    return f"[aria-label='{title}']"


async def test_each_sees_what_waits_for_them_and_acts_in_their_own_name(
    rig_for, linear, github, office_for
):
    rig = await rig_for(linear, github, accounts={"linear": {"write": True}})
    now, day = linear.now(), timedelta(days=1)
    blocked = linear.create_issue("RIG", title="Mend the mast", assignee="dana", at=now - 20 * day)
    linear.set_state(blocked, "Blocked", at=now - 12.5 * day)
    lees = linear.create_issue("RIG", title="Paint the hull", assignee="lee", progress="started")
    pull = github.open_pull("acme/web", author="dana")
    github.request_review(pull, "lee")
    await rig.sync()
    for login in ("dana", "lee"):
        await rig.query(JOIN, a=f"github:{login}", c=f"{login}@example.com")
    office = await office_for(rig)

    dana = await office.sign_in("dana", "/me")
    lee = await office.sign_in("lee", "/me", viewport=PHONE, color_scheme="dark")

    waiting = section("Waiting for you")
    await dana.shows("RIG-1", within=waiting)
    await expect(dana.page.locator(f"{waiting} .card")).to_contain_text(["Blocked"])
    await expect(dana.page.locator(f"{waiting} .card-time")).to_have_text("12d")
    await dana.shows("RIG-1", within=section("Your issues"))
    await dana.shows("web#1", within=section("Your pull requests"))
    await lee.shows("web#1", within=waiting)
    await lee.shows("RIG-2", within=section("Your issues"))
    await lee.shows(within=section("Your pull requests"))
    for tab in (dana, lee):
        assert await tab.serious_findings() == []
    assert await lee.page.evaluate("document.body.scrollWidth") == PHONE["width"]

    github.review(pull, "lee", "changes_requested")
    await rig.deliver()
    await expect(lee.text("Nothing is waiting for you.")).to_be_visible()
    await dana.shows("RIG-1", "web#1", within=waiting)

    rig.start()
    await lee.press("j", "c")
    await expect(lee.page.get_by_label("Write a comment")).to_be_focused()
    await lee.page.keyboard.type("Second coat")
    await lee.press("Control+Enter")
    assert await eventually(lambda: linear.comments_on(lees)) == [
        "lee, through Laneway:\n\nSecond coat"
    ]

    await lee.visit("/?assignee=@me")
    await lee.shows("RIG-2")
    await dana.visit("/?assignee=@me")
    await dana.shows("RIG-1")

    await lee.press("Control+k")
    await lee.page.keyboard.type("mast")
    await expect(lee.text("Mend the mast")).to_be_visible()
    await rig.sql("DELETE FROM session")
    await expect(lee.link("Continue with 127.0.0.1")).to_be_visible()
    assert "mast" not in await lee.page.content()
