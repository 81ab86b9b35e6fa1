"""Overdue reviews, failing scopes and the digest."""

from datetime import UTC, datetime, timedelta

import pytest

from fixtures.linear import LinearSimulator
from tests.notifications.steps import collect, outcomes, rules, save, send_all

AGE_FAILURES = """
UPDATE notification_rule SET failures = (
    SELECT coalesce(jsonb_object_agg(key, value || jsonb_build_object(
        'since', (value ->> 'since')::timestamptz - $1::interval,
        'clear_since', (value ->> 'clear_since')::timestamptz - $1::interval
    )), '{}') FROM jsonb_each(failures)
)"""
DIGEST_IS_DUE = "UPDATE notification_rule SET digest_due_at = now() - interval '3 days'"


async def let_hours_pass(rig, hours):
    """Move back what a review's wait is measured by."""
    for statement in (
        "UPDATE notification_rule SET saved_at = saved_at - $1::interval",
        "UPDATE scope SET watched_since = watched_since - $1::interval,"
        " last_sweep_at = last_sweep_at - $1::interval",
        "UPDATE event SET at = at - $1::interval",
        "UPDATE item SET pull = jsonb_set(pull, '{review_requested_at}', to_jsonb("
        " (pull ->> 'review_requested_at')::timestamptz - $1::interval"
        ")) WHERE pull ->> 'review_requested_at' IS NOT NULL",
    ):
        await rig.sql(statement, timedelta(hours=hours))


async def asked_for_review(rig, **fields):
    id = rig.simulator.open_pull(rig.simulator.scope_names[0], **fields)
    rig.simulator.request_review(id, "lee")
    await rig.deliver()
    return id


async def test_an_overdue_review_is_told_once(rig_for, forge, notifying, slack):
    rig = await rig_for(forge, **notifying)
    await rig.sync()
    await save(rig, reviewWaitHours=24)
    id = await asked_for_review(rig, title="Reef the main")
    await rig.sync()
    await let_hours_pass(rig, 23)
    await send_all(rig)
    assert slack.shown == []

    for _ in range(2):
        await let_hours_pass(rig, 2.5)
        await send_all(rig)
    [[_, line]] = slack.shown
    expected = f"{forge.key_of(id)} Reef the main: has waited 25 h for a review by lee"
    assert line.lower() == expected.lower()


async def test_a_review_that_is_asked_for_again_is_told_again(github_rig, slack):
    rig, github = github_rig, github_rig.simulator
    await save(rig, reviewWaitHours=1)
    id = await asked_for_review(rig)
    await let_hours_pass(rig, 2)
    await send_all(rig)
    github.review(id, "lee", "changes_requested")
    await rig.deliver()
    await let_hours_pass(rig, 2)
    await send_all(rig)
    assert len(slack.shown) == 1

    github.request_review(id, "lee")
    await rig.deliver()
    await let_hours_pass(rig, 2)
    await send_all(rig)
    assert len(slack.shown) == 2


async def test_no_review_is_awaited_of_a_draft_or_of_what_is_approved_merged_or_filtered_out(
    github_rig, slack
):
    rig, github = github_rig, github_rig.simulator
    await save(rig, reviewWaitHours=1, filter={"authors": ["dana"]})
    draft = await asked_for_review(rig, title="Was a draft", draft=True, author="dana")
    github.review(await asked_for_review(rig, author="dana"), "kim", "approved")
    github.close_pull(await asked_for_review(rig, author="dana"), merged=True)
    await asked_for_review(rig, author="kim")
    await let_hours_pass(rig, 5)
    await send_all(rig)
    github.edit_pull(draft, draft=False)
    await rig.deliver()
    await rig.sql(
        "UPDATE item SET pull = jsonb_set(pull, '{review_requested_at}',"
        " to_jsonb(now() - interval '5 hours')) WHERE number = 1"
    )
    await send_all(rig)
    assert slack.shown == []

    await let_hours_pass(rig, 2.5)
    await send_all(rig)
    assert slack.shown == [
        ["Rigging", "acme/web#1 Was a draft: has waited 2 h for a review by lee"]
    ]


async def test_a_review_that_was_given_while_no_server_ran_is_not_called_overdue(github_rig, slack):
    rig, github = github_rig, github_rig.simulator
    await save(rig, reviewWaitHours=1)
    reviewed = await asked_for_review(rig)
    await asked_for_review(rig, title="Still waits")
    await let_hours_pass(rig, 5)
    await rig.sql("UPDATE scope SET sweep_due_at = now()")
    github.review(reviewed, "lee", "approved")
    await send_all(rig)
    assert slack.shown == []

    await rig.sync()
    await rig.sql(
        "UPDATE item SET pull = jsonb_set(pull, '{review_requested_at}',"
        " to_jsonb(now() - interval '5 hours')) WHERE number = 2"
    )
    await send_all(rig)
    assert [[line.split(":")[0] for line in lines] for lines in slack.shown] == [
        ["Rigging", "acme/web#2 Still waits"]
    ]


