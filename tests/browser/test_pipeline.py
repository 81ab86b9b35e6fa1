from datetime import timedelta

import pytest
from aiohttp import web
from playwright.async_api import expect

from fixtures.linear import LinearSimulator
from ingest.providers import PLUGINS
from model.items.keys import Provider
from tests.browser.tab import PHONE


def node(tab, name):
    return tab.page.locator(f"[data-node={name}]")


async def test_a_failed_run_is_traced_to_its_node(rig, open_tab):
    rig.simulator.create_issue("RIG", progress="started")
    await rig.sync()

    async def refuse_listings(call):
        return web.Response(status=401) if call.purpose == "listing" else None

    rig.simulator.before = refuse_listings
    error = (await rig.sync())["RIG"]
    tab = await open_tab(rig.url)
    await expect(tab.page.locator(".banner")).to_contain_text("laneway doctor")

    await tab.link("Details").click()
    await expect(node(tab, "fetch")).to_contain_text("1 error")
    await tab.page.get_by_role("link", name="Failed 1", exact=True).click()
    await tab.page.locator(".run", has_text="Sweep").click()
    await tab.page.reload()

    await expect(node(tab, "fetch")).to_have_attribute("data-status", "failed")
    await expect(node(tab, "upsert")).to_contain_text("not reached")
    await expect(tab.page.get_by_role("alert")).to_contain_text(error)


async def test_a_run_of_an_earlier_graph_is_not_said_to_have_stopped(rig_for, open_tab):
    rig = await rig_for(LinearSimulator())
    await rig.sync()
    await rig.sql(
        "UPDATE run SET steps = jsonb_path_query_array(steps, $1::text::jsonpath)",
        '$[*] ? (@.node != "lock" && @.node != "commit")',
    )
    [(id,), *_] = await rig.sql("SELECT id FROM run WHERE jsonb_array_length(steps) > 1")
    tab = await open_tab(rig.url, f"/pipeline?provider=linear&run={id}")
    await expect(node(tab, "commit")).to_contain_text("not recorded")


async def test_a_refused_credential_and_a_shut_gate_show_though_no_run_fails(rig_for, open_tab):
    hour = timedelta(hours=1)
    rig = await rig_for(linear := LinearSimulator(), backoff=hour, silence=hour)
    linear.credential_expired = True
    rig.start()
    tab = await open_tab(rig.url, "/pipeline")
    await expect(tab.page.locator(".feed.failing")).to_contain_text("fails in 2 scopes")
    await expect(tab.page.get_by_role("region", name="Details")).to_contain_text("LINEAR_API_KEY")

    linear.credential_expired = False
    await tab.button("Sweep OPS").click()

    # The credential was the fault of both, so one good sweep ends the wait of the other.
    await expect(tab.page.locator(".feed.failing")).to_have_count(0)
    await expect(tab.freshness).to_have_text("Live")

    linear.throttle(3600)
    await tab.button("Sweep RIG").click()

    await expect(tab.page.get_by_role("row", name="OPS")).to_contain_text("Gate opens")
    await tab.page.locator("button.freshness").click()
    await expect(tab.page.get_by_label("Freshness")).to_contain_text("Reads wait")


async def test_every_graph_is_the_one_that_runs_and_no_nodes_overlap(rig, open_tab):
    tab = await open_tab(rig.url, "/pipeline")
    for provider in Provider:
        plugin = PLUGINS[provider]
        pipeline = plugin.pipeline
        await tab.link(plugin.title).click()
        await expect(tab.text(f"{plugin.title} pipeline")).to_be_visible()

        names = tab.page.locator("[data-node] .node-name .clip")
        await expect(names).to_have_text([each.name for each in pipeline.nodes])
        own = sum(not each.shared for each in pipeline.nodes)
        await expect(tab.page.locator(".node.own")).to_have_count(own)
        edges = sum(len(pipeline.needs(each)) or 3 for each in pipeline.nodes)
        await expect(tab.page.locator(".edges path")).to_have_count(edges)
        assert not await tab.page.locator(".node").evaluate_all(
            """nodes => nodes.map(node => node.getBoundingClientRect()).some((a, i, boxes) =>
                boxes.slice(0, i).some(b => a.left < b.right && b.left < a.right
                    && a.top < b.bottom && b.top < a.bottom))"""
        )


async def test_a_key_is_followed_through_its_runs_and_a_dry_run(rig, open_tab):
    linear = rig.simulator
    issue = linear.create_issue("RIG", title="Stored")
    linear.create_issue("OPS")
    await rig.sync()
    linear.edit_issue(issue, progress="started")
    await rig.deliver()
    linear.edit_issue(issue, title="Only at the provider")
    tab = await open_tab(rig.url, "/pipeline")
    await expect(tab.page.get_by_role("group", name="Deliveries")).to_contain_text("RIG-1")

    await tab.page.get_by_role("searchbox").fill(" rig-1 ")
    await tab.press("Enter")

    await expect(tab.page.locator(".run strong")).to_have_text(["Webhook", "Sweep"])
    await expect(node(tab, "resolve")).to_have_attribute("data-status", "ran")
    await node(tab, "translate").click()
    for side in ("Input", "Output"):
        values = tab.page.get_by_role("group", name=side)
        await expect(values).to_contain_text("Only at the provider")
    assert (await rig.issue("RIG-1"))["title"] == "Stored"


async def test_an_item_set_aside_shows_why_and_is_retried(rig_for, open_tab):
    rig = await rig_for(linear := LinearSimulator(), backoff=timedelta(hours=1))
    # No provider sends this; it stands for any value that PostgreSQL will not take.
    await rig.sql("ALTER TABLE item ALTER title TYPE varchar(20)")
    linear.create_issue("RIG", title="x" * 21)
    await rig.sync()
    tab = await open_tab(rig.url, "/pipeline")
    await expect(tab.page.get_by_role("row", name="RIG-1")).to_contain_text("refused a value")

    await rig.sql("ALTER TABLE item ALTER title TYPE text")
    rig.start()
    await tab.button("Retry RIG-1").click()

    await expect(tab.button("Retry RIG-1")).to_be_hidden()
    assert await rig.board() == {"RIG-1": "TODO"}


@pytest.mark.parametrize("viewport", [{"width": 1440, "height": 900}, PHONE], ids=["desk", "phone"])
async def test_the_last_nodes_details_are_in_sight(rig_for, open_tab, viewport):
    rig = await rig_for(linear := LinearSimulator())
    linear.create_issue("RIG")
    await rig.sync()
    tab = await open_tab(rig.url, "/pipeline?provider=linear&ref=RIG-1", viewport=viewport)
    await expect(tab.link("Clear")).to_be_in_viewport(ratio=0.9)
    await node(tab, "commit").click()
    await expect(tab.text("Commit the whole batch")).to_be_in_viewport()
