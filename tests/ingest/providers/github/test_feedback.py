"""Reading the feedback on a pull request: what people said, failed checks and their logs."""

from datetime import timedelta

import pytest

from fixtures.github.world import Check, Edit, LineComment, Review, Thread, written
from ingest.errors import Declined, Unavailable
from ingest.forge import LOG_TAIL_BYTES
from ingest.providers.github import PLUGIN
from ingest.providers.github.hooks import EVENTS
from ingest.providers.github.pulls.job_logs import up_to_failure
from model.tickets.ticket import ActorKind
from model.webhooks.delivery import CommentHint
from tests.ingest.providers.github.steps import by_key

HANDLE = by_key("acme/web#1")


@pytest.fixture
def id(github):
    return github.open_pull("acme/web")


@pytest.fixture
def read(client, id):
    return lambda: client.pull_requests.activity(HANDLE)


def bodies(comments):
    return [each.body for each in comments]


async def test_one_query_reads_it_and_its_authors_are_judged_by_their_roles(github, id, read):
    github.pull(id).asks_until_known = 0
    github.add_outsider("visitor")
    for login in ("dana", "visitor", None, "laneway"):
        with github.acting_as(login):
            github.post_comment(id, "Hello")
    authors = [each.author for each in (await read()).comments]
    assert [(each.kind, each.is_credential) for each in authors] == [
        (ActorKind.MEMBER, False),
        (ActorKind.READER, False),
        (ActorKind.BOT, False),
        (ActorKind.MEMBER, True),
    ]
    assert [each.name for each in github.calls if each.name != "permission"] == ["PullActivity"]


async def test_a_text_that_an_outsider_has_ever_edited_is_that_outsiders(github, id, read):
    github.add_outsider("visitor")
    github.post_comment(id, "One")
    github.request_changes(id, "Two")
    github.comment_on_line(id, "a.py", 3, "Three")
    pull, at = github.pull(id), written(github.now())
    for text in (pull.comments[0], pull.reviews[0], pull.threads[0].comments[0]):
        text.edits = (Edit("visitor", at), Edit("dana", at))
    found = await read()
    texts = (*found.comments, found.change_requests[0].review, *found.threads[0].comments)
    assert [each.author.name for each in texts] == ["visitor"] * 3


async def test_only_what_is_submitted_shown_and_standing_counts(github, id, read):
    for reviewer in ("ann", "bo", "cy", "di"):
        github.review(id, reviewer, "changes_requested", f"{reviewer} objects")
    github.review(id, "ann", "approved", "Good now")
    github.dismiss_review(id, "bo")
    github.review(id, "cy", "commented", "Still waiting")
    pull, at = github.pull(id), written(github.now())
    # A push dismisses a stale approval, and leaves the review before it as it was.
    pull.reviews.append(Review("di", "", at, state="DISMISSED"))
    pull.reviews.append(Review("laneway", "Draft", at, state="PENDING"))
    github.comment_on_line(id, "a.py", 1, "Settled")
    github.resolve_threads(id)
    github.comment_on_line(id, "a.py", 1, "Open")
    pull.threads.append(Thread(comments=[LineComment("laneway", "Draft", at, pending=True)]))
    github.skew = timedelta(minutes=1)
    github.post_comment(id, "Spam")
    github.post_comment(id, "Later")
    pull.comments[0].minimized = True

    found = await read()
    assert bodies(each.review for each in found.change_requests) == ["cy objects"]
    assert bodies(found.comments) == ["Good now", "Still waiting", "Later"]
    assert [(it.path, it.line, bodies(it.comments)) for it in found.threads] == [
        ("a.py", 1, ["Open"])
    ]


async def test_long_lists_are_read_to_their_ends(github, id, read):
    for n in range(3):
        github.post_comment(id, str(n))
        github.request_changes(id, str(n))
        github.finish_check(id, str(n), passed=False)
        for line in (1, 2, 3):
            github.comment_on_line(id, "a.py", line, str(n))
    whole, github.page_cap = await read(), 2
    assert await read() == whole
    lists = (whole.comments, whole.change_requests, whole.failed_checks, whole.threads[2].comments)
    assert list(map(len, lists)) == [3] * 4


