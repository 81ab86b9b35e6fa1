from playwright.async_api import expect

from fixtures.linear import LinearSimulator
from model.access.roles import Role
from model.services.access import create_token
from tests.api.auth.test_exposure import ELSEWHERE


async def test_a_locked_server_says_why_and_takes_the_first_token(rig_for, open_tab):
    rig = await rig_for(linear := LinearSimulator(), accounts=ELSEWHERE)
    tab = await open_tab(rig.url, "/agents", expected=["403"])
    await expect(tab.text("Hand tickets to an agent")).to_be_visible()

    linear.create_issue("RIG")
    await linear.deliver()
    await expect(tab.text("Laneway has locked itself")).to_contain_text("laneway token create")
    await tab.page.reload()
    await expect(tab.text("Laneway has locked itself")).to_be_visible()

    await tab.page.get_by_label("Access token").fill(
        await create_token(rig.store, "dana", Role.READ)
    )
    await tab.press("Enter")
    await expect(tab.text("Hand tickets to an agent")).to_be_visible()
