"""Opening an agent's pull request, finding it again, and following its branch in git."""

import asyncio
import os

import pytest
from yarl import URL

from ingest.errors import Declined, Unavailable
from ingest.providers.github.pulls.plain_text import plain_body, plain_title
from model.items.item import CheckState, MergeBlocker, PullRequestState, ReviewState
from model.items.keys import ScopeName
from tests.ingest.providers.github.steps import draft, propose

WEB = "acme/web"
BREAK = "\u200b"


@pytest.fixture
def branch(github):
    github.add_code(WEB, {"a.py": "one\n", "b.py": "one\n"})
    github.commit_files(WEB, "rig-1", {"a.py": "two\n"})


async def test_a_pull_request_is_opened_once_and_found_after_a_lost_reply(github, client, branch):
    pulls, scope = client.pull_requests, ScopeName(WEB)
    github.open_pull(WEB, fork=True, branch="rig-1")
    assert await pulls.latest_from(scope, "rig-1") is None
    github.lose_replies = 1
    with pytest.raises(Unavailable):
        await propose(client, title="Fix #1", body="<!-- mark -->\nCloses #1\n\nPart of RIG-1")

    [id] = github.pulls_from(WEB, "rig-1")
    body = f"<!-- mark -->\nC{BREAK}loses #1\n\nPart of RIG-1"
    assert github.text_of(id) == (f"F{BREAK}ix #1", body)
    found = await pulls.latest_from(scope, "rig-1")
    assert (found.handle.provider_id, found.url, found.body) == (id, github.url_of(id), body)
    assert found.handle.scope_provider_id == str(github.repository(WEB).id)
    with pytest.raises(Declined, match="already exists"):
        await propose(client)


async def test_the_open_pull_request_is_found_before_the_newest(github, client):
    github.page_cap = 1
    first, second, third = (github.open_pull(WEB, branch="rig-1") for _ in range(3))
    github.open_pull(WEB, branch="other")
    for closed, expected in ((third, second), (second, first), (first, third)):
        github.close_pull(closed, merged=False)
        found = await client.pull_requests.latest_from(ScopeName(WEB), "rig-1")
        assert found.handle.provider_id == expected


async def test_each_refusal_is_final_and_says_why(github, client, branch):
    with pytest.raises(Declined, match="Head ref must be a branch"):
        await propose(client, "unpushed")
    with pytest.raises(Declined, match="No commits between"):
        await propose(client, "main")
    github.world.roles["laneway"] = "read"
    with pytest.raises(Declined, match="must be a collaborator"):
        await propose(client)
    github.set_archived_scope(WEB, True)
    with pytest.raises(Declined, match="archived"):
        await propose(client)
    github.refuse_writes = True
    with pytest.raises(Declined, match="write access to Pull requests"):
        await propose(client)
    assert github.pulls_from(WEB, "rig-1") == []


async def test_it_follows_its_branch_to_a_merge(github, client, branch, tmp_path):
    handle = (await propose(client)).handle
    id, activity = handle.provider_id, client.pull_requests.activity
    github.finish_check(id, "test", passed=False)
    github.comment_on_line(id, "a.py", 1, "Why?")
    github.comment_on_line(id, "b.py", 1, "And this?")
    github.request_changes(id, "Not yet")
    pull = (await draft(client, github, id)).pull
    assert (pull.head_sha, pull.unresolved_threads) == (github.git.head(WEB, "rig-1"), 2)
    assert (pull.checks, pull.review) == (CheckState.FAILURE, ReviewState.CHANGES_REQUESTED)

    remote = URL(github.clone_url(WEB)).with_user("x").with_password(github.git_password)
    script = f"""git clone -q -b rig-1 {remote} . && echo three > a.py &&
        git -c user.name=Ryo -c user.email=ryo@example.com commit -qam More && git push -q"""
    push = await asyncio.create_subprocess_shell(
        script, cwd=tmp_path, env={"PATH": os.environ["PATH"]}
    )
    assert await push.wait() == 0
    read = await activity(handle)
    assert pull.head_sha != read.head_sha == github.git.head(WEB, "rig-1")
    assert (read.failed_checks, read.conflicting) == ((), False)
    assert [(each.line, each.outdated) for each in read.threads] == [(1, True), (1, False)]
    assert read.change_requests[0].commit == pull.head_sha

    github.resolve_threads(id)
    github.review(id, "dana", "approved")
    github.commit_files(WEB, "main", {"a.py": "other\n"})
    assert (await activity(handle)).conflicting
    assert (await draft(client, github, id)).pull.merge_blocker is MergeBlocker.CONFLICT
    assert [each.state for each in github.truth()] == ["IN_REVIEW"]
    github.commit_files(WEB, "main", {"a.py": "one\n"})
    assert [each.state for each in github.truth()] == ["READY"]

    github.close_pull(id, merged=True)
    assert github.file_at(WEB, "main", "a.py") == "three\n"
    assert (await activity(handle)).state is PullRequestState.MERGED


async def test_only_a_private_repository_is_not_public(github, client):
    scope = await client.find_scope(ScopeName(WEB))
    assert not await client.pull_requests.is_public(scope)
    for visibility in ("INTERNAL", "PUBLIC"):
        github.repository(WEB).visibility = visibility
        assert await client.pull_requests.is_public(scope)
    github.rename_scope(WEB, "acme/site")
    github.add_scope(WEB)
    assert await client.pull_requests.is_public(scope)
    github.remove_scope("acme/site")
    with pytest.raises(Declined, match="no longer has"):
        await client.pull_requests.is_public(scope)


async def test_doctor_hears_what_a_token_lacks(github, client):
    async def advice():
        given = await client.pull_requests.advice([ScopeName(WEB)])
        return [(each.must_fix, each.text.rpartition(": ")[2]) for each in given]

    assert await advice() == []
    github.denied.add("actions")
    assert await advice() == [(False, "give the credential read access to Actions")]
    github.refuse_writes = True
    assert await advice() == [(True, "give the token the scope repo")]
    github.fine_grained = True
    assert "write access to Pull requests" in (await advice())[0][1]
    assert github.writes == 0


@pytest.mark.parametrize(
    "text",
    [
        "F|ixes #12 and r|esolved: acme/api#3",
        "_c|lose_ **GH-4**, `f|ix #5`",
        "It c|loses\nhttps://github.com/acme/web/issues/1",
        "I|mplements tickets:\n1. RIG-7",
        "Thanks, @|acme/web\n|/merge",
        "Fix the prefix #3\n\nPart of https://github.com/acme/web/issues/1",
        "It needed fixing.\n\nPart of acme/web#1",
        "<!-- fixes #1 @acme/web -->\nf|ixes #1",
    ],
)
def test_a_description_commands_nothing(text):
    assert plain_body(text.replace("|", "")) == text.replace("|", BREAK)


def test_a_title_is_one_line_that_github_takes():
    assert plain_title("Fixes\n#1 " + "x" * 300) == f"F{BREAK}ixes #1 " + "x" * 246
