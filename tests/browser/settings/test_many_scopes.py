"""No page reads every scope, and each can still reach any of them."""

import re

from playwright.async_api import expect

from fixtures.github import GitHubSimulator
from fixtures.linear import LinearSimulator

NAMES = [f"acme/r{number:03}" for number in range(300)]


async def test_three_hundred_scopes_are_paged_and_searched_under_a_small_poll(rig_for, open_tab):
    rig = await rig_for(GitHubSimulator(), scopes={"github": NAMES})
    await rig.sql("UPDATE scope SET last_error = 'It is <b>locked</b>' WHERE repo = 'acme/r271'")
    tab = await open_tab(rig.url, "/archive")
    page, asked = tab.page, []
    page.on("request", lambda request: asked.append(request.post_data or ""))
    await tab.link("Settings").click()
    rows, search = page.locator(".scope strong"), page.get_by_label("Search the scopes")

    await expect(rows).to_have_text(NAMES[:20])
    await tab.button("Next").click()
    await expect(rows).to_have_text(NAMES[20:40])
    await expect(tab.text("21\N{EN DASH}40 of 300")).to_be_visible()
    await search.press_sequentially("R27")
    await expect(rows).to_have_text(NAMES[270:280])
    await expect(page.locator(".scope", has=page.locator(".problem"))).to_have_text(
        re.compile("acme/r271.*It is <b>locked</b>")
    )

    await rig.query(
        'mutation { setScope(provider: GITHUB, repo: "acme/r270", enabled: false) {id} }'
    )
    async with page.expect_response(
        lambda response: "query Workspace" in (response.request.post_data or "")
    ) as poll:
        await tab.poll_now()
    assert len(await (await poll.value).body()) < 10_000
    await expect(page.get_by_role("switch", name="Mirror acme/r270")).not_to_be_checked()
    await page.keyboard.type("9")
    await expect(rows).to_have_text(["acme/r279"])

    await page.get_by_label("GitHub repository to add").fill("acme/web")
    await tab.press("Enter")
    await expect(rows).to_have_text(["acme/web"])

    await tab.button("Add a rule").click()
    await page.get_by_role("group", name="Rule 1").get_by_label("Scope").fill("r299")
    await expect(page.locator("datalist option")).to_have_count(1)
    await expect(page.locator("datalist option")).to_have_attribute("value", "acme/r299")

    await tab.link("Pipeline").click()
    table = page.get_by_role("group", name="Scopes")
    await expect(table.get_by_role("rowheader")).to_have_text(NAMES[:20])
    await search.fill("https://github.com/acme/r271")
    await expect(table.get_by_role("rowheader")).to_have_text(["acme/r271"])
    await expect(table).to_contain_text("It is <b>locked</b>")
    await search.fill("nothing")
    await expect(tab.text("No scope's name holds “nothing”.")).to_be_visible()
    assert await tab.serious_findings() == []
    assert not [body for body in asked if re.search(r"\bscopes\s*{", body)]


async def test_the_filters_reach_past_the_hundred_most_used_scopes(rig_for, open_tab):
    names = NAMES[:101]
    rig = await rig_for(github := GitHubSimulator(), LinearSimulator(), scopes={"github": names})
    for name in names:
        github.add_scope(name)
        github.create_issue(name)
    assert await rig.sync() == {}
    tab = await open_tab(rig.url, "/backlog")
    await expect(tab.freshness).to_have_text("Live")
    options = tab.page.locator(":popover-open .option")

    await tab.button("Provider").click()
    await expect(options).to_have_text(["GitHub101"])
    await tab.press("Escape")

    await tab.button("Scope").click()
    await expect(options).to_have_count(100)
    [left_out] = set(names) - set(await options.locator(".clip").all_inner_texts())
    await tab.page.keyboard.type(left_out)
    await options.get_by_label(left_out).check()
    await expect(tab.page.locator("main .card")).to_have_count(1)
    await expect(tab.card(f"{left_out}#1")).to_be_visible()
