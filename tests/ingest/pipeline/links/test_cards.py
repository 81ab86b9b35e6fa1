"""What a link does to a card."""

from datetime import timedelta

from tests.ingest.pipeline.links.steps import PULL, edit_link, following, shown


async def test_a_card_shows_what_closes_or_relates_to_it_oldest_first(rig, linear, github):
    linear.create_issue("RIG")
    for days, words in enumerate(("Fixes", "Blocks", "Part of", "Depends on")):
        github.open_pull("acme/web", body=f"{words} RIG-1", at=github.now() - timedelta(days=days))
    await rig.deliver()
    assert await shown(rig, "RIG-1") == ["acme/web#3", PULL]
    assert (await rig.issue("RIG-1"))["state"] == "TODO"


async def test_a_pull_request_leaves_and_returns_with_its_scope(rig, github):
    github.create_issue("acme/api")
    github.open_pull("acme/web", body="Fixes acme/api#1")
    await rig.deliver()
    for enabled, state, pulls in ((False, "BACKLOG", []), (True, "IN_REVIEW", [PULL])):
        await rig.connectors[1].scopes.set_enabled("acme/web", enabled=enabled)
        assert (await rig.board())["acme/api#1"] == state
        assert await shown(rig, "acme/api#1") == pulls


async def test_links_move_a_github_issue(rig, github):
    pull = github.open_pull("acme/web", draft=True)
    github.create_issue("acme/web", assignee="dana")
    for step, state in [
        (lambda: github.edit_pull(pull, body="Part of #2"), "TODO"),
        (lambda: github.edit_pull(pull, body="Fixes #2"), "IN_PROGRESS"),
        (lambda: github.edit_pull(pull, draft=False), "IN_REVIEW"),
        (lambda: github.edit_pull(pull, body=""), "TODO"),
        (lambda: github.edit_pull(pull, body="Implements #2"), "IN_REVIEW"),
        (lambda: github.close_pull(pull, merged=False), "TODO"),
    ]:
        step()
        await rig.deliver()
        assert (await rig.board())["acme/web#2"] == state


async def test_an_explicit_link_moves_both_the_issue_it_takes_and_the_one_it_leaves(rig, github):
    github.open_pull("acme/web", body="Fixes #2")
    for _ in range(2):
        github.create_issue("acme/web")
    await rig.deliver()
    for verb, states in (("link", ["BACKLOG", "IN_REVIEW"]), ("unlink", ["IN_REVIEW", "BACKLOG"])):
        assert await edit_link(rig, verb, "acme/web#3") == []
        board = await rig.board()
        assert [board["acme/web#2"], board["acme/web#3"]] == states


async def test_a_subscriber_hears_of_a_link_of_its_checks_and_of_its_removal(rig, linear, github):
    linear.create_issue("RIG")
    pull = github.open_pull("acme/web")
    await rig.deliver()
    selection = "changes { issue { key pullRequests { checks } } }"
    async with following(rig, "lanes", selection) as next_update:
        for step, pulls in [
            (lambda: github.edit_pull(pull, title="RIG-1"), [{"checks": "NONE"}]),
            (lambda: github.set_checks(pull, "failure"), [{"checks": "FAILURE"}]),
            (lambda: github.edit_pull(pull, title="Login"), []),
        ]:
            step()
            await rig.deliver()
            changes = (await next_update())["changes"]
            assert changes == [{"issue": {"key": "RIG-1", "pullRequests": pulls}}]


async def test_a_subscriber_follows_a_pull_request_through_its_lanes(rig, github):
    selection = "changes { from to pullRequest { key } } counts { inProgress inReview ready }"
    async with following(rig, "pullRequestLanes", selection) as next_update:
        pull = github.open_pull("acme/web")
        for step, was_in, is_in, counts in [
            (lambda: None, None, "IN_PROGRESS", [1, 0, 0]),
            (lambda: github.request_review(pull, "lee"), "IN_PROGRESS", "IN_REVIEW", [0, 1, 0]),
            (lambda: github.review(pull, "lee", "approved"), "IN_REVIEW", "READY", [0, 0, 1]),
            (lambda: github.close_pull(pull, merged=False), "READY", None, [0, 0, 0]),
        ]:
            step()
            await rig.deliver()
            update = await next_update()
            assert update["changes"] == [
                {"from": was_in, "to": is_in, "pullRequest": is_in and {"key": PULL}}
            ]
            assert list(update["counts"].values()) == counts


async def test_pull_requests_of_one_second_are_in_the_order_of_their_numbers(rig, linear, github):
    linear.create_issue("RIG")
    now = github.now()
    for _ in range(11):
        github.open_pull("acme/web", body="Fixes RIG-1", at=now)
    await rig.sync()
    assert await shown(rig, "RIG-1") == [f"acme/web#{number}" for number in range(1, 12)]
