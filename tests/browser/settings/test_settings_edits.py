"""Edits on the settings page that could lose something, and what the pages claim."""

import asyncio

from playwright.async_api import expect

from laneway.wiring import ConnectionConfig, connect
from tests.browser.tab import Tab
from tests.model.services.agents.agent_rig import AgentRig
from tests.rig import QUICK, settings_of

SAVE = "mutation($rules: [StatusRuleInput!]!) { setStatusRules(rules: $rules) { label } }"


async def test_unsaved_rules_outlast_leaving_and_never_overwrite_another_admins(rig, open_tab):
    async def another_admin_saves(*labels):
        await rig.query(SAVE, rules=[{"label": each, "state": "BLOCKED"} for each in labels])

    async def saved():
        rules = (await rig.query("{ statusRules { label } }"))["statusRules"]
        return [rule["label"] for rule in rules]

    tab = await open_tab(rig.url, "/settings")
    labels = tab.page.get_by_label("Label")
    await expect(tab.text("No rules of your own")).to_be_visible()
    await another_admin_saves("kept", "I remove", "they remove")
    await tab.poll_now()
    await tab.button("Remove rule 2").click()
    await tab.button("Add a rule").click()
    await labels.last.fill("mine")

    await tab.link("Board").click()
    await tab.link("Settings").click()
    await expect(labels.last).to_have_value("mine")
    await tab.page.reload()
    await expect(tab.text("Not saved yet")).to_be_visible()

    await another_admin_saves("kept", "I remove", "theirs")
    await tab.button("Save rules").click()
    await expect(tab.page.get_by_role("alert")).to_contain_text("Someone else has changed")
    assert await saved() == ["kept", "I remove", "theirs"]
    await tab.button("Save rules").click()
    await expect(tab.text("Rules saved")).to_be_visible()
    assert await saved() == ["kept", "mine", "theirs"]

    await labels.last.fill("discarded")
    await tab.button("Discard").click()
    await tab.page.reload()
    await expect(labels.last).to_have_value("theirs")

    second = Tab(await tab.page.context.new_page(), rig.url)
    await second.visit("/settings")
    labels_there = second.page.get_by_label("Label")
    await expect(labels_there).to_have_count(3)
    await labels.first.fill("first tab")
    await expect(labels_there.first).to_have_value("first tab")
    await labels_there.last.fill("second tab")
    await tab.page.reload()
    await expect(labels.last).to_have_value("second tab")
    await tab.button("Save rules").click()
    await expect(second.text("Not saved yet")).to_be_hidden()
    await expect(labels_there.first).to_have_value("first tab")
    assert await saved() == ["first tab", "mine", "second tab"]
    assert second.faults == []


async def test_a_disabled_scope_is_removed_with_its_items_after_a_confirmation(rig_for, open_tab):
    agent_rig = await AgentRig.open(rig_for)
    rig = agent_rig.rig
    await agent_rig.ticket()
    await agent_rig.ticket(assignee=None)
    await rig.query('mutation { setIssueState(ref: "RIG-2", state: BLOCKED) { id } }')
    tab = await open_tab(rig.url, "/settings")
    dialog = tab.page.get_by_role("dialog", name="Remove RIG?")

    await tab.button("Remove RIG").click()
    await expect(dialog).to_contain_text("while it has 1 open job")
    await expect(tab.button("Remove with 2 items")).to_be_disabled()
    assert await tab.serious_findings() == []
    await tab.button("Cancel").click()
    await agent_rig.control("cancelJob", (await agent_rig.jobs())[0]["id"])

    await tab.page.get_by_role("switch", name="Mirror RIG").click()
    await expect(tab.text("2 items, hidden")).to_be_visible()
    await tab.button("Remove RIG").click()
    await expect(dialog.get_by_role("listitem")).to_contain_text(["1 local move", "1 job"])
    await tab.button("Cancel").click()
    await tab.page.get_by_role("switch", name="Mirror RIG").click()
    await expect(tab.text("RIG is now mirrored")).to_be_visible()
    await tab.button("Remove RIG").click()
    await expect(dialog).to_contain_text("1 local move")
    await expect(dialog).to_contain_text("Items that arrive before you confirm go too")
    await rig.query('mutation { setIssueState(ref: "RIG-1", state: IN_REVIEW) { id } }')
    await tab.button("Remove with 2 items").click()
    await expect(dialog.get_by_role("listitem")).to_contain_text(["2 local moves", "1 job"])
    await expect(dialog.get_by_role("alert")).to_contain_text("nothing was removed")
    await expect(tab.button("Cancel")).to_be_focused()
    await tab.button("Remove with 2 items").click()
    await expect(tab.text("Removed RIG")).to_be_visible()
    await expect(tab.page.get_by_role("switch")).to_have_count(0)
    assert not await rig.sql("SELECT FROM item")


