"""Which item a key names: scopes, former keys, and reads on demand."""

from datetime import timedelta

import pytest

from fixtures.jira import JiraSimulator
from tests.ingest.pipeline.links.steps import PULL, arrive, links, shown


def long_ago(simulator):
    return simulator.now() - timedelta(days=200)


async def test_a_mention_and_what_only_looks_like_a_key_link_nothing(rig, linear, github):
    for _ in range(12):
        linear.create_issue("RIG")
    github.open_pull("acme/web", body="Upgrades to UTF-8, see RIG-12")
    github.open_pull("acme/web", title="UTF-8", body="Fixes SHA-256", branch="cve-2024-1")
    github.open_pull("acme/web", body="Fixes UTF-8, RIG-12")
    await arrive(rig, linear)
    reads = linear.count("read")
    await rig.deliver()
    assert [await links(rig, f"acme/web#{n}") for n in (1, 2, 3)] == [
        [],
        [],
        ["TEXT CLOSES RIG-12"],
    ]
    assert (await shown(rig, "RIG-1"), linear.count("read")) == ([], reads)


async def test_a_list_closes_each_issue_until_its_words_are_edited_out(rig, linear, github):
    for _ in range(3):
        linear.create_issue("RIG")
    pull = github.open_pull("acme/web", body="Fixes RIG-1, RIG-2 and RIG-3")
    await rig.deliver()
    assert await links(rig) == [f"TEXT CLOSES RIG-{n}" for n in (1, 2, 3)]
    github.edit_pull(pull, body="RIG-1, RIG-2 and RIG-3")
    await rig.deliver()
    assert (await links(rig), await shown(rig, "RIG-2")) == ([], [])


async def test_a_revert_relates(rig, linear, github):
    linear.create_issue("RIG")
    github.open_pull("acme/web", title="Undo RIG-1", branch="revert-7-dana/rig-1-login")
    await rig.deliver()
    assert (await links(rig), await shown(rig, "RIG-1")) == (["TEXT RELATES RIG-1"], [PULL])


async def test_a_candidate_is_judged_again_when_its_team_becomes_a_scope(rig, linear, github):
    linear.create_issue("WEB", progress="backlog", at=long_ago(linear))
    github.open_pull("acme/web", body="Fixes WEB-1")
    await rig.deliver()
    assert await links(rig) == []
    await rig.connectors[0].scopes.set_enabled("WEB", enabled=True)
    await rig.sync()
    assert (await links(rig), await shown(rig, "WEB-1")) == (["TEXT CLOSES WEB-1"], [PULL])


@pytest.mark.parametrize("linked", ["before", "after"])
@pytest.mark.parametrize("change", ["move", "rename"])
async def test_a_former_key_finds_the_issue(rig, linear, github, linked, change):
    issue = linear.create_issue("RIG")
    if linked == "before":
        github.open_pull("acme/web", title="RIG-1")
    await rig.sync()
    if change == "move":
        linear.move_issue(issue, "OPS")
    else:
        linear.rename_scope("RIG", "CORE")
    await rig.sync()
    if linked == "after":
        github.open_pull("acme/web", title="RIG-1")
    await rig.sync()
    assert await links(rig) == [f"TEXT CLOSES {linear.key_of(issue)}"]
    assert await shown(rig, linear.key_of(issue)) == [PULL]


async def test_an_attachment_follows_a_renamed_repository(rig, linear, github):
    url = github.url_of(github.open_pull("acme/web"))
    linear.attach(linear.create_issue("RIG"), url)
    await rig.deliver()
    github.rename_scope("acme/web", "acme/shop")
    await rig.sync()
    linear.attach(linear.create_issue("RIG"), url)
    await rig.deliver()
    assert await shown(rig, "RIG-1") == await shown(rig, "RIG-2") == ["acme/shop#1"]


async def test_old_targets_are_fetched_together_and_one_hop_deep(rig, linear, github):
    old = [linear.create_issue("RIG", progress="backlog", at=long_ago(linear)) for _ in range(3)]
    linear.relate(old[0], "blocks", old[2])
    linear.outbox.clear()
    github.open_pull("acme/web", body="Fixes RIG-1 and RIG-2")
    await rig.deliver()
    assert await links(rig) == ["TEXT CLOSES RIG-1", "TEXT CLOSES RIG-2"]
    assert (await rig.issue("RIG-3"), linear.count("read")) == (None, 1)


