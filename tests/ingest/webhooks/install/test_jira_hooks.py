import pytest

from fixtures.jira import JiraSimulator
from fixtures.jira.hook_api import SITE
from tests.support import running


@pytest.mark.parametrize("version", [None, 9, 10], ids=["cloud", "9", "10"])
async def test_a_mend_turns_the_body_on_and_keeps_the_name_and_filter(install, version):
    async with running(JiraSimulator(data_center=bool(version))) as jira:
        jira.data_center_version, jira.hooks.rights[SITE] = version, "write"
        hook = jira.hooks.add(SITE, "https://board.example.com/webhooks/jira")
        hook.settings = {"name": "Board", "excludeBody": True, "jql": "project = PAY"}
        done = await install(jira)
        assert "Nothing to change." in (await install(jira)).out
    assert (done.code, hook.secret) == (0, jira.webhook_secret)
    assert "it sends no body" in done.out
    assert ("may not sign" in done.out) == (version == 9)
    assert hook.settings == {"name": "Board", "excludeBody": False, "jql": "project = PAY"}


@pytest.mark.parametrize("data_center", [False, True], ids=["cloud", "data center"])
async def test_sprint_events_are_asked_for_once_the_site_has_jira_software(install, data_center):
    async with running(JiraSimulator(data_center=data_center)) as jira:
        jira.site.has_software, jira.hooks.rights[SITE] = False, "write"
        await install(jira)
        [hook] = jira.hooks.all
        assert not any(event.startswith("sprint_") for event in hook.events)
        assert "Nothing to change." in (await install(jira)).out

        jira.site.has_software = True
        await install(jira)
    assert {"sprint_updated", "sprint_started", "sprint_closed"} <= set(hook.events)
