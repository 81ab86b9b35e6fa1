import pytest

from fixtures.github import GitHubSimulator
from fixtures.jira import JiraSimulator
from fixtures.linear import LinearSimulator


@pytest.mark.parametrize("kind", [LinearSimulator, JiraSimulator])
async def test_a_key_from_before_a_rename_finds_an_issue_first_read_after_it_moved(rig_for, kind):
    rig = await rig_for(tracker := kind(), github := GitHubSimulator())
    here, there, _ = tracker.scope_names
    await rig.sync()
    issue = tracker.create_issue(here)
    github.open_pull("acme/web", body=f"Fixes {here}-1")
    tracker.rename_scope(here, "NEW")
    tracker.move_issue(issue, there)
    await rig.sync()
    await rig.sync(full=True)
    assert await rig.issue(f"{here}-1", "key pullRequests { key }") == {
        "key": f"{there}-1",
        "pullRequests": [{"key": "acme/web#1"}],
    }
