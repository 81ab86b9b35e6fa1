import pytest

from fixtures.github import GitHubSimulator
from fixtures.linear import LinearSimulator
from fixtures.receiver import Receiver
from fixtures.slack import SlackSimulator
from tests.ingest.feed_fixtures import forge  # noqa: F401
from tests.model.services.agents.conftest import agent_rig_with  # noqa: F401
from tests.notifications.steps import QUIET, destinations_for


@pytest.fixture
async def slack():
    async with SlackSimulator() as simulator:
        yield simulator


@pytest.fixture
async def receiver():
    async with Receiver() as receiver:
        yield receiver


@pytest.fixture
def notifying(slack, receiver):
    """These are the keywords that give a rig its destinations."""
    return {"destinations": destinations_for(slack, receiver), "notify_quiet": QUIET}


@pytest.fixture
async def rig(rig_for, notifying):
    rig = await rig_for(LinearSimulator(), **notifying)
    await rig.sync()
    return rig


@pytest.fixture
async def github_rig(rig_for, notifying):
    rig = await rig_for(GitHubSimulator(), **notifying)
    await rig.sync()
    return rig
