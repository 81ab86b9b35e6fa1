"""The notification rules in Settings."""

import pytest
from playwright.async_api import expect

from fixtures.linear import LinearSimulator
from fixtures.receiver import answer, drop_connection
from tests.browser.tab import PHONE
from tests.notifications.conftest import notifying, receiver, slack  # noqa: F401
from tests.notifications.steps import rules, save, send_all, send_due
from tests.support import eventually

SAVE_VIEW = 'mutation { saveView(name: "Bugs", path: "/?label=Bug&no=assignee") { id } }'


@pytest.fixture
async def rig(rig_for, notifying):  # noqa: F811
    rig = await rig_for(LinearSimulator(), **notifying)
    await rig.sync()
    return rig


async def test_an_admin_adds_tests_edits_and_deletes_a_rule(rig, open_tab):
    await rig.query(SAVE_VIEW)
    tab = await open_tab(rig.url, "/settings", timezone_id="Europe/Berlin")
    view = tab.page.get_by_label("Only the items of this view")
    await tab.button("Add a notification rule").click()
    await tab.page.keyboard.type("<b>Deck</b>")
    for typed in ("no such view", "/?lable=Bug", "#bugs"):
        await view.fill(typed)
        await expect(tab.page.locator("#notification-filter")).to_contain_text("saved view's name")
    await tab.button("Save").click()
    await expect(tab.page.get_by_role("alert")).to_contain_text("saved view's name")
    await view.fill(" bugs")
    await expect(tab.text("Unassigned · Label: Bug")).to_be_visible()
    assert await tab.serious_findings() == []
    await tab.button("Save").click()

    rule = tab.page.get_by_role("group", name="<b>Deck</b>")
    await expect(rule).to_contain_text(
        "An agent needs a person · A review has waited for 24 h · A scope is failing"
        " · A digest daily at 09:00 Europe/Berlin"
    )
    assert (await rules(rig))[0]["filter"] == {"labels": ["Bug"], "without": ["ASSIGNEE"]}
    await tab.button("Send a test").dblclick()
    await expect(rule).to_contain_text("Not sent yet")
    await eventually(lambda: send_due(rig))
    await expect(rule.get_by_role("listitem")).to_contain_text("SentA test")
    assert len((await rules(rig))[0]["notifications"]) == 1

    await tab.button("Edit").click()
    await view.fill("https://board.example.com/pulls?scope=RIG")
    await tab.page.get_by_label("A daily digest at").uncheck()
    await tab.button("Save").click()
    await expect(tab.button("Edit")).to_be_focused()
    await expect(rule.get_by_role("link")).to_have_attribute("href", "/?scope=RIG")
    await expect(rule).not_to_contain_text("digest")
    await tab.button("Pause").click()
    await expect(tab.button("Resume")).to_be_visible()
    await tab.button("Edit").click()
    await tab.button("Delete").dblclick()
    await tab.button("Delete it, with what it has not sent").click()
    await expect(tab.button("Add a notification rule")).to_be_focused()
    assert await rules(rig) == []


async def test_each_outcome_is_shown_as_it_was(rig, open_tab, slack):  # noqa: F811
    await save(rig, events=["OPENED"])
    slack.faults.extend([answer(404, "no_service"), drop_connection])
    for _ in range(2):
        rig.simulator.create_issue("RIG")
        await rig.deliver()
        await send_all(rig)
    tab = await open_tab(rig.url, "/settings", viewport=PHONE)

    lost, refused = (tab.page.locator(".sent li").nth(place) for place in (0, 1))
    await expect(lost).to_contain_text("Outcome unknown")
    await expect(lost).to_contain_text("it may have been posted")
    await expect(refused).to_contain_text("Slack answered HTTP 404 (no_service).")
    assert await tab.serious_findings() == []
    assert await tab.page.locator(".page").evaluate("(x) => x.scrollWidth <= x.clientWidth")
    await refused.get_by_role("button", name="Send again").click()
    await eventually(lambda: send_due(rig))
    await expect(refused).to_contain_text("SentOpened")
    assert "secret-path" not in await tab.page.content()
