"""Queries that outlast GitHub's ten seconds, fields that fail, and merges that it holds back."""

import pytest

from ingest.one_pass import OnePass
from tests.ingest.steps import equals_provider, scope_row

WEB = "acme/web"


async def set_aside(rig):
    return [each["key"] for each in (await rig.query("{ setAside { key } }"))["setAside"]]


async def test_no_query_starts_with_more_pull_requests_than_github_answers_in_time(rig):
    for _ in range(60):
        rig.simulator.open_pull(WEB)
    await rig.deliver()
    for _ in range(2):
        assert await rig.sync() == {}
    assert await equals_provider(rig)
    assert rig.simulator.timed_out == []


@pytest.mark.parametrize("first", ["sync", "deliver"])
async def test_a_time_out_halves_what_was_sent_at_once_and_for_every_feed(rig, first):
    github = rig.simulator
    github.pulls_in_time = 20
    for _ in range(50):
        github.open_pull(WEB)

    await getattr(rig, first)()
    assert await rig.sync() == {}

    assert github.timed_out == [{"sync": 24, "deliver": 25}[first]]
    assert await equals_provider(rig)


@pytest.mark.parametrize("feed", ["sync", "deliver"])
async def test_a_pull_request_whose_size_fails_is_stored_without_it(rig, feed):
    pulls = [rig.simulator.open_pull(WEB) for _ in range(5)]
    rig.simulator.pull(pulls[2]).failing.add("additions")

    await getattr(rig, feed)()

    assert await equals_provider(rig)
    sizes = [await rig.pull(f"{WEB}#{n}", "additions") for n in range(1, 6)]
    assert [size["additions"] is None for size in sizes] == [False, False, True, False, False]
    assert await rig.sync() == {}
    assert ["the size" in note for note in (await scope_row(rig))["notes"]] == [True]
    assert not any(outcome.differences for outcome in await OnePass(rig.worker).verify())


async def test_checks_that_fail_to_come_are_unknown(rig):
    pull = rig.simulator.open_pull(WEB)
    rig.simulator.review(pull, "lee", "approved")
    rig.simulator.pull(pull).failing.add("statusCheckRollup")
    assert await rig.sync() == {}
    assert await rig.pull(f"{WEB}#1", "checks lane") == {"checks": "UNKNOWN", "lane": "IN_REVIEW"}


@pytest.mark.parametrize("field", ["title", "labels", "closingIssuesReferences"])
async def test_one_that_lacks_what_a_card_needs_is_set_aside_alone(rig, field):
    pulls = [rig.simulator.open_pull(WEB) for _ in range(5)]
    rig.simulator.pull(pulls[2]).failing.add(field)
    assert await rig.sync() == {}
    assert (len(await rig.board()), await set_aside(rig)) == (4, [f"{WEB}#3"])


@pytest.mark.parametrize(
    ("change", "blocker"),
    [
        ({"awaits_approval": True}, "RULES"),
        ({"asks_until_known": 2}, None),
        ({"asks_until_known": 99}, "UNKNOWN"),
        ({"failing": {"mergeStateStatus"}}, "UNKNOWN"),
    ],
)
async def test_an_approved_one_is_ready_only_once_github_says_that_it_can_merge(
    rig, change, blocker
):
    pull = rig.simulator.open_pull(WEB)
    rig.simulator.review(pull, "lee", "approved")
    vars(rig.simulator.pull(pull)).update(change)
    await rig.deliver()
    lane = "IN_REVIEW" if blocker else "READY"
    assert await rig.pull(f"{WEB}#1", "lane mergeBlocker") == {
        "lane": lane,
        "mergeBlocker": blocker,
    }


@pytest.mark.parametrize(
    ("outsiders", "insiders", "review"),
    [("approved", None, "COMMENTED"), ("changes_requested", "approved", "APPROVED")],
)
async def test_an_outsiders_review_is_no_verdict(rig, outsiders, insiders, review):
    github = rig.simulator
    github.repository(WEB).outsiders.add("visitor")
    github.review(pull := github.open_pull(WEB), "visitor", outsiders)
    if insiders:
        github.review(pull, "lee", insiders)
    await rig.deliver()
    assert await rig.pull(f"{WEB}#1", "review") == {"review": review}