async def test_a_new_rule_leaves_what_is_overdue_already_to_its_digest(github_rig, slack):
    rig = github_rig
    await asked_for_review(rig, title="Old")
    await let_hours_pass(rig, 73)
    await save(rig, reviewWaitHours=24, digest={})
    await send_all(rig)
    assert slack.shown == []
    await rig.sql(DIGEST_IS_DUE)
    await send_all(rig)
    assert slack.shown == [
        [
            "Rigging: digest",
            "Overdue reviews (1)",
            "acme/web#1 Old: has waited 3 days for a review by lee",
        ]
    ]


async def let_minutes_pass(rig, minutes):
    await collect(rig)
    await rig.sql(AGE_FAILURES, timedelta(minutes=minutes))
    await send_all(rig)


@pytest.mark.parametrize("repos", [None, ["rig"]])
async def test_a_failure_that_lasts_is_told_once_and_so_is_its_end(rig, slack, repos):
    names = "RIG" if repos else " and ".join(sorted(rig.simulator.scope_names[:2]))
    await save(rig, failingScopes=True, filter={"repos": repos})
    rig.simulator.credential_expired = True
    await rig.sync()
    await let_minutes_pass(rig, 3)
    assert slack.shown == []

    for _ in range(2):
        await let_minutes_pass(rig, 3)
    [[_, line]] = slack.shown
    assert line.startswith(f"Laneway cannot read {names}: ")
    assert "LINEAR_API_KEY" in line

    rig.simulator.credential_expired = False
    assert await rig.sync() == {}
    for _ in range(2):
        await let_minutes_pass(rig, 2)
    assert slack.shown[1:] == [["Rigging", f"Laneway reads {names} again"]]


async def test_a_digest_tells_what_was_done_since_the_last_and_comes_once(
    rig_for, github, notifying, slack
):
    rig = await rig_for(linear := LinearSimulator(), github, **notifying)
    await rig.sync()
    await save(rig, digest={"at": "9:30", "timeZone": "asia/kolkata"})
    done, given_up = (linear.create_issue("RIG", title=title) for title in ("Done", "Given up"))
    merged = github.open_pull("acme/web", title="Lands")
    await rig.deliver()
    for progress in ("done", "started", "done"):
        linear.edit_issue(done, progress=progress)
        await rig.deliver()
    for progress in ("done", "started", "cancelled"):
        linear.edit_issue(given_up, progress=progress)
        await rig.deliver()
    github.close_pull(merged, merged=True)
    await rig.deliver()
    await send_all(rig)
    assert slack.shown == []

    await rig.sql(DIGEST_IS_DUE)
    await send_all(rig)

    [lines] = slack.shown
    assert lines[:6] == [
        *("Rigging: digest", "Completed (1)", "RIG-1 Done"),
        *("Merged (1)", "acme/web#1 Lands", "Opened (3)"),
    ]
    due_at = datetime.fromisoformat((await rules(rig))[0]["digestDueAt"])
    assert (due_at.hour, due_at.minute) == (4, 0)
    assert due_at > datetime.now(UTC) - timedelta(minutes=5)

    await rig.sql(DIGEST_IS_DUE)
    await send_all(rig)
    assert len(slack.shown) == 1


async def test_a_review_that_is_given_before_its_notice_gets_through_is_not_told(github_rig, slack):
    rig = github_rig
    await save(rig, reviewWaitHours=1)
    id = await asked_for_review(rig)
    await let_hours_pass(rig, 2)
    await collect(rig)
    rig.simulator.review(id, "lee", "approved")
    await rig.deliver()
    await send_all(rig)
    assert await outcomes(rig) == [("DROPPED", "what it was to tell no longer holds")]


async def test_a_repository_that_its_owner_no_longer_lists_is_told_once(
    rig_for, github, notifying, slack
):
    rig = await rig_for(github, scopes={"github": ["acme/*"]}, **notifying)

    async def hide(name):
        github.remove_scope(name)
        for _ in range(2):
            await rig.sync(full=True)

    await rig.sync()
    await hide("acme/web")
    await save(rig, failingScopes=True, digest={})
    await hide("acme/api")
    for _ in range(2):
        await let_minutes_pass(rig, 6)
    await rig.sql(DIGEST_IS_DUE)
    await send_all(rig)
    assert slack.shown == [
        [
            "Rigging",
            "Laneway cannot read acme/api: the provider no longer shows it to the credential",
        ]
    ]
