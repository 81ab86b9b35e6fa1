import pytest

from tests.pulls.forges import FORGES, forge_named
from tests.pulls.pull_rig import PullRig


@pytest.fixture(params=FORGES)
def forge(request):
    return forge_named(request.param, request)


@pytest.fixture
async def opened(rig_for, github):
    """A ticket in review, with its pull request at GitHub."""
    agents = await PullRig.open(rig_for, github)
    await agents.work()
    return agents
