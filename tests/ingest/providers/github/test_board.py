"""What only GitHub does, from the provider to the board."""

from datetime import timedelta

from fixtures.github import GitHubSimulator
from tests.ingest.steps import equals_provider


async def test_a_deleted_author_and_an_empty_body_are_mirrored(rig):
    github = rig.simulator
    github.issue(github.create_issue("acme/web")).author = None
    pull = github.open_pull("acme/web")
    github.pull(pull).author = None
    github.comment(pull, None, "Once said")
    assert await rig.sync() == {}
    bare = {"forgeAccount": "", "body": ""}
    assert await rig.issue("acme/web#1", "forgeAccount body") == bare
    assert await rig.pull("acme/web#2", "forgeAccount body") == bare


async def test_a_hook_set_to_form_encoding_works_as_json_does(rig):
    rig.simulator.form_encoded = True
    rig.simulator.create_issue("acme/web", title="a + b & c = 100%", assignee="dana")
    assert await rig.deliver() == [200]
    assert await rig.board() == {"acme/web#1": "TODO"}


async def test_checks_on_a_fork_find_their_pull_request_by_its_head(rig):
    fork, _ = (rig.simulator.open_pull("acme/web", fork=True) for _ in range(2))
    await rig.sync()
    rig.simulator.set_checks(fork, "failure")
    await rig.simulator.deliver()
    assert await rig.queued() == ["acme/web#1"]
    await rig.drain()
    assert await rig.pull("acme/web#1", "checks") == {"checks": "FAILURE"}


async def test_a_label_that_is_renamed_or_deleted_moves_its_cards(rig):
    rig.simulator.create_issue("acme/web", labels=["Stuck"])
    await rig.sync()
    for old, new, state in (("Stuck", "Blocked", "BLOCKED"), ("Blocked", None, "BACKLOG")):
        rig.simulator.rename_label("acme/web", old, new)
        await rig.deliver()
        assert await rig.board() == {"acme/web#1": state}


async def test_a_transfer_that_only_the_new_repository_announces_leaves_one_card(rig):
    issue = rig.simulator.create_issue("acme/web")
    await rig.sync()
    rig.simulator.move_issue(issue, "acme/api")
    del rig.simulator.outbox[0]
    await rig.deliver()
    assert await rig.board() == {"acme/api#1": "BACKLOG"}
    assert await rig.issue("acme/web#1", "archiveReason") == {"archiveReason": "MOVED"}


async def test_a_repository_that_passes_to_another_owner_keeps_its_cards(rig):
    rig.simulator.create_issue("acme/web")
    await rig.sync()
    card = await rig.issue("acme/web#1")
    rig.simulator.rename_scope("acme/web", "Other/Shop")
    await rig.deliver()
    assert [each.error for each in await rig.worker.scheduler.sweep()] == [None]
    assert (await rig.worker.bulk.take_turn()).audited
    await rig.drain()
    assert await rig.issue("acme/web#1") == card | {"key": "other/shop#1"}


async def test_an_owner_brings_its_repositories_and_later_ones(rig_for):
    rig = await rig_for(github := GitHubSimulator(), scopes={"github": ["acme/*"]})
    github.add_scope("other/web")
    for scope in ("acme/web", "acme/docs", "other/web"):
        github.create_issue(scope)
    assert await rig.sync() == {}
    assert sorted(await rig.board()) == ["acme/docs#1", "acme/web#1"]

    github.add_scope("acme/new")
    github.create_issue("acme/new")
    await rig.deliver()
    await rig.do_due_work()
    assert sorted(await rig.board()) == ["acme/docs#1", "acme/new#1", "acme/web#1"]


async def test_requests_grow_with_pages_not_with_items(rig_for):
    rig = await rig_for(github := GitHubSimulator(), scopes={"github": ["acme/web"]})
    earlier = github.now() - timedelta(days=1)
    for n in range(1, 111):
        github.create_issue("acme/web", at=earlier)
        github.open_pull("acme/web", body=f"Fixes #{2 * n - 1}", at=earlier)

    await rig.sync()
    assert await equals_provider(rig)
    assert (github.count("listing"), github.count("read")) == (4 + 5 + 1 + 1, 0)
    github.calls.clear()
    await rig.sync()
    assert (github.count("listing"), github.count("read"), len(github.calls)) == (
        1,
        0,
        1 + 1 + 2 + 1,
    )