async def test_the_confirmation_knows_whether_items_still_arrive_before_the_list_does(
    rig_for, open_tab
):
    agent_rig = await AgentRig.open(rig_for)
    await agent_rig.ticket(assignee=None)
    tab = await open_tab(agent_rig.rig.url, "/settings")
    dialog = tab.page.get_by_role("dialog", name="Remove RIG?")
    await tab.page.get_by_role("switch", name="Mirror RIG").click()
    await expect(tab.text("1 item, hidden")).to_be_visible()
    await tab.button("Remove RIG").click()
    await expect(dialog).to_contain_text("archived ones included. Nothing changes")
    await tab.button("Cancel").click()

    async def hold_the_list(route):
        if "query ScopePage" not in route.request.post_data:
            await route.continue_()

    await tab.page.route("**/graphql", hold_the_list)
    await agent_rig.rig.query(
        'mutation { setScope(provider: LINEAR, repo: "RIG", enabled: true) { id } }'
    )
    await tab.button("Remove RIG").click()
    await expect(dialog).to_contain_text("Items that arrive before you confirm go too")


async def test_a_scope_that_is_found_late_hides_no_newer_message(rig, open_tab):
    await rig.sync()
    tab = await open_tab(rig.url, "/settings")
    field, toast = tab.page.get_by_label("Linear team"), tab.page.locator(".toast")
    lookups = asyncio.Queue()

    async def hold_the_lookup(route):
        if "query ScopeLookUp" in route.request.post_data:
            lookups.put_nowait(route)
        else:
            await route.continue_()

    await tab.page.route("**/graphql", hold_the_lookup)
    await field.fill(rig.simulator.scope_names[2])
    await tab.press("Enter")
    await expect(field).to_have_value("")
    await field.fill("not a key")
    await tab.press("Enter")
    await expect(toast).to_contain_text("not a key")

    await rig.sync()
    lookup = await lookups.get()
    await lookup.continue_()
    await (await lookup.request.response()).finished()
    # The page reads the workspace again once it has taken the answer in.
    await tab.page.wait_for_event("request", lambda sent: "Workspace" in (sent.post_data or ""))
    await expect(toast).to_contain_text("not a key")


async def test_the_pages_claim_only_what_happened(rig, open_tab):
    await rig.sync()
    tab = await open_tab(rig.url, "/pipeline")
    await tab.page.get_by_label("Key or URL to trace").fill("RIG-404")
    await tab.press("Enter")
    details = tab.page.get_by_role("region", name="Details")
    await expect(details).to_contain_text("Linear has no such item")
    await expect(details).not_to_contain_text("run through every node")
    await expect(details.get_by_role("listitem")).to_contain_text(["fetch"])
    await expect(details.get_by_role("listitem")).to_have_count(1)

    await tab.link("Settings").click()
    box = tab.page.get_by_role("group", name="Linear")
    await box.get_by_text("Webhook", exact=True).click()
    await expect(box).to_contain_text("This is a loopback address")
    await box.get_by_label("Linear team").fill(third := rig.simulator.scope_names[2])
    await tab.press("Enter")
    await expect(tab.text("not found yet")).to_be_visible()
    await rig.sync()
    await expect(tab.text(f"{third} is now mirrored")).to_be_visible()
    await expect(box).to_contain_text("Connected to linear.app")

    rig.simulator.credential_expired = True
    await rig.sync()
    await tab.poll_now()
    await expect(box).to_contain_text("Cannot read from linear.app")
    await expect(box).not_to_contain_text("Connected")

    rig.simulator.credential_expired = False
    second = ConnectionConfig(*settings_of(rig.simulator), "second", scopes=["RIG"])
    [worker] = (await connect(rig.database, rig.session, [second], QUICK)).workers
    await worker.scheduler.sweep()
    await tab.poll_now()
    switches = box.get_by_role("switch", name="Mirror RIG")
    await expect(switches).to_have_count(2)
    await box.locator(".scope", has_text="default ·").get_by_label("Mirror RIG").click()
    await expect(tab.text("RIG is off for default. second still mirrors it")).to_be_visible()
    await box.locator(".scope", has_text="second ·").get_by_label("Mirror RIG").click()
    await expect(tab.text("RIG is no longer mirrored")).to_be_visible()