async def test_many_named_issues_take_one_request_and_short_turns(rig_for, linear, github):
    rig = await rig_for(linear, github, backfill_batch_size=2)
    await rig.sync()
    for _ in range(4):
        linear.create_issue("RIG", progress="backlog", at=long_ago(linear))
    linear.outbox.clear()
    keys = [f"RIG-{number}" for number in range(1, 6)]
    github.open_pull("acme/web", body=f"Fixes {', '.join(keys)}")
    mirror, turns = rig.workers[0].context.mirror, []
    record = mirror.record

    async def after_a_commit(run):
        turns.append((len(await rig.board()), await rig.queued(), len(run.keys)))
        await record(run)

    mirror.record = after_a_commit
    await rig.deliver()
    # The pull request has a card too. In case of a kill, every key stays queued to the end.
    assert turns == [(3, keys, 5), (5, keys, 2), (5, [], 1)]
    assert await links(rig) == [*(f"TEXT CLOSES {key}" for key in keys[:4]), "TEXT CLOSES RIG-5?"]
    assert linear.count("read") == 1


async def test_an_old_pull_request_is_fetched_for_its_attachment(rig, linear, github):
    pull = github.open_pull("acme/web", at=long_ago(github))
    github.pull(pull).state = "MERGED"
    github.outbox.clear()
    linear.attach(linear.create_issue("RIG"), github.url_of(pull))
    await rig.deliver()
    assert await shown(rig, "RIG-1") == [PULL]


async def test_a_miss_is_remembered_and_the_issue_attaches_when_it_comes(rig, linear, github):
    for _ in range(2):
        github.open_pull("acme/web", body="Fixes RIG-1")
        await rig.deliver()
    assert (await links(rig), linear.count("read")) == (["TEXT CLOSES RIG-1?"], 1)
    linear.create_issue("RIG")
    await rig.sync()
    assert await shown(rig, "RIG-1") == [PULL, "acme/web#2"]


async def test_a_key_in_two_trackers_links_only_as_a_url(rig_for, linear, github):
    jira = JiraSimulator()
    rig = await rig_for(linear, github, jira, scopes={"jira": []})
    url = linear.issue(linear.create_issue("RIG")).url
    github.open_pull("acme/web", body="Fixes RIG-1")
    github.open_pull("acme/web", body=f"Fixes {url}")
    await rig.sync()
    assert await shown(rig, url) == [PULL, "acme/web#2"]

    jira.add_scope("RIG")
    jira.create_issue("RIG")
    await rig.connectors[2].scopes.set_enabled("RIG", enabled=True)
    await rig.sync()
    assert await links(rig) == ["TEXT CLOSES RIG-1?"]
    assert await shown(rig, url) == ["acme/web#2"]


async def test_a_version_in_a_dependency_bots_branch_closes_nothing(rig, linear, github):
    linear.create_issue("RIG")
    notes = "<details><summary>Release notes</summary>\n\nFixes RIG-1\n</details>"
    github.open_pull("acme/web", branch="dependabot/npm_and_yarn/babel/rig-1.29.6", body=notes)
    await rig.deliver()
    assert await links(rig) == []


@pytest.mark.parametrize("known", ["before", "after"])
async def test_the_longest_scope_that_a_branch_can_mean_wins(rig_for, jira, github, known):
    scopes = {"jira": ["PAY", "BIZ_PAY"] if known == "before" else ["PAY"]}
    rig = await rig_for(jira, github, scopes=scopes)
    jira.add_scope("BIZ_PAY")
    for project in ("PAY", "BIZ_PAY"):
        jira.create_issue(project)
    github.open_pull("acme/web", branch="feature/BIZ_PAY-1-totals")
    github.open_pull("acme/web", branch="fix_PAY-1_totals")
    await rig.sync()

    await rig.connector.scopes.set_enabled("BIZ_PAY", enabled=True)
    await rig.sync()

    assert await links(rig) == ["BRANCH CLOSES BIZ_PAY-1"]
    assert await shown(rig, "PAY-1") == ["acme/web#2"]


async def test_a_team_whose_key_starts_with_a_digit_is_mirrored_and_linked(rig, linear, github):
    linear.add_scope("601F")
    linear.create_issue("601F")
    await rig.connector.scopes.set_enabled("601f", enabled=True)
    github.open_pull("acme/web", title="601F-1の不具合を修正")
    await rig.sync()
    assert await shown(rig, "601f-1") == [PULL]
