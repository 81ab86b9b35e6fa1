"""One suite of feed behaviour: every test that takes `rig` runs against every provider."""

from functools import partial

import pytest

from fixtures.github import GitHubSimulator
from fixtures.gitlab import GitLabSimulator
from fixtures.jira import JiraSimulator
from fixtures.linear import LinearSimulator

SIMULATORS = {
    "linear": LinearSimulator,
    "github": GitHubSimulator,
    "gitlab": GitLabSimulator,
    "jira": JiraSimulator,
    "jira-data-center": partial(JiraSimulator, data_center=True),
}


def provider_for(request):
    if request.param == "gitea":
        return request.getfixturevalue("gitea")
    return SIMULATORS[request.param]()


provider = pytest.fixture(provider_for, name="provider", params=[*SIMULATORS, "gitea"])
forge = pytest.fixture(provider_for, name="forge", params=["github", "gitlab", "gitea"])


@pytest.fixture
async def rig(rig_for, provider):
    return await rig_for(provider)


@pytest.fixture
async def linear(rig_for):
    """For what is the same shared code whatever the provider."""
    return await rig_for(LinearSimulator())
