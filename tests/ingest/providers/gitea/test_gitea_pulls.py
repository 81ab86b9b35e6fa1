"""Reviews, statuses and threads, as a real Gitea keeps them."""

from base64 import b64encode

import pytest
from aiohttp import web

from ingest.providers.gitea.pulls import conflicts
from tests.ingest.steps import equals_provider
from tests.support import eventually


@pytest.fixture
async def pull(rig, gitea, shop):
    await rig.sync()
    return gitea.open_pull(shop)


@pytest.fixture
def shown(rig, gitea, pull):
    """The fields' values once the deliveries have been read, or with `swept` after a sweep."""

    async def read(fields, *, swept=False):
        await (rig.sync() if swept else rig.deliver())
        return tuple((await rig.pull(gitea.key_of(pull), fields)).values())

    return read


async def test_each_reviewers_latest_verdict_counts(gitea, pull, shown):
    fields = "lane review reviewRequested"
    assert await shown(fields) == ("IN_PROGRESS", "NONE", False)
    gitea.request_review(pull, "lee")
    assert await shown(fields) == ("IN_REVIEW", "NONE", True)
    gitea.review(pull, "lee", "changes_requested")
    gitea.review(pull, "noor", "approved")
    assert await shown(fields) == ("IN_REVIEW", "CHANGES_REQUESTED", False)
    gitea.review(pull, "lee", "approved")
    gitea.review(pull, "lee", "commented")
    assert await shown(fields) == ("READY", "APPROVED", False)


@pytest.mark.parametrize("verdict", ["approved", "changes_requested"])
async def test_an_outsiders_review_is_no_verdict(gitea, pull, shown, verdict):
    gitea.review(pull, "visitor", verdict)
    assert await shown("lane review") == ("IN_REVIEW", "COMMENTED")


async def test_a_dismissal_sends_no_delivery_and_the_sweep_finds_it(gitea, pull, shown):
    review = gitea.review(pull, "lee", "approved")
    assert await shown("lane") == ("READY",)
    gitea.dismiss_review(pull, review)
    assert await shown("review", swept=True) == ("NONE",)


async def test_the_branch_says_how_many_approvals_it_takes(gitea, shop, pull, shown):
    gitea.protect(shop, required_approvals=2)
    gitea.review(pull, "lee", "approved")
    assert await shown("lane") == ("IN_REVIEW",)
    gitea.review(pull, "noor", "approved")
    assert await shown("lane") == ("READY",)


async def test_a_status_arrives_by_its_delivery_or_by_the_sweep(gitea, pull, shown):
    assert await shown("checks") == ("NONE",)
    updated = await shown("updatedAt")
    for state, checks in (("pending", "PENDING"), ("error", "FAILURE"), ("warning", "SUCCESS")):
        gitea.set_checks(pull, state)
        assert await shown("checks") == (checks,)
    gitea.set_checks(pull, "failure", "lint")
    assert await shown("checks updatedAt", swept=True) == ("FAILURE", *updated)


async def test_a_failure_on_a_later_page_of_statuses_counts(gitea, pull, shown):
    gitea.page_cap = 2
    for number, state in enumerate(["success", "success", "failure", "success", "success"]):
        gitea.set_checks(pull, state, f"job {number}")
    assert await shown("checks") == ("FAILURE",)


async def test_required_checks_are_patterns(gitea, shop, pull, shown):
    gitea.require_check(shop, "ci/{unit,lint}*")
    gitea.review(pull, "lee", "approved")
    gitea.set_checks(pull, "success", "ci/docs")
    assert await shown("mergeBlocker") == ("RULES",)
    gitea.set_checks(pull, "success", "ci/unit (push)")
    assert await shown("lane") == ("READY",)


SWITCHES = {
    "ignore_stale_approvals": lambda gitea, pull: gitea.push(pull, "head"),
    "block_on_outdated_branch": lambda gitea, pull: gitea.push(pull, "base"),
    "block_on_official_review_requests": lambda gitea, pull: gitea.request_review(pull, "noor"),
}


@pytest.mark.parametrize("switch", SWITCHES)
async def test_a_rule_that_only_an_administrator_sees(rig, gitea, shop, pull, shown, switch):
    gitea.protect(shop, rule_name="ma*", enable_push=True, required_approvals=1)
    gitea.review(pull, "lee", "approved")
    assert await shown("lane") == ("READY",)
    SWITCHES[switch](gitea, pull)

    async def blocker_is(expected):
        return await shown("mergeBlocker", swept=True) == (expected,)

    await eventually(lambda: blocker_is("UNKNOWN"))
    scopes = (await rig.query("{ scopes { problems { text } } }"))["scopes"]
    assert "administrator of the repository" in str(scopes)

    gitea.call("PUT", f"repos/{shop}/collaborators/mirror", {"permission": "admin"})
    assert await blocker_is(None)
    gitea.call("PATCH", f"repos/{shop}/branch_protections/ma*", {switch: True})
    assert await blocker_is("RULES")


async def test_a_known_conflict_is_not_waited_for_again(rig, gitea, pull, shown):
    gitea.review(pull, "lee", "approved")
    gitea.set_conflict(pull, True)
    assert await shown("mergeBlocker") == ("CONFLICT",)
    gitea.set_checks(pull, "success")
    gitea.calls.clear()
    assert await shown("checks mergeBlocker") == ("SUCCESS", "CONFLICT")
    assert sum(call.name.endswith("/pulls/1") for call in gitea.calls) == 1
    assert not any(call.name.endswith(("/commits", "/files")) for call in gitea.calls)