async def test_a_conflict_is_unknown_until_github_has_worked_it_out_for_this_head(github, id, read):
    github.set_conflict(id, True)
    assert (await read()).conflicting is True
    github.pull(id).asks_until_known = 10
    assert (await read()).conflicting is None

    async def push(call):
        if call.name == "Mergeable":
            github.push(id)
            github.pull(id).asks_until_known = 0

    github.before = push
    assert (await read()).conflicting is None


async def test_what_is_gone_is_none_and_a_failure_is_not(github, client, id, read):
    assert await client.pull_requests.activity(by_key("acme/web#2")) is None
    github.pull(id).failing.add("reviews")
    with pytest.raises(Unavailable):
        await read()
    github.remove_scope("acme/web")
    assert await read() is None


async def test_each_checks_latest_run_counts_under_a_name_of_its_own(github, id, read):
    for outcome in ("neutral", "skipped", "cancelled", "action_required", "pending", "timed_out"):
        github.run_check(id, outcome, outcome)
    for name, outcome in (("mended", "success"), ("again", "pending"), ("test", "failure")):
        github.run_check(id, name, "failure")
        github.run_check(id, name, outcome)
    at = written(github.now())
    notes = tuple(("a.py", line, "Unused") for line in range(1, 9))
    for check in (
        Check("test", "failure", at, "CI", event="push"),
        Check("scan", "failure", at, "-", app="scanner", summary="8 faults", annotations=notes),
        Check("scan", "error", at, None, summary="Crashed"),
    ):
        github.add_check(id, check)

    *jobs, scan, status = (await read()).failed_checks
    assert [each.name for each in jobs] == ["CI / timed_out", "CI / test", "CI / test (push)"]
    assert all(each.log_source for each in jobs)
    assert (scan.name, scan.log_source, status.log_source) == ("scan", None, None)
    assert scan.summary.splitlines() == ["8 faults", *(f"a.py:{n}: Unused" for n in range(1, 6))]
    assert (status.name, status.summary) == ("scan #2", "Crashed")
    assert status.url.startswith("https://ci.example.com/")
    github.denied.add("checks")
    assert [each.summary for each in (await read()).failed_checks] == ["Crashed"]


async def test_a_log_comes_from_another_host_that_gets_no_credential(github, client, id, read):
    github.finish_check(id, "test", passed=False, log="FAILED test_leak")
    [check] = (await read()).failed_checks
    assert (await client.pull_requests.log_tail(HANDLE, check)).splitlines()[1:] == [
        "Run make check",
        "make check",
        "FAILED test_leak",
        "Error: Process completed with exit code 1.",
    ]
    assert github.credentials_at_logs == 0
    github.logs_expired = True
    with pytest.raises(Declined, match="410"):
        await client.pull_requests.log_tail(HANDLE, check)
    github.denied.add("actions")
    with pytest.raises(Declined, match="read access to Actions"):
        await client.pull_requests.log_tail(HANDLE, check)


LOGS = {
    "a step that always runs": ("##[error]a\nb\n##[group]Run upload\nc", "Error: a\nb"),
    "a clean-up that fails too": ("##[error]a\nPost job cleanup.\n##[error]b", "Error: a"),
    "only the clean-up fails": (
        "Post job cleanup.\n##[error]b\nCleaning up orphan processes",
        "Post job cleanup.\nError: b",
    ),
    "no error": ("a\r\nPost job cleanup.\r\nb", "a"),
    "a long one": ("é" * LOG_TAIL_BYTES + "!", "é" * (LOG_TAIL_BYTES // 2 - 1) + "!"),
}


@pytest.mark.parametrize("name", LOGS)
def test_a_log_ends_at_the_failing_step(name):
    log, kept = LOGS[name]
    assert up_to_failure(log) == kept


async def test_every_kind_of_feedback_is_delivered_with_the_pull_requests_key(github, id):
    settings = PLUGIN.settings_type(token=github.token)
    for act in (
        lambda: github.post_comment(id, "Hello"),
        lambda: github.request_changes(id, "No"),
        lambda: github.comment_on_line(id, "a.py", 1, "Why?"),
        lambda: github.resolve_threads(id),
        lambda: github.finish_check(id, "test", passed=False),
        lambda: github.push(id),
    ):
        github.outbox.clear()
        act()
        sent = github.outbox[-1]
        hint = PLUGIN.parse(settings, sent.headers, sent.body).hints[0]
        assert (hint if isinstance(hint, CommentHint) else hint.handle).id_or_key == "acme/web#1"
        assert sent.headers["X-GitHub-Event"] in EVENTS
