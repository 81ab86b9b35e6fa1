"""When a pull request's first review was asked for and given, as each forge records it."""

from datetime import UTC, datetime, timedelta

import pytest

from ingest.one_pass import OnePass
from tests.ingest.snapshots import snapshot, stored

BOTS = {"github": "linter[bot]", "gitlab": "project_7_bot_9f2c"}


@pytest.fixture
async def rig(rig_for, forge):
    return await rig_for(forge)


def open_pull(forge):
    return forge.open_pull(forge.scope_names[0], author="dana", at=forge.now() - timedelta(days=1))


async def times(rig, pull):
    read = (await snapshot(rig, pull)).pull
    return read.first_review_requested_at, read.first_reviewed_at


async def hours_ago(rig, pull):
    now = datetime.now(UTC)
    return [at and round((now - at) / timedelta(hours=1)) for at in await times(rig, pull)]


async def test_a_withdrawn_request_counts_and_the_authors_own_review_does_not(rig, forge):
    pull = open_pull(forge)
    assert await times(rig, pull) == (None, None)
    forge.request_review(pull, "lee")
    forge.remove_reviewer(pull, "lee")
    forge.review(pull, "dana", "commented")
    asked, reviewed = await times(rig, pull)
    assert (bool(asked), reviewed) == (True, None)
    forge.review(pull, "noor", "commented")
    assert asked <= (await times(rig, pull))[1]


@pytest.mark.parametrize("merged", [True, False])
async def test_a_cold_start_finds_the_times_and_size_of_a_finished_one(rig, forge, merged):
    forge.request_review(pull := open_pull(forge), "lee")
    forge.review(pull, "lee", "approved")
    while_open = await times(rig, pull)
    forge.close_pull(pull, merged=merged)

    assert await rig.sync() == {}

    row = await stored(rig, pull, "pull")
    found = row["first_review_requested_at"], row["first_reviewed_at"]
    assert tuple(map(datetime.fromisoformat, found)) == while_open
    assert row["additions"] > 0
    assert row["deletions"] is not None
    assert not any(outcome.differences for outcome in await OnePass(rig.worker).verify())


@pytest.mark.parametrize("forge", ["github", "gitlab"], indirect=True)
async def test_later_rounds_and_bots_move_neither_time(rig, forge):
    pull = open_pull(forge)
    forge.skew = -timedelta(hours=9)
    forge.request_review(pull, "lee")
    forge.skew = -timedelta(hours=8)
    # These are more than one page holds.
    for _ in range(101):
        forge.review(pull, BOTS[forge.name], "commented")
    assert await hours_ago(rig, pull) == [9, None]
    for hours, verdict in ((6, "changes_requested"), (3, "approved")):
        forge.skew = -timedelta(hours=hours)
        forge.review(pull, "lee", verdict)
        for _ in range(15):
            forge.request_review(pull, "lee")
    assert await hours_ago(rig, pull) == [9, 6]


@pytest.mark.parametrize("forge", ["github"], indirect=True)
async def test_github_counts_a_dismissed_review_but_no_pending_one_or_request_to_an_app(rig, forge):
    forge.request_review(pull := open_pull(forge), BOTS["github"])
    forge.review(pull, "noor", "pending")
    assert await times(rig, pull) == (None, None)
    forge.skew = -timedelta(hours=2)
    forge.request_review(pull, "acme/backend")
    forge.review(pull, "lee", "approved")
    forge.dismiss_review(pull, "lee")
    forge.denied.add("teams")
    assert await hours_ago(rig, pull) == [2, 2]


@pytest.mark.parametrize("forge", ["gitea"], indirect=True)
async def test_gitea_counts_a_dismissed_review_but_no_pending_one(rig, forge):
    pull = open_pull(forge)
    forge.review(pull, "noor", "pending")
    assert await times(rig, pull) == (None, None)
    forge.dismiss_review(pull, forge.review(pull, "lee", "approved"))
    assert list(map(bool, await times(rig, pull))) == [False, True]
