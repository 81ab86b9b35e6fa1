"""The header says "Live" only while that is true, and the banner says what is wrong."""

import asyncio
from datetime import timedelta

from playwright.async_api import expect

from fixtures.linear import LinearSimulator
from laneway.wiring import ConnectionConfig, connect
from model.access.roles import Role
from model.services.access import create_token
from tests.browser.tab import PHONE
from tests.rig import QUICK, settings_of
from tests.support import eventually


async def test_the_header_is_green_only_once_all_is_read_and_webhooks_come(rig_for, open_tab):
    rig = await rig_for(LinearSimulator(), accounts={"linear": {"webhook_secret": None}})
    tab = await open_tab(rig.url)
    await expect(tab.freshness).to_have_text("Syncing · 0 of 2 read")

    await rig.sync()
    await rig.query('mutation { setScope(provider: LINEAR, repo: "WEB", enabled: true) { id } }')
    await tab.poll_now()
    await expect(tab.freshness).to_have_text("Syncing · 2 of 3 read")

    await rig.sync()
    await tab.poll_now()
    await expect(tab.freshness).to_have_text("Live · no webhooks")
    await expect(tab.freshness.locator(".dot")).to_have_attribute("data-tone", "info")
    await expect(tab.banner).to_be_empty()


async def test_a_provider_that_hangs_is_reported_until_it_answers(rig_for, open_tab):
    rig = await rig_for(linear := LinearSimulator(), silence=timedelta(seconds=1))
    await rig.sync()
    rig.start()
    tab = await open_tab(rig.url)
    await expect(tab.freshness).to_have_text("Live")
    answers = asyncio.Event()

    async def hang(_):
        await answers.wait()

    # Nothing is due, so only the page's own poll makes the server ask.
    linear.before = hang
    await expect(tab.freshness).to_have_text("1 problem")
    await expect(tab.banner.locator("strong")).to_have_text("Linear:")
    await expect(tab.banner).to_contain_text("These cards may be behind")

    async def is_live():
        await tab.poll_now()
        return await tab.freshness.inner_text() == "Live"

    answers.set()
    await eventually(is_live)
    await expect(tab.banner).to_be_empty()


async def test_try_now_ends_the_backoff_and_claims_no_more(rig_for, open_tab):
    # Neither a retry nor a ping comes by itself while the test lasts.
    hour = timedelta(hours=1)
    rig = await rig_for(linear := LinearSimulator(), backoff=hour, silence=hour)
    await rig.sync()
    linear.create_issue("RIG", progress="started")
    linear.credential_expired = True
    await rig.query("mutation { sweep { id } }")
    rig.start()

    async def both_have_failed():
        return len(await rig.sql("SELECT FROM scope WHERE last_error IS NOT NULL")) == 2

    await eventually(both_have_failed)
    tab = await open_tab(rig.url)
    await expect(tab.banner).to_contain_text("Linear refused the credential")

    linear.credential_expired = False
    await tab.button("Try now").click()

    await expect(tab.page.locator(".toast")).to_contain_text("Asked for another try at Linear.")
    await expect(tab.card("RIG-1")).to_be_visible()
    await tab.poll_now()
    await expect(tab.freshness).to_have_text("Live")


async def test_a_problem_names_its_connection_where_there_are_several(rig, database, open_tab):
    retired = ConnectionConfig(*settings_of(rig.simulator), name="retired", scopes=["WEB"])
    await connect(database, rig.session, [retired], QUICK)
    tab = await open_tab(rig.url)
    await expect(tab.banner).to_contain_text("Linear (retired): This server has no credential")
    await expect(tab.button("Try now")).to_have_count(0)


async def test_the_banner_lists_every_problem_and_offers_a_reader_no_retry(rig_for, open_tab):
    missing = [f"NO{letter}" for letter in "ABCDEFGHIJKL"]
    rig = await rig_for(LinearSimulator(), scopes={"linear": ["RIG", *missing]})
    assert sorted(await rig.sync()) == missing
    tab = await open_tab(rig.url, viewport=PHONE, expected=["401"])
    await expect(tab.freshness).to_have_text("12 problems")
    await expect(tab.button("Try now")).to_have_count(1)

    await tab.banner.get_by_text("11 more").click()
    await expect(tab.banner.locator("strong")).to_have_text([f"Linear {key}:" for key in missing])
    last = tab.banner.get_by_text("Linear NOL:")
    await expect(last).not_to_be_in_viewport()
    await tab.page.get_by_role("group", name="Other problems").press("End")
    await expect(last).to_be_in_viewport()
    assert await tab.serious_findings() == []

    await tab.sign_in(await create_token(rig.store, "wall", Role.READ))
    await expect(tab.banner).to_contain_text("Linear NOA:")
    await expect(tab.banner.locator("button")).to_have_count(0)