@pytest.mark.parametrize("pushed_to", ["head", "base"])
async def test_a_slow_search_for_conflicts_is_no_conflict(gitea, pull, shown, pushed_to):
    gitea.is_searching = True
    gitea.push(pull, pushed_to)
    gitea.review(pull, "lee", "approved")
    assert await shown("lane mergeBlocker") == ("READY", None)
    gitea.calls.clear()
    assert await shown("lane mergeBlocker", swept=True) == ("READY", None)
    assert not any(call.name.endswith(("/commits", "/files")) for call in gitea.calls)


async def test_a_slow_search_for_conflicts_hides_no_rule(gitea, shop, pull, shown):
    gitea.is_searching = True
    gitea.require_check(shop, "unit")
    gitea.review(pull, "lee", "approved")
    assert await shown("mergeBlocker") == ("RULES",)


async def test_a_comparison_that_fails_leaves_giteas_word_and_is_tried_again(gitea, pull, shown):
    async def fail_to_list_commits(call):
        return web.Response(status=500) if call.name.endswith("/commits") else None

    gitea.is_searching, gitea.before = True, fail_to_list_commits
    gitea.review(pull, "lee", "approved")
    assert await shown("review mergeBlocker") == ("APPROVED", "CONFLICT")
    gitea.before = None
    assert await shown("mergeBlocker", swept=True) == (None,)


async def test_what_outlasts_any_search_is_a_conflict(gitea, pull, shown, monkeypatch):
    gitea.is_searching = True
    gitea.review(pull, "lee", "approved")
    assert await shown("mergeBlocker") == (None,)
    monkeypatch.setattr(conflicts, "LONGEST_SEARCH_SECONDS", 0)
    assert await shown("mergeBlocker", swept=True) == ("CONFLICT",)


@pytest.mark.parametrize(("later_pushes", "page_cap"), [(0, None), (2, 2), (4, 1)])
async def test_a_forks_conflict_is_found_behind_later_commits(
    rig, gitea, shop, later_pushes, page_cap
):
    pull = gitea.open_pull(shop, fork=True)
    gitea.review(pull, "lee", "approved")
    gitea.set_conflict(pull, True)
    for _ in range(later_pushes):
        gitea.push(pull, "base")
    gitea.page_cap = page_cap
    await rig.sync()
    assert await rig.pull(gitea.key_of(pull), "mergeBlocker") == {"mergeBlocker": "CONFLICT"}


@pytest.mark.parametrize("new_path", ["README.md", "INTRO.md"])
async def test_a_conflict_with_a_merged_edit_or_rename_shows_at_once(
    gitea, shop, pull, shown, new_path
):
    def change_readme(branch, path, text):
        was = gitea.call("GET", f"repos/{shop}/contents/README.md")["sha"]
        change = {"branch": branch, "from_path": "README.md", "sha": was}
        content = b64encode(text).decode()
        gitea.call("PUT", f"repos/{shop}/contents/{path}", change | {"content": content})

    other = gitea.open_pull(shop)
    change_readme("patch1", "README.md", b"Other text\n")
    change_readme("patch2", new_path, b"Some text\nMore\n")
    gitea.close_pull(other, merged=True)
    gitea.review(pull, "lee", "approved")
    gitea.is_searching = True
    assert await shown("mergeBlocker") == ("CONFLICT",)


async def test_a_forks_slow_search_is_no_conflict(rig, gitea, shop):
    pull = gitea.open_pull(shop, fork=True)
    gitea.review(pull, "lee", "approved")
    for _ in range(3):
        gitea.push(pull, "base")
    gitea.is_searching, gitea.page_cap = True, 2
    await rig.sync()
    assert await rig.pull(gitea.key_of(pull), "lane") == {"lane": "READY"}


async def test_an_unresolved_thread_keeps_it_from_ready(gitea, pull, shown):
    gitea.set_unresolved_threads(pull, 1)
    gitea.review(pull, "noor", "approved")
    assert await shown("lane unresolvedThreads") == ("IN_REVIEW", 1)
    gitea.set_unresolved_threads(pull, 0)
    assert await shown("lane unresolvedThreads", swept=True) == ("READY", 0)


async def test_an_open_dependency_keeps_it_from_ready(gitea, shop, pull, shown):
    gitea.block(pull, by=(blocker := gitea.create_issue(shop)))
    gitea.review(pull, "lee", "approved")
    assert await shown("mergeBlocker") == ("RULES",)
    gitea.edit_issue(blocker, progress="done")
    assert await shown("lane", swept=True) == ("READY",)


async def test_from_a_draft_to_a_merge_whose_branch_is_deleted(gitea, shop, pull, shown):
    gitea.edit_pull(pull, draft=True)
    gitea.review(pull, "lee", "approved")
    assert await shown("lane draft additions changedFiles") == ("IN_PROGRESS", True, 1, 1)
    gitea.edit_pull(pull, draft=False)
    gitea.close_pull(pull, merged=True)
    gitea.call("DELETE", f"repos/{shop}/branches/patch1")
    assert await shown("lane headRef baseRef", swept=True) == ("MERGED", "patch1", "main")


async def test_one_from_a_fork_closes_its_issue(rig, gitea, shop):
    issue = gitea.create_issue(shop)
    await rig.sync()
    pull = gitea.open_pull(shop, fork=True, body="Fixes #1")
    gitea.set_checks(pull, "failure")
    await rig.deliver()
    assert await rig.issue(gitea.key_of(issue), "state pullRequests { key checks }") == {
        "state": "IN_REVIEW",
        "pullRequests": [{"key": f"{shop}#2", "checks": "FAILURE"}],
    }
    gitea.close_pull(pull, merged=True)
    await rig.deliver()
    assert await equals_provider(rig)
